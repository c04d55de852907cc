use hypso_render::RendererOptions;

/// The depth and multisample textures that go with a colour target.
#[derive(Debug)]
pub struct Targets {
    size_px: [u32; 2],
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Targets {
    /// The textures for a picture of `size_px`.
    pub fn new(device: &wgpu::Device, options: &RendererOptions, size_px: [u32; 2]) -> Self {
        let attachment = |format| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            texture(device, format, size_px, options.sample_count, usage)
                .create_view(&Default::default())
        };
        let multisampled = (options.sample_count > 1).then(|| attachment(options.color_format));
        Self { size_px, depth: attachment(options.depth_format), multisampled }
    }

    /// A colour target that [`read_picture`](crate::read_picture) can read.
    pub fn color_texture(
        device: &wgpu::Device,
        options: &RendererOptions,
        size_px: [u32; 2],
    ) -> wgpu::Texture {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        texture(device, options.color_format, size_px, 1, usage)
    }

    /// The size that they were made for.
    pub fn size_px(&self) -> [u32; 2] {
        self.size_px
    }

    /// Starts a pass that clears `color` to `clear` and ends in it.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        clear: wgpu::Color,
    ) -> wgpu::RenderPass<'a> {
        let (view, resolve_target, store) = match &self.multisampled {
            Some(view) => (view, Some(color), wgpu::StoreOp::Discard),
            None => (color, None, wgpu::StoreOp::Store),
        };
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("map"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

pub(crate) fn texture(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

use bytemuck::Pod;

/// A texture with layers, and the view that shaders read it through.
#[derive(Clone, Debug)]
pub(super) struct TextureArray {
    pub(super) texture: wgpu::Texture,
    pub(super) view: wgpu::TextureView,
    /// How many layers its views show.
    shown_layers: u32,
}

/// The shape of a [`TextureArray`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) size_px: [u32; 2],
    pub(super) layers: u32,
    pub(super) mip_levels: u32,
}

impl Shape {
    /// One square layer with no mipmaps.
    pub(super) fn single(side_px: u32) -> Self {
        Self { size_px: [side_px; 2], layers: 1, mip_levels: 1 }
    }
}

impl TextureArray {
    pub(super) fn new(
        device: &wgpu::Device,
        label: &str,
        format: wgpu::TextureFormat,
        shape: Shape,
    ) -> Self {
        use wgpu::{TextureFormat as Format, TextureUsages as Usages};
        let usage = match format {
            Format::Rgba8Unorm | Format::R8Unorm => {
                Usages::RENDER_ATTACHMENT | Usages::COPY_SRC | Usages::COPY_DST
            }
            Format::Depth16Unorm => Usages::RENDER_ATTACHMENT,
            _ => Usages::COPY_DST,
        };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width: shape.size_px[0],
                height: shape.size_px[1],
                depth_or_array_layers: shape.layers,
            },
            mip_level_count: shape.mip_levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usages::TEXTURE_BINDING | usage,
            view_formats: &[],
            // OpenGL would otherwise guess the kind of texture from its number of layers.
            texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
        });
        Self {
            view: array_view(&texture, shape.layers, 0, None),
            texture,
            shown_layers: shape.layers,
        }
    }

    /// Has its views show only the first `layers`. wgpu clears all that a bound view shows, and a
    /// software rasteriser takes no memory for what has never been touched.
    pub(super) fn show_layers(&mut self, layers: u32) {
        self.shown_layers = layers.clamp(1, self.texture.depth_or_array_layers());
        self.view = array_view(&self.texture, self.shown_layers, 0, None);
    }

    /// One mip level of every layer, to read. OpenGL cannot read a view of a single layer.
    pub(super) fn mip_view(&self, mip: u32) -> wgpu::TextureView {
        array_view(&self.texture, self.shown_layers, mip, Some(1))
    }

    /// One mip level of one layer, to draw into.
    pub(super) fn target(&self, layer: u32, mip: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            usage: Some(wgpu::TextureUsages::RENDER_ATTACHMENT),
            base_mip_level: mip,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub(super) fn place(&self, layer: u32, mip_level: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
        wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.texture.as_image_copy() }
    }

    /// Uploads a square of `texels` to the corner of a layer.
    pub(super) fn write<T: Pod>(&self, queue: &wgpu::Queue, layer: u32, mip: u32, texels: &[T]) {
        self.write_rows(queue, [layer, mip], texels.len().isqrt(), texels);
    }

    /// Uploads rows of `width` texels to the corner of a layer.
    pub(super) fn write_rows<T: Pod>(
        &self,
        queue: &wgpu::Queue,
        [layer, mip]: [u32; 2],
        width: usize,
        texels: &[T],
    ) {
        let bytes_per_row = Some((width * size_of::<T>()) as u32);
        queue.write_texture(
            self.place(layer, mip),
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            wgpu::Extent3d {
                width: width as u32,
                height: (texels.len() / width) as u32,
                depth_or_array_layers: 1,
            },
        );
    }
}

fn array_view(
    texture: &wgpu::Texture,
    layers: u32,
    base_mip_level: u32,
    mip_level_count: Option<u32>,
) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        base_mip_level,
        mip_level_count,
        array_layer_count: Some(layers),
        ..Default::default()
    })
}

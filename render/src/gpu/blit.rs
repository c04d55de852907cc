use wgpu::util::DeviceExt;

use super::bindings::{sampler_entry, texture_entry};
use super::pipeline::{Recipe, per_instance};
use super::{PAGE_BLEND, PAGE_FORMAT};

pub(super) const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

/// Where a copy goes: its corner and size as shares of the target, and the source's layer.
pub(super) type Place = [f32; 4];

/// The pipelines that copy between pages.
#[derive(Debug)]
pub(super) struct Blitter {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// For each layer, the place that fills the whole target with it.
    whole_layers: wgpu::Buffer,
    pub(super) copy_page: wgpu::RenderPipeline,
    pub(super) blend_page: wgpu::RenderPipeline,
    pub(super) copy_mask: wgpu::RenderPipeline,
    pub(super) alpha_to_mask: wgpu::RenderPipeline,
}

impl Blitter {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("hypso blit"),
            entries: &[
                texture_entry(0, wgpu::TextureSampleType::Float { filterable: true }),
                sampler_entry(1),
            ],
        });
        let place = wgpu::vertex_attr_array![0 => Float32x4];
        let buffers = [per_instance::<Place>(&place)];
        let recipe = Recipe::new(device, "hypso blit", &[include_str!("blit.wgsl")], &[&layout])
            .reading(&buffers)
            .of_strips();
        let pipeline = |fragment, format: wgpu::TextureFormat, blend| {
            let target = Some(wgpu::ColorTargetState { blend, ..format.into() });
            Recipe { target, ..recipe.clone() }.build_with("vertex", fragment)
        };
        let whole_layers: Vec<_> =
            (0..=u8::MAX).map(|layer| [0.0, 0.0, 1.0, layer.into()]).collect();
        Self {
            copy_page: pipeline("copy", PAGE_FORMAT, None),
            blend_page: pipeline("copy", PAGE_FORMAT, Some(PAGE_BLEND)),
            copy_mask: pipeline("copy", MASK_FORMAT, None),
            alpha_to_mask: pipeline("copy_alpha", MASK_FORMAT, None),
            whole_layers: places_buffer(device, &whole_layers),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            layout,
        }
    }

    pub(super) fn source(
        &self,
        device: &wgpu::Device,
        view: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let resources = [
            wgpu::BindingResource::TextureView(view),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        super::bindings::bind_group(device, &self.layout, resources)
    }

    /// Fills the target with one layer of `source`.
    pub(super) fn fill(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        source: &wgpu::BindGroup,
        layer: u32,
    ) {
        draw(pass, pipeline, source, &self.whole_layers, layer..layer + 1);
    }
}

pub(super) fn places_buffer(device: &wgpu::Device, places: &[Place]) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("hypso blit places"),
        contents: bytemuck::cast_slice(places),
        usage: wgpu::BufferUsages::VERTEX,
    })
}

pub(super) fn draw(
    pass: &mut wgpu::RenderPass<'_>,
    pipeline: &wgpu::RenderPipeline,
    source: &wgpu::BindGroup,
    places: &wgpu::Buffer,
    indices: std::ops::Range<u32>,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, source, &[]);
    pass.set_vertex_buffer(0, places.slice(..));
    pass.draw(0..4, indices);
}

/// A pass that clears `target` to a premultiplied colour.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    clear: [f32; 4],
) -> wgpu::RenderPass<'a> {
    let [r, g, b, a] = clear.map(f64::from);
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
        store: wgpu::StoreOp::Store,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("hypso page"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    })
}

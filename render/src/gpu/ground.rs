use super::pipeline::{Recipe, per_instance};
use super::{RendererOptions, ground_shader};
use crate::plan::layout::ShaderLayout;
use crate::plan::leaves::LeafInstance;

/// The pipelines of the ground and the sky.
#[derive(Debug)]
pub(super) struct GroundPipelines {
    pub(super) layout: ShaderLayout,
    pub(super) ground: wgpu::RenderPipeline,
    pub(super) sky: Option<wgpu::RenderPipeline>,
}

impl GroundPipelines {
    pub(super) fn new(
        device: &wgpu::Device,
        bindings: &wgpu::BindGroupLayout,
        options: &RendererOptions,
        layout: &ShaderLayout,
    ) -> Self {
        let leaf = wgpu::vertex_attr_array![0 => Sint32x4, 1 => Uint32x4, 2 => Float32x4];
        let sky = Recipe {
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            target: Some(options.color_format.into()),
            ..Recipe::new(
                device,
                "hypso ground",
                &[&ground_shader::source(layout, options)],
                &[bindings],
            )
            .in_pass(options, false)
        };
        let ground = Recipe { depth: Some(options.depth_state(true)), ..sky.clone() }
            .reading(&[per_instance::<LeafInstance>(&leaf)])
            .build("ground_");
        Self { layout: layout.clone(), ground, sky: layout.has_sky.then(|| sky.build("sky_")) }
    }
}

use super::{RendererOptions, ground_shader};
use crate::plan::layout::ShaderLayout;
use crate::plan::leaves::LeafInstance;

/// The pipelines of the host's pass.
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
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("hypso ground"),
            source: wgpu::ShaderSource::Wgsl(ground_shader::source(layout, options).into()),
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(bindings)],
            ..Default::default()
        });
        let leaves = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<LeafInstance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Sint32x4, 1 => Uint32x4, 2 => Float32x4],
        })];
        let pipeline = |name: &str, is_ground: bool| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&format!("hypso {name}")),
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: Default::default(),
                    buffers: if is_ground { &leaves } else { &[] },
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: Some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(options.depth_state(is_ground)),
                multisample: options.multisample_state(),
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: Default::default(),
                    targets: &[Some(options.color_format.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let sky = layout.has_sky.then(|| pipeline("sky", false));
        Self { layout: layout.clone(), ground: pipeline("ground", true), sky }
    }
}

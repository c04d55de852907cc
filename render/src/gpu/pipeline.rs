use std::sync::{Arc, OnceLock};

use super::{PAGE_BLEND, PAGE_FORMAT, RendererOptions};

/// A render pipeline in few words. hypso's own are made so, and a host's may be.
///
/// It starts with triangles, no buffers and no target. [`on_page`](Self::on_page) or
/// [`in_pass`](Self::in_pass) gives it one.
#[derive(Clone, Debug)]
pub struct Recipe<'a> {
    /// The device.
    pub device: &'a wgpu::Device,
    /// What to call it in a graphics debugger.
    pub label: &'a str,
    /// The shaders.
    pub shaders: Shaders,
    /// The bind groups.
    pub layout: wgpu::PipelineLayout,
    /// The vertex buffers. See [`per_vertex`] and [`per_instance`].
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// The topology and the culling.
    pub primitive: wgpu::PrimitiveState,
    /// The colour target. With `None` there is no fragment stage.
    pub target: Option<wgpu::ColorTargetState>,
    /// The depth target.
    pub depth: Option<wgpu::DepthStencilState>,
    /// The samples.
    pub multisample: wgpu::MultisampleState,
}

/// WGSL, compiled once for all the pipelines that share it.
#[derive(Clone, Debug)]
pub struct Shaders(Arc<(String, OnceLock<wgpu::ShaderModule>)>);

impl From<String> for Shaders {
    fn from(wgsl: String) -> Self {
        Self(Arc::new((wgsl, OnceLock::new())))
    }
}

impl<'a> Recipe<'a> {
    /// Takes the pieces of `wgsl` as one text, for bind `groups` from 0 up.
    pub fn new(
        device: &'a wgpu::Device,
        label: &'a str,
        wgsl: &[&str],
        groups: &[&wgpu::BindGroupLayout],
    ) -> Self {
        let bind_group_layouts = &Vec::from_iter(groups.iter().copied().map(Some));
        Self {
            device,
            label,
            shaders: wgsl.concat().into(),
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            }),
            buffers: &[],
            primitive: Default::default(),
            target: None,
            depth: None,
            multisample: Default::default(),
        }
    }

    /// For a [`DrapePainter`](crate::DrapePainter).
    pub fn on_page(self) -> Self {
        Self {
            target: Some(wgpu::ColorTargetState { blend: Some(PAGE_BLEND), ..PAGE_FORMAT.into() }),
            ..self
        }
    }

    /// For the ground's pass: it blends premultiplied colours, and what is nearer hides it.
    pub fn in_pass(self, options: &RendererOptions, writes_depth: bool) -> Self {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let is_srgb =
            format!("const hypso_may_be_srgb = {};", options.color_format.has_srgb_suffix());
        Self {
            shaders: self
                .shaders
                .0
                .0
                .replacen("const hypso_may_be_srgb = true;", &is_srgb, 1)
                .into(),
            target: Some(wgpu::ColorTargetState { blend, ..options.color_format.into() }),
            depth: Some(options.depth_state(writes_depth)),
            multisample: options.multisample_state(),
            ..self
        }
    }

    /// With these vertex buffers.
    pub fn reading(self, buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>]) -> Self {
        Self { buffers, ..self }
    }

    /// With triangle strips.
    pub fn of_strips(mut self) -> Self {
        self.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        self
    }

    /// The pipeline of the entry points `{prefix}vertex` and `{prefix}fragment`.
    pub fn build(&self, prefix: &str) -> wgpu::RenderPipeline {
        self.build_with(&format!("{prefix}vertex"), &format!("{prefix}fragment"))
    }

    pub(super) fn build_with(&self, vertex: &str, fragment: &str) -> wgpu::RenderPipeline {
        let ((wgsl, module), targets) = (&*self.shaders.0, std::slice::from_ref(&self.target));
        let module = module.get_or_init(|| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(self.label),
                source,
            })
        });
        let fragment = wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets,
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: self.primitive,
            depth_stencil: self.depth.clone(),
            multisample: self.multisample,
            fragment: self.target.is_some().then_some(fragment),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A buffer of one `T` for each instance.
pub fn per_instance<T>(
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })
}

/// A buffer of one `T` for each vertex.
pub fn per_vertex<T>(attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    per_instance::<T>(attributes).map(|layout| wgpu::VertexBufferLayout {
        step_mode: wgpu::VertexStepMode::Vertex,
        ..layout
    })
}

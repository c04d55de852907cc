use hypso_render::{PAGE_BLEND, PAGE_FORMAT, RendererOptions};

/// What a pipeline draws into.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Page,
    /// The map's own pass, blended, and hidden by what is nearer.
    Screen(&'a RendererOptions),
    /// The same for closed shapes, which write their depth. One that `paints` not writes only that.
    Solid {
        options: &'a RendererOptions,
        paints: bool,
    },
}

/// A pipeline of the entry points `vertex` and `fragment`.
pub(super) struct Recipe<'a> {
    pub(super) label: &'a str,
    pub(super) wgsl: &'a [&'a str],
    pub(super) groups: &'a [&'a wgpu::BindGroupLayout],
    pub(super) buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub(super) topology: wgpu::PrimitiveTopology,
    pub(super) target: Target<'a>,
}

impl Recipe<'_> {
    pub(super) fn build(&self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let (label, source) =
            (Some(self.label), wgpu::ShaderSource::Wgsl(self.wgsl.concat().into()));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let bind_group_layouts = &Vec::from_iter(self.groups.iter().copied().map(Some));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size: 0,
        });
        let is_solid = matches!(self.target, Target::Solid { .. });
        let write_mask = if matches!(self.target, Target::Solid { paints: false, .. }) {
            wgpu::ColorWrites::empty()
        } else {
            wgpu::ColorWrites::ALL
        };
        let (format, blend, depth_stencil, multisample) = match self.target {
            Target::Page => (PAGE_FORMAT, PAGE_BLEND, None, Default::default()),
            Target::Screen(options) | Target::Solid { options, .. } => (
                options.color_format,
                wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
                Some(options.depth_state(is_solid)),
                options.multisample_state(),
            ),
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState {
                topology: self.topology,
                front_face: wgpu::FrontFace::Cw,
                cull_mode: is_solid.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil,
            multisample,
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(blend),
                    write_mask,
                    ..format.into()
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A buffer of one `T` for each instance.
pub(super) fn per_instance<T>(
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })
}

/// A buffer of one `T` for each vertex.
pub(super) fn per_vertex<T>(
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    per_instance::<T>(attributes).map(|layout| wgpu::VertexBufferLayout {
        step_mode: wgpu::VertexStepMode::Vertex,
        ..layout
    })
}

/// What a binding holds.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Uniform,
    Sampler,
    Image,
    /// A texture of floats that is read by index.
    Table,
}

/// The layout with these at bindings 0, 1, 2 and so on.
pub(super) fn group_layout(device: &wgpu::Device, slots: &[Slot]) -> wgpu::BindGroupLayout {
    let texture = |filterable| wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let entries = (0..).zip(slots).map(|(binding, slot)| {
        let ty = match slot {
            Slot::Uniform => wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            Slot::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Slot::Image => texture(true),
            Slot::Table => texture(false),
        };
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        }
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(entries),
    })
}

/// The group with these at bindings 0, 1, 2 and so on.
pub(super) fn group<const N: usize>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource<'_>; N],
) -> wgpu::BindGroup {
    let entries = Vec::from_iter(
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
    );
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

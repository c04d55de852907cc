//! Bind groups in few words.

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

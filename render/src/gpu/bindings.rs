use hypso_drape::PageBudget;
use hypso_elevation::{BLOCK_CELLS, Shadows};
use hypso_tilecover::MAX_CELLS;

use super::pages::Pages;
use super::shade_tables::TABLE_PX;
use super::texture_array::{Shape, TextureArray};
use super::{Filtering, Gpu};
use crate::FramePlan;
use crate::plan::leaves::LeafInstance;
use crate::plan::town::SHADOW_PX;
use crate::plan::uniforms::ViewUniforms;

pub(super) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;

/// The length of `rows` in `ground.wgsl`: two for each of eight layers.
const MAX_ROWS: usize = 16;

/// The parts of the one buffer that each frame rewrites: three uniforms, and then the instances.
/// Each starts on a multiple of 256 bytes.
const LEAVES_BYTES: usize = PageBudget::MAX_SLOTS * size_of::<LeafInstance>();
const PART_BYTES: [usize; 4] = [
    512,
    LEAVES_BYTES,
    MAX_ROWS * size_of::<[f32; 4]>(),
    LEAVES_BYTES * (MAX_CELLS / BLOCK_CELLS).pow(2) as usize,
];
const _: () = assert!(size_of::<ViewUniforms>() <= PART_BYTES[0]);

/// The textures that only some scenes need, in the order of their bindings.
#[derive(Clone, Copy)]
pub(super) enum Extra {
    PageShadows,
    ShadowMaps,
    ShadeTables,
}

impl Extra {
    const ALL: [Self; 3] = [Self::PageShadows, Self::ShadowMaps, Self::ShadeTables];

    fn layers(self, plan: &FramePlan) -> u32 {
        match self {
            Self::PageShadows if plan.shader.has_terrain_shadows => {
                plan.layout.map_or(0, |layout| layout.budget.slots as u32)
            }
            Self::ShadowMaps if plan.shader.has_building_shadows => 2,
            Self::ShadeTables => plan.hillshades.len() as u32,
            _ => 0,
        }
    }

    fn texture(self, device: &wgpu::Device, layers: u32) -> (TextureArray, u32) {
        let (label, format, side_px) = match self {
            Self::PageShadows => {
                ("hypso page shadows", wgpu::TextureFormat::R8Unorm, Shadows::SIDE as u32)
            }
            Self::ShadowMaps => ("hypso shadow maps", SHADOW_FORMAT, SHADOW_PX),
            Self::ShadeTables => ("hypso shade tables", super::PAGE_FORMAT, TABLE_PX),
        };
        let shape =
            if layers == 0 { Shape::single(1) } else { Shape { layers, ..Shape::single(side_px) } };
        (TextureArray::new(device, label, format, shape), layers)
    }
}

/// The prelude's bind group, and the buffers and node heights in it.
#[derive(Debug)]
pub(super) struct Bindings {
    pub(super) layout: wgpu::BindGroupLayout,
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
    uniforms: ViewUniforms,
    sampler: wgpu::Sampler,
    node_heights: TextureArray,
    /// For each layer of `node_heights`, the fingerprint of the patch in it.
    uploaded: Vec<u64>,
    /// The textures that only some scenes need, and how many layers each has. With none, it is a texel.
    extras: [(TextureArray, u32); 3],
    shadow_sampler: wgpu::Sampler,
}

impl Bindings {
    pub(super) fn new(device: &wgpu::Device, filtering: Filtering) -> Self {
        let mut entries =
            vec![uniform_entry(0), uniform_entry(1), uniform_entry(2), sampler_entry(3)];
        entries.extend((4..=11).map(|binding| {
            texture_entry(binding, wgpu::TextureSampleType::Float { filterable: binding > 5 })
        }));
        entries.push(texture_entry(12, wgpu::TextureSampleType::Depth));
        entries.push(texture_entry(13, wgpu::TextureSampleType::Float { filterable: true }));
        entries.push(entry(14, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)));
        let linear = wgpu::FilterMode::Linear;
        let most_leaves = PageBudget { side_px: 0, slots: PageBudget::MAX_SLOTS }.max_leaves();
        let nodes = Shape { layers: most_leaves as u32, ..Shape::single(MAX_CELLS + 1) };
        Self {
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("hypso prelude"),
                entries: &entries,
            }),
            buffer: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("hypso frame"),
                size: PART_BYTES.iter().sum::<usize>() as u64,
                usage: wgpu::BufferUsages::UNIFORM
                    | wgpu::BufferUsages::VERTEX
                    | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            bytes: Vec::new(),
            uniforms: ViewUniforms::default(),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("hypso pages"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: if filtering == Filtering::Bilinear {
                    wgpu::MipmapFilterMode::Nearest
                } else {
                    wgpu::MipmapFilterMode::Linear
                },
                anisotropy_clamp: if filtering == Filtering::Anisotropic { 16 } else { 1 },
                ..Default::default()
            }),
            node_heights: TextureArray::new(
                device,
                "hypso node heights",
                wgpu::TextureFormat::R32Float,
                nodes,
            ),
            uploaded: vec![0; most_leaves],
            extras: Extra::ALL.map(|extra| extra.texture(device, 0)),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
        }
    }

    /// Makes or frees the [`Extra`] textures as `plan` needs, and says whether it did.
    pub(super) fn fit_extras(&mut self, device: &wgpu::Device, plan: &FramePlan) -> bool {
        let mut has_changed = false;
        for (extra, held) in Extra::ALL.into_iter().zip(&mut self.extras) {
            if held.1 != extra.layers(plan) {
                (*held, has_changed) = (extra.texture(device, extra.layers(plan)), true);
            }
        }
        has_changed
    }

    pub(super) fn extra(&self, extra: Extra) -> &TextureArray {
        &self.extras[extra as usize].0
    }

    /// The resources in the order of their bindings in the shaders.
    pub(super) fn group(&self, device: &wgpu::Device, pages: &Pages) -> wgpu::BindGroup {
        let buffers = [0, 1, 2].map(|index| {
            let (offset, size) =
                (part_start(index) as u64, wgpu::BufferSize::new(PART_BYTES[index] as u64));
            wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.buffer,
                offset,
                size,
            })
        });
        let drawn = [&pages.colors, &pages.masks[0], &pages.masks[1]].map(|plane| &plane.array);
        let textures = [&self.node_heights, &pages.heights]
            .into_iter()
            .chain(drawn)
            .chain(&pages.slopes)
            .chain(Extra::ALL.map(|extra| self.extra(extra)));
        let resources =
            (buffers.into_iter().chain([wgpu::BindingResource::Sampler(&self.sampler)]))
                .chain(textures.map(|array| wgpu::BindingResource::TextureView(&array.view)))
                .chain([wgpu::BindingResource::Sampler(&self.shadow_sampler)]);
        bind_group(device, &self.layout, resources)
    }

    pub(super) fn crop(&self, queue: &wgpu::Queue, corner_px: [u32; 2], size_px: [u32; 2]) {
        let [corner_px, size_px] = [corner_px, size_px].map(|pair| pair.map(|px| px as f32).into());
        queue.write_buffer(
            &self.buffer,
            0,
            bytemuck::bytes_of(&self.uniforms.cropped(corner_px, size_px)),
        );
    }

    pub(super) fn instances(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.slice(part_start(3) as u64..)
    }

    pub(super) fn upload(
        &mut self,
        Gpu { queue, .. }: Gpu<'_>,
        plan: &FramePlan,
        srgb_target: bool,
    ) {
        self.uniforms = plan.uniforms;
        self.uniforms.srgb_target = srgb_target.into();
        let parts = [
            bytemuck::bytes_of(&self.uniforms),
            bytemuck::cast_slice(&plan.leaves.by_slot),
            bytemuck::cast_slice(&plan.shader_rows),
            bytemuck::cast_slice(&plan.leaves.instances),
        ];
        self.bytes.clear();
        for (index, part) in parts.into_iter().enumerate() {
            self.bytes.resize(part_start(index), 0);
            self.bytes.extend_from_slice(part);
        }
        queue.write_buffer(&self.buffer, 0, &self.bytes);
        for (slot, sunlight) in &plan.shadows.uploads {
            self.extra(Extra::PageShadows).write(queue, *slot, 0, sunlight);
        }
        for patch in plan.surface.patches() {
            if std::mem::replace(&mut self.uploaded[patch.slot()], patch.fingerprint())
                != patch.fingerprint()
            {
                self.node_heights.write(queue, patch.slot() as u32, 0, patch.heights_m());
            }
        }
    }
}

fn part_start(index: usize) -> usize {
    PART_BYTES[..index].iter().sum()
}

/// A bind group with `resources` at bindings 0, 1, 2 and so on.
pub(super) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let entries: Vec<_> = entries.collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("hypso"),
        layout,
        entries: &entries,
    })
}

pub(super) fn texture_entry(
    binding: u32,
    sample_type: wgpu::TextureSampleType,
) -> wgpu::BindGroupLayoutEntry {
    let view_dimension = wgpu::TextureViewDimension::D2Array;
    entry(binding, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false })
}

pub(super) fn uniform_entry(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BufferBindingType::Uniform;
    entry(
        binding,
        wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
    )
}

pub(super) fn sampler_entry(binding: u32) -> wgpu::BindGroupLayoutEntry {
    entry(binding, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering))
}

fn entry(binding: u32, ty: wgpu::BindingType) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    }
}

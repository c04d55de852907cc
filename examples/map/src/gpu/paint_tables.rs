use hypso_render::Gpu;
use hypso_style::{Atlas, Paint};
use wgpu::BindingResource::{Sampler, TextureView};

use super::groups::{Slot, group, group_layout};
use super::resources::{image, linear_sampler, write_rows};

const PAINTS_IN_ROW: usize = 256;
const PAINT_ROW_PX: u32 = (PAINTS_IN_ROW * size_of::<Paint>() / 16) as u32;

/// The textures that `paint.wgsl` reads.
#[derive(Debug)]
pub(super) struct PaintTables {
    pub(super) layout: wgpu::BindGroupLayout,
    /// `None` until something is written.
    tables: Option<Tables>,
}

#[derive(Debug)]
struct Tables {
    atlas: wgpu::TextureView,
    atlas_generation: u64,
    strips_written: usize,
    paints: wgpu::TextureView,
    group: wgpu::BindGroup,
}

impl PaintTables {
    /// The attributes of a [`Vertex`](hypso_style::Vertex).
    pub(super) const VERTEX: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x2, 1 => Sint16x2, 2 => Float32, 3 => Uint32];

    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            layout: group_layout(device, &[Slot::Image, Slot::Sampler, Slot::Table]),
            tables: None,
        }
    }

    pub(super) fn group(&self) -> Option<&wgpu::BindGroup> {
        self.tables.as_ref().map(|tables| &tables.group)
    }

    pub(super) fn write(&mut self, gpu: Gpu<'_>, paints: &[Paint], atlas: &Atlas) {
        let rows = paints.len().div_ceil(PAINTS_IN_ROW) as u32;
        self.tables.take_if(|tables| {
            tables.atlas_generation != atlas.generation() || tables.paints.texture().height() < rows
        });
        let tables = self.tables.get_or_insert_with(|| {
            let paints = image(
                gpu.device,
                wgpu::TextureFormat::Rgba32Float,
                [PAINT_ROW_PX, rows.max(16).next_power_of_two()],
            );
            let view = image(gpu.device, wgpu::TextureFormat::Rgba8Unorm, atlas.size_px());
            write_rows(gpu.queue, &view, Atlas::SPRITE_ROW, atlas.sheet().width(), atlas.sheet());
            let group = group(
                gpu.device,
                &self.layout,
                [TextureView(&view), Sampler(&linear_sampler(gpu.device)), TextureView(&paints)],
            );
            Tables {
                atlas: view,
                atlas_generation: atlas.generation(),
                strips_written: 0,
                paints,
                group,
            }
        });
        let written = std::mem::replace(&mut tables.strips_written, atlas.strips().len());
        write_rows(
            gpu.queue,
            &tables.atlas,
            written as u32,
            256,
            bytemuck::cast_slice(&atlas.strips()[written..]),
        );

        let (whole_rows, rest) = paints.split_at(paints.len() / PAINTS_IN_ROW * PAINTS_IN_ROW);
        write_rows(gpu.queue, &tables.paints, 0, PAINT_ROW_PX, bytemuck::cast_slice(whole_rows));
        write_rows(
            gpu.queue,
            &tables.paints,
            rows - 1,
            (size_of_val(rest) / 16) as u32,
            bytemuck::cast_slice(rest),
        );
    }
}

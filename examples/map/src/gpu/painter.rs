use std::ops::Range;

use hypso_render::Gpu;
use hypso_render::tilecover::TileId;
use hypso_style::{Atlas, Paint, RasterTile, VectorTile, Vertex};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;

use super::pipeline::{Recipe, Slot, Target, group, group_layout, per_instance, per_vertex};
use super::resources::{GrowingBuffer, Uploads, image, linear_sampler, write_rows};
use crate::content::bakes::{Bakes, Placement, Subject};

const PAINTS_IN_ROW: usize = 256;
const PAINT_ROW_PX: u32 = (PAINTS_IN_ROW * size_of::<Paint>() / 16) as u32;

/// Paints fills, lines and pictures into pages.
#[derive(Debug)]
pub(super) struct Painter {
    shapes: wgpu::RenderPipeline,
    pictures: wgpu::RenderPipeline,
    shapes_layout: wgpu::BindGroupLayout,
    pictures_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    indices: GrowingBuffer,
    placements: GrowingBuffer,
    /// `None` until some shapes are painted.
    tables: Option<Tables>,
    vertices: Uploads<VectorTile, wgpu::Buffer>,
    images: Uploads<RasterTile, wgpu::BindGroup>,
}

/// The textures that `shapes.wgsl` reads.
#[derive(Debug)]
struct Tables {
    atlas: wgpu::TextureView,
    atlas_generation: u64,
    strips_written: usize,
    paints: wgpu::TextureView,
    group: wgpu::BindGroup,
}

impl Painter {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let shapes_layout = group_layout(device, &[Slot::Image, Slot::Sampler, Slot::Table]);
        let pictures_layout = group_layout(device, &[Slot::Image, Slot::Sampler]);
        let placement = wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4];
        let vertex =
            wgpu::vertex_attr_array![0 => Float32x2, 1 => Sint16x2, 2 => Float32, 3 => Uint32];
        let shapes = Recipe {
            label: "shapes",
            wgsl: &[include_str!("shapes.wgsl")],
            groups: &[&shapes_layout],
            buffers: &[per_instance::<Placement>(&placement[..2]), per_vertex::<Vertex>(&vertex)],
            topology: wgpu::PrimitiveTopology::TriangleList,
            target: Target::Page,
        };
        let pictures = Recipe {
            label: "pictures",
            wgsl: &[include_str!("picture.wgsl")],
            groups: &[&pictures_layout],
            buffers: &[per_instance::<Placement>(&placement)],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            target: Target::Page,
        };
        Self {
            shapes: shapes.build(device),
            pictures: pictures.build(device),
            shapes_layout,
            pictures_layout,
            sampler: linear_sampler(device),
            indices: GrowingBuffer::new(device, wgpu::BufferUsages::INDEX, 4),
            placements: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX, 4),
            tables: None,
            vertices: Uploads::default(),
            images: Uploads::default(),
        }
    }

    /// Uploads all that `bakes` draw.
    pub(super) fn prepare(&mut self, gpu: Gpu<'_>, bakes: &Bakes, atlas: &Atlas) {
        self.vertices.drop_unused();
        self.images.drop_unused();
        self.indices.write(gpu, &bakes.indices);
        self.placements.write(gpu, &bakes.placements);
        if !bakes.paints.is_empty() {
            self.write_tables(gpu, &bakes.paints, atlas);
        }
        for draw in &bakes.draws {
            match &draw.subject {
                Subject::Shapes(tile, _) => self.vertices.ensure(tile.serial, tile, || {
                    let (contents, usage) =
                        (bytemuck::cast_slice(tile.vertices()), wgpu::BufferUsages::VERTEX);
                    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                        label: Some("tile"),
                        contents,
                        usage,
                    })
                }),
                Subject::Picture(tile) => self.images.ensure(tile.serial, tile, || {
                    let view = image(
                        gpu.device,
                        wgpu::TextureFormat::Rgba8Unorm,
                        tile.image.dimensions().into(),
                    );
                    write_rows(gpu.queue, &view, 0, tile.image.width(), &tile.image);
                    group(
                        gpu.device,
                        &self.pictures_layout,
                        [TextureView(&view), Sampler(&self.sampler)],
                    )
                }),
            }
        }
    }

    fn write_tables(&mut self, gpu: Gpu<'_>, paints: &[Paint], atlas: &Atlas) {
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
                &self.shapes_layout,
                [TextureView(&view), Sampler(&self.sampler), TextureView(&paints)],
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

    /// Records the prepared draws of `layers` on `page`.
    pub(super) fn paint(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        bakes: &Bakes,
        page: TileId,
        layers: Range<usize>,
    ) {
        for (index, draw) in (0..)
            .zip(&bakes.draws)
            .filter(|(_, draw)| draw.page == page && layers.contains(&draw.layer))
        {
            pass.set_vertex_buffer(0, self.placements.0.slice(..));
            match &draw.subject {
                Subject::Shapes(tile, indices) => {
                    pass.set_pipeline(&self.shapes);
                    pass.set_bind_group(0, self.tables.as_ref().map(|tables| &tables.group), &[]);
                    pass.set_vertex_buffer(1, self.vertices.get(tile.serial).slice(..));
                    pass.set_index_buffer(self.indices.0.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(indices.clone(), 0, index..index + 1);
                }
                Subject::Picture(tile) => {
                    pass.set_pipeline(&self.pictures);
                    pass.set_bind_group(0, self.images.get(tile.serial), &[]);
                    pass.draw(0..4, index..index + 1);
                }
            }
        }
    }
}

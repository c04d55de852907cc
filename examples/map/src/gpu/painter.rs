use std::ops::Range;

use hypso_render::tilecover::TileId;
use hypso_render::{Gpu, GrowingBuffer, HeadStart, Recipe, per_instance, per_vertex};
use hypso_style::{Atlas, RasterTile, Triangles, VectorTile, Vertex};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;

use super::groups::{Slot, group, group_layout};
use super::paint_tables::PaintTables;
use super::resources::{Uploads, image, linear_sampler, write_rows};
use crate::content::bakes::{Bakes, Placement, Subject};

/// Paints fills, lines and pictures into pages.
#[derive(Debug)]
pub(super) struct Painter {
    /// For plain paints, and for any.
    shapes: [wgpu::RenderPipeline; 2],
    pictures: wgpu::RenderPipeline,

    pictures_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    placements: GrowingBuffer,
    tables: PaintTables,
    head_start: HeadStart,
    /// Its vertices and indices. `None` if another renderer took them.
    triangles: Uploads<VectorTile, Option<[wgpu::Buffer; 2]>>,
    images: Uploads<RasterTile, wgpu::BindGroup>,
}

impl Painter {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let (tables, pictures_layout) =
            (PaintTables::new(device), group_layout(device, &[Slot::Image, Slot::Sampler]));
        let placement = wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4];
        let buffers =
            [per_instance::<Placement>(&placement), per_vertex::<Vertex>(&PaintTables::VERTEX)];
        let shapes = [false, true].map(|has_textures| {
            let constants = format!("const PAINT_GROUP = 0; const HAS_TEXTURES = {has_textures};");
            let wgsl = [&constants, include_str!("paint.wgsl"), include_str!("shapes.wgsl")];
            Recipe::new(device, "shapes", &wgsl, &[&tables.layout])
                .reading(&buffers)
                .on_page()
                .build("")
        });
        let pictures =
            Recipe::new(device, "pictures", &[include_str!("picture.wgsl")], &[&pictures_layout])
                .reading(&buffers[..1])
                .of_strips()
                .on_page();
        Self {
            shapes,
            pictures: pictures.build(""),

            pictures_layout,
            sampler: linear_sampler(device),
            placements: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX),
            tables,
            head_start: HeadStart::new(device),
            triangles: Uploads::default(),
            images: Uploads::default(),
        }
    }

    /// Uploads all that `bakes` draw.
    pub(super) fn prepare(&mut self, gpu: Gpu<'_>, bakes: &Bakes, atlas: &Atlas) {
        self.triangles.drop_unused();
        self.images.drop_unused();

        self.placements.write(gpu, &bakes.placements);
        if !bakes.paints.is_empty() {
            self.tables.write(gpu, &bakes.paints, atlas);
        }
        for draw in &bakes.draws {
            match &draw.subject {
                Subject::Shapes { tile, .. } => self.triangles.ensure(tile.serial, tile, || {
                    let buffer = |contents, usage| {
                        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                            label: Some("tile"),
                            contents,
                            usage,
                        })
                    };
                    let Triangles { vertices, indices } = tile.take_triangles()?;
                    Some([
                        buffer(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
                        buffer(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX),
                    ])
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

    /// Records the prepared draws of `layers` on `page`.
    pub(super) fn paint(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        bakes: &Bakes,
        page: TileId,
        layers: Range<usize>,
    ) {
        /// A page's indices are counted in steps of this. Each time that those double, it gives a head start.
        const STEP: usize = 16_000;
        let mut bound_tile = None;
        let draws = (0..)
            .zip(&bakes.draws)
            .filter(|(_, draw)| draw.page == page && layers.contains(&draw.layer));
        pass.set_vertex_buffer(0, self.placements.slice());
        for (index, draw) in draws {
            match &draw.subject {
                Subject::Shapes { tile, runs, is_textured, indices_before } => {
                    let Some([vertices, indices]) = self.triangles.get(tile.serial) else {
                        continue;
                    };
                    pass.set_pipeline(&self.shapes[usize::from(*is_textured)]);
                    pass.set_bind_group(0, self.tables.group(), &[]);
                    if bound_tile.replace(tile.serial) != Some(tile.serial) {
                        pass.set_vertex_buffer(1, vertices.slice(..));
                        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                    }
                    let mut drawn = *indices_before;
                    for run in &bakes.runs[runs.clone()] {
                        pass.draw_indexed(run.clone(), 0, index..index + 1);
                        let before = drawn / STEP;
                        drawn += run.len();
                        if (drawn / STEP).checked_ilog2() > before.checked_ilog2() {
                            self.head_start.give(pass);
                        }
                    }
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

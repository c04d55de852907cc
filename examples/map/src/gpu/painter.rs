use std::ops::Range;

use hypso_render::tilecover::TileId;
use hypso_render::{Gpu, GrowingBuffer, Recipe, per_instance, per_vertex};
use hypso_style::{Atlas, RasterTile, VectorTile, Vertex};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;

use super::groups::{Slot, group, group_layout};
use super::paint_tables::PaintTables;
use super::resources::{Uploads, image, linear_sampler, write_rows};
use crate::content::bakes::{Bakes, Placement, Subject};

/// Paints fills, lines and pictures into pages.
#[derive(Debug)]
pub(super) struct Painter {
    shapes: wgpu::RenderPipeline,
    pictures: wgpu::RenderPipeline,

    pictures_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    indices: GrowingBuffer,
    placements: GrowingBuffer,
    tables: PaintTables,
    vertices: Uploads<VectorTile, wgpu::Buffer>,
    images: Uploads<RasterTile, wgpu::BindGroup>,
}

impl Painter {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let (tables, pictures_layout) =
            (PaintTables::new(device), group_layout(device, &[Slot::Image, Slot::Sampler]));
        let placement = wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4];
        let buffers =
            [per_instance::<Placement>(&placement), per_vertex::<Vertex>(&PaintTables::VERTEX)];
        let wgsl =
            ["const PAINT_GROUP = 0;", include_str!("paint.wgsl"), include_str!("shapes.wgsl")];
        let shapes =
            Recipe::new(device, "shapes", &wgsl, &[&tables.layout]).reading(&buffers).on_page();
        let pictures =
            Recipe::new(device, "pictures", &[include_str!("picture.wgsl")], &[&pictures_layout])
                .reading(&buffers[..1])
                .of_strips()
                .on_page();
        Self {
            shapes: shapes.build(""),
            pictures: pictures.build(""),

            pictures_layout,
            sampler: linear_sampler(device),
            indices: GrowingBuffer::new(device, wgpu::BufferUsages::INDEX),
            placements: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX),
            tables,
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
            self.tables.write(gpu, &bakes.paints, atlas);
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
            pass.set_vertex_buffer(0, self.placements.slice());
            match &draw.subject {
                Subject::Shapes(tile, indices) => {
                    pass.set_pipeline(&self.shapes);
                    pass.set_bind_group(0, self.tables.group(), &[]);
                    pass.set_vertex_buffer(1, self.vertices.get(tile.serial).slice(..));
                    pass.set_index_buffer(self.indices.slice(), wgpu::IndexFormat::Uint32);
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

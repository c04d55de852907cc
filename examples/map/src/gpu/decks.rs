use hypso_render::{
    Gpu, GrowingBuffer, PRELUDE_WGSL, Recipe, RendererOptions, per_instance, per_vertex,
};
use hypso_style::{DeckMesh, Vertex};

use super::paint_tables::PaintTables;
use crate::Map;

/// Draws the roads on bridges and in tunnels, all in one draw.
#[derive(Debug)]
pub(super) struct DeckRenderer {
    pipeline: wgpu::RenderPipeline,
    tables: PaintTables,
    /// The vertices, their lifts, and the two instances.
    buffers: [GrowingBuffer; 3],
    indices: GrowingBuffer,
    count: u32,
    versions: [u64; 2],
}

impl DeckRenderer {
    pub(super) fn new(
        device: &wgpu::Device,
        prelude: &wgpu::BindGroupLayout,
        options: &RendererOptions,
    ) -> Self {
        let (tables, lift, place) = (
            PaintTables::new(device),
            wgpu::vertex_attr_array![4 => Float32x2],
            wgpu::vertex_attr_array![5 => Float32x4],
        );
        let wgsl = [
            PRELUDE_WGSL,
            "const PAINT_GROUP = 1; const HAS_TEXTURES = true;",
            include_str!("paint.wgsl"),
            include_str!("decks.wgsl"),
        ];
        let buffers = [
            per_vertex::<Vertex>(&PaintTables::VERTEX),
            per_vertex::<[f32; 2]>(&lift),
            per_instance::<[f32; 4]>(&place),
        ];
        Self {
            pipeline: Recipe::new(device, "decks", &wgsl, &[prelude, &tables.layout])
                .reading(&buffers)
                .in_pass(options, false)
                .build(""),
            tables,
            buffers: [(); 3].map(|()| GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX)),
            indices: GrowingBuffer::new(device, wgpu::BufferUsages::INDEX),
            count: 0,
            versions: [0; 2],
        }
    }

    pub(super) fn prepare(&mut self, gpu: Gpu<'_>, map: &Map) {
        let (crossings, view) = (&map.crossings, map.camera().view());
        let old = std::mem::replace(&mut self.versions, crossings.versions);
        self.count = crossings.mesh.indices().len() as u32;
        if self.count == 0 {
            return;
        }
        if old[0] != crossings.versions[0] {
            self.buffers[0].write(gpu, crossings.mesh.vertices());
            self.buffers[1].write(gpu, &crossings.mesh.lifts);
            self.indices.write(gpu, crossings.mesh.indices());
        }
        if old != crossings.versions {
            self.tables.write(gpu, &crossings.paints, map.stack.palette.atlas());
        }
        let origin =
            hypso_render::tilecover::nearest_copy(crossings.mesh.origin, view.eye().truncate());
        let (corner, world_px) =
            (view.to_local(origin.extend(0.0)), 512.0 * map.stack.palette.zoom().exp2());
        let place = [
            corner.x,
            corner.y,
            DeckMesh::UNIT * view.pinhole().metres_per_unit,
            DeckMesh::UNIT * world_px,
        ];
        self.buffers[2].write(gpu, &[place.map(|value| value as f32); 2]);
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if self.count > 0 {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(1, self.tables.group(), &[]);
            (0..)
                .zip(&self.buffers)
                .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice()));
            pass.set_index_buffer(self.indices.slice(), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.count, 0, 0..2);
        }
    }
}

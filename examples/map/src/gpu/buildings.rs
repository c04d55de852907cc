use std::cell::Cell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_render::extrusion::{Buildings, Vertex};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::{Gpu, PRELUDE_WGSL, RendererOptions};
use wgpu::util::DeviceExt;

use super::pipeline::{Recipe, Slot, Target, group, group_layout, per_instance, per_vertex};
use super::resources::{GrowingBuffer, Uploads, image, write_rows};
use crate::Map;
use crate::content::buildings::{Block, Row};

/// The parts in one row of a tile's table. `buildings.wgsl` knows it too.
const TABLE_WIDTH: usize = 1024;

/// Draws the buildings. A translucent layer takes two passes, so that only its nearest surface shows.
#[derive(Debug)]
pub(super) struct BuildingRenderer {
    /// For depth alone, and for colour. They are built for the first style that has buildings.
    pipelines: Option<[wgpu::RenderPipeline; 2]>,
    layouts: [wgpu::BindGroupLayout; 2],
    options: RendererOptions,
    meshes: Uploads<Buildings, Uploaded>,
    placements: GrowingBuffer,
    draws: Vec<Draw>,
}

#[derive(Debug)]
struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    table: wgpu::TextureView,
    group: wgpu::BindGroup,
    version: Cell<u64>,
}

#[derive(Debug)]
struct Draw {
    layer: usize,
    is_opaque: bool,
    serial: u64,
    indices: Range<u32>,
    placement: u64,
}

/// What one draw knows of its tile and its layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    /// The local east and south of the tile's corner, its width, and the layer's opacity.
    tile: [f32; 4],
    /// With its intensity.
    light_position: [f32; 4],
    /// With 1 for the vertical gradient.
    light_color: [f32; 4],
}

impl BuildingRenderer {
    pub(super) fn new(
        device: &wgpu::Device,
        prelude: &wgpu::BindGroupLayout,
        options: &RendererOptions,
    ) -> Self {
        let (layouts, placements) = (
            [prelude.clone(), group_layout(device, &[Slot::Table])],
            GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX, 4),
        );
        Self {
            pipelines: None,
            layouts,
            options: *options,
            meshes: Uploads::default(),
            placements,
            draws: Vec::new(),
        }
    }

    pub(super) fn prepare(&mut self, gpu: Gpu<'_>, map: &Map) {
        self.draws.clear();
        self.meshes.drop_unused();
        if map
            .style()
            .layers()
            .iter()
            .all(|layer| layer.kind != hypso_style::LayerKind::FillExtrusion)
        {
            return;
        }
        self.pipelines.get_or_insert_with(|| {
            let (vertex, placement) = (
                wgpu::vertex_attr_array![0 => Float32x2, 1 => Uint32],
                wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
            );
            [false, true].map(|paints| {
                let recipe = Recipe {
                    label: "buildings",
                    wgsl: &[
                        PRELUDE_WGSL,
                        if paints { "const PAINTS = true;" } else { "const PAINTS = false;" },
                        include_str!("buildings.wgsl"),
                    ],
                    groups: &self.layouts.each_ref(),
                    buffers: &[
                        per_vertex::<Vertex>(&vertex),
                        per_instance::<Placement>(&placement),
                    ],
                    topology: wgpu::PrimitiveTopology::TriangleList,
                    target: Target::Solid { options: &self.options, paints },
                };
                recipe.build(gpu.device)
            })
        });

        let (view, orbit, mut placements) = (map.camera().view(), map.camera().orbit(), Vec::new());
        let light = map.style().light(orbit.zoom, orbit.bearing_deg);
        for block in map.town.blocks.iter().filter(|block| !block.draws.is_empty()) {
            let (values, tile) =
                (map.style().layers()[block.layer].at_zoom(orbit.zoom), block.buildings.tile());
            let (opacity, has_gradient) = (
                values.share("fill-extrusion-opacity"),
                values.flag("fill-extrusion-vertical-gradient"),
            );
            self.upload(gpu, block);
            for (copy, indices) in block.draws.iter().filter(|_| opacity > 0.0) {
                let corner = view
                    .to_local((tile.rect().min + DVec2::X * f64::from(*copy)).extend(0.0))
                    .as_vec3();
                let placement = size_of_val(&placements[..]) as u64;
                self.draws.push(Draw {
                    layer: block.layer,
                    is_opaque: opacity == 1.0,
                    serial: block.serial,
                    indices: indices.clone(),
                    placement,
                });
                placements.push(Placement {
                    tile: [
                        corner.x,
                        corner.y,
                        (tile.width() * view.pinhole().metres_per_unit) as f32,
                        opacity,
                    ],
                    light_position: light.position.extend(light.intensity).into(),
                    light_color: light.color.extend(has_gradient.into()).into(),
                });
            }
        }
        self.placements.write(gpu, &placements);
    }

    fn upload(&mut self, gpu: Gpu<'_>, block: &Block) {
        let (mesh, rows) = (block.buildings.mesh(), block.rows.len().div_ceil(TABLE_WIDTH));
        self.meshes.ensure(block.serial, &block.buildings, || {
            let buffer = |contents, usage| {
                gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents,
                    usage,
                })
            };
            let table = image(
                gpu.device,
                wgpu::TextureFormat::Rgba32Float,
                [TABLE_WIDTH as u32, rows as u32],
            );
            Uploaded {
                vertices: buffer(bytemuck::cast_slice(&mesh.vertices), wgpu::BufferUsages::VERTEX),
                indices: buffer(bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX),
                group: group(
                    gpu.device,
                    &self.layouts[1],
                    [wgpu::BindingResource::TextureView(&table)],
                ),
                table,
                version: Cell::new(0),
            }
        });
        let uploaded = self.meshes.get(block.serial);
        if uploaded.version.replace(block.version) != block.version {
            let mut table = block.rows.clone();
            table.resize(rows * TABLE_WIDTH, Row::default());
            write_rows(
                gpu.queue,
                &uploaded.table,
                0,
                TABLE_WIDTH as u32,
                bytemuck::cast_slice(&table),
            );
        }
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        for layer in self.draws.chunk_by(|a, b| a.layer == b.layer) {
            for pipeline in self.pipelines.iter().flatten().skip(layer[0].is_opaque.into()) {
                pass.set_pipeline(pipeline);
                for same in layer.chunk_by(|a, b| a.serial == b.serial) {
                    let uploaded = self.meshes.get(same[0].serial);
                    pass.set_bind_group(1, &uploaded.group, &[]);
                    pass.set_vertex_buffer(0, uploaded.vertices.slice(..));
                    pass.set_index_buffer(uploaded.indices.slice(..), wgpu::IndexFormat::Uint32);
                    for draw in same {
                        pass.set_vertex_buffer(1, self.placements.0.slice(draw.placement..));
                        pass.draw_indexed(draw.indices.clone(), 0, 0..1);
                    }
                }
            }
        }
    }
}

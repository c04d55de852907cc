use std::sync::{Arc, Weak};

use bytemuck::Zeroable;
use hypso_extrusion::{Buildings, Vertex};
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;

use super::bindings::{Bindings, Extra, bind_group, texture_entry};
use super::pipeline::{Recipe, per_instance, per_vertex};
use super::texture_array::{Shape, TextureArray};
use super::{Gpu, GrowingBuffer, HeadStart, PRELUDE_WGSL, RendererOptions};
use crate::FramePlan;
use crate::plan::town::{Draw, Placement, Row, Stand};

/// The parts in one row of a table. The shaders know it too.
const TABLE_WIDTH: usize = 128;

/// Draws the buildings, and what the sun sees of them.
#[derive(Debug)]
pub(super) struct BuildingRenderer {
    table_layout: wgpu::BindGroupLayout,
    /// `None` until a scene has buildings.
    pipelines: Option<Pipelines>,
    /// By the serial of their stand.
    uploads: FxHashMap<u64, Upload>,
    placements: GrowingBuffer,
    draws: Vec<Draw>,
}

#[derive(Debug)]
struct Pipelines {
    /// Whether there is a sun, and fog.
    kind: [bool; 2],
    /// For depth alone, and for colour.
    passes: [wgpu::RenderPipeline; 2],
    shadow: Option<wgpu::RenderPipeline>,
}

#[derive(Debug)]
struct Upload {
    buildings: Weak<Buildings>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    table: TextureArray,
    group: wgpu::BindGroup,
    version: u64,
}

impl BuildingRenderer {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let entries = &[texture_entry(0, wgpu::TextureSampleType::Uint)];
        Self {
            table_layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("hypso parts"),
                entries,
            }),
            pipelines: None,
            uploads: FxHashMap::default(),
            placements: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX),
            draws: Vec::new(),
        }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: Gpu<'_>,
        encoder: &mut wgpu::CommandEncoder,
        plan: &FramePlan,
        bindings: &Bindings,
        options: &RendererOptions,
    ) {
        let (town, kind) = (&plan.town, [plan.shader.has_sun, plan.shader.has_fog]);
        self.draws.clone_from(&town.draws);
        self.uploads
            .retain(|&serial, upload| upload.buildings.strong_count() > 0 && town.holds(serial));
        if plan.shader.has_buildings
            && self.pipelines.as_ref().is_none_or(|pipelines| pipelines.kind != kind)
        {
            self.pipelines = Some(Pipelines::new(
                gpu.device,
                [&bindings.layout, &self.table_layout],
                options,
                kind,
            ));
        }
        town.stands
            .iter()
            .filter(|stand| !stand.rows.is_empty())
            .for_each(|stand| self.upload(gpu, stand));
        self.placements.write(gpu, &town.placements);

        let Some(pipeline) =
            self.pipelines.as_ref().and_then(|pipelines| pipelines.shadow.as_ref())
        else {
            return;
        };
        for (layer, draws) in (0..)
            .zip(&town.shadow_draws)
            .filter_map(|(layer, draws)| Some((layer, draws.as_ref()?)))
        {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("hypso building shadows"),
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &bindings.extra(Extra::ShadowMaps).target(layer, 0),
                    depth_ops: Some(wgpu::Operations {
                        load: wgpu::LoadOp::Clear(0.0),
                        store: wgpu::StoreOp::Store,
                    }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            self.record(&mut pass, pipeline, 0, draws);
        }
    }

    fn upload(&mut self, gpu: Gpu<'_>, stand: &Stand) {
        let (mesh, rows) = (stand.block.buildings.mesh(), stand.rows.len().div_ceil(TABLE_WIDTH));
        let upload = self.uploads.entry(stand.serial).or_insert_with(|| {
            let buffer = |contents, usage| {
                gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: Some("hypso buildings"),
                    contents,
                    usage,
                })
            };
            let shape = Shape { size_px: [TABLE_WIDTH as u32, rows as u32], ..Shape::single(0) };
            let table = TextureArray::new(
                gpu.device,
                "hypso parts",
                wgpu::TextureFormat::Rgba32Uint,
                shape,
            );
            Upload {
                buildings: Arc::downgrade(&stand.block.buildings),
                vertices: buffer(bytemuck::cast_slice(&mesh.vertices), wgpu::BufferUsages::VERTEX),
                indices: buffer(bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX),
                group: bind_group(
                    gpu.device,
                    &self.table_layout,
                    [wgpu::BindingResource::TextureView(&table.view)],
                ),
                table,
                version: 0,
            }
        });
        if std::mem::replace(&mut upload.version, stand.version) != stand.version {
            let mut table = stand.rows.clone();
            table.resize(rows * TABLE_WIDTH, Row::zeroed());
            upload.table.write_rows(gpu.queue, [0, 0], TABLE_WIDTH, &table);
        }
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, head_start: &HeadStart) {
        let Some(pipelines) = &self.pipelines else { return };
        if !self.draws.is_empty() {
            head_start.give(pass);
        }
        for draws in self.draws.chunk_by(|a, b| (a.layer, a.paints) == (b.layer, b.paints)) {
            self.record(pass, &pipelines.passes[usize::from(draws[0].paints)], 1, draws);
        }
    }

    fn record(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        table_group: u32,
        draws: &[Draw],
    ) {
        pass.set_pipeline(pipeline);
        for same in draws.chunk_by(|a, b| a.serial == b.serial) {
            let Some(upload) = self.uploads.get(&same[0].serial) else { continue };
            pass.set_bind_group(table_group, &upload.group, &[]);
            pass.set_vertex_buffer(0, upload.vertices.slice(..));
            pass.set_vertex_buffer(1, self.placements.slice());
            pass.set_index_buffer(upload.indices.slice(..), wgpu::IndexFormat::Uint32);
            same.iter().for_each(|draw| {
                pass.draw_indexed(draw.indices.clone(), 0, draw.placement..draw.placement + 1)
            });
        }
    }
}

impl Pipelines {
    fn new(
        device: &wgpu::Device,
        layouts: [&wgpu::BindGroupLayout; 2],
        options: &RendererOptions,
        kind @ [has_sun, has_fog]: [bool; 2],
    ) -> Self {
        let vertex = wgpu::vertex_attr_array![0 => Float32x2, 1 => Uint32];
        let placement = wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4];
        let constants = format!("const HAS_SUN = {has_sun}; const HAS_FOG = {has_fog};");
        let solid = Recipe {
            buffers: &[per_vertex::<Vertex>(&vertex), per_instance::<Placement>(&placement)],
            primitive: wgpu::PrimitiveState {
                front_face: wgpu::FrontFace::Cw,
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            ..Recipe::new(
                device,
                "hypso buildings",
                &[PRELUDE_WGSL, &constants, include_str!("buildings.wgsl")],
                &layouts,
            )
            .in_pass(options, true)
        };
        let unseen = wgpu::ColorTargetState {
            write_mask: wgpu::ColorWrites::empty(),
            ..options.color_format.into()
        };
        let shadow = has_sun.then(|| {
            // The faces that the sun does not light cast the shadow, so those that it lights get no acne.
            let primitive =
                wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Front), ..solid.primitive };
            let depth = wgpu::DepthStencilState {
                format: super::bindings::SHADOW_FORMAT,
                ..options.depth_state(true)
            };
            let plain = Recipe::new(
                device,
                "hypso building shadows",
                &[include_str!("building_shadows.wgsl")],
                &layouts[1..],
            );
            Recipe { buffers: solid.buffers, primitive, depth: Some(depth), ..plain }.build("")
        });
        Self {
            kind,
            passes: [
                Recipe { target: Some(unseen), ..solid.clone() }.build("depth_"),
                solid.build("paint_"),
            ],
            shadow,
        }
    }
}

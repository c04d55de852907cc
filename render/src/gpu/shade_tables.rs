use wgpu::util::DeviceExt;

use super::Gpu;
use super::bindings::{bind_group, uniform_entry};
use super::blit::begin_pass;
use super::pipeline::Recipe;
use super::texture_array::TextureArray;
use crate::scene::HillshadeNumbers;

/// The texels along a table's side: one for each slope that a page can hold.
pub(super) const TABLE_PX: u32 = 256;

/// Draws, for each hillshade, its colour at every slope. The ground then pays one read for it.
#[derive(Debug)]
pub(super) struct ShadeTables {
    layout: wgpu::BindGroupLayout,
    /// `None` until a scene has a hillshade.
    pipeline: Option<wgpu::RenderPipeline>,
    /// What each table was drawn from.
    drawn: Vec<HillshadeNumbers>,
}

impl ShadeTables {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("hypso hillshade"),
            entries: &[uniform_entry(0)],
        });
        Self { layout, pipeline: None, drawn: Vec::new() }
    }

    /// Draws the layers of `tables` that are out of date. It has one for each of `hillshades`.
    pub(super) fn update(
        &mut self,
        Gpu { device, .. }: Gpu<'_>,
        encoder: &mut wgpu::CommandEncoder,
        tables: &TextureArray,
        hillshades: &[HillshadeNumbers],
    ) {
        // With another count, the texture is a new one.
        if self.drawn.len() != hillshades.len() {
            self.drawn.clear();
        }
        for (layer, numbers) in hillshades.iter().enumerate() {
            if self.drawn.get(layer) == Some(numbers) {
                continue;
            }
            let pipeline = self.pipeline.get_or_insert_with(|| {
                let wgsl = [include_str!("hillshade.wgsl"), include_str!("slope.wgsl")];
                let recipe = Recipe::new(device, "hypso hillshade", &wgsl, &[&self.layout]);
                Recipe { target: Some(super::PAGE_FORMAT.into()), ..recipe }.build("")
            });
            let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("hypso hillshade"),
                contents: bytemuck::bytes_of(numbers),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            let mut pass = begin_pass(encoder, &tables.target(layer as u32, 0), [0.0; 4]);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &bind_group(device, &self.layout, [buffer.as_entire_binding()]),
                &[],
            );
            pass.draw(0..3, 0..1);
        }
        hillshades.clone_into(&mut self.drawn);
    }
}

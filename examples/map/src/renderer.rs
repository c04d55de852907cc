use hypso_render::{Gpu, RendererOptions, TerrainRenderer};

use crate::Map;

/// Draws the frames of one [`Map`] into the application's pass.
#[derive(Debug)]
pub struct MapRenderer {
    terrain: TerrainRenderer,
}

impl MapRenderer {
    /// A renderer for targets like those in `options`.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        Self { terrain: TerrainRenderer::new(device, options) }
    }

    /// Uploads and bakes for the frame that [`Map::update`] has just planned. Call it after each.
    pub fn prepare(&mut self, gpu: Gpu<'_>, encoder: &mut wgpu::CommandEncoder, map: &Map) {
        self.terrain.prepare(gpu, encoder, map.plan(), &mut ());
    }

    /// Draws the prepared frame. The pass's depth must have been cleared to 0.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.terrain.draw(pass);
    }
}

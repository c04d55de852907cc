use hypso_render::{Gpu, RendererOptions, TerrainRenderer};

use super::captions::CaptionRenderer;
use super::decks::DeckRenderer;
use super::live_lines::LiveLineRenderer;
use super::painter::Painter;
use super::symbols::SymbolRenderer;
use crate::{Caption, Map};

/// Draws the frames of one [`Map`] into the application's pass.
///
/// All its pipelines exist after the first frame of a style, so none is compiled during a gesture.
#[derive(Debug)]
pub struct MapRenderer {
    terrain: TerrainRenderer,
    painter: Painter,
    live_lines: LiveLineRenderer,
    /// `None` until a style has bridges.
    decks: Option<DeckRenderer>,
    options: RendererOptions,
    symbols: SymbolRenderer,
    captions: CaptionRenderer,
}

impl MapRenderer {
    /// A renderer for targets like those in `options`.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        let terrain = TerrainRenderer::new(device, options);
        let live_lines = LiveLineRenderer::new(device, terrain.bind_group_layout(), &options);
        let captions = CaptionRenderer::new(device, terrain.bind_group_layout(), &options);
        let symbols = SymbolRenderer::new(device, terrain.bind_group_layout(), &options);

        Self {
            terrain,
            painter: Painter::new(device),
            live_lines,
            decks: None,
            options,
            symbols,
            captions,
        }
    }

    /// Sets the texts that are drawn over the map from now on.
    pub fn set_captions(&mut self, gpu: Gpu<'_>, captions: &[Caption]) {
        self.captions.set(gpu, captions);
    }

    /// Uploads and bakes for the frame that [`Map::update`] has just planned. Call it after each.
    pub fn prepare(&mut self, gpu: Gpu<'_>, encoder: &mut wgpu::CommandEncoder, map: &Map) {
        self.painter.prepare(gpu, &map.bakes, map.stack.palette.atlas());
        let mut paint = |pass: &mut wgpu::RenderPass<'_>, page, layers| {
            self.painter.paint(pass, &map.bakes, page, layers)
        };
        self.terrain.prepare(gpu, encoder, map.plan(), &mut paint);
        self.live_lines.prepare(gpu, &map.live_lines, map.camera());
        if self.decks.is_none() && map.style().layers().iter().any(hypso_style::Layer::has_spans) {
            self.decks = Some(DeckRenderer::new(
                gpu.device,
                self.terrain.bind_group_layout(),
                &self.options,
            ));
        }
        self.decks.iter_mut().for_each(|decks| decks.prepare(gpu, map));
        self.symbols.clear();
        if map.has_symbols() {
            let first = map
                .style()
                .layers()
                .iter()
                .position(|layer| layer.kind == crate::LayerKind::Symbol);
            let has_masks = first.and_then(|index| map.plan().cuts().mask_over(index)).is_some();
            self.symbols.prepare(gpu, &map.labels.quads, &map.fonts, &map.sprite, has_masks);
        }
    }

    /// See [`TerrainRenderer::crop`].
    pub fn crop(&self, gpu: Gpu<'_>, corner_px: [u32; 2], size_px: [u32; 2]) {
        self.terrain.crop(gpu, corner_px, size_px);
    }

    /// Draws the prepared frame. The pass's depth must have been cleared to 0.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.terrain.draw(pass);
        self.live_lines.draw(pass);
        self.terrain.draw_buildings(pass);
        self.decks.iter().for_each(|decks| decks.draw(pass));
        self.symbols.draw(pass);
        self.captions.draw(pass);
    }
}

use hypso_render::{Gpu, RendererOptions, TerrainRenderer};
use hypso_style::{Layer, LayerKind};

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
    options: RendererOptions,
    /// Each of these is `None` until a style needs it, as pipelines take time and memory.
    painter: Option<Painter>,
    live_lines: Option<LiveLineRenderer>,
    decks: Option<DeckRenderer>,
    captions: Option<CaptionRenderer>,
    symbols: SymbolRenderer,
}

impl MapRenderer {
    /// A renderer for targets like those in `options`.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        let terrain = TerrainRenderer::new(device, options);
        let symbols = SymbolRenderer::new(device, terrain.bind_group_layout(), &options);

        Self {
            terrain,
            options,
            painter: None,
            live_lines: None,
            decks: None,
            captions: None,
            symbols,
        }
    }

    /// Sets the texts that are drawn over the map from now on.
    pub fn set_captions(&mut self, gpu: Gpu<'_>, captions: &[Caption]) {
        if self.captions.is_some() || !captions.is_empty() {
            let new = || {
                CaptionRenderer::new(gpu.device, self.terrain.bind_group_layout(), &self.options)
            };
            self.captions.get_or_insert_with(new).set(gpu, captions);
        }
    }

    /// Uploads and bakes for the frame that [`Map::update`] has just planned. Call it after each.
    pub fn prepare(&mut self, gpu: Gpu<'_>, encoder: &mut wgpu::CommandEncoder, map: &Map) {
        let (prelude, layers) = (self.terrain.bind_group_layout(), map.style().layers());
        if self.painter.is_none()
            && map.stack.scene.layers.contains(&hypso_render::Layer::HostDraped)
        {
            self.painter = Some(Painter::new(gpu.device));
        }
        let is_live = |layer: &Layer| layer.is_live() || layer.kind == LayerKind::Circle;
        if self.live_lines.is_none() && (map.shows_borders || layers.iter().any(is_live)) {
            self.live_lines = Some(LiveLineRenderer::new(gpu.device, prelude, &self.options));
        }
        if self.decks.is_none() && layers.iter().any(Layer::has_spans) {
            self.decks = Some(DeckRenderer::new(gpu.device, prelude, &self.options));
        }

        self.painter
            .iter_mut()
            .for_each(|painter| painter.prepare(gpu, &map.bakes, map.stack.palette.atlas()));
        let mut paint = |pass: &mut wgpu::RenderPass<'_>, page, layers| {
            if let Some(painter) = &self.painter {
                painter.paint(pass, &map.bakes, page, layers);
            }
        };
        self.terrain.prepare(gpu, encoder, map.plan(), &mut paint);
        self.live_lines
            .iter_mut()
            .for_each(|lines| lines.prepare(gpu, &map.live_lines, map.camera()));
        self.decks.iter_mut().for_each(|decks| decks.prepare(gpu, map));
        self.symbols.clear();
        if map.has_symbols() {
            let first = layers.iter().position(|layer| layer.kind == LayerKind::Symbol);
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
        self.live_lines.iter().for_each(|lines| lines.draw(pass));
        self.terrain.draw_buildings(pass);
        self.decks.iter().for_each(|decks| decks.draw(pass));
        self.symbols.draw(pass);
        self.captions.iter().for_each(|captions| captions.draw(pass));
    }
}

use std::collections::BTreeSet;

use hypso_render::drape::{BakeZoom, Motion};
use hypso_render::{Layer, Scene};
use hypso_style::{LayerKind, Palette, Style};

use super::sources::Sources;

/// A style's layers as they are at the camera's zoom.
#[derive(Debug, Default)]
pub(crate) struct Stack {
    /// Its layers have the same indices as the style's.
    pub(crate) scene: Scene,
    pub(crate) palette: Palette,
    /// The layers that show and that the engine paints into pages.
    pub(crate) draped: Vec<Shown>,
    /// Of those, the first to read each source in each way.
    pub(crate) readers: Vec<Shown>,
    /// The line and circle layers that show and are drawn in every frame.
    pub(crate) live: Vec<Shown>,
    /// The layers of buildings that show.
    pub(crate) extruded: Vec<Shown>,
    /// Changes when the paint or the layers that show do.
    pub(crate) revision: u64,
    bake_zoom: BakeZoom,
    /// Which layers show. `None` until the style has been evaluated.
    shows: Option<Vec<bool>>,
}

/// A layer that shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shown {
    /// In the style.
    pub(crate) index: usize,
    pub(crate) kind: LayerKind,
    /// Among the sources of its kind.
    pub(crate) source: usize,
}

impl Stack {
    pub(crate) fn forget_style(&mut self) {
        self.shows = None;
        [&mut self.draped, &mut self.readers, &mut self.live, &mut self.extruded]
            .into_iter()
            .for_each(Vec::clear);
    }

    pub(crate) fn update(&mut self, style: &Style, sources: &Sources, zoom: f64, motion: Motion) {
        let (layers, paint_zoom) = (style.layers(), self.bake_zoom.follow(zoom, motion));
        let source = |name: &str| sources.index(name).unwrap_or(0);
        // In motion, layers come and go only when the pages are painted again anyway.
        let shows = layers.iter().map(|layer| layer.shows_at(zoom));
        let is_current =
            |old: &Vec<bool>| motion == Motion::Moving || shows.clone().eq(old.iter().copied());
        if paint_zoom != self.palette.zoom() || !self.shows.as_ref().is_some_and(is_current) {
            self.revision += 1;
            self.palette.reset(paint_zoom);
            self.scene.layers = layers
                .iter()
                .map(|layer| {
                    layer.to_scene(paint_zoom, layer.shows_at(zoom), source(&layer.source))
                })
                .collect();
            let shown = |has_role: fn(&Layer) -> bool| {
                let indices = (0..layers.len()).filter(|&index| {
                    has_role(&self.scene.layers[index])
                        && layers[index].shows_at(zoom)
                        && layers[index].kind != LayerKind::Symbol
                });
                indices
                    .map(|index| Shown {
                        index,
                        kind: layers[index].kind,
                        source: source(&layers[index].source),
                    })
                    .collect()
            };
            (self.draped, self.live) = (
                shown(|layer| *layer == Layer::HostDraped),
                shown(|layer| *layer == Layer::HostLive),
            );
            self.extruded = shown(|layer| matches!(layer, Layer::Buildings(_)));
            let mut seen = BTreeSet::new();
            let way = |shown: &Shown| {
                (shown.source, shown.kind == LayerKind::Raster, shown.kind == LayerKind::Heatmap)
            };
            self.readers =
                self.draped.iter().copied().filter(|shown| seen.insert(way(shown))).collect();
            self.shows = Some(shows.collect());
        }

        // What is not baked follows the zoom exactly.
        for (layer, drawn) in layers.iter().zip(&mut self.scene.layers) {
            if matches!(
                layer.kind,
                LayerKind::Hillshade | LayerKind::HypsoContours | LayerKind::FillExtrusion
            ) && layer.varies_with_zoom()
            {
                *drawn = layer.to_scene(zoom, layer.shows_at(zoom), source(&layer.source));
            }
        }
        self.scene.sky = style.sky(zoom);
    }
}

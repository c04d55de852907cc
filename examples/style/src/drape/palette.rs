use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::paint::Painted;
use super::{Atlas, PaintedTile};
use crate::tile::Class;
use crate::{Sprite, Style, VectorTile};

/// Evaluates a style's paint at one zoom, once for each layer and tile.
#[derive(Debug, Default)]
pub struct Palette {
    zoom: f64,
    atlas: Atlas,
    /// The paints that read no feature, by layer, and whether they are its outline's.
    shared: FxHashMap<(Arc<str>, bool), Painted>,
    tiles: FxHashMap<u64, Arc<PaintedTile>>,
    missing_images: BTreeSet<String>,
}

/// The most tiles whose paint is kept: several views' worth.
const MAX_TILES: usize = 512;

impl Palette {
    /// Forgets every paint, because the style or the zoom has changed.
    pub fn reset(&mut self, zoom: f64) {
        self.zoom = zoom;
        self.shared.clear();
        self.tiles.clear();
        self.atlas.make_room();
    }

    /// Replaces the patterns.
    pub fn set_sprite(&mut self, sprite: Arc<Sprite>) {
        self.atlas.set_sprite(sprite);
        self.reset(self.zoom);
    }

    /// The zoom that it paints for.
    pub fn zoom(&self) -> f64 {
        self.zoom
    }

    /// The texture that its paints refer to.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// The patterns that were asked for and are not in the sprite.
    pub fn missing_images(&self) -> &BTreeSet<String> {
        &self.missing_images
    }

    /// `tile` with the paint of each of its classes.
    pub fn paint(&mut self, style: &Style, tile: &Arc<VectorTile>) -> Arc<PaintedTile> {
        if let Some(painted) = self.tiles.get(&tile.serial) {
            return painted.clone();
        }
        // A tile that nothing else holds has left its cache.
        self.tiles.retain(|_, painted| Arc::strong_count(&painted.tile) > 1);
        if self.tiles.len() >= MAX_TILES {
            self.tiles.clear();
        }
        let paints: Vec<_> =
            tile.classes.iter().map(|class| self.paint_class(style, class)).collect();
        let painted = Arc::new(PaintedTile::new(tile.clone(), &paints, self.zoom));
        self.tiles.insert(tile.serial, painted.clone());
        painted
    }

    fn paint_class(&mut self, style: &Style, class: &Class) -> Painted {
        let key = (class.layer.clone(), class.is_outline);
        if let Some(painted) = self.shared.get(&key).filter(|_| class.feature.is_none()) {
            return *painted;
        }
        // A tile that was built for an earlier style stands in until it is built again.
        let Some(layer) = style.layer(&class.layer) else { return Painted::default() };
        let mut values = layer.at_zoom(self.zoom);
        if let Some(feature) = &class.feature {
            values.context.feature.clone_from(feature);
        }
        if !layer.accepts_at_zoom(&values) {
            return Painted::default();
        }
        let on_missing =
            |name: String| self.missing_images.extend(Some(name).filter(|name| !name.is_empty()));
        let painted =
            Painted::new(layer.kind, class.is_outline, &mut values, &mut self.atlas, on_missing);
        if class.feature.is_none() {
            self.shared.insert(key, painted);
        }
        painted
    }
}

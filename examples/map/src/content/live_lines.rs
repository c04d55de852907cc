use std::hash::{BuildHasher, Hash, Hasher};

use hypso_render::Scene;
use hypso_render::elevation::{Patch, Surface};
use hypso_render::tilecover::glam::DVec2;
use hypso_style::{LayerKind, LiveSegment, own_altitude_segments};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::draped::Finder;
use super::tiled::Origin;

/// The lines and circles that are drawn in every frame. They are cut again only where the ground changed.
#[derive(Debug, Default)]
pub(crate) struct LiveLines {
    /// From the bottom layer up.
    pub(crate) segments: Vec<LiveSegment>,
    /// The world position that lines with their own altitudes count from.
    pub(crate) origin: DVec2,
    /// Changes when `segments` do.
    pub(crate) fingerprint: u64,
    /// The share of one layer in one leaf, by a hash of all that it depends on.
    pieces: FxHashMap<u64, Vec<LiveSegment>>,
    keys: Vec<u64>,
}

impl LiveLines {
    pub(crate) fn update(
        &mut self,
        scene: &Scene,
        surface: &Surface,
        focus: DVec2,
        shows_borders: bool,
        finder: &mut Finder<'_>,
    ) {
        // Within a few kilometres of the focus, `f32` offsets are good to a millimetre.
        self.origin = (focus * 4096.0).round() / 4096.0;
        self.keys.clear();
        let mut piece = |key: u64, cut: &mut dyn FnMut(&mut Vec<LiveSegment>)| {
            self.keys.push(key);
            self.pieces.entry(key).or_insert_with(|| {
                let mut segments = Vec::new();
                cut(&mut segments);
                segments
            });
        };
        for &shown in finder.live_layers {
            let (layer, mask) =
                (&finder.style.layers()[shown.index], scene.cuts().mask_over(shown.index));
            if let (true, Origin::GeoJson(data)) =
                (layer.has_own_altitudes(), &finder.sources.shapes[shown.source].origin)
            {
                let key = FxBuildHasher.hash_one((
                    finder.revision,
                    shown.index,
                    self.origin.to_array().map(f64::to_bits),
                ));
                piece(key, &mut |segments| {
                    own_altitude_segments(layer, data, finder.palette.zoom(), self.origin, segments)
                });
                continue;
            }
            for patch in surface.patches() {
                let Some(tile) = finder.shapes(shown, patch.tile().id).tile else { continue };
                let key = FxBuildHasher.hash_one((
                    finder.revision,
                    shown.index,
                    tile.serial,
                    patch.slot(),
                    patch.fingerprint(),
                ));
                piece(key, &mut |segments| match layer.kind {
                    LayerKind::Circle => {
                        tile.add_circles(layer, finder.palette.zoom(), patch, mask, segments)
                    }
                    _ => finder
                        .palette
                        .paint(finder.style, &tile)
                        .add_live_segments(&layer.id, patch, mask, segments),
                });
            }
        }

        for patch in surface.patches().filter(|_| shows_borders) {
            piece(FxBuildHasher.hash_one((patch.slot(), patch.fingerprint())), &mut |segments| {
                add_border(patch, segments)
            });
        }

        let mut hasher = FxHasher::default();
        self.keys
            .iter()
            .filter(|key| !self.pieces[key].is_empty())
            .for_each(|key| key.hash(&mut hasher));
        if std::mem::replace(&mut self.fingerprint, hasher.finish()) != hasher.finish() {
            self.segments.clear();
            self.keys.iter().for_each(|key| self.segments.extend_from_slice(&self.pieces[key]));
        }
        if self.pieces.len() > 2 * self.keys.len() {
            self.keys.sort_unstable();
            self.pieces.retain(|key, _| self.keys.binary_search(key).is_ok());
        }
    }
}

/// The west and north edges of a leaf. Its neighbours draw the other two.
fn add_border(patch: &Patch, segments: &mut Vec<LiveSegment>) {
    for direction in [DVec2::X, DVec2::Y] {
        let end = |node: u32| {
            let uv = direction * f64::from(node) / f64::from(patch.cells());
            Some([uv.x as f32, uv.y as f32, patch.height_m(uv)?])
        };
        let ends = (0..patch.cells()).filter_map(|node| Some([end(node)?, end(node + 1)?]));
        segments.extend(ends.map(|ends| LiveSegment {
            ends,
            width_px: 1.0,
            color: [220, 0, 90, 255],
            slot: patch.slot() as i16,
            mask: -1,
            ..LiveSegment::default()
        }));
    }
}

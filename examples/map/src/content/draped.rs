use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hypso_render::camera::Camera;
use hypso_render::drape::Content;
use hypso_render::elevation::Surface;
use hypso_render::tilecover::{TileId, WorldTile};
use hypso_source::Found;
use hypso_style::{Heatmap, LayerKind, PageFrame, PaintedTile, RasterTile, Style, VectorTile};
use rustc_hash::{FxHashMap, FxHasher};

use super::sources::Sources;
use super::stack::{Shown, Stack};
use super::tile_rule::TileRule;

/// How many pages' fingerprints are kept: several views' worth.
const MAX_FINGERPRINTS: usize = 2048;

/// For each page, a hash of its tiles and the stack's revision, and the fingerprint that they gave.
pub(crate) type Fingerprints = FxHashMap<TileId, (u64, u64)>;

/// Finds what the engine's layers put on a page. Whatever it finds missing gets loaded.
pub(crate) struct Finder<'a> {
    pub(crate) style: &'a Style,
    pub(crate) sources: &'a mut Sources,
    pub(crate) palette: &'a mut hypso_style::Palette,
    pub(crate) layers: &'a [Shown],
    pub(crate) live_layers: &'a [Shown],
    pub(crate) extruded_layers: &'a [Shown],
    pub(crate) revision: u64,
    rule: TileRule,
    /// The last page that was asked about, and its vector tile.
    last: Option<(TileId, TileId)>,
    in_view: Option<Arc<[WorldTile]>>,
    pub(crate) side_px: u32,
}

/// One layer's share of a page.
pub(crate) enum Share {
    Shapes(Arc<PaintedTile>),
    Picture(Arc<RasterTile>),
    Heat(Heatmap),
}

impl<'a> Finder<'a> {
    /// Also gives back the scene, which it has no use for.
    pub(crate) fn new(
        style: &'a Style,
        sources: &'a mut Sources,
        stack: &'a mut Stack,
        side_px: u32,
        camera: &Camera,
    ) -> (Self, &'a hypso_render::Scene) {
        let rule = TileRule::new(camera, stack.scene.terrain.is_some(), side_px);
        let Stack { scene, palette, draped, live, extruded, revision, .. } = stack;
        (
            Self {
                style,
                sources,
                palette,
                layers: draped,
                live_layers: live,
                extruded_layers: extruded,
                revision: *revision,
                rule,
                last: None,
                in_view: None,
                side_px,
            },
            scene,
        )
    }

    /// What a bake of `page` would hold. It changes only if something on that very page does.
    pub(crate) fn content(&mut self, page: TileId, fingerprints: &mut Fingerprints) -> Content {
        let (key, complete) = self.tiles_key(page);
        if let Some(&(_, fingerprint)) = fingerprints.get(&page).filter(|(known, _)| *known == key)
        {
            return Content::new(fingerprint, complete);
        }
        let (mut hasher, frame) = (FxHasher::default(), self.frame(page));
        self.for_each_share(page, |layer, shown, share, zoom| {
            shown.index.hash(&mut hasher);
            match share {
                Share::Shapes(tile) => tile.fingerprint(&layer.id, frame, &mut hasher),
                Share::Picture(tile) => {
                    (tile.serial, layer.paint_fingerprint(zoom)).hash(&mut hasher)
                }
                Share::Heat(heatmap) => {
                    heatmap.fingerprint(&mut hasher);
                    layer.paint_fingerprint(zoom).hash(&mut hasher);
                }
            }
        });
        if fingerprints.len() >= MAX_FINGERPRINTS {
            fingerprints.clear();
        }
        fingerprints.insert(page, (key, hasher.finish()));
        Content::new(hasher.finish(), complete)
    }

    /// Hashes the tiles that `page` is painted from, and says whether every layer has one.
    pub(crate) fn tiles_key(&mut self, page: TileId) -> (u64, bool) {
        let (mut hasher, mut complete) = (FxHasher::default(), true);
        (self.revision, self.side_px).hash(&mut hasher);
        let mut note = |serial: Option<u64>, pending: bool| {
            serial.hash(&mut hasher);
            complete &= serial.is_some() || !pending;
        };
        let reads_shapes = |shown: &Shown| matches!(shown.kind, LayerKind::Fill | LayerKind::Line);
        for run in
            self.layers.chunk_by(|a, b| a.source == b.source && reads_shapes(a) && reads_shapes(b))
        {
            match run[0].kind {
                LayerKind::Raster => {
                    let found = self.picture(run[0], page);
                    note(found.tile.map(|tile| tile.serial), found.pending);
                }
                _ => self.for_each_shapes(run[0], page, |_, found| {
                    note(found.tile.map(|tile| tile.serial), found.pending)
                }),
            }
        }
        (hasher.finish(), complete)
    }

    /// Visits each layer that has something for `page`, from the bottom up, with the paint's zoom.
    pub(crate) fn for_each_share(
        &mut self,
        page: TileId,
        mut visit: impl FnMut(&hypso_style::Layer, Shown, Share, f64),
    ) {
        let mut parts = Vec::new();
        for &shown in self.layers {
            let layer = &self.style.layers()[shown.index];
            if shown.kind != LayerKind::Raster {
                self.for_each_shapes(shown, page, |part, found| {
                    parts.extend(found.tile.map(|tile| (part, tile)))
                });
            }
            let mut heatmap = Heatmap::new(self.frame(page));
            let share = match shown.kind {
                LayerKind::Raster => self.picture(shown, page).tile.map(Share::Picture),
                LayerKind::Heatmap => {
                    parts.drain(..).for_each(|(part, tile)| {
                        heatmap.add(&layer.id, &self.palette.paint(self.style, &tile), part)
                    });
                    Some(Share::Heat(heatmap))
                }
                _ => parts
                    .pop()
                    .map(|(_, tile)| Share::Shapes(self.palette.paint(self.style, &tile))),
            };
            share.into_iter().for_each(|share| visit(layer, shown, share, self.palette.zoom()));
        }
    }

    /// The vector tiles that the leaves of `surface` are painted from, each once.
    pub(crate) fn vector_tiles(&mut self, surface: &Surface) -> Arc<[WorldTile]> {
        let find = || {
            let mut tiles = Vec::from_iter(
                surface
                    .patches()
                    .map(|patch| patch.tile().with_id(self.rule.vector_tile(patch.tile().id))),
            );
            tiles.sort_unstable();
            tiles.dedup();
            tiles.into()
        };
        self.in_view.get_or_insert_with(find).clone()
    }

    pub(crate) fn frame(&self, id: TileId) -> PageFrame {
        PageFrame { id, side_px: self.side_px }
    }

    fn picture(&mut self, shown: Shown, page: TileId) -> Found<RasterTile> {
        let cache = &mut self.sources.pictures[shown.source].cache;
        cache.find(self.rule.raster_tile(page, cache.coverage().tile_px))
    }

    /// Visits the tile under `page`, or for a heatmap every tile whose points can warm it.
    pub(crate) fn for_each_shapes(
        &mut self,
        shown: Shown,
        page: TileId,
        mut visit: impl FnMut(TileId, Found<VectorTile>),
    ) {
        self.last.take_if(|(last, _)| *last != page);
        let (_, own) = *self.last.get_or_insert_with(|| (page, self.rule.vector_tile(page)));
        let cache = &mut self.sources.shapes[shown.source].cache;
        if shown.kind != LayerKind::Heatmap {
            return visit(own, cache.find(own));
        }
        // These are at least 512 px wide, which is as far as a kernel may reach.
        let own = own.ancestor_at(self.palette.zoom() as u8);
        let columns = -1..(-1 + (1 << own.z().min(2))).min(2);
        for tile in (-1..=1)
            .flat_map(|south| columns.clone().filter_map(move |east| own.neighbour(east, south)))
        {
            visit(tile, cache.find(tile));
        }
    }
}

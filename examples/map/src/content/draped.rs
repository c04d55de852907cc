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
    readers: &'a [Shown],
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
pub(crate) enum Share<'a> {
    Shapes(&'a PaintedTile),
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
        let Stack { scene, palette, draped, readers, live, extruded, revision, .. } = stack;
        (
            Self {
                style,
                sources,
                palette,
                layers: draped,
                readers,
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
        for &shown in self.readers {
            match shown.kind {
                LayerKind::Raster => {
                    let found = self.picture(shown, page);
                    note(found.tile.map(|tile| tile.serial), found.pending);
                }
                LayerKind::Heatmap => self.warming_tiles(page).for_each(|tile| {
                    let found = self.sources.shapes[shown.source].cache.find(tile);
                    note(found.tile.map(|tile| tile.serial), found.pending);
                }),
                _ => {
                    let found = self.shapes(shown, page);
                    note(found.tile.map(|tile| tile.serial), found.pending);
                }
            }
        }
        (hasher.finish(), complete)
    }

    /// Visits each layer that has something for `page`, from the bottom up, with the paint's zoom.
    pub(crate) fn for_each_share(
        &mut self,
        page: TileId,
        mut visit: impl FnMut(&hypso_style::Layer, Shown, Share<'_>, f64),
    ) {
        // Most layers read the source that the last one did.
        let mut last = None::<(usize, Option<Arc<PaintedTile>>)>;
        for &shown in self.layers {
            let (layer, zoom) = (&self.style.layers()[shown.index], self.palette.zoom());
            match shown.kind {
                LayerKind::Raster => self
                    .picture(shown, page)
                    .tile
                    .into_iter()
                    .for_each(|tile| visit(layer, shown, Share::Picture(tile), zoom)),
                LayerKind::Heatmap => {
                    visit(layer, shown, Share::Heat(self.heatmap(shown, page)), zoom)
                }
                _ => {
                    last.take_if(|(source, _)| *source != shown.source);
                    if let (_, Some(painted)) =
                        last.get_or_insert_with(|| (shown.source, self.painted(shown, page)))
                    {
                        visit(layer, shown, Share::Shapes(painted), zoom);
                    }
                }
            }
        }
    }

    /// The tile of a layer that is no heatmap.
    pub(crate) fn shapes(&mut self, shown: Shown, page: TileId) -> Found<VectorTile> {
        let tile = self.vector_tile(page);
        self.sources.shapes[shown.source].cache.find(tile)
    }

    fn painted(&mut self, shown: Shown, page: TileId) -> Option<Arc<PaintedTile>> {
        let tile = self.shapes(shown, page).tile?;
        Some(self.palette.paint(self.style, &tile))
    }

    fn heatmap(&mut self, shown: Shown, page: TileId) -> Heatmap {
        let (layer, mut heatmap) =
            (&self.style.layers()[shown.index], Heatmap::new(self.frame(page)));
        for part in self.warming_tiles(page) {
            if let Some(tile) = self.sources.shapes[shown.source].cache.find(part).tile {
                heatmap.add(&layer.id, &self.palette.paint(self.style, &tile), part);
            }
        }
        heatmap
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

    fn vector_tile(&mut self, page: TileId) -> TileId {
        self.last.take_if(|(last, _)| *last != page);
        self.last.get_or_insert_with(|| (page, self.rule.vector_tile(page))).1
    }

    /// Every tile whose points can warm `page`.
    fn warming_tiles(&mut self, page: TileId) -> impl Iterator<Item = TileId> + use<> {
        // These are at least 512 px wide, which is as far as a kernel may reach.
        let own = self.vector_tile(page).ancestor_at(self.palette.zoom() as u8);
        let columns = -1..(-1 + (1 << own.z().min(2))).min(2);
        (-1..=1).flat_map(move |south| {
            columns.clone().filter_map(move |east| own.neighbour(east, south))
        })
    }
}

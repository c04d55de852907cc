use hypso_drape::PageBudget;
use hypso_elevation::{Borders, LeafData, Snapshot, Sunrays};
use hypso_prefetch::loads_neighbours;
use hypso_tilecover::{
    Cover, DemTile, HeightRange, Lod, TileId, View, WorldTile, coarsest_descendants,
};

use super::leaf_data::{Known, KnownLeaves, Request};
use super::wants::Wants;
use super::{Detail, Frame};
use crate::Layer;

/// How a frame reads its DEMs: the same rule for the ground and for every layer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    page_px: u32,
    /// How many levels coarser than the pages, for a view that would overflow a store.
    coarsening: u8,
    /// The zoom of the leaves round the focus.
    view_zoom: u8,
    clips: bool,
}

impl Reading {
    /// Which data `leaf` reads.
    pub(crate) fn request(&self, snapshot: &Snapshot, leaf: TileId) -> Request {
        let dem = self.dem_tile(snapshot, leaf);
        let view_zoom = snapshot
            .coverage()
            .rule(self.page_px)
            .coarsened(self.coarsening)
            .zoom_for(self.view_zoom);
        let near = loads_neighbours(dem.id().z(), view_zoom);
        let borders = if near { Borders::Neighbours } else { Borders::Extrapolated };
        Request { tile: leaf, dem_tile: dem, borders: Some(borders), clips: self.clips }
    }

    fn dem_tile(&self, snapshot: &Snapshot, leaf: TileId) -> DemTile {
        snapshot.coverage().rule(self.page_px).coarsened(self.coarsening).tile_for(leaf)
    }
}

/// The leaves to draw, and the DEM data under each.
#[derive(Debug, Default)]
pub(crate) struct GroundCover {
    /// What the view calls for.
    pub(crate) ideal: Cover,
    /// The same with stand-ins for ground that is loading, if any is.
    patched: Cover,
    is_patched: bool,
    pub(crate) leaf_data: Vec<LeafData>,
    pub(crate) reading: Reading,
    pub(crate) known: KnownLeaves,
    /// The last frame's view, and how often it has had to get coarser since it last changed.
    view: Option<View>,
    retreats: u32,
    /// How many changes of the data have left that view with too little room, and the last of them.
    overflows: (usize, u64),
    /// The leaves that are loading and have no stand-in.
    pub(crate) holes: usize,
    /// The light, if the mountains cast shadows.
    pub(crate) rays: Option<Sunrays>,
}

impl GroundCover {
    pub(crate) fn cover(&self) -> &Cover {
        if self.is_patched { &self.patched } else { &self.ideal }
    }

    /// Walks the view, and leaves in `wants` what it and `earlier_wants` depend on.
    pub(crate) fn update(
        &mut self,
        frame: &Frame<'_>,
        view: &View,
        pages: PageBudget,
        earlier_wants: &Wants,
        wants: &mut Wants,
    ) {
        /// After this many levels, the leaves themselves get fewer too.
        const DEM_ONLY_LEVELS: u8 = 3;
        self.known.follow(frame.dems);
        let page_px = pages.side_px;
        let world_px = view.pinhole().metres_per_unit / frame.camera.metres_per_px();
        let view_zoom = (world_px / f64::from(page_px)).log2().round() as u8;
        // Whether a level fits can hang on tiles that only a finer one loads, so two could take turns for ever.
        let is_still = self.view.replace(*view) == Some(*view);
        self.retreats = if is_still { self.retreats } else { 0 };
        let last = self.reading.coarsening;
        for coarsening in (if self.retreats > 2 { last } else { 0 })..DEM_ONLY_LEVELS + 5 {
            self.reading =
                Reading { page_px, coarsening, view_zoom, clips: frame.fill_m().is_none() };
            let max_leaves = pages.max_leaves() >> coarsening.saturating_sub(DEM_ONLY_LEVELS);
            let lod = Lod { max_leaves, ..lod(frame, page_px) };
            wants.reset_to(earlier_wants);
            self.walk(frame, view, &lod, wants);
            // Buildings want the tiles under them too.
            if wants.fit(frame.dems, frame.scene.has_buildings()) {
                break;
            }
        }
        self.retreats += u32::from(self.reading.coarsening > last);
        self.stop_thrashing(frame.dems, is_still, wants);
        self.stand_in(frame, view, pages.max_leaves());
    }

    /// In a store too small for even the coarsest view, each tile can call for another that evicts
    /// it. Once the store has turned over several times, the view makes do with what is there.
    fn stop_thrashing(&mut self, dems: &[Snapshot], is_still: bool, wants: &mut Wants) {
        let (count, last) = &mut self.overflows;
        let version = dems.iter().map(Snapshot::version).fold(0, u64::wrapping_add);
        let has_changed = std::mem::replace(last, version) != version;
        *count =
            if is_still { *count + usize::from(has_changed && !wants.fit(dems, false)) } else { 0 };
        if dems.iter().all(|dem| *count > 4 * dem.capacity()) {
            wants.drop_missing(dems);
        }
    }

    fn walk(&mut self, frame: &Frame<'_>, view: &View, lod: &Lod, wants: &mut Wants) {
        let (reading, terrain, fill_m) = (self.reading, frame.terrain(), frame.fill_m());
        let level = |height_m: f32| HeightRange::new(height_m, height_m);
        let under_eye_m =
            frame.camera.clearance_m().map(|clearance_m| (view.eye().z - clearance_m) as f32);
        self.ideal.walk(view, lod, |node| {
            let Some((dem, snapshot)) = terrain else { return level(0.0) };
            // The parent's tile is wanted whether or not this node is in view, so the answer cannot
            // depend on what happens to be cached.
            let tile = reading.dem_tile(snapshot, node.id.parent().unwrap_or(node.id));
            let request =
                Request { tile: node.id, dem_tile: tile, borders: None, clips: reading.clips };
            let Known { leaf_data, range, may_have_voids, own_tile, .. } =
                self.known.get((dem, snapshot), request, wants.of(dem));
            if is_loading(leaf_data) {
                return level(frame.camera.focus().z as f32);
            }
            let mut range = *range;
            if *may_have_voids {
                // A source's first zoom can be finer than the walk, so its ground may still be ahead.
                let coverage = snapshot.coverage();
                let finer_ahead = tile.id().z() < *coverage.zooms.start()
                    && coverage.bounds.overlaps_wrapped(&node.id.rect());
                range = range.union(match fill_m {
                    _ if finer_ahead => HeightRange::new(-500.0, 9_000.0),
                    fill_m => fill_m.map_or(HeightRange::EMPTY, level),
                });
            }
            let range =
                if range.is_empty() { range } else { range.scaled(snapshot.exaggeration()) };
            // The camera can stand on finer data than this, far outside its range.
            let is_near_eye =
                || view.eye().truncate().distance(node.rect().center()) < 1.5 * node.id.width();
            let is_coarse = reading.coarsening > 0 || own_tile.is_some_and(|own| own != tile);
            let focus_m =
                Some(frame.camera.focus().z as f32).filter(|_| is_coarse && leaf_data.is_pending());
            range.union(HeightRange::of(
                under_eye_m.filter(|_| is_coarse && is_near_eye()).into_iter().chain(focus_m),
            ))
        });

        self.leaf_data.clear();
        for leaf in self.ideal.leaves() {
            self.leaf_data.push(match terrain {
                Some((dem, snapshot)) => self
                    .known
                    .get((dem, snapshot), reading.request(snapshot, leaf.id), wants.of(dem))
                    .leaf_data
                    .clone(),
                None => LeafData::none(leaf.id),
            });
            if let Some(((dem, snapshot), rays)) = terrain.zip(self.rays) {
                snapshot.casters(leaf.id, rays, wants.of(dem));
            }
        }
        for (dem, snapshot) in
            frame.shading_dems().filter(|&(dem, _)| Some(dem) != frame.scene.terrain)
        {
            for leaf in self.ideal.leaves() {
                self.known.get((dem, snapshot), reading.request(snapshot, leaf.id), wants.of(dem));
            }
        }
    }

    /// Swaps each leaf that has no data yet for the loaded tiles inside it, as after a zoom out.
    /// With no exaggeration, such a leaf is flat whatever its data.
    fn stand_in(&mut self, frame: &Frame<'_>, view: &View, max_leaves: usize) {
        (self.holes, self.is_patched) =
            (0, frame.exaggeration() > 0.0 && self.leaf_data.iter().any(is_loading));
        let Some((dem, snapshot)) = frame.terrain().filter(|_| self.is_patched) else { return };
        let mut leaf_data = |tile: TileId| {
            self.known
                .get((dem, snapshot), self.reading.request(snapshot, tile), |_, _| {})
                .leaf_data
                .clone()
        };

        let leaves = self.ideal.leaves().iter().zip(&self.leaf_data);
        let mut tiles: Vec<_> =
            leaves.clone().filter(|(_, data)| !is_loading(data)).map(|(&leaf, _)| leaf).collect();
        let mut inside = Vec::new();
        for (leaf, _) in leaves.filter(|(_, data)| is_loading(data)) {
            coarsest_descendants(leaf.id, snapshot.tiles().map(DemTile::id), &mut inside);
            inside.extend(snapshot.tiles().map(DemTile::id).filter(|&tile| tile == leaf.id));
            let seen = |tile: &WorldTile| {
                let data = snapshot.bounding_leaf_data(tile.id, DemTile::new(tile.id), |_, _| {});
                view.sees(&tile.rect(), data.height_range().scaled(snapshot.exaggeration()))
            };
            let before = tiles.len();
            tiles.extend(inside.iter().map(|&tile| leaf.with_id(tile)).filter(seen));
            self.holes += usize::from(tiles.len() == before);
        }
        loop {
            self.patched.set_tiles(tiles.iter().copied());
            match self.patched.leaves().len().saturating_sub(max_leaves) {
                0 => break,
                excess => tiles.truncate(tiles.len().saturating_sub(excess)),
            }
        }
        self.leaf_data.clear();
        self.leaf_data.extend(self.patched.leaves().iter().map(|leaf| leaf_data(leaf.id)));
    }
}

fn lod(frame: &Frame<'_>, page_px: u32) -> Lod {
    let Detail { max_texel_px, max_enlarged_texel_px, anisotropic, .. } = frame.detail;
    let last_zooms = frame.dems.iter().map(|dem| dem.coverage().rule(page_px).last_leaf_zoom());
    let dems_alone = !frame.scene.layers.contains(&Layer::HostDraped);
    let enlarged_zoom =
        last_zooms.max().filter(|_| dems_alone).map_or(u8::MAX, |zoom| zoom.saturating_add(1));
    let loss = if anisotropic { 1.0 } else { 1.7 };
    let (foreshortening_rate, foreshortening_limit) = (0.5 * loss, loss);
    Lod {
        page_px,
        max_texel_px,
        enlarged_zoom,
        max_enlarged_texel_px,
        foreshortening_rate,
        foreshortening_limit,
        ..Lod::default()
    }
}

/// Whether the leaf has no ground to draw, but will have.
pub(crate) fn is_loading(leaf_data: &LeafData) -> bool {
    leaf_data.is_pending() && leaf_data.tile().is_none()
}

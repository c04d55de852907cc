use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use hypso_elevation::{Shadows, Snapshot, TileState};
use hypso_extrusion::{Buildings, GroundSamples, Stance};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, HeightRange, Priority, Ray, Rect, TileId, nearest_copy};
use rustc_hash::FxHasher;

use crate::plan::page_shadows::PageShadows;
use crate::plan::wants::Wants;
use crate::{BuildingTile, Frame, Want};

/// A [`BuildingTile`], and how it stands on the ground.
#[derive(Debug)]
pub(crate) struct Stand {
    pub(crate) block: BuildingTile,
    pub(crate) serial: u64,
    /// By part.
    pub(crate) rows: Vec<Row>,
    /// Changes when `rows` do.
    pub(crate) version: u64,
    /// The DEM tiles under it, and the version of the snapshot in which they were found.
    tiles: (Vec<DemTile>, Option<u64>),
    /// With a hash of those tiles. `None` until all have loaded.
    ground: Option<(GroundSamples, u64)>,
    /// The exaggeration that its stances are for. `None` if they are out of date.
    exaggeration: Option<f32>,
    /// Before and after they are joined to those of other tiles.
    stances: [Vec<Option<Stance>>; 2],
    /// The parts that joining can change.
    cut_parts: Vec<usize>,
    /// What `rows` owe to other tiles. `None` if they are out of date anyway.
    neighbourhood: Option<Neighbourhood>,
    /// With its fingerprint, and the exaggeration that it was cast for.
    shadows: Option<(Shadows, u64, f32)>,
    /// By chunk. Empty for one that a finer tile has too.
    chunk_heights: Vec<HeightRange>,
    heights: HeightRange,
}

#[derive(Debug, PartialEq)]
struct Neighbourhood {
    /// Those of the cut parts.
    joined: Vec<Option<Stance>>,
    /// The tiles that stand inside its own.
    finer: Vec<TileId>,
}

/// One part, as `buildings.wgsl` reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    foot_m: f32,
    roof_m: f32,
    floor_m: f32,
    color: [u8; 3],
    shadow: u8,
}

impl Stand {
    pub(super) fn new(block: BuildingTile, serial: u64) -> Self {
        let (rows, version, tiles, ground, exaggeration, stances, shadows, chunk_heights) =
            Default::default();
        Self {
            block,
            serial,
            rows,
            version,
            tiles,
            ground,
            exaggeration,
            stances,
            cut_parts: Vec::new(),
            neighbourhood: None,
            shadows,
            chunk_heights,
            heights: HeightRange::EMPTY,
        }
    }

    /// Asks for the DEM tiles under it.
    pub(super) fn want_ground(&mut self, frame: &Frame<'_>, wants: &mut Wants) {
        let Some((dem, snapshot)) = frame.terrain() else { return };
        if self.tiles.1.replace(snapshot.version()) != Some(snapshot.version()) {
            self.tiles.0 = tiles_under(self.block.buildings.tile(), snapshot);
        }
        self.tiles.0.iter().for_each(|&tile| wants.of(dem)(tile, Priority::Edge));
    }

    /// Samples the ground if none of it is still to come and any has changed, and says whether it did.
    /// `listed` are the wants that the stores have room for.
    pub(super) fn sample_ground(&mut self, frame: &Frame<'_>, listed: &[Want]) -> bool {
        let (buildings, terrain) = (&self.block.buildings, frame.terrain());
        let (mut hasher, mut lacks_room) = (FxHasher::default(), false);
        if let Some((dem, snapshot)) = terrain {
            lacks_room =
                self.tiles.0.iter().any(|&tile| snapshot.state(tile) == TileState::Pending);
            if lacks_room
                && listed.iter().any(|want| {
                    want.missing && want.dem == dem && self.tiles.0.contains(&want.tile)
                })
            {
                return false;
            }
            (frame.scene.fill_m.map(f32::to_bits), lacks_room.then(|| snapshot.version()))
                .hash(&mut hasher);
            self.tiles
                .0
                .iter()
                .for_each(|&tile| snapshot.grid(tile).map(|(_, serial)| serial).hash(&mut hasher));
        }
        if self.ground.as_ref().is_some_and(|(_, known)| *known == hasher.finish()) {
            return false;
        }
        let [smooth_zoom, zoom] =
            terrain.map_or([0; 2], |(_, snapshot)| zooms(buildings.tile(), snapshot));
        let height_m = |world, zoom| match terrain {
            Some((_, snapshot)) if lacks_room => snapshot.true_height_m(world),
            Some((_, snapshot)) => {
                snapshot.true_height_at_zoom_m(world, zoom, |_, _| {}).or(frame.scene.fill_m)
            }
            None => Some(0.0),
        };
        let ground =
            buildings.ground(|world| height_m(world, smooth_zoom), |world| height_m(world, zoom));
        (self.ground, self.exaggeration) = (Some((ground, hasher.finish())), None);
        true
    }

    pub(super) fn take_looks(&mut self, block: &BuildingTile) {
        let looks = std::mem::replace(&mut self.block.looks, block.looks.clone());
        if !Arc::ptr_eq(&looks, &block.looks) && looks != block.looks {
            self.exaggeration = None;
        }
    }

    /// Brings its stances up to date, and says whether they were not.
    pub(super) fn take_stances(&mut self, exaggeration: f32) -> bool {
        let (block, is_same) = (&self.block, self.exaggeration == Some(exaggeration));
        let Some((ground, _)) = self.ground.as_ref().filter(|_| !is_same) else { return false };
        self.stances[0] = block.buildings.stances(ground, exaggeration, |tag| {
            Some((*block.looks.get(tag as usize)?)?.heights_m)
        });
        let is_cut = |part: &usize| self.stances[0][*part].is_some_and(|stance| stance.is_cut());
        self.cut_parts = (0..self.stances[0].len()).filter(is_cut).collect();
        (self.exaggeration, self.neighbourhood) = (Some(exaggeration), None);
        true
    }

    /// Follows the mountains' shadows, and says whether they changed.
    pub(super) fn take_shadows(
        &mut self,
        frame: &Frame<'_>,
        shadows: &PageShadows,
        wants: &mut Wants,
    ) -> bool {
        let Some(((dem, snapshot), rays)) = frame.terrain().zip(shadows.rays()) else {
            let had_shadows = self.shadows.take().is_some();
            if had_shadows {
                self.neighbourhood = None;
            }
            return had_shadows;
        };
        let casters = snapshot.casters(self.block.buildings.tile(), rays, wants.of(dem));
        let is_stale =
            self.shadows.as_ref().is_none_or(|(_, known, _)| *known != casters.fingerprint());
        if is_stale {
            self.shadows = Some((casters.shadows(), casters.fingerprint(), rays.exaggeration));
            self.neighbourhood = None;
        }
        is_stale
    }

    /// The stances of its cut parts, as they are before they are joined.
    pub(super) fn unjoined(&self) -> Vec<Option<Stance>> {
        self.cut_parts.iter().map(|&part| self.stances[0][part]).collect()
    }

    /// Its tile, once its ground is known.
    pub(super) fn standing_tile(&self) -> Option<TileId> {
        self.ground.as_ref().map(|_| self.block.buildings.tile())
    }

    /// Takes back its [`unjoined`](Self::unjoined) stances. `tiles` are all those of its layer that stand.
    pub(super) fn take_joined(
        &mut self,
        joined: Vec<Option<Stance>>,
        tiles: &[TileId],
        version: u64,
    ) {
        let tile = self.block.buildings.tile();
        let finer = tiles.iter().copied().filter(|&other| other != tile && tile.contains(other));
        let neighbourhood = Neighbourhood { joined, finer: finer.collect() };
        if self.neighbourhood.as_ref() == Some(&neighbourhood) {
            return;
        }
        let [own, stances] = &mut self.stances;
        stances.clone_from(own);
        for (&part, &joined) in self.cut_parts.iter().zip(&neighbourhood.joined) {
            stances[part] = joined;
        }
        self.fill_rows(version);
        self.measure_chunks(&neighbourhood.finer);
        self.neighbourhood = Some(neighbourhood);
    }

    fn fill_rows(&mut self, version: u64) {
        let (BuildingTile { buildings, looks, .. }, stances) = (&self.block, &self.stances[1]);
        let row = |(part, stance): (usize, &Option<Stance>)| {
            let (Stance { foot_m, roof_m, floor_m, .. }, look) =
                stance.zip(*looks.get(buildings.tag(part)? as usize)?)?;
            let shadow_m = self
                .shadows
                .as_ref()
                .zip(buildings.center(part))
                .map(|((shadows, _, scale), uv)| shadows.height_m(uv.as_dvec2()) * scale);
            // A shadow that barely lies on the ground is that of its own slope.
            let share = shadow_m
                .map_or(0.0, |shadow_m| (shadow_m - floor_m + 2.0) / (roof_m - floor_m + 8.0));
            Some(Row {
                foot_m,
                roof_m,
                floor_m,
                color: look.color,
                shadow: ((255.0 * share) as u8).max(1),
            })
        };
        let rows = Vec::from_iter(
            stances.iter().enumerate().map(|part| row(part).unwrap_or(Row::zeroed())),
        );
        if rows != self.rows {
            (self.rows, self.version) = (rows, version);
        }
    }

    /// Those under one of the `finer` tiles are left out.
    fn measure_chunks(&mut self, finer: &[TileId]) {
        let buildings = &self.block.buildings;
        let (tile, stances) = (buildings.tile(), &mut self.stances[1]);
        let chunk_heights = buildings.mesh().chunks.iter().map(|chunk| {
            let middle = tile.to_world(chunk.bounds[0].midpoint(chunk.bounds[1]).as_dvec2());
            let is_replaced = finer.iter().any(|other| other.rect().contains_wrapped(middle));
            let stances = stances.get_mut(chunk.parts.clone()).unwrap_or_default();
            if is_replaced {
                // Rays pass through what is not drawn.
                stances.fill(None);
            }
            HeightRange::of(
                stances.iter().flatten().flat_map(|stance| [stance.foot_m, stance.roof_m]),
            )
        });
        self.chunk_heights = chunk_heights.collect();
        self.heights =
            self.chunk_heights.iter().copied().fold(HeightRange::EMPTY, HeightRange::union);
    }

    /// The step to the copy of the world in which it is nearest `world`.
    pub(super) fn shift_towards(&self, world: DVec2) -> DVec2 {
        let middle = self.block.buildings.tile().rect().center();
        nearest_copy(middle, world) - middle
    }

    /// The steps to each copy of the world in which it is in `rect`, and near its middle.
    pub(super) fn shifts_into(&self, rect: Rect) -> impl Iterator<Item = DVec2> + use<> {
        let (nearest, own) =
            (self.shift_towards(rect.center()), self.block.buildings.tile().rect());
        let shifts = (-2..=2).map(move |copy| nearest + DVec2::X * f64::from(copy));
        shifts.filter(move |shift| {
            own.min.x + shift.x < rect.max.x && own.max.x + shift.x > rect.min.x
        })
    }

    /// What [`Buildings::runs`] gives for it.
    pub(super) fn runs(
        &self,
        shift: DVec2,
        seen: impl Fn(&Rect, HeightRange) -> bool,
        tolerance: impl Fn(&Rect, HeightRange) -> f64,
    ) -> impl Iterator<Item = Range<u32>> {
        self.block.buildings.runs(shift, &self.chunk_heights, seen, tolerance)
    }

    /// The ray's parameter, and the tag of the part that it meets.
    pub(super) fn cast_ray(&self, ray: Ray, max_t: f64) -> Option<(f64, u32)> {
        let (t, part) =
            self.block.buildings.cast_ray(ray, max_t, &self.stances[1], self.heights)?;
        Some((t, self.block.buildings.tag(part)?))
    }
}

/// The DEM levels of the smoothed ground and of the true ground under the buildings of `tile`.
fn zooms(tile: TileId, snapshot: &Snapshot) -> [u8; 2] {
    let coverage = snapshot.coverage();
    let held = |zoom: u8| zoom.max(*coverage.zooms.start()).min(*coverage.zooms.end());
    let zoom = held(coverage.rule(256).zoom_for(tile.z()));
    // What a source declares of its tiles' size is often wrong, so the grid itself is asked.
    let own = tile.ancestor_at(zoom).lineage().find_map(|tile| snapshot.grid(DemTile::new(tile)));
    let posting_m = tile.width_m()
        / tile.width()
        / f64::from(own.map_or(coverage.tile_px, |(grid, _)| grid.side()));
    [held(((posting_m / Buildings::SMOOTH_POSTING_M).log2().round() as u8).min(zoom)), zoom]
}

/// Buildings reach a little into the tiles round their own.
fn tiles_under(tile: TileId, snapshot: &Snapshot) -> Vec<DemTile> {
    let mut tiles = Vec::new();
    for zoom in zooms(tile, snapshot).into_iter().rev() {
        // The smoothed level is not known until the true one has loaded.
        if tiles.iter().all(|&tile| snapshot.state(tile) != TileState::Pending) {
            let grid = (0..16).map(|i| DVec2::new((i % 4).into(), (i / 4).into()) * 0.4 - 0.1);
            let probes = grid.map(|probe| tile.to_world(probe));
            // Data that is smaller than the tile can lie between those.
            let data = snapshot.coverage().bounds;
            let inner =
                [data.min, data.max, data.min.with_x(data.max.x), data.min.with_y(data.max.y)]
                    .map(|corner| corner.lerp(data.center(), 1e-9));
            let inner = inner.map(|corner| corner.clamp(tile.rect().min, tile.rect().max));
            for probe in probes.chain(inner) {
                snapshot.true_height_at_zoom_m(probe, zoom, |tile, _| tiles.push(tile));
            }
        }
    }
    tiles.sort_unstable();
    tiles.dedup();
    tiles
}

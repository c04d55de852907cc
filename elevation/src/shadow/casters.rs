use std::hash::{Hash, Hasher};

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, HeightRange, Priority, TileId};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::sweep::Sweep;
use super::{Shadows, Sunrays};
use crate::Snapshot;
use crate::store::Placed;

/// The DEM data that can shade one tile. Finding it is cheap; [`shadows`](Self::shadows) reads it.
///
/// The tile and the sun alone fix which DEM tiles those are, on screen or not.
#[derive(Debug)]
pub struct Casters<'a> {
    tile: TileId,
    rays: Sunrays,
    levels: SmallVec<[Level<'a>; 8]>,
}

/// A block of DEM tiles of one zoom.
#[derive(Debug)]
struct Level<'a> {
    tiles_per_unit: f64,
    /// The column and row of the north-west one. The column may be in another copy of the world.
    first: DVec2,
    columns: usize,
    /// Each one's grid, or its nearest ancestor's, and the copy of the world that it is in.
    grids: SmallVec<[Option<(&'a Placed, f64)>; 6]>,
}

impl Snapshot {
    /// The data that can shade `tile`. `want` hears of every DEM tile that it depends on.
    pub fn casters(
        &self,
        tile: TileId,
        rays: Sunrays,
        mut want: impl FnMut(DemTile, Priority),
    ) -> Casters<'_> {
        let (sweep, rule) =
            (Sweep::new(tile, rays, f32::MAX), self.coverage().rule(Shadows::SIDE as u32));
        let levels = sweep.levels().map(|level| {
            let (zoom, rect) = (rule.zoom_for(tile.z() - level), sweep.rect(level));
            let tiles_per_unit = f64::from(1_u32 << zoom);
            let first = (rect.min * tiles_per_unit).floor();
            let size = ((rect.max * tiles_per_unit).floor() - first + 1.0).as_uvec2();
            let grids = (0..size.element_product()).map(|index| {
                let middle =
                    (first + DVec2::new((index % size.x).into(), (index / size.x).into()) + 0.5)
                        / tiles_per_unit;
                let tile =
                    TileId::at(middle, zoom).filter(|&tile| self.coverage().includes(tile))?;
                Some((
                    &**self.resolve(tile, |tile| want(tile, Priority::Edge)).0?,
                    middle.x.floor(),
                ))
            });
            Level { tiles_per_unit, first, columns: size.x as usize, grids: grids.collect() }
        });
        Casters { tile, rays, levels: levels.collect() }
    }
}

impl Casters<'_> {
    /// A number that changes when the shadows would.
    pub fn fingerprint(&self) -> u64 {
        let (mut hasher, Sunrays { towards_sun, exaggeration, fill_m }) =
            (FxHasher::default(), self.rays);
        (
            1,
            self.tile,
            towards_sun.to_array().map(f64::to_bits),
            exaggeration.to_bits(),
            fill_m.map(f32::to_bits),
        )
            .hash(&mut hasher);
        for grid in self.levels.iter().flat_map(|level| &level.grids) {
            grid.map(|(placed, _)| placed.serial).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Casts the shadows, which takes about a millisecond.
    pub fn shadows(&self) -> Shadows {
        let grids = self.levels.iter().flat_map(|level| &level.grids).flatten();
        let fill = HeightRange::of(self.rays.fill_m);
        let heights = grids
            .filter_map(|(placed, _)| placed.grid.height_range())
            .fold(fill, HeightRange::union);
        Shadows::cast(
            self.tile,
            self.rays,
            (heights.max_m - heights.min_m).max(0.0),
            |world, level| {
                let level = &self.levels[usize::from(level)];
                let at = (world * level.tiles_per_unit - level.first).as_uvec2();
                let (placed, copy) =
                    (*level.grids.get(at.y as usize * level.columns + at.x as usize)?)?;
                Some(placed.grid.clamped_height_m(placed.uv(world.with_x(world.x - copy))))
            },
        )
    }
}

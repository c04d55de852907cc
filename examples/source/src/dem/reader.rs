use std::collections::BTreeSet;
use std::sync::Arc;

use hypso_elevation::{Snapshot, Store, TileState};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Rect, TileId};

use super::DemSource;
use crate::Error;

/// The side of the patches that a raster is read in. Each needs a few tiles at most.
const PATCH: usize = 256;

/// Reads a source's heights in bulk, on the calling thread.
pub struct DemReader {
    source: Arc<dyn DemSource>,
    store: Store,
}

impl DemReader {
    /// A reader with a store of its own.
    pub fn new(source: Arc<dyn DemSource>) -> Self {
        Self { store: Store::new(source.coverage()), source }
    }

    /// The source.
    pub fn source(&self) -> &Arc<dyn DemSource> {
        &self.source
    }

    /// The zoom whose samples are no further apart than `step`, in world units, or else the last.
    pub fn zoom_for(&self, step: f64) -> u8 {
        let coverage = self.source.coverage();
        let zoom = (-(step * f64::from(coverage.tile_px)).log2() - 1e-6).ceil() as u8;
        zoom.min(*coverage.zooms.end()).max(*coverage.zooms.start())
    }

    /// The true heights at the centres of `side` squared cells of `rect`. NaN is unknown.
    pub fn raster_m(&self, rect: Rect, side: usize) -> Result<Vec<f32>, Error> {
        let (step, mut heights_m) =
            ((rect.max - rect.min) / side as f64, vec![f32::NAN; side * side]);
        let (zoom, center) = (self.zoom_for(step.x), |x: usize, y: usize| {
            rect.min + step * (DVec2::new(x as f64, y as f64) + 0.5)
        });
        let (starts, bounds) = ((0..side).step_by(PATCH), self.source.coverage().bounds);
        for (top, left) in
            starts.clone().flat_map(|top| starts.clone().map(move |left| (top, left)))
        {
            let (right, bottom) = ((left + PATCH).min(side), (top + PATCH).min(side));
            let patch = Rect { min: center(left, top), max: center(right - 1, bottom - 1) };
            if !bounds.overlaps_wrapped(&Rect { min: patch.min - step, max: patch.max + step }) {
                continue;
            }
            let probes = (0..81).map(|i| {
                patch.min
                    + (patch.max - patch.min) * DVec2::new((i % 9).into(), (i / 9).into()) / 8.0
            });
            let mut snapshot = self.load(zoom, probes)?;
            for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
                let mut is_pending = false;
                let mut height_m = snapshot.true_height_at_zoom_m(center(x, y), zoom, |tile, _| {
                    is_pending |= snapshot.state(tile) == TileState::Pending
                });
                if is_pending {
                    snapshot = self.load(zoom, [center(x, y)].into_iter())?;
                    height_m = snapshot.true_height_at_zoom_m(center(x, y), zoom, |_, _| {});
                }
                heights_m[y * side + x] = height_m.unwrap_or(f32::NAN);
            }
        }
        Ok(heights_m)
    }

    /// A snapshot in which the heights of `points` are final.
    fn load(
        &self,
        zoom: u8,
        points: impl Iterator<Item = DVec2> + Clone,
    ) -> Result<Snapshot, Error> {
        loop {
            let (snapshot, mut wanted) = (self.store.snapshot(), BTreeSet::new());
            points.clone().for_each(|world| {
                _ = snapshot.true_height_at_zoom_m(world, zoom, |tile, _| wanted.extend([tile]))
            });
            self.store.touch(wanted.iter().copied());
            wanted.retain(|&tile| snapshot.state(tile) == TileState::Pending);
            if wanted.is_empty() {
                return Ok(snapshot);
            }
            // A scope of its own: a pool's thread could be waiting for a tile that this one holds.
            let grids = std::thread::scope(|scope| {
                let threads = Vec::from_iter(
                    wanted.iter().map(|tile| scope.spawn(|| self.source.grid(tile.id()))),
                );
                Vec::from_iter(threads.into_iter().map(|thread| {
                    thread.join().unwrap_or_else(|_| {
                        Err(Error::new(self.source.name(), "loading a tile crashed"))
                    })
                }))
            });
            for (tile, grid) in wanted.into_iter().zip(grids) {
                match grid? {
                    Some(grid) => self.store.insert(tile, grid),
                    None => self.store.insert_absent(tile),
                }
            }
        }
    }

    /// How far apart the finest samples at `world` are, in world units. `None` if it has none.
    pub fn posting(&self, world: DVec2) -> Result<Option<f64>, Error> {
        let last_zoom = *self.source.coverage().zooms.end();
        let snapshot = self.load(last_zoom, [world].into_iter())?;
        let lineage = TileId::at(world.with_x(world.x.rem_euclid(1.0)), last_zoom)
            .into_iter()
            .flat_map(TileId::lineage);
        let mut loaded = lineage.filter(|&id| snapshot.tiles().any(|tile| tile.id() == id));
        let Some(tile) = loaded.next().filter(|_| snapshot.true_height_m(world).is_some()) else {
            return Ok(None);
        };
        let of_tile = self.source.grid(tile)?.map(|grid| tile.width() / f64::from(grid.side()));
        Ok(self.source.native_posting(world).or(of_tile))
    }
}

impl std::fmt::Debug for DemReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DemReader").field(&self.source.name()).finish()
    }
}

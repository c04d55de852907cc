use std::collections::BTreeSet;
use std::sync::Arc;

use hypso_elevation::{Grid, Snapshot, Store, TileState};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Rect, TileId};
use parking_lot::Mutex;

use super::{DemSource, Native, PATCH};
use crate::Error;

/// Reads a source's heights in bulk. Its calls wait for what they need.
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

    /// The true heights at the centres of `side` squared cells of the square `rect`. NaN is unknown.
    pub fn raster_m(&self, rect: Rect, side: usize) -> Result<Vec<f32>, Error> {
        let (step, mut heights_m) =
            ((rect.max.x - rect.min.x) / side as f64, vec![0.0; side * side]);
        let bands =
            Mutex::new(heights_m.chunks_mut((PATCH * side).max(1)).zip((0_u32..).step_by(PATCH)));
        let work = || {
            for (band_m, top) in std::iter::from_fn(|| bands.lock().next()) {
                for left in (0..side).step_by(PATCH) {
                    let (first, width) = (
                        rect.min + step * (DVec2::new(left as f64, top.into()) + 0.5),
                        PATCH.min(side - left),
                    );
                    let patch_m = self.patch_m(first, step, [width, band_m.len() / side])?;
                    band_m.chunks_mut(side).zip(patch_m.chunks(PATCH)).for_each(
                        |(row_m, from_m)| row_m[left..][..width].copy_from_slice(&from_m[..width]),
                    );
                }
            }
            Ok(())
        };
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(side.div_ceil(PATCH))
            .min(8);
        self.together((0..threads).map(|_| work)).map(|_| heights_m)
    }

    /// In rows of [`PATCH`], of which only the first `width` and `height` need be right.
    fn patch_m(
        &self,
        first: DVec2,
        step: f64,
        [width, height]: [usize; 2],
    ) -> Result<Vec<f32>, Error> {
        let (center, mut heights_m) =
            (|x: usize, y: usize| first + step * DVec2::new(x as f64, y as f64), Vec::new());
        let (zoom, last) = (self.zoom_for(step), center(width - 1, height - 1));
        if let Some(native_m) = self.source.native_patch_m(first, step)? {
            return Ok(native_m);
        }
        heights_m.resize(PATCH * PATCH, f32::NAN);
        if !self
            .source
            .coverage()
            .bounds
            .overlaps_wrapped(&Rect { min: first - step, max: last + step })
        {
            return Ok(heights_m);
        }
        let mut snapshot = self.load(
            zoom,
            (0..81)
                .map(|i| first + (last - first) * DVec2::new((i % 9).into(), (i / 9).into()) / 8.0),
        )?;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let mut is_pending = false;
            let mut height_m = snapshot.true_height_at_zoom_m(center(x, y), zoom, |tile, _| {
                is_pending |= snapshot.state(tile) == TileState::Pending
            });
            if is_pending {
                snapshot = self.load(zoom, [center(x, y)].into_iter())?;
                height_m = snapshot.true_height_at_zoom_m(center(x, y), zoom, |_, _| {});
            }
            heights_m[y * PATCH + x] = height_m.unwrap_or(f32::NAN);
        }
        Ok(heights_m)
    }

    /// Runs each job on a thread of its own. A pool's threads could all be waiting for one block.
    fn together<T: Send>(
        &self,
        jobs: impl Iterator<Item = impl FnOnce() -> Result<T, Error> + Send>,
    ) -> Result<Vec<T>, Error> {
        let crashed = |_| Err(Error::new(self.source.name(), "loading a tile crashed"));
        std::thread::scope(|scope| {
            Vec::from_iter(jobs.map(|job| scope.spawn(job)))
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(crashed))
                .collect()
        })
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
            let grids = self.together(wanted.iter().map(|tile| || self.grid(tile.id())))?;
            for (tile, grid) in wanted.into_iter().zip(grids) {
                self.store.insert_or_absent(tile, grid);
            }
        }
    }

    /// It tries again after a fault that may pass, as a loader does.
    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        for failures in 1..crate::loader::ATTEMPTS {
            match self.source.grid(tile) {
                Err(error) if error.is_transient() => {
                    std::thread::sleep(hypso_prefetch::retry_delay(failures))
                }
                result => return result,
            }
        }
        self.source.grid(tile)
    }

    /// How far apart the finest samples at `world` are, in world units. `None` if it has none.
    pub fn posting(&self, world: DVec2) -> Result<Option<f64>, Error> {
        match self.source.native_height_m(world)? {
            Native::Known(_) => return Ok(self.source.native_posting(world)),
            Native::Unknown => return Ok(None),
            Native::AskTheTiles => {}
        }
        let last_zoom = *self.source.coverage().zooms.end();
        let snapshot = self.load(last_zoom, [world].into_iter())?;
        let Some(tile) =
            snapshot.tile_at(world).filter(|_| snapshot.true_height_m(world).is_some())
        else {
            return Ok(None);
        };
        if let Some(posting) = self.source.native_posting(world) {
            return Ok(Some(posting));
        }
        Ok(snapshot.grid(tile).map(|(grid, _)| tile.id().width() / f64::from(grid.side())))
    }
}

impl std::fmt::Debug for DemReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DemReader").field(&self.source.name()).finish()
    }
}

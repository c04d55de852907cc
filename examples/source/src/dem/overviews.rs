use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{LonLat, TileId};
use lru::LruCache;
use parking_lot::Mutex;

use super::{DemSource, Native};
use crate::Error;

/// A source with no more tiles than this at its first zoom gets overviews all the way up.
const SMALL_SOURCE_TILES: f64 = 400.0;

/// The side of an overview.
const SIDE: usize = 256;

/// A tile at half the side of an overview, or `None` if it is absent.
type Shrunk = Arc<OnceLock<Result<Option<Vec<f32>>, Error>>>;

/// Makes the zooms above a source's first out of that one, so that its ground does not vanish in
/// the distance.
struct Overviews {
    source: Arc<dyn DemSource>,
    native: Coverage,
    first_zoom: u8,
    shrunk: Mutex<LruCache<TileId, Shrunk>>,
}

pub(crate) fn with_overviews(source: Arc<dyn DemSource>) -> Arc<dyn DemSource> {
    let native = source.coverage();
    let native_zoom = *native.zooms.start();
    if native_zoom == 0 {
        return source;
    }
    let tiles = ((native.bounds.max - native.bounds.min) * f64::from(native_zoom).exp2()).ceil();
    let is_small = tiles.element_product() <= SMALL_SOURCE_TILES;
    let first_zoom = if is_small { 0 } else { native_zoom.saturating_sub(2) };
    let shrunk = Mutex::new(LruCache::new(NonZeroUsize::new(640).expect("it is not zero")));
    Arc::new(Overviews { source, native, first_zoom, shrunk })
}

impl Overviews {
    fn shrunk(&self, tile: TileId) -> Result<Option<Vec<f32>>, Error> {
        if !self.native.bounds.overlaps_wrapped(&tile.rect()) {
            return Ok(None);
        }
        let cell = self.shrunk.lock().get_or_insert(tile, Shrunk::default).clone();
        let shrunk = cell.get_or_init(|| Ok(self.grid(tile)?.map(|grid| shrink(&grid))));
        // A failure is not kept, so that it is tried again.
        shrunk.clone().inspect_err(|_| drop(self.shrunk.lock().pop(&tile)))
    }
}

/// The mean of the known samples under each of half an overview's.
fn shrink(grid: &Grid) -> Vec<f32> {
    let (side, half) = (grid.side() as usize, SIDE / 2);
    let under = |index: usize| {
        index * side / half..(index * side / half + 1).max((index + 1) * side / half)
    };
    let mean_m = |index: usize| {
        let rows =
            under(index / half).map(|row| &grid.heights_m()[row * side..][under(index % half)]);
        let known = rows.flatten().filter(|height_m| !height_m.is_nan());
        let (sum_m, count) =
            known.fold((0.0, 0.0), |(sum_m, count), height_m| (sum_m + height_m, count + 1.0));
        sum_m / count
    };
    (0..half * half).map(mean_m).collect()
}

impl DemSource for Overviews {
    fn coverage(&self) -> Coverage {
        Coverage { zooms: self.first_zoom..=*self.native.zooms.end(), ..self.native.clone() }
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let Some(children) = tile.children().filter(|_| tile.z() < *self.native.zooms.start())
        else {
            return self.source.grid(tile);
        };
        let (half, mut heights_m) = (SIDE / 2, vec![f32::NAN; SIDE * SIDE]);
        for (index, child) in children.into_iter().enumerate() {
            let Some(quarter_m) = self.shrunk(child)? else { continue };
            let rows = heights_m[index / 2 * half * SIDE + index % 2 * half..].chunks_mut(SIDE);
            rows.zip(quarter_m.chunks(half))
                .for_each(|(to, from)| to[..half].copy_from_slice(from));
        }
        super::grid_if_any(self, heights_m)
    }

    fn name(&self) -> &str {
        self.source.name()
    }

    fn name_of(&self, tile: TileId) -> String {
        self.source.name_of(tile)
    }

    fn native_height_m(&self, world: DVec2) -> Result<Native, Error> {
        self.source.native_height_m(world)
    }

    fn native_patch_m(&self, first: DVec2, step: f64) -> Result<Option<Vec<f32>>, Error> {
        self.source.native_patch_m(first, step)
    }

    fn native_posting(&self, world: DVec2) -> Option<f64> {
        self.source.native_posting(world)
    }

    fn is_resampled(&self) -> bool {
        self.source.is_resampled()
    }

    fn suggested_view(&self) -> Option<(LonLat, f64)> {
        self.source.suggested_view()
    }

    fn attribution(&self) -> Option<String> {
        self.source.attribution()
    }

    fn is_remote(&self) -> bool {
        self.source.is_remote()
    }
}

//! Sources of elevation grids.

mod encoded;
mod loaded;
mod overviews;
mod raster;
mod reader;
mod stacked;

use std::sync::Arc;

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{LonLat, TileId};

use crate::{Error, SourceSpec, TileJson, TileSet};
pub use loaded::Dem;
pub(crate) use overviews::with_overviews;
pub use reader::DemReader;

/// The side of the patches that heights are read in. Each needs a few tiles at most.
const PATCH: usize = 256;

/// Anything that can give the heights of a tile.
pub trait DemSource: Send + Sync {
    /// What to call it in a message.
    fn name(&self) -> &str;

    /// Where it can have tiles.
    fn coverage(&self) -> Coverage;

    /// The grid of `tile`, or `None` if it has none. It runs on a loader's thread.
    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error>;

    /// What to call `tile` in a message.
    fn name_of(&self, tile: TileId) -> String {
        format!("tile {tile} of {}", self.name())
    }

    /// The height at `world` from its own samples, if its tiles are resampled from those.
    fn native_height_m(&self, _world: DVec2) -> Result<Native, Error> {
        Ok(Native::AskTheTiles)
    }

    /// Likewise 256 heights squared, `step` apart from the world position `first`. NaN is unknown.
    fn native_patch_m(&self, _first: DVec2, _step: f64) -> Result<Option<Vec<f32>>, Error> {
        Ok(None)
    }

    /// How far apart those samples are there, in world units.
    fn native_posting(&self, _world: DVec2) -> Option<f64> {
        None
    }

    /// Whether its tiles are made on demand, so that an absent one is no sign of a missing file.
    fn is_resampled(&self) -> bool {
        false
    }

    /// The centre and zoom of a view that its makers suggest.
    fn suggested_view(&self) -> Option<(LonLat, f64)> {
        None
    }

    /// Its credit, as HTML.
    fn attribution(&self) -> Option<String> {
        None
    }

    /// Whether its tiles come over a network.
    fn is_remote(&self) -> bool {
        false
    }
}

/// What a source's own samples say of a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Native {
    /// Its height in metres.
    Known(f32),
    /// It has no height.
    Unknown,
    /// The tiles are the best that there is.
    AskTheTiles,
}

/// Opens a source of elevation, with any that lie under it.
pub fn open_dem(spec: &SourceSpec) -> Result<Arc<dyn DemSource>, Error> {
    let upper = open_one(spec)?;
    let Some((url, rest)) = spec.overrides.under.as_deref().and_then(<[_]>::split_first) else {
        return Ok(upper);
    };
    let overrides = TileJson { under: Some(rest.to_vec()), ..TileJson::default() };
    let lower = open_dem(&SourceSpec { url: Some(url.clone()), overrides, ..spec.clone() })?;
    Ok(Arc::new(stacked::Stacked::new(upper, lower)))
}

fn open_one(spec: &SourceSpec) -> Result<Arc<dyn DemSource>, Error> {
    if spec.url.as_deref() == Some(crate::sample::DEM_URL) {
        return Ok(crate::sample::dem());
    }
    let crs = spec.overrides.crs.as_deref().or(spec.defaults.crs.as_deref());
    let rasters = spec
        .url
        .as_ref()
        .map(|url| raster::Rasters::open(&spec.base.join(url)?, crs))
        .transpose()?;
    Ok(with_overviews(match rasters.flatten() {
        Some(rasters) => Arc::new(rasters),
        None => Arc::new(encoded::EncodedTiles::new(TileSet::open(spec)?)?),
    }))
}

/// A square of heights as a grid, unless none is known.
fn grid_if_any(source: &dyn DemSource, heights_m: Vec<f32>) -> Result<Option<Grid>, Error> {
    let grid = Grid::new(heights_m.len().isqrt() as u32, heights_m)
        .map_err(|cause| Error::new(source.name(), cause))?;
    Ok(grid.height_range().map(|_| grid))
}

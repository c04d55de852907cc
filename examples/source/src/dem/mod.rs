//! Sources of elevation grids.

mod encoded;
mod loaded;
mod overviews;

use std::sync::Arc;

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::{LonLat, TileId};

use crate::{Error, SourceSpec, TileSet};
pub use loaded::Dem;
pub(crate) use overviews::with_overviews;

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

/// Opens a source of elevation.
pub fn open_dem(spec: &SourceSpec) -> Result<Arc<dyn DemSource>, Error> {
    if spec.url.as_deref() == Some(crate::sample::DEM_URL) {
        return Ok(crate::sample::dem());
    }
    let tiles = encoded::EncodedTiles::new(TileSet::open(spec)?)?;
    Ok(with_overviews(Arc::new(tiles)))
}

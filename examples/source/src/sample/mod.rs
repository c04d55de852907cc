//! The built-in landscape: eroded mountains round a valley with a lake, generated in code.
//!
//! It lies in the open Atlantic, so it is no real place.

mod erosion;
mod features;
mod field;
mod landscape;
mod places;

use std::sync::Arc;

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::glam::Vec2;
use hypso_tilecover::{LonLat, TileId};

use crate::{DemSource, Error};
pub use features::features;
use field::Field;
use landscape::{HEIGHTS, LAKE_V, valley_u};

/// The URL by which a style names the sample's elevation.
pub const DEM_URL: &str = "hypso://sample/dem";

/// The URL by which a style names the sample's [`features`].
pub const FEATURES_URL: &str = "hypso://sample/features";

/// The height of the lake's surface. No ground is lower.
pub const LAKE_LEVEL_M: f32 = 600.0;

/// The tile that the landscape fills.
const HOME: TileId = TileId::new(10, 427, 364).unwrap();

/// The landscape repeats across this tile, so that mountains reach the horizon.
const REGION_ZOOM: u8 = 7;

/// The sample's elevation. It is generated when the first tile is asked for.
pub fn dem() -> Arc<dyn DemSource> {
    crate::dem::with_overviews(Arc::new(SampleDem))
}

/// The middle of the lake.
pub fn lake_center() -> LonLat {
    place(Vec2::new(valley_u(LAKE_V), LAKE_V))
}

/// The place at a point of the landscape's unit square.
fn place(uv: Vec2) -> LonLat {
    LonLat::from_world(HOME.to_world(uv.as_dvec2()))
}

struct SampleDem;

impl DemSource for SampleDem {
    fn name(&self) -> &str {
        "the built-in sample"
    }

    fn coverage(&self) -> Coverage {
        Coverage {
            tile_px: 256,
            zooms: REGION_ZOOM..=13,
            bounds: HOME.ancestor_at(REGION_ZOOM).rect(),
        }
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let rect = tile.rect_in(HOME);
        let (corner, width) = (rect.min.fract_gl().as_vec2(), (rect.max.x - rect.min.x) as f32);
        // Built here, because a worker that waited for it could not help to build it.
        let heights_m = &*HEIGHTS;
        let heights_m =
            Field::from_fn(256, |uv| heights_m.at(corner + uv * width).max(LAKE_LEVEL_M));
        Grid::new(256, heights_m.values).map(Some).map_err(|cause| Error::new(self.name(), cause))
    }
}

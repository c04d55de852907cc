//! Which map tiles a 3D view needs, and how they fit together.
//!
//! # Spaces
//!
//! A *world* position is Web Mercator scaled to the unit square: x runs east from the antimeridian
//! and y south from latitude 85.05°. An x outside `0..1` lies in a copy of the world. A 3D world
//! position adds z in **metres**, so heights need no conversion.
//!
//! ```
//! use hypso_tilecover::{Cover, DemRule, HeightRange, Lod, LonLat, Pinhole, View};
//!
//! // From 3 km above Innsbruck, looking north and 20° down.
//! let innsbruck = LonLat::new(11.4, 47.26);
//! let view = View::new(Pinhole {
//!     pitch_rad: 70_f64.to_radians(),
//!     ..Pinhole::above(innsbruck, 3_000.0, [1280.0, 720.0])
//! })?;
//!
//! let mut cover = Cover::default();
//! cover.walk(&view, &Lod::default(), |_tile| HeightRange::new(500.0, 2_500.0));
//!
//! // Near ground gets finer tiles than far ground.
//! let zooms = || cover.leaves().iter().map(|leaf| leaf.id.z());
//! assert!(zooms().max() > zooms().min());
//!
//! // Each leaf reads its heights from one tile of a 512 px source that ends at zoom 12.
//! let rule = DemRule::new(512, 256, 0..=12);
//! assert!(cover.leaves().iter().all(|leaf| rule.tile_for(leaf.id).id().z() <= 12));
//! # Ok::<(), hypso_tilecover::ViewError>(())
//! ```

mod clip;
mod cover;
mod dem_rule;
mod height_range;
mod mercator;
mod stand_in;
mod stitch;
mod tile;
mod view;
mod walk;

pub use clip::{clip_line, clip_ring};
pub use cover::{Cover, MAX_LEVEL_STEP};
pub use dem_rule::{DemRule, DemTile, Priority};
pub use glam;
pub use height_range::HeightRange;
pub use mercator::{
    LonLat, MAX_LATITUDE_DEG, MEAN_EARTH_RADIUS_M, Rect, metres_per_unit, nearest_copy,
};
pub use stand_in::coarsest_descendants;
pub use stitch::{MAX_CELLS, Stitch};
pub use tile::{MAX_ZOOM, TileId, TileIdError, WorldTile, z_order};
pub use view::{Pinhole, Ray, View, ViewError};
pub use walk::Lod;

//! Ground heights from DEM tiles: decoding, a shared store, queries, rays, shadows and a crack-free mesh.
//!
//! Loading tiles is the caller's job. A height is an `Option`, because unknown ground is not sea
//! level. There are two heights, named apart:
//!
//! - the **true** height of a [`Snapshot`] is the DEM in metres, whatever the view;
//! - the **drawn** height of a [`Surface`] is the triangle on screen, exaggeration included.
//!
//! ```
//! use hypso_elevation::tilecover::{DemTile, LonLat, TileId};
//! use hypso_elevation::{Coverage, Encoding, Grid, Store};
//!
//! // A world of 2x2 Terrarium pixels: 400 m in the west and 500 m in the east.
//! let row = [129, 144, 0, 129, 244, 0];
//! let grid = Grid::from_pixels(&[row, row].concat(), 2, Encoding::Terrarium)?;
//!
//! let store = Store::new(Coverage::world(2, 0..=0));
//! let greenwich = LonLat::new(0.0, 51.5).to_world();
//! assert_eq!(store.snapshot().true_height_m(greenwich), None);
//!
//! store.insert(DemTile::new(TileId::ROOT), grid);
//! assert_eq!(store.snapshot().true_height_m(greenwich), Some(450.0));
//! # Ok::<(), hypso_elevation::GridError>(())
//! ```
//!
//! # Features
//!
//! `png` and `webp`, both on by default, let `Grid::decode` read image files. `mint` and `serde`
//! add their conversions.

mod analysis;
mod border;
#[cfg(any(feature = "png", feature = "webp"))]
mod codec;
mod coverage;
mod encoding;
mod extremes;
mod grid;
mod leaf_data;
mod pyramid;
mod raster;
mod ray;
mod sampler;
mod shadow;
mod snapshot;
mod store;
mod surface;
mod traverse;
mod window;

pub use analysis::{Observer, Profile, ProfilePoint, Slope, Visibility};
pub use coverage::Coverage;
pub use encoding::Encoding;
pub use grid::{Grid, GridError, MAX_SIDE_PX};
pub use hypso_tilecover as tilecover;
pub use leaf_data::{Borders, LeafData};
pub use sampler::Sampler;
pub use shadow::{Casters, Shadows, Sunrays};
pub use snapshot::{Changes, Snapshot, TileState};
pub use store::Store;
pub use surface::{BLOCK_CELLS, Horizon, Patch, Surface, SurfaceOptions};
pub use window::Window;

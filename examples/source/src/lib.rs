//! Where the example engine's data comes from, and the threads that load it.
//!
//! ```
//! use hypso_source::{Dem, Signal, sample};
//! use hypso_tilecover::LonLat;
//!
//! let dem = Dem::new(sample::dem(), &Signal::default());
//! let heights_m = dem.true_heights_m(&[sample::lake_center(), LonLat::new(0.0, 0.0)])?;
//! assert_eq!(heights_m, [Some(sample::LAKE_LEVEL_M), None]);
//! # Ok::<(), hypso_source::Error>(())
//! ```

mod dem;
mod error;
mod geo_file;
mod http;
mod loader;
mod location;
pub mod sample;
mod signal;
mod tile_cache;
mod tiles;

pub use dem::{Dem, DemReader, DemSource, Native, open_dem};
pub use error::Error;
pub use geo_file::read_geojson;
pub use loader::{LoadCounts, Loader};
pub use location::Location;
pub use signal::Signal;
pub use tile_cache::{Found, TileCache};
pub use tiles::{SourceSpec, TileJson, TileSet};

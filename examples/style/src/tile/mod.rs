//! A tile's features, turned into what a style draws of them. It runs on loader threads.

mod builder;
pub(crate) mod features;
mod geo_data;
pub(crate) mod mvt;
mod query;
mod raster;
mod recipe;
mod vector;

pub use geo_data::GeoData;
pub use query::{PickedFeature, TileFeatures};
pub use raster::RasterTile;
pub(crate) use raster::{MAX_IMAGE_PX, decode_image};
pub use recipe::Recipe;
pub use vector::VectorTile;
pub(crate) use vector::{Class, LayerShapes};

/// A number that no other tile has.
fn next_serial() -> u64 {
    static SERIAL: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    SERIAL.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

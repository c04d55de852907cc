//! An example map engine on hypso's crates: a MapLibre style in, frames out.
//!
//! A [`Map`] loads tiles and plans frames with no GPU. A [`MapRenderer`] draws its frames into any
//! wgpu pass, and [`Offscreen`] is a target for pictures.
//!
//! ```
//! use hypso_map::{Map, Style, Viewport};
//!
//! let mut map = Map::new(Style::sample(), Viewport::new(320, 180, 1.0)?)?;
//! map.load(|_progress| {})?;
//! let ground = map.pick([160.0, 90.0]).expect("the middle of the picture is ground");
//! assert!((ground.place.lat_deg - map.camera().orbit().center.lat_deg).abs() < 0.001);
//! assert_eq!(map.pick([160.0, 0.0]), None);
//! # Ok::<(), hypso_map::Error>(())
//! ```

mod caption;
mod content;
mod device;
mod error;
mod framing;
mod gpu;
mod map;
mod offscreen;
#[cfg(feature = "winit")]
mod pointer;
mod providers;
mod readback;
mod sun;
mod targets;
mod track_view;

pub use caption::{Caption, Corner};
pub use device::{Device, Quality};
pub use error::Error;
pub use gpu::MapRenderer;
pub use hypso_render::camera::{Camera, Gesture, Orbit, Pose, Viewport};
pub use hypso_render::tilecover::LonLat;
pub use hypso_style::{GeoData, LayerKind, PickedFeature, Source, Style, TrackLook};
pub use map::{Ground, Map, Marker, ShownLabel};
pub use offscreen::{FrameReport, Offscreen};
#[cfg(feature = "winit")]
pub use pointer::Pointer;
pub use providers::Providers;
pub use readback::read_picture;
pub use sun::sun_at;
pub use targets::Targets;
pub use {hypso_render as render, hypso_source as source, wgpu};

/// What a thread returned. Its panic goes on in this one.
fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

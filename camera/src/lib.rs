//! A map camera that rides the ground.
//!
//! It takes MapLibre's centre, zoom, pitch and bearing. The zoom measures the distance to the
//! *focus*, a point on the ground, so a view of a summit is as close as one of a beach. The ground
//! arrives as a closure, and may be unknown.
//!
//! ```
//! use hypso_camera::tilecover::LonLat;
//! use hypso_camera::{Camera, Orbit, Viewport};
//!
//! let summit = Orbit { center: LonLat::new(6.887, 45.879), zoom: 16.0, ..Orbit::default() };
//! let mut camera = Camera::new(summit, Viewport::new(1280, 720, 1.0)?)?;
//! camera.rest_on(&mut |_world| Some(3_842.0));
//!
//! // Straight down, the eye is 1.5 picture heights above the summit: 1080 px of 0.83 m each.
//! assert_eq!(camera.eye().z.round(), 3_842.0 + 897.0);
//! let pixel = camera.view().project(camera.focus());
//! assert_eq!(pixel.map(|pixel| pixel.round().to_array()), Some([640.0, 360.0]));
//! # Ok::<(), hypso_camera::CameraError>(())
//! ```
//!
//! A [`Rig`] moves a camera by gestures and flights, and a [`Switch`] goes between 2D and 3D.
//! [`Clearance`] and [`AutoFlatten`] are their rules, as functions that keep no state.

mod auto_flatten;
mod camera;
mod clearance;
mod depth;
mod error;
mod flight;
mod gesture;
mod ground;
mod lift;
mod orbit;
mod pose;
mod rig;
mod route;
mod steering;
mod switch;
mod viewport;

pub use auto_flatten::AutoFlatten;
pub use camera::Camera;
pub use clearance::Clearance;
pub use error::CameraError;
pub use gesture::Gesture;
pub use ground::Ground;
pub use hypso_tilecover as tilecover;
pub use orbit::{Orbit, ZOOM_RANGE};
pub use pose::Pose;
pub use rig::Rig;
pub use route::Track;
pub use switch::{FlatMode, Phase, Switch};
pub use viewport::Viewport;

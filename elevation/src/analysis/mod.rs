//! Questions about the ground that need no camera. Each takes the true height as a closure, such as
//! a [`Sampler`](crate::Sampler)'s, and what it cannot know it calls unknown.

mod profile;
mod sight;
mod slope;
mod viewshed;

pub use profile::{Profile, ProfilePoint};
pub use sight::{Observer, Visibility};
pub use slope::Slope;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{metres_per_unit, nearest_copy};

/// The metres in a world unit east and south, on the WGS 84 ellipsoid. The map's sphere is up to
/// 0.6% off, which would show in a walk's length.
fn ground_scale_m(world_y: f64) -> DVec2 {
    const RADIUS_M: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_99;
    let cos = metres_per_unit(world_y) / metres_per_unit(0.5);
    let w_squared = 1.0 - ECCENTRICITY_SQUARED * (1.0 - cos * cos);
    let east_m = std::f64::consts::TAU * RADIUS_M * cos / w_squared.sqrt();
    DVec2::new(east_m, east_m * (1.0 - ECCENTRICITY_SQUARED) / w_squared)
}

/// `to` in the copy of the world that is nearest `from`, and the level distance between them.
fn leg(from: DVec2, to: DVec2) -> (DVec2, f64) {
    let to = nearest_copy(to, from);
    (to, ((to - from) * ground_scale_m(from.y.midpoint(to.y))).length())
}

/// How many steps of at most `step_m` cover `length_m`. Past a million they get longer.
fn steps(length_m: f64, step_m: f64) -> u32 {
    ((length_m / step_m).ceil() as u32).clamp(1, 1 << 20)
}

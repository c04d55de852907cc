use hypso_tilecover::Ray;
use hypso_tilecover::glam::{DVec2, DVec3};

use crate::camera::MAX_ALTITUDE_M;

/// The ground that a camera rides, in the picture's metres: true height times exaggeration.
///
/// Any closure from a world position to a height is one. `None` is unknown, and moves nothing.
pub trait Ground {
    /// The height at `world`. A host with several levels of data picks one by the camera's `zoom`.
    fn height_m(&mut self, world: DVec2, zoom: f64) -> Option<f64>;

    /// The height under `eye`. Such a host should use finer data the closer the eye comes.
    fn under_eye_m(&mut self, eye: DVec3, zoom: f64) -> Option<f64> {
        self.height_m(eye.truncate(), zoom)
    }
}

impl<F: FnMut(DVec2) -> Option<f64>> Ground for F {
    fn height_m(&mut self, world: DVec2, _zoom: f64) -> Option<f64> {
        self(world)
    }
}

/// A host's NaN or infinity counts as unknown.
pub(crate) fn sane(height_m: Option<f64>) -> Option<f64> {
    height_m.filter(|height_m| height_m.abs() < MAX_ALTITUDE_M)
}

/// The first parameter up to `max_t` at which `ray` goes under known ground.
pub(crate) fn march(ray: Ray, max_t: f64, zoom: f64, ground: &mut impl Ground) -> Option<f64> {
    const STEPS: u32 = 64;
    let mut is_under = |t: f64| {
        sane(ground.height_m(ray.at(t).truncate(), zoom))
            .is_some_and(|height_m| ray.at(t).z <= height_m)
    };
    // Short steps first, as near ground looks larger.
    let t_of = |step: u32| max_t * (f64::from(step) / f64::from(STEPS)).powi(2);
    let step = (1..=STEPS).find(|&step| is_under(t_of(step)))?;
    Some(bisect(t_of(step), t_of(step - 1), is_under))
}

/// Where `holds` stops holding, on the way from `yes` to `no`. It holds at the result.
pub(crate) fn bisect(mut yes: f64, mut no: f64, mut holds: impl FnMut(f64) -> bool) -> f64 {
    for _ in 0..26 {
        let middle = yes.midpoint(no);
        *(if holds(middle) { &mut yes } else { &mut no }) = middle;
    }
    yes
}

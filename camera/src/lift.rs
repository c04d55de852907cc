use hypso_tilecover::glam::DVec2;

use crate::camera::MAX_ALTITUDE_M;
use crate::{Camera, ZOOM_RANGE};

/// How far over the ground a camera that was under it comes out, as a share of its distance to the
/// focus. Any less, and the ground at its feet would fill the picture.
const EMERGE_SHARE: f64 = 1.0 / 32.0;

impl Camera {
    /// Puts the focus on the ground, and lifts the eye if it is then under the ground.
    ///
    /// `ground_m` gives the height at a world position. Where it is unknown, nothing moves.
    pub fn rest_on(&mut self, mut ground_m: impl FnMut(DVec2) -> Option<f64>) {
        self.focus.z = sane(ground_m(self.focus.truncate())).unwrap_or(self.focus.z);
        self.lift_out_of(ground_m);
    }

    /// Lifts the eye if it is under the ground. The focus and zoom stay, and the pitch gives.
    pub fn lift_out_of(&mut self, mut ground_m: impl FnMut(DVec2) -> Option<f64>) {
        if self.measure_clearance_m(&mut ground_m).is_some_and(|clearance_m| clearance_m <= 0.0) {
            let clearance_m = EMERGE_SHARE * self.distance_m();
            self.lift_until(&mut ground_m, |ground_m| ground_m + clearance_m);
        }
    }

    /// The eye's height over the ground under it, as last measured. `None` if that was unknown.
    pub fn clearance_m(&self) -> Option<f64> {
        Some(self.eye().z - self.ground_under_eye_m?)
    }

    pub(crate) fn measure_clearance_m(
        &mut self,
        ground_m: &mut impl FnMut(DVec2) -> Option<f64>,
    ) -> Option<f64> {
        self.ground_under_eye_m = sane(ground_m(self.eye().truncate()));
        self.clearance_m()
    }

    /// Gives up the least pitch that brings the eye to `altitude_m` of the ground under it. Past
    /// straight down, the rest comes from the zoom.
    pub(crate) fn lift_until(
        &mut self,
        ground_m: &mut impl FnMut(DVec2) -> Option<f64>,
        altitude_m: impl Fn(f64) -> f64,
    ) {
        let mut lack_m = |camera: &mut Self, pitch_deg: f64| {
            camera.pitch_deg = pitch_deg;
            camera.measure_clearance_m(ground_m);
            camera.ground_under_eye_m.map_or(0.0, |ground_m| altitude_m(ground_m) - camera.eye().z)
        };
        // The eye swings over other ground as it rises, so this is a search and not a formula.
        let (mut low_deg, mut clear_deg) = (self.pitch_deg, self.pitch_deg);
        while lack_m(self, clear_deg) > 0.0 {
            if clear_deg == 0.0 {
                let stretch = 1.0 + lack_m(self, 0.0) / self.distance_m();
                self.zoom = (self.zoom - stretch.log2() - 1e-9).max(*ZOOM_RANGE.start());
                return;
            }
            (low_deg, clear_deg) = (clear_deg, (clear_deg - 2.0).max(0.0));
        }
        while low_deg - clear_deg > 1e-6 {
            let middle_deg = low_deg.midpoint(clear_deg);
            *(if lack_m(self, middle_deg) > 0.0 { &mut low_deg } else { &mut clear_deg }) =
                middle_deg;
        }
        lack_m(self, clear_deg);
    }
}

/// A host's NaN or infinity counts as unknown.
pub(crate) fn sane(height_m: Option<f64>) -> Option<f64> {
    height_m.filter(|height_m| height_m.abs() < MAX_ALTITUDE_M)
}

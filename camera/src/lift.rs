use crate::ground::{bisect, sane};
use crate::{Camera, Ground, ZOOM_RANGE};

/// How far over the ground a camera that was under it comes out, as a share of its distance to the
/// focus. Any less, and the ground at its feet would fill the picture.
const EMERGE_SHARE: f64 = 1.0 / 32.0;

impl Camera {
    /// Puts the focus on the ground, and lifts the eye if it is then under the ground.
    pub fn rest_on(&mut self, ground: &mut impl Ground) {
        self.put_focus_on(ground);
        self.lift_out_of(ground);
    }

    /// Lifts the eye if it is under the ground. The focus and zoom stay, and the pitch gives.
    pub fn lift_out_of(&mut self, ground: &mut impl Ground) {
        if self.measure_clearance_m(ground).is_some_and(|clearance_m| clearance_m <= 0.0) {
            let clearance_m = EMERGE_SHARE * self.distance_m();
            self.lift_until(ground, |ground_m| ground_m + clearance_m);
        }
    }

    /// The eye's height over the ground under it, as last measured. `None` if that was unknown.
    pub fn clearance_m(&self) -> Option<f64> {
        Some(self.eye().z - self.ground_under_eye_m?)
    }

    pub(crate) fn put_focus_on(&mut self, ground: &mut impl Ground) {
        self.focus.z =
            sane(ground.height_m(self.focus.truncate(), self.zoom)).unwrap_or(self.focus.z);
    }

    pub(crate) fn measure_clearance_m(&mut self, ground: &mut impl Ground) -> Option<f64> {
        self.ground_under_eye_m = sane(ground.under_eye_m(self.eye(), self.zoom));
        self.clearance_m()
    }

    /// How far the eye is under the `altitude_m` of the ground beneath it. Zero if that is unknown.
    pub(crate) fn shortfall_m(
        &mut self,
        ground: &mut impl Ground,
        altitude_m: impl Fn(f64) -> f64,
    ) -> f64 {
        self.measure_clearance_m(ground);
        self.ground_under_eye_m.map_or(0.0, |ground_m| altitude_m(ground_m) - self.eye().z)
    }

    /// Gives up the least pitch that brings the eye to `altitude_m` of the ground under it. Past
    /// straight down, the rest comes from the zoom.
    pub(crate) fn lift_until(&mut self, ground: &mut impl Ground, altitude_m: impl Fn(f64) -> f64) {
        let mut shortfall_m = |camera: &mut Self, pitch_deg: f64| {
            camera.pitch_deg = pitch_deg;
            camera.shortfall_m(ground, &altitude_m)
        };
        // The eye swings over other ground as it rises, so this is a search and not a formula.
        let (mut low_deg, mut clear_deg) = (self.pitch_deg, self.pitch_deg);
        while shortfall_m(self, clear_deg) > 0.0 {
            if clear_deg == 0.0 {
                let stretch = 1.0 + shortfall_m(self, 0.0) / self.distance_m();
                self.zoom = (self.zoom - stretch.log2() - 1e-9).max(*ZOOM_RANGE.start());
                return;
            }
            (low_deg, clear_deg) = (clear_deg, (clear_deg - 2.0).max(0.0));
        }
        if low_deg > clear_deg {
            let clear_deg =
                bisect(clear_deg, low_deg, |pitch_deg| shortfall_m(self, pitch_deg) <= 0.0);
            shortfall_m(self, clear_deg);
        }
    }
}

use std::time::Duration;

use crate::ground::sane;
use crate::route::Route;
use crate::{Camera, Clearance, Ground};

/// How many places in each stride of the way are checked for ridges.
const CHECKS_IN_STRIDE: f64 = 10.0;

/// About how long the camera takes to adopt a height that arrives late.
const EASING: Duration = Duration::from_millis(150);

/// A camera on its way.
#[derive(Clone, Debug)]
pub(crate) struct Flight {
    pub(crate) route: Route,
    duration: Duration,
    /// When it started, and when it was last updated. `None` before that.
    times: Option<[Duration; 2]>,
    /// The height of the ground that it makes for, as far as that is known.
    goal_m: f64,
    /// What is added to the focus's height, to clear ridges.
    lift_m: f64,
}

impl Flight {
    pub(crate) fn new(route: Route, duration: Duration, focus_m: f64) -> Self {
        Self { route, duration, times: None, goal_m: focus_m, lift_m: 0.0 }
    }

    /// The share of its way that it has come by `now`. It starts and ends gently.
    pub(crate) fn share(&self, now: Duration) -> f64 {
        let elapsed = self.times.map_or(Duration::ZERO, |[start, _]| now.saturating_sub(start));
        let time =
            if elapsed < self.duration { elapsed.div_duration_f64(self.duration) } else { 1.0 };
        match self.route {
            Route::Between { .. } => time * time * (3.0 - 2.0 * time),
            Route::Along { .. } => time,
        }
    }

    pub(crate) fn camera_at(
        &mut self,
        now: Duration,
        clearance: Clearance,
        ground: &mut impl Ground,
    ) -> Camera {
        let [start, last] = self.times.unwrap_or([now; 2]);
        self.times = Some([start, now]);
        let share = self.share(now);
        // Until it has moved, it takes what it learns at once.
        let adopted = if now == start {
            1.0
        } else {
            1.0 - (-now.saturating_sub(last).div_duration_f64(EASING)).exp()
        };
        self.goal_m +=
            self.goal_at(share, ground).map_or(0.0, |goal_m| adopted * (goal_m - self.goal_m));
        self.lift_m += adopted * (self.lift_at(share, clearance, ground) - self.lift_m);

        let mut camera = self.level_camera_at(share, self.goal_m);
        camera.focus.z += self.lift_m * self.freedom(share);
        camera.lift_out_of(ground);
        camera
    }

    /// The last camera, or along a track the next that sees other ground.
    pub(crate) fn ahead(&self, now: Duration) -> Camera {
        let share = match self.route {
            Route::Between { .. } => 1.0,
            Route::Along { .. } => (self.share(now) + self.route.stride()).min(1.0),
        };
        self.level_camera_at(share, self.goal_m)
    }

    fn goal_at(&self, share: f64, ground: &mut impl Ground) -> Option<f64> {
        let mut under_m =
            |camera: Camera| sane(ground.height_m(camera.focus.truncate(), camera.zoom));
        match self.route {
            Route::Between { .. } => under_m(self.route.camera_at(1.0)),
            Route::Along { .. } => {
                let shares = (-2..=2).map(|step| {
                    (share + 0.05 * self.route.stride() * f64::from(step)).clamp(0.0, 1.0)
                });
                Some(
                    shares
                        .map(|share| under_m(self.route.camera_at(share)))
                        .sum::<Option<f64>>()?
                        / 5.0,
                )
            }
        }
    }

    /// The camera before it is lifted over ridges.
    fn level_camera_at(&self, share: f64, goal_m: f64) -> Camera {
        let mut camera = self.route.camera_at(share);
        let start_m = if let Route::Between { .. } = self.route { camera.focus.z } else { goal_m };
        camera.focus.z = start_m + (goal_m - start_m) * share;
        camera
    }

    /// Each ridge near `share` asks for its lift, less the further off it is. So the camera starts
    /// to climb before it gets there.
    fn lift_at(&self, share: f64, clearance: Clearance, ground: &mut impl Ground) -> f64 {
        let stride = self.route.stride();
        let first = ((share - stride) / stride * CHECKS_IN_STRIDE).ceil();
        let checks = (0..2 * CHECKS_IN_STRIDE as u32)
            .map(|step| (first + f64::from(step)) * stride / CHECKS_IN_STRIDE);
        let lifts_m = checks.filter(|at| (0.0..=1.0).contains(at)).map(|at| {
            let is_track = matches!(self.route, Route::Along { .. });
            let goal_m = if is_track {
                self.goal_at(at, ground).unwrap_or(self.goal_m)
            } else {
                self.goal_m
            };
            let shortfall_m = self
                .level_camera_at(at, goal_m)
                .shortfall_m(ground, |ground_m| clearance.least_altitude_m(ground_m));
            shortfall_m * (1.5 - 1.5 * (at - share).abs() / stride).min(1.0)
        });
        lifts_m.fold(0.0, f64::max)
    }

    /// From 0 at the two ends, which must be exact, to 1 in between.
    fn freedom(&self, share: f64) -> f64 {
        match self.route {
            Route::Between { .. } => (8.0 * share.min(1.0 - share)).min(1.0),
            Route::Along { .. } => 1.0,
        }
    }
}

use hypso_tilecover::Ray;
use hypso_tilecover::glam::{DVec2, DVec3};

use crate::ground::{bisect, march};
use crate::{Camera, Clearance, Ground, ZOOM_RANGE};

/// How far ground can be grabbed or zoomed towards, in distances to the focus.
pub(crate) const REACH: f64 = 6.0;

/// The most ground that a pixel of a drag covers, in pixels' worth at the focus. Level ground at
/// pitch 85 needs 11.5.
const MAX_STRETCH: f64 = 12.0;

/// What the hand did. Pixels are physical, from the top left.
///
/// Scales and angles come from the screen and never from the ground, where a grazing ray would be
/// most of the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// A button or a finger goes down. It stops any flight or glide.
    Grab(DVec2),
    /// It moves, and the ground that it grabbed follows.
    DragTo(DVec2),
    /// It comes up. A drag that was still moving glides on.
    Release,
    /// Zooms in by this many levels, or out if negative, about a pixel, which may be sky.
    Zoom {
        /// The levels.
        levels: f64,
        /// The pixel.
        about: DVec2,
    },
    /// Orbits the focus.
    Turn {
        /// What to add to the bearing.
        bearing_deg: f64,
        /// What to add to the pitch.
        pitch_deg: f64,
    },
    /// Turns the head, with the eye in place. It can look up.
    Look {
        /// What to add to the bearing.
        bearing_deg: f64,
        /// What to add to the pitch.
        pitch_deg: f64,
    },
    /// Two fingers move: it pans, zooms and turns at once.
    Pinch {
        /// Where they were.
        from: [DVec2; 2],
        /// Where they are.
        to: [DVec2; 2],
    },
}

impl Gesture {
    pub(crate) fn is_finite(&self) -> bool {
        let on_screen = |pixel: &DVec2| pixel.abs().cmplt(DVec2::splat(1e6)).all();
        match self {
            Self::Grab(pixel) | Self::DragTo(pixel) => on_screen(pixel),
            Self::Release => true,
            Self::Zoom { levels, about } => levels.is_finite() && on_screen(about),
            Self::Turn { bearing_deg, pitch_deg } | Self::Look { bearing_deg, pitch_deg } => {
                bearing_deg.abs() + pitch_deg.abs() < 1e6
            }
            Self::Pinch { from, to } => from.iter().chain(to).all(on_screen),
        }
    }
}

/// The moves of one gesture, under the clearance that it began with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hand {
    clearance: Clearance,
    began_m: f64,
    /// The pointer, and the height of the ground that it holds.
    pub(crate) grip: Option<(DVec2, f64)>,
}

impl Hand {
    pub(crate) fn new(camera: &mut Camera, clearance: Clearance, ground: &mut impl Ground) -> Self {
        Self {
            clearance,
            began_m: camera.measure_clearance_m(ground).unwrap_or(f64::INFINITY).max(0.05),
            grip: None,
        }
    }

    pub(crate) fn grab(&mut self, camera: &Camera, pixel: DVec2, ground: &mut impl Ground) {
        let ray = camera.view().ray(pixel);
        let depth_m = march(ray, REACH * camera.distance_m(), camera.zoom, ground);
        self.grip = Some((pixel, depth_m.map_or(camera.focus.z, |depth_m| ray.at(depth_m).z)));
    }

    /// Moves the grip to wherever the ground that `ray` met at the grip's height is now.
    pub(crate) fn regrip(&mut self, camera: &Camera, ray: Ray) {
        if let Some((pixel, height_m)) = &mut self.grip {
            let held = on_level(ray, *height_m, REACH * camera.distance_m());
            *pixel = held
                .and_then(|held| camera.view().project(held.extend(*height_m)))
                .unwrap_or(*pixel);
        }
    }

    /// Returns how far the focus moved.
    pub(crate) fn drag_to(&mut self, camera: &mut Camera, pixel: DVec2) -> DVec2 {
        let Some((from, height_m)) = self.grip else { return DVec2::ZERO };
        self.grip = Some((pixel, height_m));
        let (start, view) = (*camera, camera.view());
        let unit_per_px = camera.metres_per_px() / view.pinhole().metres_per_unit;
        let held = on_level(view.ray(from), height_m, f64::INFINITY);
        let slip = |camera: &Camera| {
            Some(held? - on_level(camera.view().ray(pixel), height_m, f64::INFINITY)?)
        };

        let most = MAX_STRETCH * unit_per_px * from.distance(pixel);
        // Over the sky, the map slides as it would from above.
        let slide =
            DVec2::from_angle(camera.bearing_deg.to_radians()).rotate(from - pixel) * unit_per_px;
        let mut shift = slip(camera).unwrap_or(slide).clamp_length_max(most);
        // The scale changes with the latitude, so one step leaves a little over.
        for _ in 0..2 {
            camera.focus =
                (start.focus + shift.extend(0.0)).with_y((start.focus.y + shift.y).clamp(0.0, 1.0));
            shift = (shift + slip(camera).unwrap_or_default()).clamp_length_max(most);
        }
        *camera = start;
        camera.move_focus(shift.extend(0.0));
        shift
    }

    /// The pivot is taken at the focus's own height, so a zoom cannot sink the focus. The ground
    /// stops a zoom in, and never turns it into a zoom out.
    pub(crate) fn zoom(
        &self,
        camera: &mut Camera,
        levels: f64,
        about: DVec2,
        ground: &mut impl Ground,
    ) {
        let start = *camera;
        let pivot = on_level(camera.view().ray(about), camera.focus.z, REACH * camera.distance_m());
        let to_pivot = pivot.map_or(DVec2::ZERO, |pivot| pivot - start.focus.truncate());
        let zoomed = |levels: f64| {
            let mut camera = Camera {
                zoom: (start.zoom + levels).clamp(*ZOOM_RANGE.start(), *ZOOM_RANGE.end()),
                ..start
            };
            camera.move_focus((to_pivot * (1.0 - (start.zoom - camera.zoom).exp2())).extend(0.0));
            camera
        };
        let mut is_clear =
            |levels: f64| zoomed(levels).shortfall_m(ground, self.least_altitude_m()) <= 0.0;
        let levels = levels.clamp(-32.0, 32.0);
        *camera = zoomed(if levels <= 0.0 || is_clear(levels) {
            levels
        } else {
            bisect(0.0, levels, is_clear)
        });
    }

    pub(crate) fn keep_clear(&self, camera: &mut Camera, ground: &mut impl Ground) {
        // Rounding must not lift a camera that is exactly at its limit.
        if camera.shortfall_m(ground, self.least_altitude_m()) > 1e-4 {
            camera.lift_until(ground, self.least_altitude_m());
        }
    }

    fn least_altitude_m(&self) -> impl Fn(f64) -> f64 {
        |ground_m| {
            self.clearance.least_altitude_in_gesture_m(ground_m, self.began_m).max(ground_m + 0.05)
        }
    }
}

/// Where `ray` crosses a height, if it does by `max_t`.
fn on_level(ray: Ray, height_m: f64, max_t: f64) -> Option<DVec2> {
    let t = (height_m - ray.origin.z) / ray.direction.z;
    (t > 0.0 && t < max_t).then(|| ray.at(t).truncate())
}

impl Camera {
    pub(crate) fn turn(&mut self, bearing_deg: f64, pitch_deg: f64, max_pitch_deg: f64) {
        self.bearing_deg = (self.bearing_deg + bearing_deg + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch_deg =
            (self.pitch_deg + pitch_deg).min(max_pitch_deg.max(self.pitch_deg)).clamp(0.0, 180.0);
    }

    pub(crate) fn look(&mut self, bearing_deg: f64, pitch_deg: f64) {
        let eye = self.eye();
        self.turn(bearing_deg, pitch_deg, 179.0);
        // The scale changes with the focus's latitude, so one step leaves a little over.
        for _ in 0..3 {
            let drift = eye - self.eye();
            self.move_focus(DVec3::new(drift.x - drift.x.round(), drift.y, drift.z));
        }
    }

    /// Slides the focus along the line of sight onto the ground. The picture stays as it is.
    /// Says whether it moved.
    pub(crate) fn refocus(&mut self, ground: &mut impl Ground) -> bool {
        /// A smaller change is not worth painting the map again for.
        const LEAST_SHARE: f64 = 0.005;
        let sight = Ray::through(self.eye(), self.focus);
        let share = march(sight, REACH, self.zoom, ground)
            .filter(|share| (share - 1.0).abs() > LEAST_SHARE);
        let keeps_range = |share: &f64| {
            ZOOM_RANGE.contains(&(self.zoom - share.log2()))
                && (0.0..=1.0).contains(&sight.at(*share).y)
        };
        share
            .filter(keeps_range)
            .inspect(|&share| self.place(sight.origin, sight.at(share)))
            .is_some()
    }
}

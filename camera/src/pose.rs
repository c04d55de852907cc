use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{LonLat, metres_per_unit};

use crate::camera::MAX_ALTITUDE_M;
use crate::error::check;
use crate::ground::sane;
use crate::orbit::check_place;
use crate::{Camera, CameraError, Ground, ZOOM_RANGE};

/// How far over the ground an eye that was put under it comes out.
const EYE_LEVEL_M: f64 = 1.7;

/// A camera as an eye and the point that it looks at, which may be higher.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// Where the eye is.
    pub eye: LonLat,
    /// Its altitude.
    pub eye_m: f64,
    /// What is in the middle of the picture.
    pub look_at: LonLat,
    /// Its height. `None` is the ground there.
    pub look_at_m: Option<f64>,
    /// The turn about the line of sight.
    pub roll_deg: f64,
}

impl Pose {
    /// Checks each value, and names the first that is out of range.
    pub fn check(&self) -> Result<(), CameraError> {
        [self.eye, self.look_at].into_iter().try_for_each(check_place)?;
        check("the eye's altitude", self.eye_m, -1e8..=1e8)?;
        check("the height looked at", self.look_at_m.unwrap_or(0.0), -1e8..=1e8)?;
        check("roll", self.roll_deg, -36_000.0..=36_000.0).map(drop)
    }
}

impl Camera {
    /// The eye and the focus.
    pub fn pose(&self) -> Pose {
        let [eye, look_at] =
            [self.eye(), self.focus].map(|point| LonLat::from_world(point.truncate()).wrapped());
        Pose {
            eye,
            eye_m: self.eye().z,
            look_at,
            look_at_m: Some(self.focus.z),
            roll_deg: self.roll_deg,
        }
    }

    /// Moves the camera to `pose`. An eye under the ground goes straight up, to 1.7 m over it.
    ///
    /// While the ground that it looks at is unknown, it looks level.
    pub fn set_pose(&mut self, pose: Pose, ground: &mut impl Ground) -> Result<(), CameraError> {
        pose.check()?;
        let target = pose.look_at.wrapped().to_world().clamp(DVec2::ZERO, DVec2::ONE);
        let mut eye = pose.eye.to_world().extend(pose.eye_m);
        eye.x = hypso_tilecover::nearest_copy(eye.truncate(), target).x;
        self.roll_deg = pose.roll_deg;

        // A level look gives the zoom at which to ask for the ground.
        self.place(eye, target.extend(pose.look_at_m.unwrap_or(eye.z)));
        let under_eye_m = sane(ground.under_eye_m(eye, self.zoom));
        eye.z = under_eye_m
            .filter(|&ground_m| ground_m >= eye.z)
            .map_or(eye.z, |ground_m| ground_m + EYE_LEVEL_M);
        let target_m = pose.look_at_m.or_else(|| sane(ground.height_m(target, self.zoom)));
        self.place(eye, target.extend(target_m.unwrap_or(eye.z)));
        self.ground_under_eye_m = under_eye_m;
        Ok(())
    }

    /// Puts the eye at `eye`, looking at `target`. That is the focus too, unless it is too close.
    pub(crate) fn place(&mut self, eye: DVec3, target: DVec3) {
        let offset = target - eye;
        let towards_m = (offset.truncate() * metres_per_unit(target.y)).extend(offset.z);
        let level_m = towards_m.truncate().length();
        // Straight up or down, the bearing stays as it was.
        if level_m > 1e-9 * towards_m.z.abs() {
            let turn_deg = towards_m.x.atan2(-towards_m.y).to_degrees() - self.bearing_deg;
            self.bearing_deg += turn_deg - 360.0 * (turn_deg / 360.0).round();
        }
        self.pitch_deg =
            if towards_m == DVec3::ZERO { 0.0 } else { level_m.atan2(-towards_m.z).to_degrees() };
        self.focus = target;
        self.zoom = (self.zoom + (self.distance_m() / towards_m.length()).log2())
            .clamp(*ZOOM_RANGE.start(), *ZOOM_RANGE.end());
        self.move_focus(eye - self.eye());
    }

    /// Moves the focus, and the eye with it, within the first copy of the world.
    pub(crate) fn move_focus(&mut self, by: DVec3) {
        let to = self.focus + by;
        self.focus = DVec3::new(
            to.x - to.x.floor(),
            to.y.clamp(0.0, 1.0),
            to.z.clamp(-MAX_ALTITUDE_M, MAX_ALTITUDE_M),
        );
    }
}

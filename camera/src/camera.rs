use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{LonLat, Pinhole, Ray, View, metres_per_unit};

use crate::error::check;
use crate::{CameraError, Orbit, Viewport};

/// The logical pixels across the world at zoom 0.
const WORLD_PX: f64 = 512.0;

/// Beyond any ground at any exaggeration, and any eye at any zoom.
pub(crate) const MAX_ALTITUDE_M: f64 = 1e12;

/// An eye that orbits a focus. Every value in it is valid.
///
/// Its heights are in the picture's space: true metres times the exaggeration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub(crate) focus: DVec3,
    pub(crate) zoom: f64,
    pub(crate) pitch_deg: f64,
    pub(crate) bearing_deg: f64,
    pub(crate) roll_deg: f64,
    pub(crate) fov_y_rad: f64,
    pub(crate) viewport: Viewport,
    pub(crate) view_distance_m: f64,
    /// The ground under the eye, when it was last known.
    pub(crate) ground_under_eye_m: Option<f64>,
}

impl Camera {
    /// A camera with its focus at sea level, until [`rest_on`](Self::rest_on) finds the ground.
    pub fn new(orbit: Orbit, viewport: Viewport) -> Result<Self, CameraError> {
        let mut camera = Self {
            focus: DVec3::ZERO,
            zoom: 0.0,
            pitch_deg: 0.0,
            bearing_deg: 0.0,
            roll_deg: 0.0,
            fov_y_rad: Pinhole::DEFAULT_FOV_Y_RAD,
            viewport,
            view_distance_m: 0.0,
            ground_under_eye_m: None,
        };
        camera.set_orbit(orbit)?;
        Ok(camera)
    }

    /// The centre, zoom and angles.
    pub fn orbit(&self) -> Orbit {
        let Self { zoom, pitch_deg, bearing_deg, roll_deg, .. } = *self;
        let center = LonLat::from_world(self.focus.truncate());
        Orbit { center, zoom, pitch_deg, bearing_deg, roll_deg }
    }

    /// Moves the camera. The focus keeps its height.
    pub fn set_orbit(&mut self, orbit: Orbit) -> Result<(), CameraError> {
        orbit.check()?;
        let Orbit { center, zoom, pitch_deg, bearing_deg, roll_deg } = orbit;
        let focus = center.wrapped().to_world().clamp(DVec2::ZERO, DVec2::ONE).extend(self.focus.z);
        *self = Self { focus, zoom, pitch_deg, bearing_deg, roll_deg, ..*self };
        self.ground_under_eye_m = None;
        Ok(())
    }

    /// The size of the picture.
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Resizes the picture. The scale at the focus stays, so the eye moves.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.viewport = viewport;
    }

    /// The vertical field of view.
    pub fn fov_deg(&self) -> f64 {
        self.fov_y_rad.to_degrees()
    }

    /// Sets the vertical field of view. The scale at the focus stays, so the eye moves.
    pub fn set_fov_deg(&mut self, fov_deg: f64) -> Result<(), CameraError> {
        self.fov_y_rad = check("field of view", fov_deg, 1.0..=150.0)?.to_radians();
        Ok(())
    }

    /// Keeps ground in view to at least this depth. It only ever extends the usual rule, because a
    /// fixed limit would end the ground in a disc once the camera zoomed out.
    pub fn set_view_distance_m(&mut self, distance_m: f64) -> Result<(), CameraError> {
        self.view_distance_m = check("view distance", distance_m, 0.0..=2e7)?;
        Ok(())
    }

    /// What [`set_view_distance_m`](Self::set_view_distance_m) set, or 0.
    pub fn view_distance_m(&self) -> f64 {
        self.view_distance_m
    }

    /// The world position that the eye orbits, with z in metres.
    pub fn focus(&self) -> DVec3 {
        self.focus
    }

    /// Raises or lowers the focus, and the eye with it.
    pub fn set_focus_height_m(&mut self, height_m: f64) -> Result<(), CameraError> {
        self.focus.z = check("height", height_m, -MAX_ALTITUDE_M..=MAX_ALTITUDE_M)?;
        Ok(())
    }

    /// The eye's world position, with z in metres.
    pub fn eye(&self) -> DVec3 {
        self.pinhole().eye
    }

    /// The metres that one physical pixel spans at the focus.
    pub fn metres_per_px(&self) -> f64 {
        metres_per_unit(self.focus.y) / (WORLD_PX * self.zoom.exp2() * self.viewport.pixel_ratio())
    }

    /// How far the eye is from the focus.
    pub fn distance_m(&self) -> f64 {
        self.focal_px() * self.metres_per_px()
    }

    /// The view to draw, cull and project with.
    pub fn view(&self) -> View {
        let pinhole = self.pinhole();
        let [near_m, far_m] = self.depth_range_m(pinhole.eye.z);
        View::new(Pinhole { near_m, far_m, ..pinhole }).expect("a camera holds only valid values")
    }

    /// The ground under `pixel`, or `None` for sky. [`View::project`] is the way back.
    ///
    /// `cast_ray` gives the first parameter at which a ray meets the ground, up to a limit.
    pub fn unproject(
        &self,
        pixel: DVec2,
        cast_ray: impl FnOnce(Ray, f64) -> Option<f64>,
    ) -> Option<DVec3> {
        let view = self.view();
        let ray = view.ray(pixel);
        cast_ray(ray, view.pinhole().far_m).map(|depth_m| ray.at(depth_m))
    }

    pub(crate) fn focal_px(&self) -> f64 {
        self.viewport.center_px().y / (0.5 * self.fov_y_rad).tan()
    }

    /// The camera without its depth range.
    fn pinhole(&self) -> Pinhole {
        let at_focus = Pinhole {
            eye: self.focus,
            bearing_rad: self.bearing_deg.to_radians(),
            pitch_rad: self.pitch_deg.to_radians(),
            roll_rad: self.roll_deg.to_radians(),
            fov_y_rad: self.fov_y_rad,
            size_px: 2.0 * self.viewport.center_px(),
            metres_per_unit: metres_per_unit(self.focus.y),
            near_m: 0.0,
            far_m: 0.0,
        };
        let back_m = at_focus.forward() * self.distance_m();
        let back = (back_m.truncate() / at_focus.metres_per_unit).extend(back_m.z);
        Pinhole { eye: self.focus - back, ..at_focus }
    }
}

use crate::Camera;

/// The near plane's share of the distance to the focus, or to the ground under the eye if less.
const NEAR_SHARE: f64 = 1.0 / 50.0;

/// The deepest sea floor.
const DEEPEST_M: f64 = -11_000.0;

impl Camera {
    /// How far above the middle of the picture the horizon lies, before any roll.
    ///
    /// As in MapLibre it is a little under a flat world's, which is infinitely far away.
    pub fn horizon_px(&self) -> f64 {
        self.focal_px() * self.horizon_angle_rad().tan()
    }

    /// The depths between which MapLibre's fog thickens.
    pub fn fog_range_m(&self) -> [f64; 2] {
        let altitude_m = self.eye().z;
        // A level view would never meet the sea, and leave no room for fog.
        let to_sea_level_m = altitude_m / self.pitch_deg.min(85.0).to_radians().cos();
        let near_m = to_sea_level_m.max(0.5 * self.distance_m());
        let far_m = self.far_m(altitude_m, self.focus.z.min(0.0));
        [near_m.min(0.9 * far_m), far_m]
    }

    pub(crate) fn depth_range_m(&self, altitude_m: f64) -> [f64; 2] {
        let distance_m = self.distance_m();
        let clearance_m =
            self.ground_under_eye_m.map_or(distance_m, |ground_m| altitude_m - ground_m);
        let near_m = NEAR_SHARE * clearance_m.max(0.5).min(distance_m);

        // With no horizon in view the far plane shows nowhere, so it can clear any trench.
        let horizon_in_view = self.horizon_angle_rad() < self.top_angle_rad();
        let floor_m = if horizon_in_view { 0.0 } else { DEEPEST_M };
        [near_m, self.far_m(altitude_m, floor_m.min(self.focus.z))]
    }

    /// A little past where the top of the view, or else the horizon, meets a plane at `floor_m`.
    fn far_m(&self, altitude_m: f64, floor_m: f64) -> f64 {
        let above_axis = self.horizon_angle_rad().min(self.top_angle_rad());
        let along_ray_m = (altitude_m - floor_m) / (self.pitch_deg.to_radians() + above_axis).cos();
        (1.01 * (along_ray_m * above_axis.cos()).max(self.distance_m())).max(self.view_distance_m)
    }

    fn horizon_angle_rad(&self) -> f64 {
        let above_axis = |from_nadir_deg: f64| (from_nadir_deg - self.pitch_deg).to_radians();
        (0.85 * above_axis(90.0).tan()).atan().min(above_axis(89.25)).max(-1.57)
    }

    /// The angle from the line of sight to the highest corner or edge of the picture.
    fn top_angle_rad(&self) -> f64 {
        let ((sin, cos), half) = (self.roll_deg.to_radians().sin_cos(), self.viewport.center_px());
        ((half.x * sin.abs() + half.y * cos.abs()) / self.focal_px()).atan()
    }
}

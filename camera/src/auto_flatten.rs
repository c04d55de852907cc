use crate::Camera;

/// When 3D stops earning its cost: far out, where relief moves nothing on screen, and from
/// straight above. A threshold of 0 turns its half off.
///
/// 3D comes back at 1.5 times the parallax and 2° past the pitch, so that a camera parked on a
/// threshold does not flip in every frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoFlatten {
    /// The parallax at the picture's corner, in logical pixels, under which the map goes flat.
    pub parallax_px: f64,
    /// The pitch under which it does.
    pub pitch_deg: f64,
}

impl Default for AutoFlatten {
    /// 2 px and 2°.
    fn default() -> Self {
        Self { parallax_px: 2.0, pitch_deg: 2.0 }
    }
}

impl AutoFlatten {
    /// It never flattens.
    pub const OFF: Self = Self { parallax_px: 0.0, pitch_deg: 0.0 };

    /// Whether `camera` calls for a flat map. `relief_m` is the ground's range of heights,
    /// exaggeration included, and `was_flat` the last answer.
    pub fn wants_flat(&self, camera: &Camera, relief_m: f64, was_flat: bool) -> bool {
        let half_diagonal_px =
            camera.viewport().center_px().length() / camera.viewport().pixel_ratio();
        let parallax_px = half_diagonal_px * relief_m / camera.distance_m();
        let (scale, margin_deg) = if was_flat { (1.5, 2.0) } else { (1.0, 0.0) };
        parallax_px < self.parallax_px * scale
            || self.pitch_deg > 0.0 && camera.pitch_deg < self.pitch_deg + margin_deg
    }
}

/// How close to the ground a gesture may bring the eye.
///
/// The gap is a share of the eye's own altitude, so it shrinks with every zoom in and never blocks
/// one by itself. It is a rule on plain numbers, which any camera can use:
///
/// ```
/// use hypso_camera::Clearance;
///
/// struct YUpCamera { position: [f64; 3] }
/// let mut camera = YUpCamera { position: [40.0, 1_520.0, -7.0] };
///
/// // Over ground at 1,500 m, a sixteenth of 1,600 m is the 100 m between them.
/// let ground_m = 1_500.0;
/// camera.position[1] = camera.position[1].max(Clearance::default().least_altitude_m(ground_m));
/// assert_eq!(camera.position[1], 1_600.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// The gap's share of the eye's altitude, from 0 to 0.9.
    pub share: f64,
    /// The least gap, which is all there is at and below sea level.
    pub floor_m: f64,
}

impl Default for Clearance {
    /// A sixteenth, and at least 2 m.
    fn default() -> Self {
        Self { share: 1.0 / 16.0, floor_m: 2.0 }
    }
}

impl Clearance {
    /// The lowest altitude for an eye over ground at `ground_m`.
    ///
    /// Rising widens the gap that must be kept, so this is the fixed point and not the ground plus
    /// the present gap, which would fall short in every frame.
    pub fn least_altitude_m(&self, ground_m: f64) -> f64 {
        let share = if self.share < 0.9 { self.share.max(0.0) } else { 0.9 };
        (ground_m / (1.0 - share)).max(ground_m + self.floor_m.max(0.0))
    }

    /// The same, for a gesture that began `began_m` over the ground. It never demands more than that.
    pub fn least_altitude_in_gesture_m(&self, ground_m: f64, began_m: f64) -> f64 {
        self.least_altitude_m(ground_m).min(ground_m + began_m)
    }
}

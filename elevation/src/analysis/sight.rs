use hypso_tilecover::glam::DVec2;

use super::{leg, steps};

/// Whether one place can be seen from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// All the ground between is known, and none is in the way.
    Visible,
    /// Known ground is in the way.
    Hidden,
    /// No known ground is in the way, but some is not known.
    Unknown,
}

/// Someone who looks over the ground.
///
/// ```
/// use hypso_elevation::tilecover::LonLat;
/// use hypso_elevation::{Observer, Visibility};
///
/// // On a beach, the horizon is 5 km away.
/// let observer = Observer::new(LonLat::new(0.0, 0.0).to_world());
/// let sees = |lon| observer.sees(LonLat::new(lon, 0.0).to_world(), 30.0, |_| Some(0.0));
/// assert_eq!([sees(0.04), sees(0.05)], [Visibility::Visible, Visibility::Hidden]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observer {
    /// Their world position.
    pub world: DVec2,
    /// How far over the ground their eye is.
    pub above_m: f64,
    /// How far over the ground the things that they look for are.
    pub target_above_m: f64,
    /// The share of the Earth's curvature that counts: 1 in a vacuum, and 0 for a flat Earth.
    pub curvature: f64,
}

impl Observer {
    /// An eye 1.7 m up, in air that bends light by a seventh of the Earth's curve, as GDAL assumes.
    pub fn new(world: DVec2) -> Self {
        Self { world, above_m: 1.7, target_above_m: 0.0, curvature: 6.0 / 7.0 }
    }

    /// How far the ground falls away below the level, for each square metre of distance.
    pub(super) fn drop_per_m2(&self) -> f64 {
        self.curvature / (2.0 * 6_371_000.0)
    }

    /// Whether they see `target`, by heights that are at most `step_m` apart along the great circle.
    pub fn sees(
        &self,
        target: DVec2,
        step_m: f64,
        mut height_m: impl FnMut(DVec2) -> Option<f32>,
    ) -> Visibility {
        let (target, length_m) = leg(self.world, target);
        let (Some(own_m), Some(target_m)) = (height_m(self.world), height_m(target)) else {
            return Visibility::Unknown;
        };
        let gradient = |height_m: f64, distance_m: f64| {
            (height_m - f64::from(own_m) - self.above_m) / distance_m
                - distance_m * self.drop_per_m2()
        };
        let (sight, count) = (
            gradient(f64::from(target_m) + self.target_above_m, length_m),
            steps(length_m, step_m),
        );
        // On the map a great circle bows towards the pole. This is that bow's parabola.
        let (chord, sin_latitude) = (
            target - self.world,
            (std::f64::consts::TAU * (0.5 - self.world.y.midpoint(target.y))).tanh(),
        );
        let bow = -chord.perp() * chord.x * std::f64::consts::PI * sin_latitude;
        let mut answer = Visibility::Visible;
        for share in (1..count).map(|step| f64::from(step) / f64::from(count)) {
            match height_m(self.world + chord * share + bow * share * (1.0 - share)) {
                Some(ground_m) if gradient(ground_m.into(), share * length_m) > sight => {
                    return Visibility::Hidden;
                }
                Some(_) => {}
                None => answer = Visibility::Unknown,
            }
        }
        answer
    }
}

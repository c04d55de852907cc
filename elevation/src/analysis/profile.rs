use hypso_tilecover::glam::DVec2;

use super::{leg, steps};

/// Heights along a way.
///
/// ```
/// use hypso_elevation::Profile;
/// use hypso_elevation::tilecover::LonLat;
///
/// let way = [LonLat::new(0.0, 0.0), LonLat::new(0.01, 0.0)].map(LonLat::to_world);
/// let mut profile = Profile::along([way], 30.0);
/// profile.measure(|world| Some((LonLat::from_world(world).lon_deg * 1e4) as f32));
/// assert_eq!((profile.length_m().round(), profile.climb_m().map(f64::round)), (1113.0, [100.0, 0.0]));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Every corner of the way, and more between those that are far apart.
    pub points: Vec<ProfilePoint>,
}

/// A place in a [`Profile`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProfilePoint {
    /// On the level, from the start.
    pub distance_m: f64,
    /// Its world position.
    pub world: DVec2,
    /// Its true height, if that is known.
    pub height_m: Option<f32>,
    /// Whether a line starts here. The gap before it counts for neither distance nor climb.
    pub starts_line: bool,
}

impl Profile {
    /// The places to measure along `lines` of world positions, at most `step_m` apart.
    pub fn along(
        lines: impl IntoIterator<Item = impl IntoIterator<Item = DVec2>>,
        step_m: f64,
    ) -> Self {
        let mut profile = Self::default();
        for line in lines {
            let mut corners = line.into_iter().filter(|corner| corner.is_finite());
            let Some(world) = corners.next() else { continue };
            let mut last = ProfilePoint {
                distance_m: profile.length_m(),
                world,
                height_m: None,
                starts_line: true,
            };
            profile.points.push(last);
            for corner in corners {
                let (from, (to, length_m)) = (last, leg(last.world, corner));
                let count = if length_m > 0.0 { steps(length_m, step_m) } else { 0 };
                for share in (1..=count).map(|step| f64::from(step) / f64::from(count)) {
                    last = ProfilePoint {
                        distance_m: from.distance_m + share * length_m,
                        world: from.world.lerp(to, share),
                        starts_line: false,
                        ..from
                    };
                    profile.points.push(last);
                }
            }
        }
        profile
    }

    /// Fills in the heights. It asks for each point once, in order.
    pub fn measure(&mut self, mut height_m: impl FnMut(DVec2) -> Option<f32>) {
        self.points.iter_mut().for_each(|point| point.height_m = height_m(point.world));
    }

    /// The level length.
    pub fn length_m(&self) -> f64 {
        self.points.last().map_or(0.0, |point| point.distance_m)
    }

    /// The ascent and the descent, between neighbours whose heights are both known.
    pub fn climb_m(&self) -> [f64; 2] {
        let rises_m = self.points.array_windows().filter_map(|[from, to]| {
            Some(to.height_m? - from.height_m?).filter(|_| !to.starts_line)
        });
        rises_m.map(f64::from).fold([0.0; 2], |[up_m, down_m], rise_m| {
            [up_m + rise_m.max(0.0), down_m + (-rise_m).max(0.0)]
        })
    }
}

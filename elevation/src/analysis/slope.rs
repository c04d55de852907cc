use hypso_tilecover::glam::DVec2;

/// How the ground tilts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slope {
    /// From 0 on the level to 90.
    pub angle_deg: f64,
    /// The way that it faces, clockwise from north. `None` on the level.
    pub aspect_deg: Option<f64>,
}

impl Slope {
    /// The slope at `world`, from the heights `reach_m` to each side. A DEM's posting suits that.
    pub fn at(
        world: DVec2,
        reach_m: f64,
        mut height_m: impl FnMut(DVec2) -> Option<f32>,
    ) -> Option<Self> {
        let reach = reach_m / super::ground_scale_m(world.y);
        let mut fall = |axis: DVec2| {
            Some(
                f64::from(height_m(world - axis * reach)? - height_m(world + axis * reach)?)
                    / (2.0 * reach_m),
            )
        };
        let downhill = Some(DVec2::new(fall(DVec2::X)?, fall(DVec2::Y)?))
            .filter(|downhill| downhill.is_finite())?;
        let aspect_deg = (downhill != DVec2::ZERO)
            .then(|| downhill.x.atan2(-downhill.y).to_degrees().rem_euclid(360.0));
        Some(Self { angle_deg: downhill.length().atan().to_degrees(), aspect_deg })
    }
}

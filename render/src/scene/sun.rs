use hypso_tilecover::glam::{DVec3, Vec3};

use crate::{Color, Sky};

/// The one light of the ground, the buildings and the sky. It takes the place of any hillshade.
///
/// The host says where it is. Its colours follow from its height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Its compass direction, clockwise from north.
    pub azimuth_deg: f64,
    /// Its height over the horizon. At -12 it is night.
    pub altitude_deg: f64,
    /// Whether mountains and buildings cast shadows. Each new direction casts them all again.
    pub casts_shadows: bool,
}

/// By altitude: the sun's own light, the sky's light, the horizon's colour and the colour overhead.
const DAY: [(f32, [u32; 4]); 6] = [
    (-12.0, [0x000000, 0x2b3457, 0x1b2440, 0x070b1c]),
    (-5.0, [0x000000, 0x566084, 0x8a6c85, 0x222f5e]),
    (-0.5, [0x000000, 0x84869c, 0xf2a37c, 0x46609e]),
    (1.5, [0x8c4418, 0x8d90a4, 0xffbc88, 0x5577b5]),
    (9.0, [0x705028, 0x979dae, 0xffe0bb, 0x6fa0dc]),
    (28.0, [0x625a48, 0xa0a8b8, 0xffffff, 0x88c6fc]),
];

impl Sun {
    /// A sun that casts shadows.
    pub fn new(azimuth_deg: f64, altitude_deg: f64) -> Self {
        Self { azimuth_deg, altitude_deg, casts_shadows: true }
    }

    /// The unit vector towards it: east, south and up.
    pub fn direction(&self) -> DVec3 {
        let ((east, north), (up, level)) =
            (self.azimuth_deg.to_radians().sin_cos(), self.altitude_deg.to_radians().sin_cos());
        DVec3::new(east * level, -north * level, up).normalize_or(DVec3::Z)
    }

    /// Whether there are shadows to draw.
    pub(crate) fn has_shadows(&self) -> bool {
        self.casts_shadows && self.altitude_deg > DAY[2].0.into()
    }

    /// Its light on a surface that faces it, and the sky's light on level ground.
    pub(crate) fn lights(&self) -> [Vec3; 2] {
        // The eye opens as the sun sinks, so level ground does not get as dark as the sine would have it.
        let exposure = (0.4 + 0.6 * self.direction().z.max(0.0) as f32).recip();
        [self.color(0) * exposure, self.color(1)]
    }

    /// `sky`, which is taken to be one of full day, at this hour.
    pub(crate) fn light_sky(&self, sky: Sky) -> Sky {
        let tinted = |color: Color, column: usize| {
            let tint = self.color(column) / rgb(DAY[DAY.len() - 1].1[column]);
            Color((Vec3::from_slice(&color.0) * tint).extend(color.alpha()).into())
        };
        let fog_color = tinted(sky.fog_color, 2);
        Sky {
            sky_color: tinted(sky.sky_color, 3),
            horizon_color: tinted(sky.horizon_color, 2),
            fog_color,
            ..sky
        }
    }

    fn color(&self, column: usize) -> Vec3 {
        let altitude_deg = self.direction().z.asin().to_degrees() as f32;
        let next = DAY.partition_point(|(at, _)| *at < altitude_deg).clamp(1, DAY.len() - 1);
        let [(low_deg, low), (high_deg, high)] = [DAY[next - 1], DAY[next]];
        rgb(low[column]).lerp(
            rgb(high[column]),
            ((altitude_deg - low_deg) / (high_deg - low_deg)).clamp(0.0, 1.0),
        )
    }
}

fn rgb(hex: u32) -> Vec3 {
    Vec3::from_slice(&Color::hex(hex).0)
}

use crate::Color;

/// Relief shading, as MapLibre's `hillshade` layer. Terrain exaggeration plays no part in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Hillshade {
    /// The DEM.
    pub dem: usize,
    /// The formula.
    pub method: HillshadeMethod,
    /// The strength, from 0 to 1.
    pub exaggeration: f32,
    /// The colour of steep ground, whichever way it faces. Only the standard method uses it.
    pub accent: Color,
    /// The multidirectional method uses up to eight; the others use the first.
    pub lights: Vec<HillshadeLight>,
    /// Whether directions count from the top of the picture, and not from north.
    pub follows_viewport: bool,
}

/// MapLibre's `hillshade-method`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HillshadeMethod {
    /// Shadow and highlight by the direction that a slope faces, with an accent.
    #[default]
    Standard,
    /// Lambertian shading.
    Basic,
    /// Lambertian shading, weighted by slope.
    Combined,
    /// Soft shading that leaves the layers under it readable.
    Igor,
    /// The mean of basic shading from several lights.
    Multidirectional,
}

/// One light of a [`Hillshade`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HillshadeLight {
    /// Where it shines from, clockwise.
    pub direction_deg: f32,
    /// Its height over the horizon.
    pub altitude_deg: f32,
    /// The colour of slopes that face away.
    pub shadow: Color,
    /// The colour of slopes that face it.
    pub highlight: Color,
}

impl Default for HillshadeLight {
    fn default() -> Self {
        Self {
            direction_deg: 335.0,
            altitude_deg: 45.0,
            shadow: Color::BLACK,
            highlight: Color::WHITE,
        }
    }
}

impl Default for Hillshade {
    fn default() -> Self {
        Self {
            dem: 0,
            method: HillshadeMethod::Standard,
            exaggeration: 0.5,
            accent: Color::BLACK,
            lights: vec![HillshadeLight::default()],
            follows_viewport: true,
        }
    }
}

impl Hillshade {
    pub(crate) fn used_lights(&self) -> &[HillshadeLight] {
        let most = if self.method == HillshadeMethod::Multidirectional { 8 } else { 1 };
        &self.lights[..self.lights.len().min(most)]
    }

    /// MapLibre's gain on the slopes of a DEM tile. Coarse tiles smooth relief away, and this
    /// gives it back.
    pub(crate) fn gain(dem_zoom: u8) -> f32 {
        let per_level = match dem_zoom {
            ..2 => 0.4,
            2..5 => 0.35,
            _ => 0.3,
        };
        (per_level * f32::from(15_u8.saturating_sub(dem_zoom))).exp2()
    }

    /// Appends the rows that `hillshade.wgsl` reads.
    pub(crate) fn write_rows(&self, bearing_rad: f32, rows: &mut Vec<[f32; 4]>) {
        let strength = self.exaggeration.clamp(0.0, 1.0);
        // The standard method bends the slope's angle by an exponential, unless its base is 1.
        let log_base = (1.875 - 1.75 * strength).log2();
        let half_pi = std::f32::consts::FRAC_PI_2;
        let bend =
            if log_base.abs() < 1e-3 { 0.0 } else { half_pi / ((log_base * half_pi).exp2() - 1.0) };
        rows.extend([[2.0 * strength, log_base, bend, 0.0], self.accent.0]);
        for light in self.used_lights() {
            let turn_rad = if self.follows_viewport { bearing_rad } else { 0.0 };
            let (sin_direction, cos_direction) =
                (light.direction_deg.to_radians() + turn_rad).sin_cos();
            let (sin_altitude, cos_altitude) = light.altitude_deg.to_radians().sin_cos();
            let angles = [-sin_direction, cos_direction, sin_altitude, cos_altitude];
            rows.extend([angles, light.shadow.0, light.highlight.0]);
        }
    }
}

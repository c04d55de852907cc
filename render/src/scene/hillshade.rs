use bytemuck::{Pod, Zeroable};
use hypso_tilecover::glam::Vec2;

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
    fn used_lights(&self) -> &[HillshadeLight] {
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

    /// The cosine and the sine of the angle that the lights are turned by, at this bearing.
    pub(crate) fn turn(&self, bearing_deg: f64) -> Vec2 {
        Vec2::from_angle(if self.follows_viewport { bearing_deg.to_radians() as f32 } else { 0.0 })
    }

    pub(crate) fn numbers(&self) -> HillshadeNumbers {
        let (exaggeration, mut lights) = (self.exaggeration.clamp(0.0, 1.0), [[[0.0; 4]; 3]; 8]);
        for (rows, light) in lights.iter_mut().zip(self.used_lights()) {
            let (east, north) = light.direction_deg.to_radians().sin_cos();
            let (up, level) = light.altitude_deg.to_radians().sin_cos();
            *rows = [[-east, north, up, level], light.shadow.0, light.highlight.0];
        }
        HillshadeNumbers {
            method: self.method as u32,
            light_count: self.used_lights().len() as u32,
            strength: 2.0 * exaggeration,
            base: 1.875 - 1.75 * exaggeration,
            accent: self.accent.0,
            lights,
        }
    }
}

/// All that a hillshade's table depends on. It mirrors `Hillshade` in `hillshade.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HillshadeNumbers {
    method: u32,
    light_count: u32,
    strength: f32,
    base: f32,
    accent: [f32; 4],
    lights: [[[f32; 4]; 3]; 8],
}

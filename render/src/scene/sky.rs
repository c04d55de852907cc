use crate::Color;

/// The sky and the fog, as MapLibre's `sky`. Each blend runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The colour overhead.
    pub sky_color: Color,
    /// The colour at the horizon, and of whatever under it is not ground.
    pub horizon_color: Color,
    /// The colour of near fog.
    pub fog_color: Color,
    /// How far up the horizon's colour reaches, in half picture heights.
    pub sky_horizon_blend: f32,
    /// The fog depth at which its colour starts to turn into the horizon's.
    pub horizon_fog_blend: f32,
    /// The fog depth at which fog starts. At 1 there is none. It fades in from pitch 60 to 70.
    pub fog_ground_blend: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            sky_color: Color::hex(0x88c6fc),
            horizon_color: Color::WHITE,
            fog_color: Color::WHITE,
            sky_horizon_blend: 0.8,
            horizon_fog_blend: 0.8,
            fog_ground_blend: 0.5,
        }
    }
}

struct HypsoSurface {
    // What the layers paint there, unlit, with premultiplied alpha.
    color: vec4f,
    // Of the ground as it is drawn, with its exaggeration: east, south and up.
    normal: vec3f,
    // Metres east, south and up from the eye.
    local: vec3f,
    // Web Mercator from 0 to 1. It stays put as the camera moves, and is good to a few metres.
    world: vec2f,
    // The true height. It is far below any ground where the DEM has none.
    height_m: f32,
    distance_m: f32,
    // The unit vector towards the sun, or zero if there is none.
    sun: vec3f,
    // How much of the sun no mountain or building hides, from 0 to 1.
    sunlight: f32,
    // The fog's colour, squared, and how much of the ground it covers.
    fog: vec4f,
    time_s: f32,
    parameters: array<vec4f, 4>,
}

// `color` in the light of the sun and the sky, seen through the fog: what hypso itself draws.
fn hypso_finish(ground: HypsoSurface, color: vec4f) -> vec4f {
    return hypso_through(hypso_lit(color, ground.normal, ground.sunlight), ground.fog);
}

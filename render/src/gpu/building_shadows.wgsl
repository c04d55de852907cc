// The heights of buildings as the sun sees them. It has no fragment stage.

@group(0) @binding(0) var parts: texture_2d_array<u32>;

// The three rows take a place in the tile, and a height, to clip space.
@vertex
fn vertex(
    @location(0) position: vec2f,
    @location(1) part_and_top: u32,
    @location(2) x: vec4f,
    @location(3) y: vec4f,
    @location(4) z: vec4f,
) -> @builtin(position) vec4f {
    let part = textureLoad(parts, vec2u((part_and_top >> 1u) & 127u, part_and_top >> 8u), 0, 0);
    let point = vec4f(position, bitcast<f32>(select(part.x, part.y, (part_and_top & 1u) == 1u)), 1.0);
    return select(vec4f(point * mat3x4f(x, y, z), 1.0), vec4f(0.0), part.w == 0u);
}

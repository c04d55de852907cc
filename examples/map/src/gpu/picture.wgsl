// A raster tile, or a part of one, over the whole page.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // The weights of a channel itself, of the next and of the last. Then the opacity.
    @location(1) @interpolate(flat, either) weights: vec4f,
    // The gain and the offset of every channel. Then 1 to take the nearest texel.
    @location(2) @interpolate(flat, either) levels: vec4f,
}

// `place` is the page's corner and size in the tile.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(4) place: vec4f, @location(5) weights: vec4f, @location(6) levels: vec4f) -> Varying {
    let corner = vec2f(vec2u(index & 1u, index >> 1u));
    return Varying(vec4f(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0), place.xy + corner * place.z, weights, levels);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(picture));
    let uv = select(input.uv, (floor(input.uv * size) + 0.5) / size, input.levels.z > 0.0);
    let texel = textureSampleLevel(picture, picture_sampler, uv, 0.0);
    let weights = input.weights;
    let mixed = texel.rgb * weights.x + texel.gbr * weights.y + texel.brg * weights.z;
    let color = clamp(mixed * input.levels.x + input.levels.y * texel.a, vec3f(0.0), vec3f(texel.a));
    return vec4f(color, texel.a) * weights.w;
}

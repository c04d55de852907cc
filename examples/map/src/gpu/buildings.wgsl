// Walls and roofs, lit as MapLibre lights them. `PAINTS` is false in the pass for depth alone.

// For each part: its foot, its roof, its floor and its colour.
@group(1) @binding(0) var parts: texture_2d<f32>;

struct Varying {
    @builtin(position) @invariant clip: vec4f,
    @location(0) local: vec3f,
    // What the vertical gradient leaves of the light.
    @location(1) gradient: f32,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) light_position: vec4f,
    @location(4) @interpolate(flat, either) light_color: vec3f,
}

@vertex
fn vertex(
    @location(0) position: vec2f,
    @location(1) part_and_top: u32,
    @location(2) tile: vec4f,
    @location(3) light_position: vec4f,
    @location(4) light_color: vec4f,
) -> Varying {
    let part = textureLoad(parts, vec2u((part_and_top >> 1u) & 1023u, part_and_top >> 11u), 0);
    let is_top = (part_and_top & 1u) == 1u;
    let height_m = select(part.x, part.y, is_top);
    let local = vec3f(tile.xy + position * tile.z, hypso_view.lattice_origin.z + height_m);
    var out: Varying;
    out.clip = select(hypso_clip(local), vec4f(0.0), part.w < 0.0);
    if PAINTS {
        // The gradient runs from the floor, however far under it the walls go on.
        let base_m = max(part.x - part.z, 0.0);
        let own_m = max(part.y - part.z, 1e-3);
        let ends = clamp((vec2f(0.0, 1.0) + base_m) * sqrt(own_m / 150.0), vec2f(0.98 - 0.28 * light_position.w), vec2f(1.0));
        let share = (height_m - part.z - base_m) / max(own_m - base_m, 1e-3);
        let bytes = (vec3u(u32(part.w)) >> vec3u(0u, 8u, 16u)) & vec3u(255u);
        out.local = local;
        out.gradient = select(1.0, mix(ends.x, ends.y, share), light_color.w > 0.0);
        out.color = vec4f(vec3f(bytes) / 255.0, tile.w);
        out.light_position = light_position;
        out.light_color = light_color.rgb;
    }
    return out;
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    if !PAINTS {
        return vec4f(0.0);
    }
    // Faces share their corners, so the normal comes from the neighbouring pixels.
    let across = normalize(cross(dpdx(input.local), dpdy(input.local)));
    let normal = faceForward(across, input.local, across);
    let intensity = input.light_position.w;
    let luminance = dot(input.color.rgb, vec3f(0.2126, 0.7152, 0.0722));
    let facing = saturate(dot(normal, input.light_position.xyz));
    let gradient = select(max(input.gradient, 0.98 - 0.28 * intensity), 1.0, normal.z > 0.5);
    let brightness = mix(1.0 - intensity, max(1.0 - luminance + intensity, 1.0), facing) * gradient;
    let lit = clamp((input.color.rgb + 0.03) * brightness * input.light_color, 0.3 * (1.0 - input.light_color), vec3f(1.0));
    return hypso_to_target(hypso_fog(vec4f(lit, 1.0), 1.0 / input.clip.w)) * input.color.a;
}

// Walls and roofs. `buildings.rs` adds `HAS_SUN` and `HAS_FOG`.

// For each part, 128 to a row: its foot, its roof, its floor, and then four bytes. Three are its
// colour. The last is 0 if it is not drawn, and else 1 and up for how high the mountains' shadow is.
@group(1) @binding(0) var parts: texture_2d_array<u32>;

struct Corner {
    @location(0) position: vec2f,
    @location(1) part_and_top: u32,
    // The local east and south of the tile's corner, its width, and the layer's opacity.
    @location(2) tile: vec4f,
    // 1 for the vertical gradient.
    @location(3) layer: vec4f,
}

struct Varying {
    @builtin(position) @invariant clip: vec4f,
    // Then what the vertical gradient leaves of the light.
    @location(0) local_and_gradient: vec4f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) fog: vec4f,
    // The metres over the mountains' shadow.
    @location(3) over_shadow_m: f32,
}

fn part_of(corner: Corner) -> vec4u {
    return textureLoad(parts, vec2u((corner.part_and_top >> 1u) & 127u, corner.part_and_top >> 8u), 0, 0);
}

fn height_m(corner: Corner, part: vec4u) -> f32 {
    return bitcast<f32>(select(part.x, part.y, (corner.part_and_top & 1u) == 1u));
}

fn local(corner: Corner, part: vec4u) -> vec3f {
    return vec3f(corner.tile.xy + corner.position * corner.tile.z, hypso_view.lattice_origin.z + height_m(corner, part));
}

@vertex
fn depth_vertex(corner: Corner) -> @builtin(position) @invariant vec4f {
    let part = part_of(corner);
    return select(hypso_clip(local(corner, part)), vec4f(0.0), part.w == 0u);
}

@fragment
fn depth_fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}

@vertex
fn paint_vertex(corner: Corner) -> Varying {
    let part = part_of(corner);
    let clip = select(hypso_clip(local(corner, part)), vec4f(0.0), part.w == 0u);
    let bytes = unpack4x8unorm(part.w);
    // These count from the floor, however far under it the walls go on.
    let floor_m = bitcast<f32>(part.z);
    let up_m = height_m(corner, part) - floor_m;
    let base_m = max(bitcast<f32>(part.x) - floor_m, 0.0);
    let own_m = max(bitcast<f32>(part.y) - floor_m, 1e-3);

    let ends = clamp((vec2f(0.0, 1.0) + base_m) * sqrt(own_m / 150.0), vec2f(least_gradient()), vec2f(1.0));
    let gradient = select(1.0, mix(ends.x, ends.y, (up_m - base_m) / max(own_m - base_m, 1e-3)), corner.layer.x > 0.0);
    let shadow_m = mix(-4.0, own_m + 4.0, bytes.a);
    return Varying(clip, vec4f(local(corner, part), gradient), vec4f(bytes.rgb, corner.tile.w), hypso_fog_at(clip.w), up_m - shadow_m);
}

fn least_gradient() -> f32 {
    return 0.98 - 0.28 * hypso_view.light_position.w;
}

@fragment
fn paint_fragment(input: Varying) -> @location(0) vec4f {
    // Faces share their corners, so the normal comes from the neighbouring pixels.
    let at = input.local_and_gradient.xyz;
    let across = normalize(cross(dpdx(at), dpdy(at)));
    let normal = faceForward(across, at, across);
    let gradient = select(max(input.local_and_gradient.w, least_gradient()), 1.0, normal.z > 0.5);

    var lit: vec3f;
    if HAS_SUN {
        let sunlight = saturate(0.5 + 0.25 * input.over_shadow_m) * hypso_past_buildings(at, normal);
        lit = hypso_lit(vec4f(input.color.rgb * gradient, 1.0), normal, sunlight).rgb;
    } else {
        // As MapLibre lights them.
        let intensity = hypso_view.light_position.w;
        let luminance = dot(input.color.rgb, vec3f(0.2126, 0.7152, 0.0722));
        let facing = saturate(dot(normal, hypso_view.light_position.xyz));
        let brightness = mix(1.0 - intensity, max(1.0 - luminance + intensity, 1.0), facing) * gradient;
        let light = hypso_view.light_color.rgb;
        lit = clamp((input.color.rgb + 0.03) * brightness * light, 0.3 * (1.0 - light), vec3f(1.0));
    }
    var color = vec4f(lit, 1.0);
    if HAS_FOG {
        color = hypso_through(color, input.fog);
    }
    return hypso_to_target(color) * input.color.a;
}

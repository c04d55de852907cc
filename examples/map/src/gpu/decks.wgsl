// Lines on the decks of bridges and in tunnels, as wide in metres as they would be on the ground.
// Instance 0 is a bridge's underside, and instance 1 its road.

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) at: vec4f,
    @location(1) @interpolate(flat, either) color: vec4f,
    // Unlike on a page, a line's size in pixels changes along it.
    @location(2) line: vec4f,
    @location(3) @interpolate(flat, either) atlas_rect: vec4f,
    @location(4) local: vec3f,
}

// `lift` is the true height, and 1 on a bridge. `place` is the origin's local east and south, and
// then the metres and the logical pixels in a step of `position`.
@vertex
fn vertex(shape: ShapeVertex, @location(4) lift: vec2f, @location(5) place: vec4f, @builtin(instance_index) instance: u32) -> Varying {
    let middle = vec3f(place.xy + shape.position * place.z, hypso_view.lattice_origin.z + lift.x * hypso_view.exaggeration);
    // The pixels that a metre spans square to the line, which a slanted view foreshortens.
    let across = normalize(vec2f(shape.normal) + vec2f(1e-3, 0.0));
    let sight = normalize(middle);
    let forward = cross(sight, vec3f(across.y, -across.x, 0.0));
    let px_per_m = hypso_view.focal_px / length(middle) * clamp(abs(sight.z) / max(length(forward), 1e-3), 0.1, 1.0);
    let painted = stroke(shape, 0u, px_per_m * place.z / place.w, place.w);

    let is_underside = instance == 0u;
    let depth_m = select(0.0, min(0.6 * painted.line.x / px_per_m, 4.0), is_underside);
    let local = middle + vec3f(painted.shift / px_per_m, -depth_m);
    // The mesh is within a few pixels of the true ground, on which a deck ends and can lie.
    let clip = hypso_clip(local * (1.0 - 6.0 / (hypso_view.focal_px * max(abs(sight.z), 0.25))));
    let shows = painted.color.a > 0.0 && !(is_underside && (lift.y == 0.0 || painted.color.a < 0.9 || painted.line.w != PLAIN));
    let color = painted.color * select(vec4f(1.0), vec4f(0.45, 0.45, 0.48, 1.0), is_underside);
    return Varying(select(vec4f(0.0), clip, shows), painted.at, color, painted.line, painted.atlas_rect, local);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let color = stroke_color(input.at, input.color, vec4f(input.line.xyz, round(input.line.w)), input.atlas_rect);
    let up = vec3f(0.0, 0.0, 1.0);
    let lit = hypso_lit(color / max(color.a, 1e-6), up, hypso_past_buildings(input.local, up));
    return hypso_to_target(hypso_fog(lit, 1.0 / input.clip.w)) * color.a;
}

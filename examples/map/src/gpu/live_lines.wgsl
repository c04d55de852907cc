// Lines of constant width on screen: one quad for each segment.

// For lines with their own altitudes: the local east and south of their origin, and the metres in
// a world unit.
@group(1) @binding(0) var<uniform> origin: vec4f;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) page: vec3f,
    // The two ends, in pixels.
    @location(1) @interpolate(flat, either) ends: vec4f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) half_width_px: f32,
    @location(4) @interpolate(flat, either) mask: i32,
}

fn place(end: vec3f, slot: i32) -> HypsoGround {
    if slot >= 0 {
        return hypso_in_leaf(u32(slot), end.xy, end.z);
    }
    let up = hypso_view.lattice_origin.z + end.z * hypso_view.exaggeration;
    return HypsoGround(true, vec3f(origin.xy + end.xy * origin.z, up), vec3f(-1.0));
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width_px: f32,
    @location(3) color: vec4f,
    @location(4) slot_and_mask: vec2i,
) -> Varying {
    let half_width_px = 0.5 * width_px * hypso_view.pixel_ratio;
    let reach_px = half_width_px + 0.5;
    let grounds = array(place(start, slot_and_mask.x), place(end, slot_and_mask.x));
    // The ground just under a line on screen is nearer than the line, by this share of its distance
    // where it is seen at 10°. Pulled that far forward, the line is whole and ridges still hide it.
    // A line and its casing must be pulled alike, so all up to 7 px wide are.
    let pull = 1.0 - min(6.0 * max(reach_px, 4.0 * hypso_view.pixel_ratio) / hypso_view.focal_px, 0.2);
    let a = hypso_clip(grounds[0].local * pull);
    let b = hypso_clip(grounds[1].local * pull);
    // An end behind the near plane has no pixel, so it moves onto that plane.
    let ahead = vec2f(a.w - a.z, b.w - b.z);
    let cut = mix(a, b, ahead.x / (ahead.x - ahead.y));
    let clips = array(select(a, cut, ahead.x < 0.0), select(b, cut, ahead.y < 0.0));
    let ends = vec4f(hypso_pixel(clips[0]), hypso_pixel(clips[1]));

    let is_end = index >= 2u;
    let forward = (ends.zw - ends.xy + vec2f(1e-4, 0.0)) / length(ends.zw - ends.xy + vec2f(1e-4, 0.0));
    // Round ends overlap, which would bead a translucent line.
    let beyond = select(0.0, select(-1.0, 1.0, is_end), color.a > 0.99);
    let shift_px = (vec2f(-forward.y, forward.x) * (2.0 * f32(index & 1u) - 1.0) + forward * beyond) * reach_px;
    var clip = select(clips[0], clips[1], is_end);
    clip += vec4f(vec2f(2.0, -2.0) * shift_px / hypso_view.size_px * clip.w, 0.0, 0.0);
    let shows = grounds[0].known && any(ahead >= vec2f(0.0));
    let page = select(grounds[0].page, grounds[1].page, is_end);
    return Varying(select(vec4f(0.0), clip, shows), page, ends, color, half_width_px, slot_and_mask.y);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let segment = input.ends.zw - input.ends.xy;
    let offset = input.clip.xy - input.ends.xy;
    let distance = length(offset - segment * saturate(dot(offset, segment) / max(dot(segment, segment), 1e-9)));
    let coverage = saturate(input.half_width_px + 0.5 - distance) - saturate(0.5 - input.half_width_px - distance);
    let alpha = input.color.a;
    let fogged = hypso_fog(input.color / max(alpha, 1e-6), 1.0 / input.clip.w);
    return hypso_to_target(fogged) * alpha * coverage * (1.0 - hypso_covered(input.mask, input.page));
}

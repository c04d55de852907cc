// Lines of constant width on screen: one quad for each segment. A circle is one with no length.

// For lines with their own altitudes: the local east and south of their origin, and the metres in
// a world unit. Then the depth at which circles have their own size.
@group(1) @binding(0) var<uniform> origin: vec4f;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) page: vec3f,
    // The two ends, in pixels.
    @location(1) @interpolate(flat, either) ends: vec4f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) half_width_px: f32,
    @location(4) @interpolate(flat, either) mask: i32,
    @location(5) @interpolate(flat, either) rim_color: vec4f,
    // The width of a circle's rim and of its blur, and how flat it looks.
    @location(6) @interpolate(flat, either) circle: vec3f,
}

fn place(end: vec3f, slot: i32) -> HypsoGround {
    if slot >= 0 {
        return hypso_in_leaf(u32(slot), end.xy, end.z);
    }
    let up = hypso_view.lattice_origin.z + end.z * hypso_view.exaggeration;
    return HypsoGround(true, vec3f(origin.xy + end.xy * origin.z, up), vec3f(-1.0));
}

// Whether the way from a circle's middle to where it is pulled stays over the ground. A circle is
// pulled so far that it could pass through a ridge.
fn is_clear(middle: vec3f, pull: f32) -> bool {
    let slack_m = 2.0 * length(middle) / hypso_view.focal_px;
    for (var step = 1.0; step <= 8.0; step += 1.0) {
        let point = middle * mix(1.0, pull, step / 8.0);
        let ground = hypso_ground(point.xy);
        if ground.known && ground.local.z > point.z + slack_m {
            return false;
        }
    }
    return true;
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width_px: f32,
    @location(3) color: vec4f,
    @location(4) slot_and_mask: vec2i,
    @location(5) rim_color: vec4f,
    @location(6) circle: vec4f,
) -> Varying {
    let grounds = array(place(start, slot_and_mask.x), place(end, slot_and_mask.x));
    let rise = vec3f(0.0, 0.0, circle.z);
    let shrinks = circle.w == 2.0 || circle.w == 4.0;
    let scale = hypso_view.pixel_ratio * select(1.0, min(origin.w / hypso_clip(grounds[0].local + rise).w, 4.0), shrinks);
    let half_width_px = 0.5 * width_px * scale;
    let reach_px = half_width_px + 0.5;
    let flatness = select(1.0, max(abs(normalize(grounds[0].local + rise).z), 0.05), circle.w > 2.0);
    // The ground just under a line on screen is nearer than the line, by this share of its distance
    // where it is seen at 10°. Pulled that far forward, the line is whole and ridges still hide it.
    // A line and its casing must be pulled alike, so all up to 7 px wide are.
    let pull = 1.0 - min(6.0 * max(reach_px, 4.0 * hypso_view.pixel_ratio) / hypso_view.focal_px, 0.2);
    let a = hypso_clip((grounds[0].local + rise) * pull);
    let b = hypso_clip((grounds[1].local + rise) * pull);
    // An end behind the near plane has no pixel, so it moves onto that plane.
    let ahead = vec2f(a.w - a.z, b.w - b.z);
    let cut = mix(a, b, ahead.x / (ahead.x - ahead.y));
    let clips = array(select(a, cut, ahead.x < 0.0), select(b, cut, ahead.y < 0.0));
    let ends = vec4f(hypso_pixel(clips[0]), hypso_pixel(clips[1]));

    let is_end = index >= 2u;
    let forward = (ends.zw - ends.xy + vec2f(1e-4, 0.0)) / length(ends.zw - ends.xy + vec2f(1e-4, 0.0));
    // Round ends overlap, which would bead a translucent line.
    let beyond = select(0.0, select(-1.0, 1.0, is_end), color.a > 0.99 || circle.w > 0.0);
    let shift_px = (vec2f(-forward.y, forward.x) * (2.0 * f32(index & 1u) - 1.0) + forward * beyond) * reach_px;
    var clip = select(clips[0], clips[1], is_end);
    clip += vec4f(vec2f(2.0, -2.0) * shift_px / hypso_view.size_px * clip.w, 0.0, 0.0);
    var shows = grounds[0].known && any(ahead >= vec2f(0.0));
    if circle.w > 0.0 {
        shows = shows && is_clear(grounds[0].local + rise, pull);
    }
    let page = select(grounds[0].page, grounds[1].page, is_end);
    let look = vec3f(circle.x * scale, max(circle.y * half_width_px, 1.0), flatness);
    return Varying(select(vec4f(0.0), clip, shows), page, ends, color, half_width_px, slot_and_mask.y, rim_color, look);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let segment = input.ends.zw - input.ends.xy;
    let offset = (input.clip.xy - input.ends.xy) / vec2f(1.0, input.circle.z);
    let distance = length(offset - segment * saturate(dot(offset, segment) / max(dot(segment, segment), 1e-9)));
    let coverage = saturate((input.half_width_px + 0.5 - distance) / input.circle.y) - saturate(0.5 - input.half_width_px - distance);
    let on_rim = saturate((distance + input.circle.x - input.half_width_px - 0.5) / input.circle.y + 1.0);
    let color = mix(input.color, input.rim_color, select(0.0, on_rim, input.circle.x > 0.0));
    let alpha = color.a;
    let fogged = hypso_fog(color / max(alpha, 1e-6), 1.0 / input.clip.w);
    return hypso_to_target(fogged) * alpha * coverage * (1.0 - hypso_covered(input.mask, input.page));
}

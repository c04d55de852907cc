// The host's own shaders. hypso's prelude goes before them.

struct Rings {
    @builtin(position) clip: vec4f,
    @location(0) from_crater_m: vec2f,
}

// One triangle over the whole page. `page` is its corner and its width, in metres from the crater.
@vertex
fn rings_vertex(@builtin(vertex_index) index: u32, @location(0) page: vec3f) -> Rings {
    let uv = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Rings(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), page.xy + uv * page.z);
}

@fragment
fn rings_fragment(rings: Rings) -> @location(0) vec4f {
    let km = length(rings.from_crater_m) / 1000.0;
    let coverage = saturate((0.08 - abs(fract(km) - 0.5)) / fwidth(km)) * step(km, 6.0);
    return vec4f(0.0, 0.3, 0.9, 1.0) * coverage;
}

struct Pylon {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

// A four-sided spike. `place` is its local east and south, and its height.
@vertex
fn pylon_vertex(@builtin(vertex_index) index: u32, @location(0) place: vec3f) -> Pylon {
    let side = index / 3u;
    let turn = 1.5708 * f32(side + index % 3u);
    let foot = hypso_ground(place.xy + 0.12 * place.z * vec2f(cos(turn), sin(turn)));
    let tip = hypso_ground(place.xy).local + vec3f(0.0, 0.0, place.z);
    let clip = hypso_clip(select(foot.local, tip, index % 3u == 2u));
    let color = vec4f(0.9 - 0.4 * f32(side % 2u), 0.02, 0.02, 1.0);
    return Pylon(select(vec4f(0.0), clip, foot.known), hypso_fog(color, clip.w));
}

@fragment
fn pylon_fragment(pylon: Pylon) -> @location(0) vec4f {
    return hypso_to_target(pylon.color);
}

// hypso's prelude. Its bind group is group 0, and all its names start with `hypso` or `Hypso`.
//
// Positions are *local*: metres east, south and up from the eye. `View::to_local` gives them.
// Colours are sRGB with premultiplied alpha.

struct HypsoView {
    clip_from_local: mat4x4f,
    // The local position of the lattice's origin at sea level, and the size of its steps.
    lattice_origin: vec3f,
    lattice_step_m: f32,
    size_px: vec2f,
    exaggeration: f32,
    leaf_count: u32,
    // The colour under every layer.
    backdrop: vec4f,
    sky_color: vec4f,
    horizon_color: vec4f,
    linear_horizon_color: vec4f,
    linear_fog_color: vec4f,
    // Times (x, y, 1) of a pixel: 0 on the horizon, and 1 where the sky's own colour is reached.
    horizon: vec3f,
    mask_in_alpha: u32,
    // The fog's thickness is x + y / depth, and its share of the horizon's colour z + w / depth.
    fog_ramps: vec4f,
    fog_opacity: f32,
    pixel_ratio: f32,
    // The pixels that a metre spans at a depth of one metre.
    focal_px: f32,
    srgb_target: u32,
    // The unit vector towards the sun, and 1 if there is one.
    sun: vec4f,
    // The same along the picture's right, down and forward.
    sun_in_view: vec4f,
    // The sun's own light, and 1 if mountains cast shadows. Then the sky's light.
    sun_color: vec4f,
    ambient_color: vec4f,
    // MapLibre's light on buildings, with its intensity.
    light_position: vec4f,
    light_color: vec4f,
    // To the clip space of the near map of the buildings' shadows.
    shadow_from_local: mat4x4f,
    // The far map's is a quarter of that, plus this. Then a near texel's metres, or 0 with no maps.
    far_shadow: vec4f,
    eye_world: vec2f,
    units_per_m: f32,
    time_s: f32,
    parameters: array<vec4f, 4>,
    // The target's corner in the whole picture, and that picture's size. `size_px` is the target's.
    part_px: vec4f,
}

struct HypsoLeaf {
    // In lattice steps: the north-west corner and a cell's side. Then the cells along a side.
    lattice: vec4i,
    // The west, north, east and south edge steps, a byte each. Then the layer of the node heights,
    // and for an instance the first cell of its block.
    nodes: vec4u,
    // The leaf's corner and size within its page. Then the page's layer, or -1.
    page: vec4f,
}

// A point of the drawn ground.
struct HypsoGround {
    // Whether any ground is drawn there. If not, the rest means nothing.
    known: bool,
    local: vec3f,
    // Its place in the pages, for `hypso_covered`.
    page: vec3f,
}

// `Recipe::in_pass` makes it false for a target that is not sRGB, which spares those sums. It is no
// `override`, because naga 31 then fails on valid code, such as a swizzle of a constant `let`.
const hypso_may_be_srgb = true;

@group(0) @binding(0) var<uniform> hypso_view: HypsoView;
@group(0) @binding(1) var<uniform> hypso_leaves: array<HypsoLeaf, 256>;
@group(0) @binding(3) var hypso_sampler: sampler;
@group(0) @binding(4) var hypso_node_heights: texture_2d_array<f32>;
@group(0) @binding(6) var hypso_pages: texture_2d_array<f32>;
@group(0) @binding(7) var hypso_mask_0: texture_2d_array<f32>;
@group(0) @binding(8) var hypso_mask_1: texture_2d_array<f32>;
@group(0) @binding(11) var hypso_page_shadows: texture_2d_array<f32>;
@group(0) @binding(12) var hypso_shadow_maps: texture_depth_2d_array;
@group(0) @binding(14) var hypso_shadow_sampler: sampler_comparison;

// The clip position of a local one. Depth is reversed, so nearer is greater.
fn hypso_clip(local: vec3f) -> vec4f {
    return hypso_view.clip_from_local * vec4f(local, 1.0);
}

// The pixel of a clip position, counted from the top left.
fn hypso_pixel(clip: vec4f) -> vec2f {
    return (vec2f(0.5, -0.5) * clip.xy / clip.w + 0.5) * hypso_view.size_px;
}

// An opaque colour as the target takes it. An sRGB target encodes what it is given, so it must be
// given linear light.
fn hypso_to_target(color: vec4f) -> vec4f {
    if !hypso_may_be_srgb {
        return color;
    }
    let curve = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
    let linear = select(curve, color.rgb / 12.92, color.rgb <= vec3f(0.04045));
    return vec4f(select(color.rgb, linear, hypso_view.srgb_target != 0u), color.a);
}

// `color` seen through the fog at a depth, which is a clip position's w.
fn hypso_fog(color: vec4f, depth_m: f32) -> vec4f {
    return hypso_through(color, hypso_fog_at(depth_m));
}

// The fog's colour at a depth, squared, and how much it covers.
fn hypso_fog_at(depth_m: f32) -> vec4f {
    let view = &hypso_view;
    let ramps = saturate(view.fog_ramps.xz + view.fog_ramps.yw * (1.0 / depth_m));
    let thickness = ramps.x;
    let fog = mix(view.linear_fog_color, view.linear_horizon_color, ramps.y * ramps.y * (3.0 - 2.0 * ramps.y));
    return vec4f(fog.rgb, thickness * thickness * view.fog_opacity);
}

// Gamma 2 stands in for MapLibre's 2.2: it looks the same, and needs no `pow`.
fn hypso_through(color: vec4f, fog: vec4f) -> vec4f {
    return sqrt(mix(color * color, vec4f(fog.rgb, 1.0), fog.a));
}

// `color` in the light of the sun and the sky, on a surface with a unit `normal`.
fn hypso_lit(color: vec4f, normal: vec3f, sunlight: f32) -> vec4f {
    let facing = dot(normal, hypso_view.sun.xyz);
    // The sky is brighter on the sun's side, which keeps the relief in shadow.
    let ambient = hypso_view.ambient_color.rgb * (0.8 + 0.2 * normal.z + 0.16 * (facing - hypso_view.sun.z));
    let sum = ambient + hypso_view.sun_color.rgb * (max(facing, 0.0) * sunlight);
    // Maps are pale, so the brightest light is held back before it bleaches them.
    let light = min(sum, 0.57 + 0.4 * sum);
    return vec4f(min(color.rgb * mix(vec3f(1.0), light, hypso_view.sun.w), color.aaa), color.a);
}

// How much of the sun reaches a local position on or near the ground at `page`, from 0 to 1.
fn hypso_sunlight(local: vec3f, page: vec3f) -> f32 {
    return hypso_past_mountains(page) * hypso_past_buildings(local, vec3f(0.0, 0.0, 1.0));
}

fn hypso_past_mountains(page: vec3f) -> f32 {
    let layer = i32(round(page.z));
    let sunlight = textureSampleLevel(hypso_page_shadows, hypso_sampler, page.xy, max(layer, 0), 0.0).r;
    return select(1.0, sunlight, layer >= 0 && hypso_view.sun_color.w > 0.0);
}

fn hypso_past_buildings(local: vec3f, normal: vec3f) -> f32 {
    let near = (hypso_view.shadow_from_local * vec4f(local, 1.0)).xyz;
    let is_far = max(abs(near.x), abs(near.y)) > 0.99;
    // A texel of either map is the same step in its own clip space.
    let lift = (hypso_view.shadow_from_local * vec4f(normal * hypso_view.far_shadow.w, 0.0)).xyz;
    let clip = select(near, 0.25 * near + hypso_view.far_shadow.xyz, is_far) + lift;
    let uv = vec2f(0.5, -0.5) * clip.xy + 0.5;
    let sunlight = textureSampleCompareLevel(hypso_shadow_maps, hypso_shadow_sampler, uv, i32(is_far), clip.z);
    let has_faded = saturate(10.0 * max(abs(clip.x), abs(clip.y)) - 9.0);
    return select(1.0, max(sunlight, has_faded), hypso_view.far_shadow.w > 0.0 && clip.z > 0.0);
}

// How much of the ground is covered by the draped layers in a mask, from 0 to 1. Multiply a live
// layer by one minus this. `Scene::cuts` gives a layer's mask; pass -1 for none.
fn hypso_covered(mask: i32, page: vec3f) -> f32 {
    let layer = i32(round(page.z));
    var covered = 0.0;
    if mask == 0 && hypso_view.mask_in_alpha != 0u {
        covered = textureSampleLevel(hypso_pages, hypso_sampler, page.xy, layer, 0.0).a;
    } else if mask == 0 {
        covered = textureSampleLevel(hypso_mask_0, hypso_sampler, page.xy, layer, 0.0).r;
    } else if mask == 1 {
        covered = textureSampleLevel(hypso_mask_1, hypso_sampler, page.xy, layer, 0.0).r;
    }
    return select(covered, 0.0, layer < 0);
}

// The drawn ground straight under or over a local east and south.
fn hypso_ground(east_south: vec2f) -> HypsoGround {
    let on_lattice = (east_south - hypso_view.lattice_origin.xy) / hypso_view.lattice_step_m;
    for (var index = 0u; index < hypso_view.leaf_count; index++) {
        let leaf = hypso_leaves[index];
        let at = (on_lattice - vec2f(leaf.lattice.xy)) / f32(leaf.lattice.z);
        if leaf.lattice.w > 0 && all(at >= vec2f(0.0)) && all(at <= vec2f(f32(leaf.lattice.w))) {
            let height_m = hypso_height_in_leaf(leaf, at);
            let up = hypso_view.lattice_origin.z + height_m * hypso_view.exaggeration;
            return HypsoGround(hypso_is_known(height_m), vec3f(east_south, up), hypso_page(leaf, at));
        }
    }
    return HypsoGround(false, vec3f(east_south, 0.0), vec3f(-1.0));
}

// The point at a true height over a place in the leaf whose patch has `slot`. The leaf's corners
// are (0, 0) and (1, 1). It needs no search, so it suits content that is built leaf by leaf.
fn hypso_in_leaf(slot: u32, uv: vec2f, height_m: f32) -> HypsoGround {
    let leaf = hypso_leaves[slot];
    let at = uv * f32(leaf.lattice.w);
    let steps = vec2f(leaf.lattice.xy) + at * f32(leaf.lattice.z);
    let offset = vec3f(steps * hypso_view.lattice_step_m, height_m * hypso_view.exaggeration);
    return HypsoGround(leaf.lattice.w > 0, hypso_view.lattice_origin + offset, hypso_page(leaf, at));
}

// The rest serves the functions above and hypso's own shaders.

// Compilers may assume that no float is NaN, so the bits are tested.
fn hypso_is_known(height_m: f32) -> bool {
    return (bitcast<u32>(height_m) & 0x7f800000u) != 0x7f800000u;
}

fn hypso_page(leaf: HypsoLeaf, at: vec2f) -> vec3f {
    return vec3f(leaf.page.xy + at * (leaf.page.z / f32(leaf.lattice.w)), leaf.page.w);
}

// How many cells one edge of a triangle spans, across and down, at a column and row. `last` is the
// index that touches the east and south edges.
fn hypso_edge_steps(leaf: HypsoLeaf, at: vec2i, last: i32) -> vec2i {
    let steps = vec4i((vec4u(leaf.nodes.x) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
    return select(select(vec2i(1), steps.wz, at.yx == vec2i(last)), steps.yx, at.yx == vec2i(0));
}

// A node's column, row and true height. On a coarsened edge it moves onto the owner's node.
fn hypso_node(leaf: HypsoLeaf, node: vec2i) -> vec3f {
    let collapsed = node & -hypso_edge_steps(leaf, node, leaf.lattice.w);
    return vec3f(vec2f(collapsed), textureLoad(hypso_node_heights, node, leaf.nodes.y, 0).r);
}

// The height of a triangle's plane at a point, and how far inside the triangle that point is.
fn hypso_on_triangle(at: vec2f, a: vec3f, b: vec3f, c: vec3f) -> vec2f {
    let ab = b - a;
    let ac = c - a;
    let area = ab.x * ac.y - ab.y * ac.x;
    let offset = at - a.xy;
    let shares = vec2f(offset.x * ac.y - offset.y * ac.x, ab.x * offset.y - ab.y * offset.x) / max(area, 0.5);
    let inside = min(min(shares.x, shares.y), 1.0 - shares.x - shares.y);
    return vec2f(a.z + dot(shares, vec2f(ab.z, ac.z)), select(-1e9, inside, area > 0.5));
}

// The true height of the triangle at a point, given in cells.
fn hypso_height_in_leaf(leaf: HypsoLeaf, at: vec2f) -> f32 {
    let last = leaf.lattice.w - 1;
    let own = min(vec2i(at), vec2i(last));
    // Along a coarsened edge, the triangles of the cells that follow fan out over this one.
    let following = ~own & (hypso_edge_steps(leaf, own, last) - 1);
    var best = vec2f(0.0, -1e8);
    for (var i = 0; i <= following.x + following.y; i++) {
        let cell = own + select(vec2i(0, i - following.x), vec2i(i, 0), i <= following.x);
        let north_west = hypso_node(leaf, cell);
        let south_east = hypso_node(leaf, cell + 1);
        let upper = hypso_on_triangle(at, north_west, hypso_node(leaf, cell + vec2i(1, 0)), south_east);
        let lower = hypso_on_triangle(at, north_west, south_east, hypso_node(leaf, cell + vec2i(0, 1)));
        best = select(best, upper, upper.y > best.y);
        best = select(best, lower, lower.y > best.y);
    }
    return best.x;
}

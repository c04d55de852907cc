// The ground and the sky. `ground_shader.rs` adds `shade`, `HAS_FOG` and `SRGB_TARGET`.

// The numbers of the shaded layers.
@group(0) @binding(2) var<uniform> rows: array<vec4f, 208>;

struct GroundVertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) page: vec3f,
}

@vertex
fn ground_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) lattice: vec4i,
    @location(1) nodes: vec4u,
    @location(2) page: vec4f,
) -> GroundVertex {
    let leaf = HypsoLeaf(lattice, nodes, page);
    let node = hypso_node(leaf, vec2i(vec2u(index & 127u, index >> 7u)));
    // Integers first: leaves that share a node get the same bits, so no crack opens.
    let steps = vec2f(lattice.xy + vec2i(node.xy) * lattice.z);
    // Unknown ground is NaN, and the rasteriser drops a triangle with such a corner.
    let offset = vec3f(steps * hypso_view.lattice_step_m, node.z * hypso_view.exaggeration);
    return GroundVertex(hypso_clip(hypso_view.lattice_origin + offset), hypso_page(leaf, node.xy));
}

@fragment
fn ground_fragment(vertex: GroundVertex) -> @location(0) vec4f {
    let layer = i32(round(vertex.page.z));
    var color = select(shade(vertex.page.xy, max(layer, 0)), hypso_view.backdrop, layer < 0);
    if HAS_FOG {
        color = hypso_fog(color, 1.0 / vertex.clip.w);
    }
    return to_target(color);
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn sky_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let lowness = 1.0 - saturate(dot(hypso_view.horizon, vec3f(pixel.xy, 1.0)));
    return to_target(mix(hypso_view.sky_color, hypso_view.horizon_color, lowness * lowness));
}

// The mean of up to eight samples along the pixel's long side.
fn sample_anisotropic(pages: texture_2d_array<f32>, uv: vec2f, layer: i32) -> vec4f {
    let across = dpdx(uv);
    let down = dpdy(uv);
    let long_side = select(down, across, dot(across, across) > dot(down, down));
    let long_texels = length(long_side) * f32(textureDimensions(pages).x);
    let stretch = dot(long_side, long_side) / max(abs(across.x * down.y - across.y * down.x), 1e-20);
    let count = clamp(ceil(min(stretch, long_texels) - 0.1), 1.0, 8.0);
    var sum = vec4f(0.0);
    // Bilinear samples blur by themselves, so they come from half a level finer.
    for (var i = 0.5; i < count; i += 1.0) {
        let at = uv + long_side * (i / count - 0.5);
        sum += textureSampleLevel(pages, hypso_sampler, at, layer, log2(long_texels / count) - 0.5);
    }
    return sum / count;
}

fn over(above: vec4f, below: vec4f) -> vec4f {
    return above + below * (1.0 - above.a);
}

fn to_target(color: vec4f) -> vec4f {
    if SRGB_TARGET {
        return hypso_to_target(color);
    }
    return color;
}

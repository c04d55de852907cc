// The ground and the sky. `ground_shader.rs` adds `shade`, `finish`, `slope_at` and the constants.

// Two rows of numbers for each shaded layer.
@group(0) @binding(2) var<uniform> rows: array<vec4f, 16>;
@group(0) @binding(9) var slopes_0: texture_2d_array<f32>;
@group(0) @binding(10) var slopes_1: texture_2d_array<f32>;
@group(0) @binding(13) var shade_tables: texture_2d_array<f32>;

struct GroundVertex {
    @builtin(position) @invariant clip: vec4f,
    @location(0) page: vec3f,
    @location(1) local: vec3f,
}

@vertex
fn ground_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) lattice: vec4i,
    @location(1) nodes: vec4u,
    @location(2) page: vec4f,
) -> GroundVertex {
    let leaf = HypsoLeaf(lattice, nodes, page);
    let node = hypso_node(leaf, vec2i(vec2u(index & 127u, index >> 7u) + nodes.zw));
    // Integers first: leaves that share a node get the same bits, so no crack opens.
    let steps = vec2f(lattice.xy + vec2i(node.xy) * lattice.z);
    // Unknown ground is NaN, and the rasteriser drops a triangle with such a corner.
    let offset = vec3f(steps * hypso_view.lattice_step_m, node.z * hypso_view.exaggeration);
    let local = hypso_view.lattice_origin + offset;
    return GroundVertex(hypso_clip(local), hypso_page(leaf, node.xy), local);
}

@fragment
fn ground_fragment(vertex: GroundVertex) -> @location(0) vec4f {
    let layer = i32(round(vertex.page.z));
    var color = select(shade(vertex.page.xy, max(layer, 0)), hypso_view.backdrop, layer < 0);
    if HAS_SUN || HAS_SURFACE {
        color = finish(surface_at(vertex, color));
    } else if HAS_FOG {
        color = hypso_fog(color, 1.0 / vertex.clip.w);
    }
    return hypso_to_target(color);
}

fn surface_at(vertex: GroundVertex, color: vec4f) -> HypsoSurface {
    let layer = max(i32(round(vertex.page.z)), 0);
    var ground: HypsoSurface;
    ground.color = color;
    // A flat map keeps its true relief.
    let scale = select(1.0, hypso_view.exaggeration, hypso_view.exaggeration > 0.0);
    ground.normal = normalize(vec3f(-scale * slope_at(vertex.page.xy, layer), 1.0));
    ground.local = vertex.local;
    ground.world = hypso_view.eye_world + vertex.local.xy * hypso_view.units_per_m;
    ground.distance_m = length(vertex.local);
    ground.sun = hypso_view.sun.xyz;
    ground.sunlight = 1.0;
    ground.time_s = hypso_view.time_s;
    if HAS_SURFACE {
        ground.height_m = page_height(vertex.page.xy, layer).z;
        ground.parameters = hypso_view.parameters;
    }
    if HAS_TERRAIN_SHADOWS {
        ground.sunlight = hypso_past_mountains(vertex.page);
    }
    if HAS_BUILDING_SHADOWS {
        ground.sunlight *= hypso_past_buildings(vertex.local, vec3f(0.0));
    }
    if HAS_FOG {
        ground.fog = hypso_fog_at(1.0 / vertex.clip.w);
    }
    return ground;
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn sky_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let lowness = 1.0 - saturate(dot(hypso_view.horizon, vec3f(pixel.xy, 1.0)));
    var color = mix(hypso_view.sky_color, hypso_view.horizon_color, lowness * lowness);
    if HAS_SUN {
        let ray = normalize(vec3f(pixel.xy + hypso_view.part_px.xy - 0.5 * hypso_view.part_px.zw, hypso_view.focal_px));
        let angle = distance(ray, hypso_view.sun_in_view.xyz);
        let disc = saturate((0.0075 - angle) * 400.0) * f32(lowness < 1.0);
        // The glow ends at the horizon, where the sky must meet the fog.
        let glow = (0.004 / (0.006 + angle * angle)) * saturate(8.0 * (1.0 - lowness));
        let own = hypso_view.sun_color.rgb;
        let light = mix(own / max(own.r, 1e-3), vec3f(1.0), glow * glow + disc);
        color = mix(color, vec4f(saturate(light), 1.0), saturate(1.3 * glow + disc) * saturate(4.0 * own.r));
    }
    return hypso_to_target(color);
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

// Where a texel of slopes is in a hillshade's table. The ground turns, so that the table need not.
fn in_table(texel: vec4f, row: i32) -> vec2f {
    let normal = texel.xy * 255.0 - 128.0;
    let turn = rows[row].xy;
    return min(normal * turn.x + vec2f(normal.y, -normal.x) * turn.y + 128.5, vec2f(255.5));
}

fn over(above: vec4f, below: vec4f) -> vec4f {
    return above + below * (1.0 - above.a);
}

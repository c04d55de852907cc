// Fills and lines of every kind. It follows `PAINT_GROUP`, and `HAS_TEXTURES`: a software rasteriser
// runs both sides of a branch, so plain paints get a shader of their own.

@group(PAINT_GROUP) @binding(0) var atlas: texture_2d<f32>;
@group(PAINT_GROUP) @binding(1) var atlas_sampler: sampler;
// Five texels for each `Paint`, and 256 paints to a row.
@group(PAINT_GROUP) @binding(2) var paints: texture_2d<f32>;

const PLAIN = 0.0;
const FILL_PATTERN = 1.0;
const LINE_PATTERN = 2.0;
const DASHES = 3.0;
const ROUND_DASHES = 4.0;
const GRADIENT = 5.0;

struct ShapeVertex {
    @location(0) position: vec2f,
    @location(1) normal: vec2i,
    @location(2) along: f32,
    @location(3) packed: u32,
}

struct Stroke {
    // How many texels the vertex moves.
    shift: vec2f,
    // In texels from a line's middle: across it, and into a round cap. Then the place in the
    // texture, in periods. For dashes, the last is the texels in one of their units.
    at: vec4f,
    color: vec4f,
    // In texels: the outer edge, the gap's edge and one over the softness. Then the kind of texture.
    line: vec4f,
    atlas_rect: vec4f,
}

// `tile_px` is the logical pixels in a step of the vertex's position.
fn stroke(shape: ShapeVertex, first_paint: u32, texels_per_px: f32, tile_px: f32) -> Stroke {
    let paint = first_paint + (shape.packed >> 5u);
    let row = vec2u((paint & 255u) * 5u, paint >> 8u);
    var color = textureLoad(paints, row, 0);
    let line_px = textureLoad(paints, row + vec2u(1u, 0u), 0);
    let extra = textureLoad(paints, row + vec2u(2u, 0u), 0);

    let line = line_px * texels_per_px;
    let outer = select(line.x, -line_px.x, line_px.x < 0.0);
    let side = f32(shape.packed & 3u) - 1.0;
    let cap = f32((shape.packed >> 2u) & 7u) - 2.0;
    let normal = vec2f(shape.normal) / 4096.0;
    let across = side * (outer + 0.5);
    let beyond = sign(cap) * (outer + 0.5);
    let shift = normal * (line.z + across) + vec2f(normal.y, -normal.x) * beyond + extra.xy * texels_per_px;

    let in_line = vec2f(across, select(0.0, beyond, abs(cap) == 2.0));
    let edges = vec3f(select(outer, 1e4, line_px.x == 0.0), line.y, 1.0 / (1.0 + line.w));
    if !HAS_TEXTURES {
        return Stroke(shift, vec4f(in_line, 0.0, 0.0), color, vec4f(edges, PLAIN), vec4f(0.0));
    }
    let atlas_rect = textureLoad(paints, row + vec2u(3u, 0u), 0);
    let period = textureLoad(paints, row + vec2u(4u, 0u), 0);

    // A texture too fine for the page is drawn as its mean.
    var texture = extra.z;
    let is_dashed = texture == DASHES || texture == ROUND_DASHES;
    let least_texels = select(0.3 * atlas_rect.z, 2.5, is_dashed);
    if texture != GRADIENT && period.x * texels_per_px < least_texels {
        color *= select(1.0, extra.w, is_dashed);
        texture = PLAIN;
    } else if texture != PLAIN && !is_dashed {
        color = vec4f(extra.w);
    }
    let period_px = max(period.xy, vec2f(1e-6));
    var in_texture = vec2f((shape.along * tile_px + beyond / texels_per_px) / period_px.x, 0.5 + 0.499 * side);
    if texture == FILL_PATTERN {
        in_texture = shape.position * tile_px / period_px + period.zw;
    } else if texture == GRADIENT {
        in_texture.x = 0.0001 + 0.9998 * saturate(shape.along);
    } else if is_dashed {
        in_texture.y = period.y * texels_per_px;
    }
    return Stroke(
        shift,
        vec4f(in_line, in_texture),
        color,
        vec4f(edges, texture),
        atlas_rect / vec2f(textureDimensions(atlas)).xyxy,
    );
}

// How much of a texel at `distance` from a line's middle lies within `edge`. A line thinner than a
// texel gets fainter, and so keeps its weight.
fn within(edge: f32, distance: f32, sharpness: f32) -> f32 {
    return max(saturate((edge + 0.5 - distance) * sharpness) - saturate(0.5 - edge - distance), 0.0);
}

fn inked(distance: f32, line: vec4f) -> f32 {
    return within(line.x, distance, line.z) - within(line.y, distance, line.z);
}

fn stroke_color(at: vec4f, color: vec4f, line: vec4f, atlas_rect: vec4f) -> vec4f {
    if !HAS_TEXTURES {
        return color * inked(length(at.xy), line);
    }
    let texture = line.w;
    let uv = atlas_rect.xy + fract(at.zw) * atlas_rect.zw;
    let texel = textureSampleLevel(atlas, atlas_sampler, uv, 0.0);
    let into_dash = (texel.r * 255.0 - 128.0) / 32.0 * at.w;

    let past_end = select(at.y, max(abs(at.y), -into_dash), texture == ROUND_DASHES);
    var coverage = inked(length(vec2f(at.x, past_end)), line);
    coverage *= select(1.0, saturate(into_dash + 0.5), texture == DASHES);
    let is_picture = texture == FILL_PATTERN || texture == LINE_PATTERN || texture == GRADIENT;
    return color * coverage * select(vec4f(1.0), texel, is_picture);
}

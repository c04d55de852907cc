// Glyphs, halos and icons. The placer has decided what the terrain hides, so they lie over it all.
// `symbols.rs` adds `HAS_MASKS`.

@group(1) @binding(0) var bilinear: sampler;
@group(1) @binding(1) var glyphs: texture_2d<f32>;
@group(1) @binding(2) var sheet: texture_2d<f32>;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) east_south: vec2f,
    // The middles of its first and last texels, past which its neighbours would bleed in.
    @location(2) @interpolate(flat, either) limits: vec4f,
    @location(3) @interpolate(flat, either) color: vec4f,
    @location(4) @interpolate(flat, either) edge: vec2f,
    @location(5) @interpolate(flat, either) kind_and_mask: vec2i,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) corner_px: vec2f,
    @location(1) sides_px: vec4f,
    @location(2) corner_m: vec2f,
    @location(3) sides_m: vec4f,
    @location(4) texels: vec4u,
    @location(5) color: vec4f,
    @location(6) edge: vec2f,
    @location(7) kind_and_mask: vec2i,
) -> Varying {
    let within = vec2f(vec2u(index & 1u, index >> 1u));
    let pixel = corner_px + within.x * sides_px.xy + within.y * sides_px.zw;
    let size = vec2f(select(textureDimensions(sheet), textureDimensions(glyphs), kind_and_mask.x == 0));
    let rect = vec4f(texels);
    return Varying(
        overlay_clip(pixel),
        (rect.xy + within * rect.zw) / size,
        corner_m + within.x * sides_m.xy + within.y * sides_m.zw,
        vec4f(rect.xy + 0.5, rect.xy + rect.zw - 0.5) / size.xyxy,
        overlay_color(color),
        edge,
        kind_and_mask,
    );
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let uv = clamp(input.uv, input.limits.xy, input.limits.zw);
    var texel: vec4f;
    if input.kind_and_mask.x == 0 {
        texel = textureSampleLevel(glyphs, bilinear, uv, 0.0).rrrr;
    } else {
        texel = textureSampleLevel(sheet, bilinear, uv, 0.0);
    }
    var color = input.color * smoothstep(input.edge.x - input.edge.y, input.edge.x + input.edge.y, texel.a);
    if input.kind_and_mask.x == 2 {
        color = overlay_color(texel) * input.color.a;
    }
    if HAS_MASKS && input.kind_and_mask.y >= 0 {
        color *= 1.0 - hypso_covered(input.kind_and_mask.y, hypso_ground(input.east_south).page);
    }
    return color;
}

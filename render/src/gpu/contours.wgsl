// Contour lines. A layer's rows are: the interval and width of plain lines and of index lines, and
// then the colour.

@group(0) @binding(5) var page_heights: texture_2d_array<f32>;

// The rise over a texel to the east and to the south, and then the true height.
fn page_height(uv: vec2f, layer: i32) -> vec3f {
    // Floats cannot be filtered everywhere. By hand, the rim is extrapolated too, so lines join.
    let side = f32(textureDimensions(page_heights).x);
    let at = uv * side - 0.5;
    let corner = clamp(floor(at), vec2f(0.0), vec2f(side - 2.0));
    let within = at - corner;
    let heights = vec4f(
        textureLoad(page_heights, vec2i(corner), layer, 0).r,
        textureLoad(page_heights, vec2i(corner) + vec2i(1, 0), layer, 0).r,
        textureLoad(page_heights, vec2i(corner) + vec2i(0, 1), layer, 0).r,
        textureLoad(page_heights, vec2i(corner) + vec2i(1, 1), layer, 0).r,
    );
    let across = mix(heights.xz, heights.yw, within.x);
    let height_m = mix(across.x, across.y, within.y);
    let per_texel = vec2f(mix(heights.y - heights.x, heights.w - heights.z, within.y), across.y - across.x);
    return vec3f(per_texel, select(-1e9, height_m, all(heights > vec4f(-1e8))));
}

fn contours(uv: vec2f, layer: i32, row: i32) -> vec4f {
    let ground = page_height(uv, layer);
    let height_m = ground.z;
    let at = uv * f32(textureDimensions(page_heights).x);
    let metres_per_px = length(vec2f(dot(ground.xy, dpdx(at)), dot(ground.xy, dpdy(at))));

    let intervals_m = rows[row].xz;
    let widths_px = rows[row].yw;
    let spacings_px = intervals_m / max(metres_per_px, 1e-9);
    // The millimetre keeps a lake that lies exactly on a level from being painted whole.
    let distances_px = abs(fract((height_m - 0.001) / intervals_m + 0.5) - 0.5) * spacings_px;
    let coverage = saturate(0.5 * max(widths_px, vec2f(1.0)) + 0.5 - distances_px) * saturate(widths_px);
    let room = smoothstep(vec2f(2.0), vec2f(5.0), spacings_px / max(widths_px, vec2f(hypso_view.pixel_ratio)));
    let alphas = coverage * room;
    return select(vec4f(0.0), rows[row + 1] * max(alphas.x, alphas.y), height_m > -1e8);
}

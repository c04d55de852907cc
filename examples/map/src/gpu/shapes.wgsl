// The fills and lines of a tile, on a page.

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) at: vec4f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) line: vec4f,
    @location(3) @interpolate(flat, either) atlas_rect: vec4f,
}

// `place` is the tile's corner and size in the page, and the page's texels. `tile` is its width in
// logical pixels, and the index of its first paint.
@vertex
fn vertex(shape: ShapeVertex, @location(4) place: vec4f, @location(5) tile: vec4f) -> Varying {
    let painted = stroke(shape, u32(tile.y), place.z * place.w / tile.x, tile.x);
    let in_page = place.xy + shape.position * place.z + painted.shift / place.w;
    let clip = vec4f(2.0 * in_page.x - 1.0, 1.0 - 2.0 * in_page.y, 0.0, 1.0);
    return Varying(clip, painted.at, painted.color, painted.line, painted.atlas_rect);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    return stroke_color(input.at, input.color, input.line, input.atlas_rect);
}

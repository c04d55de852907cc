// A picture in a corner, pixel for pixel. The instance index is the corner, in reading order.

@group(1) @binding(0) var picture: texture_2d<f32>;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) texel: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) corner: u32) -> Varying {
    let size = vec2f(textureDimensions(picture));
    let texel = vec2f(vec2u(index & 1u, index >> 1u)) * size;
    let pixel = vec2f(vec2u(corner & 1u, corner >> 1u)) * (hypso_view.part_px.zw - size) + texel;
    return Varying(overlay_clip(pixel), texel);
}

@fragment
fn fragment(input: Varying) -> @location(0) vec4f {
    let color = textureLoad(picture, vec2i(input.texel), 0);
    return overlay_color(color);
}

// What is drawn over the map, in pixels.

// The clip position of a pixel, in front of everything.
fn overlay_clip(pixel: vec2f) -> vec4f {
    return vec4f(((pixel - hypso_view.part_px.xy) / hypso_view.size_px - 0.5) * vec2f(2.0, -2.0), 1.0, 1.0);
}

// A premultiplied colour as the target takes it.
fn overlay_color(color: vec4f) -> vec4f {
    return hypso_to_target(color / max(color.a, 1e-6)) * color.a;
}

// Copies one layer of a texture into a square of the target.

@group(0) @binding(0) var source: texture_2d_array<f32>;
@group(0) @binding(1) var source_sampler: sampler;

struct Vertex {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}

// `place` is the source's corner and size in the target, and its layer.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) place: vec4f) -> Vertex {
    let corner = vec2f(vec2u(index & 1u, index >> 1u));
    // Only the part inside the target is drawn: a far ancestor would be too large to rasterise.
    let at = saturate(place.xy + corner * place.z);
    return Vertex(vec4f(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0), (at - place.xy) / place.z, u32(place.w));
}

@fragment
fn copy(vertex: Vertex) -> @location(0) vec4f {
    return textureSample(source, source_sampler, vertex.uv, vertex.layer);
}

@fragment
fn copy_alpha(vertex: Vertex) -> @location(0) vec4f {
    return textureSample(source, source_sampler, vertex.uv, vertex.layer).aaaa;
}

// The rise per metre to the east and to the south, from the level part of a unit normal.
fn unpack_slope(texel: vec2f) -> vec2f {
    let normal = (texel * 255.0 - 128.0) / 127.0;
    return normal * inverseSqrt(max(1.0 - dot(normal, normal), 0.01));
}

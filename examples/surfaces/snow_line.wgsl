// Snow above a height, on all but the cliffs:
//
//     hypso render --surface examples/surfaces/snow_line.wgsl --surface-parameters 1500 --out snow.png

fn surface(ground: HypsoSurface) -> vec4f {
    let line_m = select(1800.0, ground.parameters[0].x, ground.parameters[0].x != 0.0);
    // It lies lower on slopes that face north.
    let over_line_m = ground.height_m - line_m - 250.0 * ground.normal.y;
    let cover = smoothstep(-40.0, 40.0, over_line_m) * smoothstep(0.55, 0.75, ground.normal.z);
    // With no sun, the hillshade is in `ground.color`, so the snow is shaded here.
    let shade = select(1.0, 0.8 + 0.2 * dot(ground.normal, vec3f(-0.6, -0.9, 0.8)), all(ground.sun == vec3f(0.0)));
    let snow = vec4f(vec3f(0.95, 0.97, 1.0) * shade, 1.0);
    return hypso_finish(ground, mix(ground.color, snow, cover));
}

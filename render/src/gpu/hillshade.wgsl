// MapLibre's five hillshade methods, as a table: each texel is the colour of the slope whose two
// bytes are its column and its row.

struct Light {
    // The level vector away from it, and then the sine and the cosine of its altitude.
    angles: vec4f,
    shadow: vec4f,
    highlight: vec4f,
}

struct Hillshade {
    // In the order of `HillshadeMethod`.
    method: u32,
    light_count: u32,
    // Twice the exaggeration.
    strength: f32,
    // The standard method bends the slope's angle by an exponential of this base.
    base: f32,
    accent: vec4f,
    lights: array<Light, 8>,
}

@group(0) @binding(0) var<uniform> hillshade: Hillshade;

const PI = 3.14159265;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let slope = unpack_slope((texel.xy - 0.5) / 255.0);
    let steeper = slope * hillshade.strength;
    let steepness = atan(length(steeper)) * (2.0 / PI);
    let first = hillshade.lights[0];
    switch hillshade.method {
        case 0u: {
            return standard(slope);
        }
        case 2u: {
            let away = acos(saturate(lambert(steeper, first))) * (2.0 / PI);
            return steepness * mix(first.highlight, first.shadow, away);
        }
        case 3u: {
            return steepness * facing_color(slope);
        }
        default: {
            return basic(steeper);
        }
    }
}

// Shadow to highlight, by how squarely the slope faces the first light.
fn facing_color(slope: vec2f) -> vec4f {
    let light = hillshade.lights[0];
    let cosine = dot(slope, light.angles.xy) / max(length(slope), 1e-6);
    return mix(light.highlight, light.shadow, acos(clamp(cosine, -1.0, 1.0)) / PI);
}

fn lambert(slope: vec2f, light: Light) -> f32 {
    return (light.angles.z + light.angles.w * dot(slope, light.angles.xy)) * inverseSqrt(1.0 + dot(slope, slope));
}

fn standard(slope: vec2f) -> vec4f {
    let base = hillshade.base;
    var angle = atan(0.625 * length(slope));
    if abs(base - 1.0) > 1e-3 {
        angle = 0.5 * PI * (pow(base, angle) - 1.0) / (pow(base, 0.5 * PI) - 1.0);
    }
    let strength = min(hillshade.strength, 1.0);
    let shade = facing_color(slope) * (strength * sin(angle));
    return shade + hillshade.accent * (strength * (1.0 - cos(angle)) * (1.0 - shade.a));
}

// With several lights, this is the multidirectional method.
fn basic(slope: vec2f) -> vec4f {
    var sum = vec4f(0.0);
    for (var index = 0u; index < hillshade.light_count; index++) {
        let light = hillshade.lights[index];
        let brightness = 2.0 * saturate(lambert(slope, light)) - 1.0;
        sum += select(light.shadow, light.highlight, brightness > 0.0) * abs(brightness);
    }
    return sum / f32(hillshade.light_count);
}

// MapLibre's five hillshade methods. A layer's rows are: its numbers, its accent, and then for each
// light its angles, its shadow and its highlight.

@group(0) @binding(9) var slopes_0: texture_2d_array<f32>;
@group(0) @binding(10) var slopes_1: texture_2d_array<f32>;

const PI = 3.14159265;

// The rise per metre to the east and to the south.
fn unpack_slope(texel: vec4f) -> vec2f {
    let normal = (texel.xy * 255.0 - 128.0) / 127.0;
    return normal * inverseSqrt(max(1.0 - dot(normal, normal), 0.01));
}

// Shadow to highlight, by how squarely the slope faces the first light.
fn facing_color(slope: vec2f, row: i32) -> vec4f {
    let cosine = dot(slope, rows[row + 2].xy) * inverseSqrt(max(dot(slope, slope), 1e-12));
    return mix(rows[row + 4], rows[row + 3], acos(clamp(cosine, -1.0, 1.0)) / PI);
}

fn lambert(slope: vec2f, angles: vec4f) -> f32 {
    return (angles.z + angles.w * dot(slope, angles.xy)) * inverseSqrt(1.0 + dot(slope, slope));
}

fn steepness(slope: vec2f) -> f32 {
    return atan(length(slope)) * (2.0 / PI);
}

fn hillshade_standard(slope: vec2f, row: i32) -> vec4f {
    let numbers = rows[row];
    var angle = atan(0.625 * length(slope));
    angle = select(numbers.z * (exp2(numbers.y * angle) - 1.0), angle, numbers.z == 0.0);
    let strength = min(numbers.x, 1.0);
    let shade = facing_color(slope, row) * (strength * sin(angle));
    return over(shade, rows[row + 1] * (strength * (1.0 - cos(angle))));
}

// With several lights, this is the multidirectional method.
fn hillshade_basic(slope: vec2f, row: i32, lights: i32) -> vec4f {
    var sum = vec4f(0.0);
    for (var first = row + 2; first < row + 2 + 3 * lights; first += 3) {
        let brightness = 2.0 * saturate(lambert(slope * rows[row].x, rows[first])) - 1.0;
        sum += select(rows[first + 1], rows[first + 2], brightness > 0.0) * abs(brightness);
    }
    return sum / f32(lights);
}

fn hillshade_combined(slope: vec2f, row: i32) -> vec4f {
    let steeper = slope * rows[row].x;
    let away = acos(saturate(lambert(steeper, rows[row + 2]))) * (2.0 / PI);
    return steepness(steeper) * mix(rows[row + 4], rows[row + 3], away);
}

fn hillshade_igor(slope: vec2f, row: i32) -> vec4f {
    return steepness(slope * rows[row].x) * facing_color(slope, row);
}

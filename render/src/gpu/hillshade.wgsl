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

// acos(cosine) / π, to a thousandth. A software rasteriser spends most of its time in this file.
fn half_turns(cosine: f32) -> f32 {
    let x = abs(cosine);
    let acute = sqrt(max(1.0 - x, 0.0)) * (0.4998 + x * (-0.0642 + x * 0.0147));
    return select(acute, 1.0 - acute, cosine < 0.0);
}

// atan(rise) in radians, likewise.
fn slope_angle(rise: f32) -> f32 {
    return PI * half_turns(inverseSqrt(1.0 + rise * rise));
}

// Shadow to highlight, by how squarely the slope faces the first light.
fn facing_color(slope: vec2f, row: i32) -> vec4f {
    let cosine = dot(slope, rows[row + 2].xy) * inverseSqrt(max(dot(slope, slope), 1e-12));
    return mix(rows[row + 4], rows[row + 3], half_turns(cosine));
}

fn lambert(slope: vec2f, angles: vec4f) -> f32 {
    return (angles.z + angles.w * dot(slope, angles.xy)) * inverseSqrt(1.0 + dot(slope, slope));
}

fn steepness(slope: vec2f) -> f32 {
    return slope_angle(length(slope)) * (2.0 / PI);
}

fn hillshade_standard(slope: vec2f, row: i32) -> vec4f {
    let numbers = rows[row];
    var angle = slope_angle(0.625 * length(slope));
    angle = select(numbers.z * (exp2(numbers.y * angle) - 1.0), angle, numbers.z == 0.0);
    let strength = min(numbers.x, 1.0);
    let square = angle * angle;
    let sine = angle * (1.0 + square * (-0.16605 + square * 0.00761));
    let one_less_cosine = square * (0.4967 - square * 0.03705);
    return over(facing_color(slope, row) * (strength * sine), rows[row + 1] * (strength * one_less_cosine));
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
    let away = 2.0 * half_turns(saturate(lambert(steeper, rows[row + 2])));
    return steepness(steeper) * mix(rows[row + 4], rows[row + 3], away);
}

fn hillshade_igor(slope: vec2f, row: i32) -> vec4f {
    return steepness(slope * rows[row].x) * facing_color(slope, row);
}

use std::f32::consts::TAU;
use std::sync::LazyLock;

use fastnoise_lite::{FastNoiseLite, FractalType};
use hypso_tilecover::glam::Vec2;

use super::LAKE_LEVEL_M;
use super::erosion::{Drainage, creep, fill_pits};
use super::field::Field;

/// The side of the landscape, which repeats.
pub(super) const WIDTH_M: f32 = 27_000.0;

/// How far south the middle of the lake is, in the unit square.
pub(super) const LAKE_V: f32 = 0.55;

/// The heights in metres, the lake's bed included.
pub(super) static HEIGHTS: LazyLock<Field> = LazyLock::new(build);

/// Where the valley's middle is, from west to east, at `v` from north to south.
pub(super) fn valley_u(v: f32) -> f32 {
    0.5 + 0.055 * (TAU * v + 0.6).sin() + 0.022 * (3.0 * TAU * v + 2.2).sin()
}

/// How far `uv` is from the valley's middle.
pub(super) fn from_valley_m(uv: Vec2) -> f32 {
    (uv.x - valley_u(uv.y)).abs() * WIDTH_M
}

/// How far `uv` is north or south of the lake's middle.
fn from_lake_m(uv: Vec2) -> f32 {
    ((uv.y - LAKE_V + 0.5).rem_euclid(1.0) - 0.5).abs() * WIDTH_M
}

/// The valley floor: a trough, which dips under the lake's surface in one basin.
fn floor_m(uv: Vec2, roughness: f32) -> f32 {
    let basin_m = 190.0 * (-(from_lake_m(uv) / 2_600.0).powi(2)).exp();
    LAKE_LEVEL_M + 45.0 - basin_m + 60.0 * (from_valley_m(uv) / 600.0).powi(2) + 28.0 * roughness
}

/// Noise from -1 to 1 that repeats with the landscape, with about `waves` across it.
pub(super) fn noise(seed: i32, waves: f32, octaves: i32) -> impl Fn(Vec2) -> f32 + Sync {
    let mut noise = FastNoiseLite::with_seed(seed);
    noise.set_frequency(Some(waves / TAU));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(octaves));
    move |uv| {
        let (east, south) = (Vec2::from_angle(TAU * uv.x), Vec2::from_angle(TAU * uv.y));
        let radius = 2.0 + south.x;
        noise.get_noise_3d(0.6 * radius * east.x, 0.6 * radius * east.y, south.y)
    }
}

fn build() -> Field {
    let (uplift, roughness) = (noise(7, 3.0, 2), noise(3, 12.0, 4));
    let uplift = Field::from_fn(64, uplift);
    let roughness = Field::from_fn(256, roughness);

    let mut heights_m =
        Field::from_fn(32, |uv| LAKE_LEVEL_M + 0.1 * from_valley_m(uv) + 90.0 * roughness.at(uv));
    for (side, rounds, rate) in
        [(64, 40, 0.6), (128, 20, 0.5), (256, 10, 0.4), (512, 6, 0.35), (1024, 4, 0.3)]
    {
        let cell_m = WIDTH_M / side as f32;
        let floors_m = Field::from_fn(side, |uv| {
            let half_width_m = 560.0 + 380.0 * roughness.at(uv);
            if from_valley_m(uv) < half_width_m { floor_m(uv, roughness.at(uv)) } else { f32::NAN }
        });
        let is_outlet = |index: usize| !floors_m.values[index].is_nan();
        let steepness = Field::from_fn(side.min(256), |uv| {
            let foothills = 0.35 + 0.65 * (from_valley_m(uv) / 2_600.0).min(1.0);
            foothills * (1.0 + 0.55 * uplift.at(uv) + 0.6 * roughness.at(uv))
        });
        let steepness = Field::from_fn(side, |uv| steepness.at(uv));
        heights_m = Field::from_fn(side, |uv| heights_m.at(uv));

        for round in 0..rounds {
            let outlets = heights_m.values.iter_mut().zip(&floors_m.values);
            outlets
                .filter(|(_, floor_m)| !floor_m.is_nan())
                .for_each(|(height_m, floor_m)| *height_m = *floor_m);
            let drainage = Drainage::new(&heights_m, is_outlet, round);
            fill_pits(&mut heights_m, &drainage, is_outlet);
            drainage.grade(&mut heights_m, cell_m, rate, |index, area_m2| {
                // Rock stands no steeper than about 45°, however little water runs over it.
                steepness.values[index] * 1.1 / (1.0 + (area_m2 / 110_000.0).sqrt())
            });
        }
        // Low slopes lie under soil, and high ones are bare.
        let softness = |height_m: f32| (1.0 - (height_m - LAKE_LEVEL_M) / 1_500.0).clamp(0.35, 1.0);
        heights_m = creep(&heights_m, |index| softness(heights_m.values[index]));
    }

    // Crags and benches, where the rock is uneven.
    let crags = noise(11, 70.0, 3);
    Field::from_fn(heights_m.side, |uv| {
        let height_m =
            heights_m.values[heights_m.index((uv.x * 1024.0) as i32, (uv.y * 1024.0) as i32)];
        height_m + (1.5 + 0.02 * (height_m - LAKE_LEVEL_M - 60.0).max(0.0)).min(26.0) * crags(uv)
    })
}

//! The sun, its shadows and the surface shader, on synthetic terrain.

mod common;

use std::time::{Duration, SystemTime};

use common::*;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::render::{Sun, SurfaceShader};
use hypso_map::*;
use serde_json::json;

/// An afternoon in March 2026, with the sun about 20° high in the south-west.
fn afternoon() -> (SystemTime, Sun) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_774_020_600);
    (time, sun_at(time, CENTER).unwrap())
}

fn sunlit(style: serde_json::Value, height_m: fn(DVec2) -> f64) -> Bench {
    let mut bench = Bench::new(style, height_m);
    bench.map.daytime = Some(afternoon().0);
    bench
}

/// The green of the ground `along_m` from the centre, away from the sun.
fn brightness(bench: &Bench, picture: &image::RgbaImage, along_m: f64) -> u8 {
    picture[bench.pixel(-afternoon().1.direction().truncate().normalize() * along_m, 0.0)][1]
}

fn cone(at: DVec2) -> f64 {
    (800.0 - at.length()).max(0.0)
}

#[test]
fn a_cone_off_screen_casts_a_shadow_of_the_right_length() {
    let (mut bench, sun) = (sunlit(style(json!([background("white")])), cone), afternoon().1);
    let length_m = 800.0 / sun.altitude_deg.to_radians().tan();
    let center = place(-sun.direction().truncate().normalize() * length_m);
    let picture = bench.settled(Orbit { center, ..orbit(14.0, 0.0) });
    let [deep, inside, outside, open] =
        [0.9, 0.98, 1.02, 1.1].map(|share| brightness(&bench, &picture, share * length_m));
    let half = deep.midpoint(open);
    assert!(
        deep + 30 < open && inside < half && half < outside,
        "{deep} {inside} {outside} {open}"
    );
}

#[test]
fn a_tower_shades_the_ground_but_not_its_own_roof() {
    let (mut bench, sun) =
        (sunlit(town(vec![house([0.0, 0.0], 10.0, 50.0)], 1.0), |_| 500.0), afternoon().1);
    let picture = bench.settled(orbit(15.0, 0.0));
    let length_m = 50.0 / sun.altitude_deg.to_radians().tan();
    let [inside, outside, sunny_side] =
        [length_m, length_m + 20.0, -length_m].map(|along_m| brightness(&bench, &picture, along_m));
    assert!(inside + 30 < outside && outside == sunny_side, "{inside} {outside} {sunny_side}");
    for offset in (0..25).map(|i| DVec2::new(f64::from(i % 5), f64::from(i / 5)) * 3.0 - 6.0) {
        assert_near(
            picture[bench.pixel(offset, 50.0)],
            [0, 1, 2].map(|channel| {
                [128.0, 64.0, 32.0][channel] * f64::from(picture[(0, 255)][channel]) / 255.0
            }),
            4.0,
        );
    }
}

#[test]
fn shadows_are_kept_until_the_sun_moves_and_pause_in_a_ramp() {
    let mut bench = sunlit(town(vec![house([0.0, 900.0], 10.0, 50.0)], 1.0), cone);
    let before = bench.settled(orbit(12.0, 0.0));
    let mut casts = |change: &dyn Fn(&mut Map)| {
        change(&mut bench.map);
        let stats = bench.offscreen.frame(&mut bench.map, Duration::ZERO).unwrap().stats;
        (stats.shadow_casts, stats.bakes)
    };
    assert_eq!(casts(&|_| {}), (0, 0));
    let (cast, baked) = casts(&|map| map.daytime = Some(afternoon().0 + Duration::from_secs(600)));
    assert!(cast > 2 && baked == 0);
    bench.map.daytime = Some(afternoon().0);
    assert!(bench.settled(orbit(12.0, 0.0)) == before);

    let mut bench = sunlit(style(json!([background("white")])), cone);
    bench.settled(orbit(12.0, 0.0));
    let counts = [1.01, 1.02, 1.02].map(|exaggeration| {
        bench.map.edit_style(|style| style.set_exaggeration(exaggeration)).unwrap();
        bench.offscreen.frame(&mut bench.map, Duration::ZERO).unwrap().stats.shadow_casts.min(1)
    });
    assert_eq!(counts, [0, 0, 1]);
}

#[test]
fn a_surface_shader_is_given_the_true_height_the_normal_and_its_parameters() {
    let mut bench = Bench::new(style(json!([background("white")])), |at| 1_000.0 + 0.25 * at.x);
    bench.map.edit_style(|style| style.set_exaggeration(3.0)).unwrap();
    let source = "fn surface(ground: HypsoSurface) -> vec4f {
        return vec4f(ground.height_m / 2000.0, -ground.normal.x, ground.parameters[1].y, 1.0);
    }";
    bench.map.surface.insert(SurfaceShader::new(source).unwrap()).parameters[5] = 0.2;
    assert_near(bench.settled(orbit(13.0, 0.0))[(128, 128)], [127.5, 0.6 * 255.0, 51.0], 2.0);
}

#[test]
fn a_surface_shader_may_take_a_constant_vector_apart() {
    let mut bench = Bench::new(style(json!([background("white")])), |_| 1_000.0);
    let source = "fn surface(ground: HypsoSurface) -> vec4f {
        let share = ground.height_m / 2000.0;
        let snow = vec3f(0.8, 0.6, 1.0);
        return vec4f(share * snow.x, snow.yz, 1.0);
    }";
    bench.map.surface = Some(SurfaceShader::new(source).unwrap());
    assert_near(bench.settled(orbit(13.0, 0.0))[(128, 128)], [102.0, 153.0, 255.0], 2.0);
}

#[test]
fn a_surface_shader_that_cannot_run_is_refused_with_its_line() {
    let with = |lines: &str| {
        SurfaceShader::new(&format!("fn surface(ground: HypsoSurface) -> vec4f {{\n{lines}\n}}"))
            .unwrap_err()
            .line
    };
    assert_eq!(with("let a = 1;\nreturn ground.colour;"), Some(3));
    assert_eq!(with("return ground.color; }\nfn hypso_clip() {"), Some(3));
    assert_eq!(
        with("return own; }\n@group(1) @binding(0) var<uniform> own: vec4f;\nfn other() {"),
        Some(3)
    );
    assert!(SurfaceShader::new("").unwrap_err().to_string().contains("needs a function `surface"));
}

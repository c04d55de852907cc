//! Pictures of relief, against closed forms.

mod common;

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use common::*;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::*;
use serde_json::{Value, json};

/// Ridges at every scale from 5 m to 300 km.
fn rough_m(at: DVec2) -> f64 {
    let octave = |level: i32| {
        let at = DVec2::from_angle(level.into()).rotate(at) / 3.0_f64.powi(level);
        (0.5 * 3.0_f64.powi(level)).min(700.0) * at.x.sin() * at.y.cos()
    };
    (0..11).map(octave).sum()
}

fn hillshade(paint: Value) -> Value {
    json!({"id": "shade", "type": "hillshade", "source": "dem", "paint": paint})
}

fn color_relief(opacity: f64) -> Value {
    let ramp = json!(["interpolate", ["linear"], ["elevation"], 0, "#0000ff", 2000, "#ff0000"]);
    json!({"id": "tint", "type": "color-relief", "source": "dem", "paint": {"color-relief-color": ramp, "color-relief-opacity": opacity}})
}

#[test]
fn no_sky_shows_under_the_skyline() {
    let mut bench = Bench::new(style(json!([background("green")])), rough_m);
    for (index, zoom) in
        [3.0, 5.5, 8.0, 10.3, 12.0, 13.7, 15.0, 16.5, 18.0, 20.0].into_iter().enumerate()
    {
        for pitch_deg in [0.0, 45.0, 72.0, 85.0] {
            let picture =
                bench.settled(Orbit { bearing_deg: 37.0 * index as f64, ..orbit(zoom, pitch_deg) });
            let mut ground = 0;
            for x in 0..256 {
                let column: Vec<_> =
                    (0..256).map(|y| picture[(x, y)][3]).skip_while(|&alpha| alpha == 0).collect();
                assert!(
                    column.iter().all(|&alpha| alpha == 255),
                    "a crack at zoom {zoom}, pitch {pitch_deg}, x {x}"
                );
                ground += column.len();
            }
            assert!(ground > 256 * 100, "too little ground at zoom {zoom} and pitch {pitch_deg}");
        }
    }
}

#[test]
fn each_hillshade_method_gives_maplibres_colour() {
    // Seen at zoom 12, the slopes come from zoom 13 tiles, which MapLibre steepens by 2^0.6.
    let slope = DVec2::new(0.3, -0.2) * 0.6_f64.exp2();
    let (strength, altitude) = (0.7, 45_f64.to_radians());
    let steep = slope * 2.0 * strength;
    let facing = |azimuth: f64| {
        (((slope.y.atan2(-slope.x) + azimuth + PI) / PI + 0.5).rem_euclid(2.0) - 1.0).abs()
    };
    let lit = |azimuth: f64| {
        (altitude.sin() + altitude.cos() * (steep.y * azimuth.cos() - steep.x * azimuth.sin()))
            / (1.0 + steep.length_squared()).sqrt()
    };
    // Each result is white and black to lay over mid grey.
    let basic = |azimuth| {
        DVec2::new((2.0 * lit(azimuth) - 1.0).max(0.0), (1.0 - 2.0 * lit(azimuth)).max(0.0))
    };
    let (azimuth, q, base) =
        (335_f64.to_radians(), steep.length().atan() / FRAC_PI_2, 1.875_f64 - 1.75 * strength);
    let angle = FRAC_PI_2 * (base.powf((0.625 * slope.length()).atan()) - 1.0)
        / (base.powf(FRAC_PI_2) - 1.0);
    let split = |white: f64| DVec2::new(white, 1.0 - white);
    let accent = DVec2::Y * (1.0 - angle.sin()) * (1.0 - angle.cos());

    for (method, expected) in [
        ("standard", split(facing(azimuth)) * angle.sin() + accent),
        ("basic", basic(azimuth)),
        ("combined", q * split(1.0 - lit(azimuth).acos() / FRAC_PI_2)),
        ("igor", q * split(facing(azimuth))),
        ("multidirectional", (basic(azimuth) + basic(4.0)) / 2.0),
    ] {
        let directions = json!([335, 4_f64.to_degrees()]);
        let paint = json!({"hillshade-method": method, "hillshade-exaggeration": strength, "hillshade-illumination-direction": directions});
        let mut bench = Bench::new(style(json!([background("#808080"), hillshade(paint)])), |at| {
            0.3 * at.x - 0.2 * at.y
        });
        let grey = 255.0 * expected.x + 128.0 * (1.0 - expected.x - expected.y);
        assert_near(bench.settled(orbit(12.0, 0.0))[(128, 128)], [grey; 3], 2.0);
    }
}

#[test]
fn colour_relief_reads_true_heights_whatever_the_exaggeration() {
    let mut style = style(json!([color_relief(1.0)]));
    style["terrain"]["exaggeration"] = 3.into();
    let mut bench = Bench::new(style, |_| 500.0);
    assert_near(bench.settled(orbit(12.0, 50.0))[(128, 128)], [63.75, 0.0, 191.25], 1.0);
    assert_eq!(bench.map.camera().focus().z, 1500.0);
    assert!((bench.map.pick([40.0, 200.0]).unwrap().height_m.unwrap() - 500.0).abs() < 1e-3);
}

#[test]
fn a_layer_over_the_hillshade_stays_over_it() {
    let tilted = |at: DVec2| 2000.0 - at.x;
    let centre = |layers| Bench::new(style(layers), tilted).settled(orbit(14.0, 0.0))[(128, 128)];
    // With an opaque backdrop the mask is in the page's alpha, and without one it has a texture.
    for backdrop in ["white", "rgba(255, 255, 255, 0.99)"] {
        let shaded = centre(json!([background(backdrop), hillshade(json!({}))]));
        let both = centre(json!([background(backdrop), hillshade(json!({})), color_relief(0.5)]));
        assert!(shaded[1] < 180);
        assert_near(both, [255.0, 0.0, 0.0].map(|red| red / 2.0 + f64::from(shaded[1]) / 2.0), 3.0);
    }
}

#[test]
fn the_sky_blends_up_from_the_horizon_and_fog_hides_the_distance() {
    let mut style = style(json!([background("black")]));
    style["sky"] = json!({"sky-color": "blue", "horizon-color": "lime", "fog-color": "red", "sky-horizon-blend": 0.5, "horizon-fog-blend": 1, "fog-ground-blend": 0.3});
    let picture = Bench::new(style, |_| 0.0).settled(orbit(12.0, 85.0));
    // The horizon is 384 * 0.85 * tan(5°) = 28.6 px over the middle, and the blend 64 px tall.
    assert_near(picture[(128, 10)], [0.0, 0.0, 255.0], 0.0);
    assert_near(picture[(128, 67)], [0.0, 64.0, 191.0], 2.0);
    assert!(picture[(128, 102)][0] > 200 && picture[(128, 250)][0] == 0);
}

#[test]
fn a_settled_picture_has_no_history() {
    let relief = || {
        Bench::new(
            style(json!([background("white"), color_relief(0.7), hillshade(json!({}))])),
            rough_m,
        )
    };
    let mut travelled = relief();
    for zoom in [9.0, 15.2, 13.0] {
        travelled.settled(Orbit { bearing_deg: 90.0, ..orbit(zoom, 70.0) });
    }
    assert_eq!(
        difference(&travelled.settled(orbit(12.4, 65.0)), &relief().settled(orbit(12.4, 65.0))),
        0
    );
}

#[test]
#[cfg(target_os = "linux")]
fn opengl_draws_what_vulkan_draws() {
    let [vulkan, opengl] = [wgpu::Backends::VULKAN, wgpu::Backends::GL].map(|backends| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let providers = Providers::default().with_dem("test://dem", Arc::new(Synthetic(rough_m)));
        let layers =
            json!([color_relief(1.0), hillshade(json!({})), background("rgba(0, 255, 0, 0.2)")]);
        Bench::on(Device::open(&instance, None).unwrap(), style(layers), providers)
            .settled(orbit(12.0, 70.0))
    });
    let differing = vulkan
        .pixels()
        .zip(opengl.pixels())
        .filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 24));
    assert!(vulkan[(128, 200)][3] == 255 && differing.count() < 256 * 256 / 50);
}

#[test]
fn a_flat_map_keeps_its_shading_and_without_any_loads_no_terrain() {
    let flattened = |layers| {
        let mut bench = Bench::new(style(layers), |at| 2_000.0 - at.x);
        bench.map.switch().fall_time = std::time::Duration::ZERO;
        bench.map.switch().set_flat(true);
        let pixel = bench.settled(orbit(14.0, 50.0))[(128, 128)];
        (pixel, bench.map.camera().focus().z, bench.map.dems()[0].decodes().0)
    };
    assert_eq!(flattened(json!([background("white")])), ([255; 4].into(), 0.0, 0));
    let (shaded, focus_m, _) = flattened(json!([background("white"), hillshade(json!({}))]));
    assert!(shaded[0] < 200 && focus_m == 0.0);
}

#[test]
fn a_close_view_of_a_high_summit_has_ground_to_the_bottom_of_the_picture() {
    let mut bench = Bench::new(style(json!([background("white")])), |at| {
        (3_800.0 - 0.8 * at.length()).max(1_000.0)
    });
    let picture = bench.settled(orbit(16.27, 70.0));
    assert!(bench.map.camera().orbit().zoom == 16.27 && bench.map.camera().focus().z > 3_780.0);
    assert!((0..256).all(|x| picture[(x, 255)][3] == 255));
}

#[test]
fn a_flight_loads_its_destination_before_it_gets_there() {
    let mut bench = Bench::new(style(json!([background("white")])), |at| at.x / 100.0);
    bench.settled(orbit(14.0, 50.0));
    let target = Orbit { center: LonLat::new(11.0, 46.0), ..orbit(14.0, 50.0) };
    bench.map.rig().fly_to(target, std::time::Duration::from_secs(9)).unwrap();
    bench.map.load(|_| {}).unwrap();
    let (loads_at_the_start, place) =
        (bench.map.dems()[0].decodes().0, bench.map.camera().orbit().center);
    bench.settled(target);
    assert!(
        (place.lon_deg - 10.0).abs() < 1e-9
            && bench.map.dems()[0].decodes().0 <= loads_at_the_start + 4
    );
}

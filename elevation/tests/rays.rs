//! Rays against the true ground.

mod common;

use common::*;
use hypso_elevation::tilecover::glam::{DVec2, DVec3};
use hypso_elevation::tilecover::{Ray, TileId};
use proptest::prelude::*;

#[test]
fn a_ray_meets_level_ground_where_geometry_says() {
    let snapshot = store_of(&[(TileId::ROOT, 32)], |_| -400.0).snapshot();
    let slant = Ray::through(DVec3::new(0.9, 0.5, 600.0), DVec3::new(1.3, 0.6, -1400.0));
    assert!((snapshot.cast_ray(slant, f64::INFINITY).unwrap() - 0.5).abs() < 1e-12);
    assert_eq!(snapshot.cast_ray(slant, 0.49), None);
    assert_eq!(snapshot.cast_ray(Ray { direction: DVec3::X, ..slant }, f64::INFINITY), None);
    assert_eq!(snapshot.cast_ray(Ray { direction: DVec3::NAN, ..slant }, 1.0), None);
    let plumb = Ray { direction: DVec3::NEG_Z, ..slant };
    assert_eq!(snapshot.cast_ray(plumb, f64::INFINITY).map(f64::round), Some(1000.0));
}

#[test]
fn unknown_ground_stops_nothing() {
    let moat_m = |at: DVec2| if at.x < 0.75 { f64::NAN } else { 100.0 };
    let snapshot = store_of(&[(TileId::ROOT, 64)], moat_m).snapshot();
    let level = Ray { origin: DVec3::new(0.1, 0.5, 0.0), direction: DVec3::X };
    assert!((snapshot.cast_ray(level, 1.0).unwrap() - 0.65).abs() <= 1.0 / 64.0);
}

proptest! {
    #[test]
    fn the_caster_agrees_with_brute_force(
        store in patchwork(), from in near_hub(0), to in near_hub(0),
        from_m in 500.0..4_000.0, to_m in -1_000.0..2_000.0,
    ) {
        let (snapshot, ray) = (store.snapshot(), Ray::through(from.extend(from_m), to.extend(to_m)));
        let clearance_m = |t: f64| Some(ray.at(t).z - f64::from(snapshot.true_height_m(ray.at(t).truncate())?));
        let hit = snapshot.cast_ray(ray, 1.0);

        // Heights are `f32`, so a centimetre is well above their rounding.
        let steps = (0..=4_000).map(|step| f64::from(step) / 4_000.0);
        for t in steps.take_while(|&t| hit.is_none_or(|hit| t < hit)) {
            prop_assert!(clearance_m(t).is_none_or(|m| m > -0.01), "it passed through the ground");
        }
        if let Some(t) = hit {
            prop_assert!(clearance_m(t + 1e-9).is_some_and(|m| m < 0.01), "it stopped in mid-air");
        }
    }
}

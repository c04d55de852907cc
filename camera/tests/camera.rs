//! The camera's geometry.

use hypso_camera::tilecover::glam::DVec2;
use hypso_camera::tilecover::{LonLat, Ray};
use hypso_camera::*;
use proptest::prelude::*;

fn camera(zoom: f64, pitch_deg: f64, ground_m: f64) -> Camera {
    let orbit = Orbit { center: LonLat::new(11.4, 47.265), zoom, pitch_deg, ..Orbit::default() };
    let mut camera = Camera::new(orbit, Viewport::new(1280, 720, 1.0).unwrap()).unwrap();
    camera.rest_on(&mut |_| Some(ground_m));
    camera
}

fn level(ground_m: f64) -> impl Fn(Ray, f64) -> Option<f64> {
    move |ray, max_t| {
        Some((ground_m - ray.origin.z) / ray.direction.z).filter(|t| (0.0..=max_t).contains(t))
    }
}

#[test]
fn the_eye_is_where_maplibre_puts_it() {
    let eye = camera(12.0, 78.0, 594.333_476).eye();
    assert!((LonLat::from_world(eye.truncate()).lat_deg - 47.141_796_06).abs() < 1e-8);
    assert!((eye.z - 3_502.907_43).abs() < 1e-3);
}

#[test]
fn the_pixel_ratio_does_not_move_the_eye() {
    let (plain, mut dense) = (camera(12.0, 60.0, 0.0), camera(12.0, 60.0, 0.0));
    dense.set_viewport(Viewport::new(2560, 1440, 2.0).unwrap());
    assert_eq!(plain.eye(), dense.eye());
}

#[test]
fn a_bad_value_is_refused_by_name_and_changes_nothing() {
    let mut camera = camera(12.0, 60.0, 0.0);
    let (before, orbit) = (camera, camera.orbit());
    let mut error = |orbit| camera.set_orbit(orbit).unwrap_err().to_string();
    assert_eq!(
        error(Orbit { zoom: f64::NAN, ..orbit }),
        "zoom must be from -2 to 24, but it is NaN"
    );
    assert!(error(Orbit { pitch_deg: -1.0, ..orbit }).starts_with("pitch"));
    assert!(error(Orbit { center: LonLat::new(47.0, 91.0), ..orbit }).starts_with("latitude"));
    assert!(error(Orbit { bearing_deg: f64::INFINITY, ..orbit }).starts_with("bearing"));
    assert_eq!(camera, before);
    assert_eq!(Viewport::new(0, 1, 1.0).unwrap_err().name, "width");
}

#[test]
fn unknown_ground_leaves_the_focus_where_it_was() {
    let mut camera = camera(12.0, 60.0, 2_000.0);
    camera.rest_on(&mut |_| None);
    camera.rest_on(&mut |_| Some(f64::NAN));
    assert_eq!((camera.focus().z, camera.clearance_m()), (2_000.0, None));
}

#[test]
fn the_view_distance_only_extends_the_far_plane() {
    let far_m = |zoom, view_distance_m| {
        let mut camera = camera(zoom, 80.0, 0.0);
        camera.set_view_distance_m(view_distance_m).unwrap();
        camera.view().pinhole().far_m
    };
    assert!(far_m(16.0, 0.0) < 10_000.0 && far_m(16.0, 170_000.0) == 170_000.0);
    assert_eq!(far_m(8.0, 170_000.0), far_m(8.0, 0.0));
}

#[test]
fn the_near_plane_follows_the_ground_under_the_eye() {
    let mut camera = camera(12.0, 80.0, 0.0);
    let (focus, altitude_m) = (camera.focus().truncate(), camera.eye().z);
    camera.rest_on(&mut |at| Some(if at == focus { 0.0 } else { altitude_m - 100.0 }));
    assert!((camera.view().pinhole().near_m - 2.0).abs() < 1e-9);
    assert_eq!(camera.orbit().pitch_deg, 80.0);
}

#[test]
fn an_eye_inside_a_hill_gives_up_pitch_and_keeps_its_zoom() {
    let mut camera = camera(15.0, 80.0, 0.0);
    let focus = camera.focus().truncate();
    camera.rest_on(&mut |at| Some(if at == focus { 0.0 } else { 1_000.0 }));
    assert_eq!((camera.orbit().zoom, camera.focus().z), (15.0, 0.0));
    assert!((camera.eye().z - 1_000.0 - camera.distance_m() / 32.0).abs() < 0.01);
}

proptest! {
    #[test]
    fn level_ground_under_the_horizon_unprojects_and_projects_back(
        zoom in 0.0..22.0, pitch_deg in 0.0..85.0, ground_m in -9_000.0..9_000.0,
        x in 0.0..1280.0, y in 0.0..720.0,
    ) {
        let (camera, pixel) = (camera(zoom, pitch_deg, ground_m), DVec2::new(x, y));
        match camera.unproject(pixel, level(ground_m)) {
            Some(ground) => {
                prop_assert!(camera.view().project(ground).unwrap().distance(pixel) < 1e-3);
                prop_assert!(camera.view().depth_m(ground) > camera.view().pinhole().near_m);
            }
            None => prop_assert!(y < 360.0 - camera.horizon_px(), "the far plane cut the ground"),
        }
    }

    #[test]
    fn every_valid_camera_has_a_finite_view_and_an_eye_over_the_ground(
        lon in -360.0..360.0, lat in -85.05..85.05, zoom in ZOOM_RANGE,
        pitch_deg in prop_oneof![0.0..180.0, Just(90.0), Just(180.0)], roll_deg in -180.0..180.0,
        relief_m in 0.0..9e5,
    ) {
        let orbit = Orbit { center: LonLat::new(lon, lat), zoom, pitch_deg, roll_deg, bearing_deg: 33.0 };
        let mut camera = Camera::new(orbit, Viewport::new(800, 600, 1.0).unwrap()).unwrap();
        let ground_m = |at: DVec2| relief_m * (at.x * 9e3).sin() * (at.y * 7e3).cos();
        camera.rest_on(&mut |at| Some(ground_m(at)));
        prop_assert!(camera.eye().z > ground_m(camera.eye().truncate()));
        prop_assert!(camera.view().clip_from_local().is_finite() && camera.horizon_px().is_finite());
        let [near_m, far_m] = camera.fog_range_m();
        prop_assert!(0.0 < near_m && near_m < far_m);
    }
}

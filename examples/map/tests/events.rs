//! What an application that draws only on demand relies on.

mod common;

use std::sync::mpsc;
use std::time::Duration;

use common::*;
use hypso_map::Style;
use hypso_map::render::camera::Phase;
use hypso_map::render::tilecover::glam::DVec2;
use serde_json::json;

#[test]
fn a_tile_that_arrives_wakes_the_application() {
    let mut bench = Bench::new(style(json!([background("white")])), ridge);
    bench.settled(orbit(8.0, 0.0));
    assert_eq!(bench.map.next_frame(Duration::from_secs(9)), None);

    let (sender, woken) = mpsc::channel();
    bench.map.set_waker(move || _ = sender.send(()));
    bench.map.jump_to(orbit(14.0, 0.0)).unwrap();
    bench.offscreen.frame(&mut bench.map, Duration::from_secs(10)).unwrap();
    woken.recv_timeout(Duration::from_secs(60)).unwrap();
}

#[test]
fn ground_whose_tiles_are_cached_rises_with_no_wait() {
    let mut bench = Bench::new(style(json!([background("white")])), ridge);
    bench.settled(orbit(13.0, 50.0));
    let mut now = Duration::from_secs(10);
    for (flat, phase) in [(true, Phase::Flat), (false, Phase::Terrain)] {
        bench.map.switch().set_flat(flat);
        let start = now;
        while bench.map.switch().phase() != phase {
            bench.offscreen.frame(&mut bench.map, now).unwrap();
            now = bench.map.next_frame(now).unwrap_or(now) + Duration::from_millis(50);
            assert!(now - start < Duration::from_secs(2), "{phase:?}");
        }
    }
}

#[test]
fn a_pick_between_a_new_style_and_its_first_frame_finds_nothing_of_the_old() {
    let mut bench = Bench::new(town(vec![house([0.0, 0.0], 40.0, 30.0)], 1.0), |_| 500.0);
    bench.settled(orbit(15.0, 0.0));
    assert!(bench.features((128, 128)).starts_with("houses"));
    bench.map.set_style(Style::from_json(style(json!([]))).unwrap()).unwrap();
    assert_eq!(bench.features((128, 128)), "");
}

#[test]
fn a_roof_follows_a_new_exaggeration() {
    let mut bench = Bench::new(town(vec![house([0.0, 0.0], 40.0, 30.0)], 1.0), ridge);
    bench.settled(orbit(15.0, 60.0));
    bench.map.edit_style(|style| style.set_exaggeration(2.0)).unwrap();
    bench.settled(orbit(15.0, 60.0));
    assert!(bench.features(bench.pixel(DVec2::ZERO, 30.0)).starts_with("houses"));
    assert_eq!(bench.features(bench.pixel(DVec2::ZERO, 120.0)), "");
}

#[test]
fn a_jump_keeps_the_view_distance() {
    let mut bench = Bench::new(style(json!([])), ridge);
    bench.map.rig().adjust(|camera| camera.set_view_distance_m(7_000.0)).unwrap();
    bench.map.jump_to(orbit(12.0, 70.0)).unwrap();
    assert_eq!(bench.map.camera().view_distance_m(), 7_000.0);
}

#[test]
fn a_pose_keeps_its_true_height_under_a_new_exaggeration() {
    let mut bench = Bench::new(style(json!([])), ridge);
    bench.settled(orbit(12.0, 60.0));
    let pose = bench.map.pose();
    bench.map.set_pose(pose).unwrap();
    bench.map.edit_style(|style| style.set_exaggeration(2.0)).unwrap();
    bench.offscreen.settle(&mut bench.map, |_| {}).unwrap();
    assert!((bench.map.pose().eye_m - pose.eye_m).abs() < 1.0);
}

#[test]
fn ground_with_no_dem_lies_at_the_fill_height() {
    let mut style = style(json!([background("white")]));
    style["terrain"]["hypso:fill-height"] = 700.into();
    let mut bench = Bench::new(style, |_| f64::NAN);
    bench.settled(orbit(12.0, 0.0));
    assert_eq!(bench.map.plan().surface().drawn_height_m(CENTER.to_world()), Some(700.0));
}

//! A frame over loaded ground allocates nothing.

use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::elevation::{Coverage, Grid, Store};
use hypso_render::*;

#[test]
fn planning_a_warm_frame_allocates_nothing() {
    let layers = vec![Layer::Background(Color::WHITE), Layer::Hillshade(Hillshade::default())];
    let scene = Scene { terrain: Some(0), layers, sky: Some(Sky::default()), ..Scene::default() };
    let (store, mut planner) = (Store::new(Coverage::world(256, 0..=12)), Planner::default());
    let mut turn = || {
        for step in 0..20 {
            let orbit =
                Orbit { zoom: 12.0, pitch_deg: 70.0, bearing_deg: step.into(), ..Orbit::default() };
            let (mut camera, dems) = (
                Camera::new(orbit, Viewport::new(640, 360, 1.0).unwrap()).unwrap(),
                [store.snapshot()],
            );
            planner.rest_camera(&mut camera, &scene, &dems);
            for want in planner.plan(Frame::new(&camera, &scene, &dems)).missing() {
                store.insert(
                    want.tile,
                    Grid::new(8, (0..64).map(|i| (i * 37 % 300) as f32).collect()).unwrap(),
                );
            }
        }
    };
    assert!(allocation_counter::measure(|| (0..5).for_each(|_| turn())).count_total > 0);
    assert_eq!(allocation_counter::measure(turn).count_total, 0);
}

//! Buildings as their tiles come and go, with no GPU.

use std::sync::Arc;

use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::elevation::{Coverage, Grid, Store};
use hypso_render::extrusion::{Buildings, Footprint};
use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{LonLat, Ray, TileId};
use hypso_render::*;

fn west() -> TileId {
    TileId::new(14, 8710, 5744).unwrap()
}

/// Ground that climbs 2,000 m a tile eastward, and is at 3,000 m on the west tile's east edge.
fn slope(tile: TileId) -> Grid {
    let heights_m = (0..64 * 64).map(|i| {
        let x = tile.to_world(DVec2::splat((f64::from(i % 64) + 0.5) / 64.0)).x;
        (3_000.0 + 2_000.0 * (x - west().rect().max.x) / west().width()) as f32
    });
    Grid::new(64, heights_m.collect()).unwrap()
}

/// `tile`'s piece of a house across that edge, between these shares of the west tile's width.
fn piece(tile: TileId, [from, to]: [f64; 2], height_m: f32) -> BuildingTile {
    let ring = [[from, 0.2], [to, 0.2], [to, 0.21], [from, 0.21]]
        .map(|uv| ((west().to_world(uv.into()) - tile.rect().min) / tile.width()).as_vec2());
    BuildingTile {
        layer: 0,
        buildings: Arc::new(Buildings::new(tile, [Footprint::new(vec![ring.into()])])),
        looks: [Some(BuildingLook { heights_m: [0.0, height_m], color: [0; 3] })].into(),
    }
}

#[test]
fn a_roof_follows_the_tiles_beside_and_inside_its_own_and_keeps_no_history() {
    let (store, mut planner) = (Store::new(Coverage::world(64, 0..=14)), Planner::default());
    let layers = vec![Layer::Buildings(Extrusion::default())];
    let scene = Scene { terrain: Some(0), layers, ..Scene::default() };
    let over_roof = west().to_world([0.995, 0.205].into());
    let orbit = Orbit { center: LonLat::from_world(over_roof), zoom: 14.0, ..Orbit::default() };
    let mut camera = Camera::new(orbit, Viewport::new(64, 64, 1.0).unwrap()).unwrap();
    let mut roof_m = |blocks: &[&BuildingTile]| loop {
        let (dems, blocks) = ([store.snapshot()], Vec::from_iter(blocks.iter().copied().cloned()));
        planner.rest_camera(&mut camera, &scene, &dems);
        let frame = Frame::new(&camera, &scene, &dems);
        planner.plan(frame);
        let plan = planner.stand_buildings(frame, &blocks);
        if plan.missing().map(|want| store.insert(want.tile, slope(want.tile.id()))).count() == 0 {
            let down = Ray { origin: over_roof.extend(4_000.0), direction: DVec3::NEG_Z };
            break (4_000.0 - plan.cast_ray_at_buildings(down, 4_000.0, |_| true).unwrap().t)
                .round();
        }
    };

    // Each roof clears the highest ground under its own piece by 2 m.
    let own = piece(west(), [0.99, 1.01], 10.0);
    let east = piece(west().neighbour(1, 0).unwrap(), [0.99, 1.03], 10.0);
    let finer = piece(west().children().unwrap()[1], [0.99, 0.999], 5.0);
    assert_eq!(roof_m(&[&own]), 3_022.0);
    assert_eq!(roof_m(&[&own, &east]), 3_062.0);
    assert_eq!(roof_m(&[&own]), 3_022.0);
    assert_eq!(roof_m(&[&own, &finer]), 3_000.0);
    assert_eq!(roof_m(&[&own]), 3_022.0);
    assert_eq!(
        roof_m(&[&BuildingTile { looks: piece(west(), [0.0; 2], 50.0).looks, ..own }]),
        3_050.0
    );
}

//! Anchors, floors, meshes and rays.

use hypso_extrusion::tilecover::glam::{DVec2, Vec2};
use hypso_extrusion::tilecover::{HeightRange, Ray, TileId};
use hypso_extrusion::{Buildings, Footprint, Stance, join_across_tiles};
use proptest::prelude::*;

const TILE: TileId = TileId::new(14, 8710, 5744).unwrap();

fn in_tile(world: DVec2) -> Vec2 {
    ((world - TILE.rect().min) / TILE.width()).as_vec2()
}

fn square(corner: [f32; 2], side: f32) -> Vec<Vec2> {
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|step| Vec2::from(corner) + side * step).into()
}

fn stand(
    buildings: &Buildings,
    ground_m: impl Fn(Vec2) -> f32 + Copy,
    height_m: f32,
) -> Vec<Option<Stance>> {
    let at = |world| Some(ground_m(in_tile(world)));
    buildings.stances(&buildings.ground(at, at), 1.0, |_| Some([0.0, height_m]))
}

fn roofs_m(footprints: Vec<Footprint>, gradient_m: f32) -> Vec<f32> {
    stand(&Buildings::new(TILE, footprints), |at| gradient_m * at.x, 20.0)
        .iter()
        .map(|stance| stance.unwrap().roof_m)
        .collect()
}

#[test]
fn parts_join_by_a_corner_or_an_id_and_a_terrace_up_a_hill_splits() {
    let side = 1.0 / 256.0;
    let house = |step: f32, building_id| Footprint {
        building_id,
        ..Footprint::new(vec![square([0.5 + step * side, 0.5], side)])
    };
    let roofs = roofs_m(
        vec![
            house(0.0, None),
            house(1.0, None),
            house(3.0, Some(7)),
            house(5.0, Some(7)),
            house(7.0, None),
        ],
        256.0,
    );
    assert!(
        roofs[0] == roofs[1] && roofs[2] == roofs[3] && roofs[1] < roofs[2] && roofs[3] < roofs[4],
        "{roofs:?}"
    );

    let terrace = roofs_m((0..30).map(|step| house(step as f32, None)).collect(), 512.0);
    assert!(
        (0..).zip(&terrace).all(|(step, roof_m)| (roof_m - 277.0 - 2.0 * step as f32).abs() <= 4.0),
        "{terrace:?}"
    );
}

#[test]
fn what_is_unknown_degenerate_or_absurd_costs_only_itself() {
    let rings = [
        square([0.1, 0.1], 0.01),
        square([0.2, 0.1], 0.0),
        square([f32::NAN, 0.1], 0.01),
        Vec::new(),
        square([0.3, 0.1], 0.01),
        square([0.9, 0.1], 0.01),
    ];
    let buildings = Buildings::new(
        TILE,
        (0..).zip(rings).map(|(tag, ring)| Footprint { tag, ..Footprint::new(vec![ring]) }),
    );
    let known = |world| (in_tile(world).x < 0.5).then_some(0.0);
    let stances = buildings.stances(&buildings.ground(known, known), 1.0, |tag| {
        Some([0.0, if tag == 4 { f32::NAN } else { 9.0 }])
    });
    assert_eq!(
        Vec::from_iter(
            (0..).map_while(|part| buildings.tag(part)).zip(stances.iter().map(Option::is_some))
        ),
        [(0, true), (4, false), (5, false)]
    );
}

#[test]
fn a_ray_meets_walls_and_roofs_but_falls_into_a_courtyard() {
    let buildings = Buildings::new(
        TILE,
        [Footprint::new(vec![square([0.4, 0.4], 0.2), square([0.45, 0.45], 0.1)])],
    );
    let stances = stand(&buildings, |_| 0.0, 10.0);
    let cast = |from: [f64; 3], to: [f64; 3]| {
        let [from, to] = [from, to]
            .map(|[x, y, z]| (TILE.rect().min + DVec2::new(x, y) * TILE.width()).extend(z));
        buildings
            .cast_ray(Ray::through(from, to), 1.0, &stances, HeightRange::new(0.0, 10.0))
            .map(|(t, _)| (t * 1e3).round() / 1e3)
    };
    assert_eq!(cast([0.0, 0.5, 5.0], [1.0, 0.5, 5.0]), Some(0.4));
    assert_eq!(cast([0.42, 0.5, 40.0], [0.42, 0.5, 0.0]), Some(0.75));
    assert_eq!(
        [cast([0.5, 0.5, 40.0], [0.5, 0.5, 0.0]), cast([0.0, 0.5, 11.0], [1.0, 0.5, 11.0])],
        [None; 2]
    );
}

/// A star-shaped ring round `center`.
fn ring(center: Vec2) -> impl Strategy<Value = Vec<Vec2>> {
    prop::collection::vec(0.004..0.02_f32, 4..12).prop_map(move |radii| {
        let turn = std::f32::consts::TAU / radii.len() as f32;
        (0..)
            .zip(&radii)
            .map(|(step, radius)| center + *radius * Vec2::from_angle(0.3 + turn * step as f32))
            .collect()
    })
}

proptest! {
    #[test]
    fn both_tiles_give_a_cut_building_one_roof_that_clears_the_ground(ring in ring(Vec2::new(1.001, 0.5)), gradient_m in -900.0..900.0_f32, height_m in 2.0..40.0_f32) {
        let ground_m = move |at: Vec2| 500.0 + gradient_m * (at.x - 1.0) + 3.0 * (300.0 * at.y).sin();
        // Each tile's buffer ends before the building does.
        let west = Buildings::new(TILE, [Footprint::new(vec![ring.iter().map(|at| at.with_x(at.x.min(1.019))).collect()])]);
        let east = Buildings::new(TILE.neighbour(1, 0).unwrap(), [Footprint::new(vec![ring.iter().map(|at| at.with_x(at.x.max(0.983)) - Vec2::X).collect()])]);
        let (mut of_west, mut of_east) = (stand(&west, ground_m, height_m), stand(&east, ground_m, height_m));
        join_across_tiles(&mut [(west.tile(), &mut of_west), (east.tile(), &mut of_east)]);
        let (of_west, of_east) = (of_west[0].unwrap(), of_east[0].unwrap());
        prop_assert!((of_west.roof_m - of_east.roof_m).abs() < 1e-3);
    }

    #[test]
    fn the_floor_is_never_over_the_highest_ground_and_walls_reach_the_lowest(ring in ring(Vec2::splat(0.5)), gradient_m in -900.0..900.0_f32, height_m in 2.0..40.0_f32) {
        let ground_m = move |at: Vec2| 500.0 + gradient_m * (at.x - 0.5);
        let stance = stand(&Buildings::new(TILE, [Footprint::new(vec![ring.clone()])]), ground_m, height_m)[0].unwrap();
        let highest_m = ring.iter().map(|&at| ground_m(at)).fold(f32::MIN, f32::max);
        prop_assert!(stance.floor_m <= highest_m + 1e-3 && stance.roof_m >= highest_m + 1.999);
        prop_assert!(ring.iter().all(|&at| stance.foot_m < ground_m(at)));
    }

    #[test]
    fn a_roof_is_level_and_covers_its_footprint(mut ring in ring(Vec2::splat(0.5)), is_reversed: bool) {
        let area: f32 = (0..ring.len()).map(|i| (ring[i] - 0.5).perp_dot(ring[(i + 1) % ring.len()] - 0.5)).sum();
        if is_reversed {
            ring.reverse();
        }
        let buildings = Buildings::new(TILE, [Footprint::new(vec![ring.clone()])]);
        let triangles = buildings.mesh().indices[..buildings.mesh().chunks.last().unwrap().indices[0].end as usize].as_chunks::<3>().0.iter().map(|corners| corners.map(|index| buildings.mesh().vertices[index as usize]));
        let (roof, walls): (Vec<_>, Vec<_>) = triangles.partition(|corners| corners.iter().all(|corner| corner.part_and_top == 1));
        let covered: f32 = roof.iter().map(|corners| corners.map(|corner| Vec2::from(corner.position))).map(|[a, b, c]| (b - a).perp_dot(c - a)).sum();
        prop_assert!((covered / area - 1.0).abs() < 1e-3 && walls.len() == 2 * ring.len());
    }
}

#[test]
fn courtyards_that_shrink_to_a_point_leave_a_roof() {
    // From afar, every other hole is simplified to the corner that they all share.
    let hole = |i: usize| {
        let (corner, size) = (Vec2::new(0.2, 0.5), if i.is_multiple_of(2) { 1e-5 } else { 0.2 });
        let way = Vec2::from_angle((i * 37 % 60) as f32 / 30.0 - 1.0);
        vec![corner, corner + size * way, corner + size * Vec2::from_angle(0.02).rotate(way)]
    };
    let rings = std::iter::once(square([0.1, 0.1], 0.8)).chain((0..60).map(hole));
    assert_eq!(roofs_m(vec![Footprint::new(rings.collect())], 0.0), [20.0]);
}

//! The drawn surface.

mod common;

use std::collections::HashMap;

use common::*;
use hypso_elevation::tilecover::glam::{DVec2, DVec3};
use hypso_elevation::tilecover::*;
use hypso_elevation::*;
use proptest::prelude::*;

const FILLED: SurfaceOptions =
    SurfaceOptions { max_error_px: 2.0, exaggeration: 1.0, fill_m: Some(0.0) };

fn update(
    surface: &mut Surface,
    store: &Store,
    cover: &Cover,
    altitude_m: f64,
    options: SurfaceOptions,
) {
    let snapshot = store.snapshot();
    let rule = snapshot.coverage().rule(64);
    let leaf_data: Vec<_> = (cover.leaves().iter())
        .map(|leaf| {
            snapshot.leaf_data(leaf.id, rule.tile_for(leaf.id), Borders::Neighbours, |_, _| {})
        })
        .collect();
    let view =
        View::new(Pinhole::above(LonLat::from_world(HUB), altitude_m, [640.0, 360.0])).unwrap();
    surface.update(cover, &leaf_data, &view, options);
}

fn surface_of(store: &Store, cover: &Cover, altitude_m: f64, options: SurfaceOptions) -> Surface {
    let mut surface = Surface::default();
    update(&mut surface, store, cover, altitude_m, options);
    surface
}

/// The four zoom 10 tiles round the hub, split around tiles up to nine levels finer.
fn cover() -> impl Strategy<Value = Cover> {
    let fine = (0..9_u8).prop_flat_map(|closeness| (near_hub(closeness), 10..=11 + closeness));
    prop::collection::vec(fine, 0..5).prop_map(|fine| {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        let coarse = corners.map(|corner| (HUB + DVec2::from(corner) * 0.5 * REACH, 10));
        Cover::from_tiles(
            fine.into_iter().chain(coarse).map(|(at, z)| WorldTile::at(at, z).unwrap()),
        )
    })
}

/// Every triangle that is drawn, in world positions.
fn triangles(surface: &Surface) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for patch in surface.patches() {
        let (cells, cell) = (patch.cells(), patch.tile().id.width() / f64::from(patch.cells()));
        let vertex = |[x, y]: [u32; 2]| {
            let at = patch.tile().rect().min
                + DVec2::from(patch.collapsed([x, y]).map(f64::from)) * cell;
            at.extend(
                (patch.heights_m()[(y * (cells + 1) + x) as usize] * surface.exaggeration()).into(),
            )
        };
        for (x, y) in (0..cells * cells).map(|i| (i % cells, i / cells)) {
            let [nw, ne, sw, se] = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(vertex);
            triangles.extend([[nw, ne, se], [nw, se, sw]]);
        }
    }
    triangles.retain(|[a, b, c]| a != b && b != c && a != c);
    triangles
}

#[test]
fn a_lake_costs_few_triangles_and_a_near_ridge_many() {
    let leaf = TileId::at(HUB + 1e-9, 10).unwrap();
    let cells = |height_m: fn(DVec2) -> f64, altitude_m| {
        let cover = Cover::from_tiles([WorldTile { id: leaf, copy: 1 }]);
        let surface = surface_of(&store_of(&[(leaf, 64)], height_m), &cover, altitude_m, FILLED);
        surface.patches().next().unwrap().cells()
    };
    assert_eq!([cells(|_| 500.0, 3e3), cells(rough_m, 3e3), cells(rough_m, 3e6)], [4, 64, 4]);
}

#[test]
fn relief_finer_than_a_cell_is_averaged_and_not_aliased() {
    // Furrows four pixels apart: every node of the finest grid lies on a crest.
    let furrows_m = |at: DVec2| 100.0 * (at.x * 64.0 * std::f64::consts::TAU).cos();
    let store = store_of(&[(TileId::ROOT, 256)], furrows_m);
    let exact = SurfaceOptions { max_error_px: 0.0, ..FILLED };
    let surface = surface_of(&store, &Cover::from_tiles([TileId::ROOT.into()]), 1e3, exact);
    assert!(surface.drawn_height_m(DVec2::splat(0.5)).unwrap().abs() < 0.01);
}

#[test]
fn ground_with_no_data_is_left_out_or_drawn_at_the_fill_height() {
    let store = store_of(&[(TileId::ROOT, 64)], |at| if at.x < 0.5 { 1000.0 } else { f64::NAN });
    let heights_m = |fill_m| {
        let options = SurfaceOptions { fill_m, exaggeration: 2.0, ..FILLED };
        let surface = surface_of(&store, &Cover::from_tiles([TileId::ROOT.into()]), 1e3, options);
        [0.0, 0.9].map(|x| surface.drawn_height_m(DVec2::new(x, 0.4)).map(f32::round))
    };
    assert_eq!(heights_m(None), [Some(2000.0), None]);
    assert_eq!(heights_m(Some(-5.0)), [Some(2000.0), Some(-10.0)]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn shared_edges_agree_bit_for_bit(store in patchwork(), cover in cover(), log_m in 3.0..6.5_f64) {
        // A mesh has no crack if each edge of a triangle is also another's, the other way round.
        let bits = |vertex: DVec3| vertex.to_array().map(f64::to_bits);
        let mut unmatched = HashMap::new();
        for [a, b, c] in triangles(&surface_of(&store, &cover, 10_f64.powf(log_m), FILLED)) {
            prop_assert!((b - a).cross(c - a).z >= 0.0, "a triangle is folded over");
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if unmatched.remove(&(bits(to), bits(from))).is_none() {
                    unmatched.insert((bits(from), bits(to)), from.midpoint(to).truncate());
                }
            }
        }
        prop_assert!(unmatched.values().all(|&at| (at - HUB).abs().max_element() == REACH));
    }

    #[test]
    fn rays_and_heights_agree_with_the_triangles(
        store in patchwork(), cover in cover(), log_m in 4.5..6.5_f64, exaggeration in 0.0..3.0_f32,
        ends in prop::collection::vec((near_hub(0), near_hub(4), 0.0..7e3), 12),
    ) {
        let options = SurfaceOptions { exaggeration, ..FILLED };
        let surface = surface_of(&store, &cover, 10_f64.powf(log_m), options);
        let triangles = triangles(&surface);
        for (from, to, from_m) in ends {
            let ray = Ray::through(from.extend(from_m), to.extend(-2_000.0));
            let hits = triangles.iter().filter_map(|&[a, b, c]| {
                let normal = (b - a).cross(c - a);
                let t = (a - ray.origin).dot(normal) / ray.direction.dot(normal);
                let left_of = |p: DVec3, q: DVec3| (q - p).cross(ray.at(t) - p).z >= 0.0;
                ((0.0..=1.0).contains(&t) && left_of(a, b) && left_of(b, c) && left_of(c, a)).then_some(t)
            });
            let (expected, found) = (hits.reduce(f64::min), surface.cast_ray(ray, 1.0));
            prop_assert_eq!(found.is_some(), expected.is_some());
            if let Some((found, expected)) = found.zip(expected) {
                prop_assert!((found - expected).abs() < 1e-7);
                let drawn_m = surface.drawn_height_m(ray.at(found).truncate()).unwrap();
                prop_assert!((f64::from(drawn_m) - ray.at(found).z).abs() < 0.01);
            }
        }
    }

    #[test]
    fn a_surface_has_no_history(
        stores in [patchwork(), patchwork()], covers in [cover(), cover()], same_data: bool,
    ) {
        let mut used = surface_of(&stores[usize::from(same_data)], &covers[0], 2e4, FILLED);
        update(&mut used, &stores[1], &covers[1], 1e5, FILLED);
        let fresh = surface_of(&stores[1], &covers[1], 1e5, FILLED);
        prop_assert!(triangles(&used) == triangles(&fresh));
    }
}

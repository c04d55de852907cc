//! Heights and slopes resampled for a leaf.

mod common;

use common::*;
use hypso_elevation::tilecover::glam::DVec2;
use hypso_elevation::tilecover::{DemTile, Rect, TileId, metres_per_unit};
use hypso_elevation::*;
use proptest::prelude::*;

fn leaf_data(store: &Store, leaf: TileId, dem_zoom: u8, borders: Borders) -> LeafData {
    store.snapshot().leaf_data(leaf, DemTile::new(leaf.ancestor_at(dem_zoom)), borders, |_, _| {})
}

#[test]
fn the_end_of_the_data_casts_no_shade() {
    let store = store_of(&[(TileId::ROOT, 16)], |at| if at.x < 0.5 { 1000.0 } else { f64::NAN });
    let window = leaf_data(&store, TileId::ROOT, 0, Borders::Neighbours).window().unwrap();
    assert!(window.slopes(32).iter().flatten().all(|&slope| slope == 0.0));
    assert!(window.heights_m(16)[7] == 1000.0 && window.heights_m(16)[8].is_nan());
}

#[test]
fn clipping_ends_the_ground_at_the_bounds() {
    let store = store_of(&[(TileId::ROOT, 16)], |_| 1000.0);
    let bounds = Rect { min: DVec2::ZERO, max: DVec2::new(0.25, 1.0) };
    let clipped = |leaf| leaf_data(&store, leaf, 0, Borders::Extrapolated).clipped(bounds);
    let heights_m = clipped(TileId::ROOT).window().unwrap().heights_m(16);
    assert!(heights_m[3] == 1000.0 && heights_m[4].is_nan());
    assert!(!clipped(tile(3, 0, 3)).may_have_voids());
    assert_eq!(clipped(tile(1, 1, 0)).tile(), None);
}

#[test]
fn only_a_tile_under_or_beside_a_leaf_changes_its_fingerprint() {
    let store = store_of(&[(tile(4, 5, 5), 64)], rough_m);
    let fingerprint = || leaf_data(&store, tile(5, 11, 11), 4, Borders::Neighbours).fingerprint();
    let add = |tile| store.insert(DemTile::new(tile), grid_of(tile, 64, rough_m));
    let before = fingerprint();
    [tile(4, 4, 5), tile(5, 11, 11), tile(4, 9, 9)].into_iter().for_each(add);
    assert_eq!(fingerprint(), before);
    add(tile(4, 6, 6));
    assert_ne!(fingerprint(), before);
}

#[test]
fn overzoomed_slopes_run_on_across_a_tile_edge() {
    let bowl_m = |at: DVec2| 1e9 * (at - 0.5).length_squared();
    let tiles = [(511, 511), (512, 511), (511, 512), (512, 512)].map(|(x, y)| (tile(10, x, y), 32));
    let store = store_of(&tiles, bowl_m);
    let east_slopes = |x| {
        let window = leaf_data(&store, tile(13, x, 4096), 10, Borders::Neighbours).window();
        window.unwrap().slopes(64)[0][..64].to_vec()
    };
    // A bowl's slope grows evenly, so each step is the same, the one over the edge included.
    let row = [east_slopes(4095), east_slopes(4096)].concat();
    assert!(
        row.windows(2).all(|pair| ((pair[1] - pair[0]) / (row[1] - row[0]) - 1.0).abs() < 0.01)
    );
}

proptest! {
    #[test]
    fn a_plane_has_its_true_height_and_slope_at_any_zoom_and_latitude(
        y in 0.1..0.9, dem_zoom in 8..15_u8, overzoom in 0..10_u8, side in 2..7_u32,
        east in -1.0..1.0, south in -1.0..1.0,
    ) {
        let leaf = TileId::at(DVec2::new(0.3, y), dem_zoom + overzoom).unwrap();
        let (center, side) = (leaf.rect().center(), 1 << side);
        let plane_m = |at: DVec2| (at - center).dot(DVec2::new(east, south)) * metres_per_unit(center.y);
        let store = store_of(&[(leaf.ancestor_at(dem_zoom), 32)], plane_m);
        let window = leaf_data(&store, leaf, dem_zoom, Borders::Extrapolated).window().unwrap();

        // The scale changes by 1.2% from the middle of a zoom 8 tile to its edge.
        for (slopes, expected) in window.slopes(side).iter().zip([east, south]) {
            prop_assert!(slopes.iter().all(|&slope| (f64::from(slope) - expected).abs() < 0.015));
        }
        let expected = grid_of(leaf, side, plane_m);
        for (height_m, expected_m) in window.heights_m(side).iter().zip(expected.heights_m()) {
            prop_assert!((height_m - expected_m).abs() < 0.1);
        }
    }
}

//! The store, its snapshots and true heights.

mod common;

use common::*;
use hypso_elevation::tilecover::glam::DVec2;
use hypso_elevation::tilecover::{DemTile, Priority, Rect, TileId};
use hypso_elevation::*;
use proptest::prelude::*;

fn level(height_m: f64) -> Grid {
    grid_of(TileId::ROOT, 16, |_| height_m)
}

fn dem(z: u8, x: u32, y: u32) -> DemTile {
    DemTile::new(tile(z, x, y))
}

#[test]
fn the_default_budget_holds_192_grids_and_drops_the_least_recently_used() {
    let store = Store::new(Coverage::world(16, 0..=10));
    (0..192).for_each(|x| store.insert(dem(10, x, 0), level(1.0)));
    store.touch([dem(10, 0, 0)]);
    store.insert(dem(10, 192, 0), level(1.0));

    let snapshot = store.snapshot();
    assert_eq!((snapshot.tiles().count(), snapshot.capacity()), (192, 192));
    assert_eq!(store.bytes(), 192 * level(1.0).bytes());
    assert_eq!(
        [0, 1].map(|x| snapshot.state(dem(10, x, 0))),
        [TileState::Loaded, TileState::Pending]
    );
}

#[test]
fn a_snapshot_keeps_its_moment_and_tells_new_data_from_a_new_scale() {
    let store = Store::new(Coverage::world(16, 0..=10));
    store.insert(dem(0, 0, 0), level(100.0));
    let first = store.snapshot();
    store.set_exaggeration(2.0);
    let second = store.snapshot();
    std::thread::scope(|scope| drop(scope.spawn(|| store.insert(dem(1, 0, 0), level(300.0)))));
    let third = store.snapshot();

    assert_eq!(second.changes_since(&first), Changes { tiles: vec![], rescaled: true });
    assert_eq!(
        third.changes_since(&second),
        Changes { tiles: vec![dem(1, 0, 0)], rescaled: false }
    );
    let heights_m = [second, third].map(|snapshot| snapshot.true_height_m(DVec2::splat(0.2)));
    assert_eq!(heights_m, [Some(100.0), Some(300.0)]);
}

#[test]
fn an_absent_tile_falls_back_to_its_ancestor_and_is_not_wanted_again() {
    let store = Store::new(Coverage::world(16, 0..=2));
    store.insert(dem(0, 0, 0), level(100.0));
    let ask = || {
        let mut wanted = Vec::new();
        let want = |tile, _| wanted.push(tile);
        (store.snapshot().true_height_at_zoom_m(DVec2::splat(0.1), 9, want), wanted)
    };
    assert_eq!(ask(), (Some(100.0), vec![dem(2, 0, 0)]));
    store.insert_absent(dem(2, 0, 0));
    assert_eq!(ask(), (Some(100.0), vec![dem(1, 0, 0)]));
}

#[test]
fn a_void_is_filled_from_the_level_above() {
    let store = Store::new(Coverage::world(16, 0..=2));
    let west_only = |at: DVec2| if at.x < 0.25 { 300.0 } else { f64::NAN };
    store.insert(dem(1, 0, 0), grid_of(tile(1, 0, 0), 16, west_only));
    let heights_m = || [0.1, 0.4].map(|x| store.snapshot().true_height_m(DVec2::new(x, 0.2)));
    assert_eq!(heights_m(), [Some(300.0), None]);
    store.insert(dem(0, 0, 0), level(100.0));
    assert_eq!(heights_m(), [Some(300.0), Some(100.0)]);
}

#[test]
fn outside_the_bounds_nothing_is_known() {
    let bounds = Rect::from_degrees([10.0, 40.0, 20.0, 50.0]);
    let store = Store::new(Coverage { bounds, ..Coverage::world(16, 0..=2) });
    store.insert(dem(0, 0, 0), level(0.0));
    let snapshot = store.snapshot();
    assert_eq!(snapshot.true_height_m(bounds.center()), Some(0.0));
    assert_eq!(snapshot.true_height_m(DVec2::splat(0.1)), None);
    assert_eq!(snapshot.true_height_m(DVec2::NAN), None);
    assert_eq!(snapshot.state(dem(2, 0, 0)), TileState::Absent);
}

#[test]
fn a_corner_wants_its_two_edge_neighbours_and_the_diagonal() {
    let store = store_of(&[(tile(3, 7, 2), 16)], |_| 0.0);
    let mut wanted = Vec::new();
    let corner = tile(3, 7, 2).rect().max - 1e-9;
    store
        .snapshot()
        .true_height_at_zoom_m(corner, 3, |tile, priority| wanted.push((tile, priority)));
    let edges = [(dem(3, 0, 2), Priority::Edge), (dem(3, 7, 3), Priority::Edge)];
    assert_eq!(
        wanted,
        [(dem(3, 7, 2), Priority::Own), edges[0], edges[1], (dem(3, 0, 3), Priority::Corner)]
    );
}

proptest! {
    #[test]
    fn a_plane_stays_a_plane_across_tiles_of_any_level_and_size(
        sizes in [4..7_u32, 4..7, 4..7, 4..7], at in near_hub(5),
    ) {
        // Four tiles round the hub. Where one is missing, a coarser one lies under it.
        let plane_m = |at: DVec2| 1e6 * ((at.x + 0.5).fract() - 0.5) - 2e6 * (at.y - HUB.y);
        let tiles = [tile(10, 1023, 383), tile(10, 0, 383), tile(10, 1023, 384), tile(10, 0, 384)];
        let store = store_of(&std::array::from_fn::<_, 4, _>(|i| (tiles[i], 1 << sizes[i])), plane_m);
        // A border is clamped within the half pixel of a coarser neighbour, and exact otherwise.
        let same_size = sizes.iter().all(|&size| size == sizes[0]);
        let tolerance_m = if same_size { 0.001 } else { 3e6 * REACH / 32.0 };
        let height_m = store.snapshot().true_height_m(at).unwrap();
        prop_assert!((f64::from(height_m) - plane_m(at)).abs() < tolerance_m);
    }

    #[test]
    fn remembering_the_last_grid_changes_no_answer(
        store in patchwork(), points in prop::collection::vec(near_hub(0), 40),
    ) {
        let snapshot = store.snapshot();
        let mut sampler = snapshot.sampler();
        for at in points {
            prop_assert_eq!(sampler.true_height_m(at), snapshot.true_height_at_zoom_m(at, 20, |_, _| {}));
        }
    }

    #[test]
    fn a_range_holds_every_height_in_its_node(
        at in near_hub(0), z in 10..24_u8, uv in (0.0..1.0, 0.0..1.0),
    ) {
        let tiles = [(1023, 383), (0, 383), (1023, 384), (0, 384)].map(|(x, y)| (tile(10, x, y), 64));
        let (snapshot, node) = (store_of(&tiles, rough_m).snapshot(), TileId::at(at, z).unwrap());
        let dem = DemTile::new(node.ancestor_at(10));
        let range = snapshot.bounding_leaf_data(node, dem, |_, _| {}).height_range().padded(0.001);
        let height_m = snapshot.true_height_m(node.rect().min + DVec2::from(uv) * node.width()).unwrap();
        prop_assert!((range.min_m..=range.max_m).contains(&height_m));
        // Close up it is tight: no slope here reaches 2.
        prop_assert!(z < 16 || f64::from(range.max_m - range.min_m) < 4.0 * node.width_m());
    }
}

#[test]
fn a_far_ancestor_that_fills_voids_does_not_swell_a_leafs_range() {
    let (store, own) = (Store::new(Coverage::world(16, 0..=10)), dem(10, 512, 512));
    (1..10).for_each(|z| store.insert_absent(DemTile::new(own.id().ancestor_at(z))));
    store.insert(dem(0, 0, 0), level(40.0));
    store.insert(own, grid_of(own.id(), 16, |_| f64::NAN));

    let range = store.snapshot().bounding_leaf_data(own.id(), own, |_, _| {}).height_range();
    let posting_m = own.id().width_m() as f32 / 16.0;
    assert_eq!((range.min_m, range.max_m), (40.0 - posting_m, 40.0 + posting_m));
}

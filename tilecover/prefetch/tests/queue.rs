//! The order in which tiles load.

use std::collections::BTreeMap;
use std::time::Duration;

use hypso_prefetch::Priority::{Corner, Edge, Own};
use hypso_prefetch::glam::DVec2;
use hypso_prefetch::*;
use proptest::prelude::*;

fn tile(z: u8, x: u32, y: u32) -> TileId {
    TileId::new(z, x, y).unwrap()
}

fn drain(queue: &mut Queue) -> Vec<TileId> {
    std::iter::from_fn(|| queue.pop(Duration::ZERO)).collect()
}

fn order(focus: [f64; 2], tiles: [TileId; 2]) -> Vec<TileId> {
    let mut queue = Queue::default();
    queue.set_wanted(tiles.map(|tile| (tile, Own)));
    queue.set_focus(focus.into());
    drain(&mut queue)
}

#[test]
fn the_focus_is_read_when_a_tile_is_taken() {
    let [west, east] = [tile(3, 2, 3), tile(3, 5, 3)];
    assert_eq!(order([0.3, 0.4], [west, east]), [west, east]);
    assert_eq!(order([0.7, 0.4], [west, east]), [east, west]);
}

#[test]
fn a_coarse_tile_over_the_focus_beats_a_fine_one_beside_it() {
    let (coarse, fine) = (tile(1, 0, 0), tile(8, 5, 2));
    assert_eq!(order([0.01, 0.01], [fine, coarse]), [coarse, fine]);
}

#[test]
fn distance_wraps_east_to_west_but_not_north_to_south() {
    let (across, inland) = (tile(4, 15, 0), tile(4, 4, 0));
    assert_eq!(order([0.01, 0.01], [inland, across]), [across, inland]);
    assert_eq!(order([0.01, 0.01], [tile(4, 0, 15), inland])[0], inland);
}

#[test]
fn a_full_queue_sheds_the_lowest_and_then_the_oldest() {
    let mut queue = Queue::new(2);
    queue.set_focus(DVec2::ZERO);
    for (x, priority) in [(0, Edge), (1, Corner), (2, Edge), (3, Own), (4, Corner)] {
        queue.request(tile(4, x, 0), priority);
    }
    assert_eq!(drain(&mut queue), [tile(4, 3, 0), tile(4, 2, 0)]);
}

#[test]
fn what_the_view_has_left_is_dropped_and_what_is_loading_is_not_queued() {
    let [loading, left, new] = [0, 1, 2].map(|x| tile(4, x, 0));
    let mut queue = Queue::default();
    queue.set_wanted([(loading, Own), (left, Edge)]);
    assert_eq!(queue.pop(Duration::ZERO), Some(loading));
    queue.set_wanted([(loading, Own), (new, Corner)]);
    assert_eq!(drain(&mut queue), [new]);
    [loading, new].into_iter().for_each(|tile| queue.finish(tile));
    assert!(queue.is_empty());
}

#[test]
fn a_failed_tile_waits_twice_as_long_each_time() {
    let (mut queue, mut now) = (Queue::default(), Duration::ZERO);
    for wait_ms in [500, 1_000, 2_000] {
        queue.request(TileId::ROOT, Own);
        assert_eq!(queue.pop(now), Some(TileId::ROOT));
        queue.fail(TileId::ROOT, now);
        queue.request(TileId::ROOT, Own);
        now += Duration::from_millis(wait_ms);
        assert_eq!(queue.next_retry(), Some(now));
        assert_eq!(queue.pop(now - Duration::from_millis(1)), None);
    }
    assert_eq!(retry_delay(u32::MAX), Duration::from_secs(64));
}

#[test]
fn neighbours_load_only_within_two_levels_of_the_view() {
    assert_eq!([9, 10, 12, 14].map(|zoom| loads_neighbours(zoom, 12)), [false, true, true, true]);
}

proptest! {
    #[test]
    fn each_tile_comes_out_once_by_its_best_priority_and_then_by_distance(
        requests in prop::collection::vec(
            (0..6_u8, 0.0..1.0, 0.0..1.0, prop::sample::select(vec![Corner, Edge, Own])), 0..80,
        ),
        focus in (-2.0..2.0, 0.0..1.0),
    ) {
        let (mut queue, mut best) = (Queue::default(), BTreeMap::new());
        for (z, x, y, priority) in requests {
            let tile = TileId::at(DVec2::new(x, y), z).unwrap();
            queue.request(tile, priority);
            best.entry(tile).and_modify(|p: &mut Priority| *p = priority.max(*p)).or_insert(priority);
        }
        queue.set_focus(focus.into());
        let mut order = drain(&mut queue);

        let widths = |tile: TileId| {
            let copies = (-4..4).map(|copy| tile.rect().center() + DVec2::X * f64::from(copy));
            copies.map(|at| at.distance(focus.into()) / tile.width()).fold(f64::MAX, f64::min)
        };
        for pair in order.windows(2) {
            let (first, second) = (best[&pair[0]], best[&pair[1]]);
            prop_assert!(first > second || first == second && widths(pair[0]) <= widths(pair[1]) + 1e-9);
        }
        order.sort();
        prop_assert_eq!(order, Vec::from_iter(best.into_keys()));
    }
}

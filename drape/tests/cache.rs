//! Which pages are baked, and what is shown until then.

use std::collections::HashMap;

use hypso_drape::tilecover::glam::DVec2;
use hypso_drape::tilecover::{Cover, TileId};
use hypso_drape::*;
use proptest::prelude::*;

const COMPLETE: Content = Content::Complete { fingerprint: 1 };
const PARTIAL: Content = Content::Partial { fingerprint: 2 };

fn tile(z: u8, x: u32, y: u32) -> TileId {
    TileId::new(z, x, y).unwrap()
}

fn level(z: u8) -> Vec<TileId> {
    (0..1 << (2 * z)).map(|i| tile(z, i % (1 << z), i >> z)).collect()
}

fn cache_with(leaves: &[TileId]) -> PageCache {
    let mut cache = PageCache::new(128);
    cache.plan(leaves, DVec2::ZERO, usize::MAX, |_| COMPLETE);
    cache
}

fn baked(plan: &PagePlan) -> Vec<TileId> {
    plan.jobs().iter().filter(|job| job.bakes).map(|job| job.page.tile).collect()
}

#[test]
fn blank_comes_before_standing_in_and_that_before_stale() {
    let [stale, parent, blank] = [tile(2, 0, 0), tile(2, 1, 0), tile(2, 3, 3)];
    let [near, far] = [tile(3, 2, 0), tile(3, 3, 1)];
    let mut cache = cache_with(&[stale, parent]);
    let plan = cache.plan(&[stale, far, near, blank], DVec2::ZERO, 9, |_| Content::new(5, true));
    assert_eq!(baked(plan), [blank, near, far, stale]);
}

#[test]
fn a_still_camera_bakes_nothing() {
    let mut cache = cache_with(&level(2));
    let plan = cache.plan(&level(2), DVec2::ZERO, 9, |_| COMPLETE);
    assert!(plan.jobs().is_empty() && plan.is_settled());
}

#[test]
fn descendants_seed_a_page_at_any_depth_and_a_seed_is_never_a_source() {
    let mut cache = cache_with(&level(3));
    let plan = cache.plan(&level(1), DVec2::ZERO, 9, |_| Content::Empty);
    assert!(baked(plan).is_empty() && plan.jobs().iter().all(|job| plan.seeds(job).len() == 16));

    let plan = cache.plan(&[TileId::ROOT], DVec2::ZERO, 9, |_| PARTIAL);
    let seeds = plan.seeds(&plan.jobs()[0]);
    assert!(
        baked(plan).is_empty() && seeds.len() == 64 && seeds.iter().all(|page| page.tile.z() == 3)
    );
}

#[test]
fn an_empty_bake_is_no_picture() {
    let mut cache = PageCache::new(4);
    let plan = cache.plan(&[TileId::ROOT], DVec2::ZERO, 9, |_| Content::Empty);
    assert_eq!((plan.jobs(), plan.shown()), (&[][..], &[None][..]));
}

#[test]
fn an_incomplete_bake_never_replaces_a_complete_picture() {
    let mut cache = cache_with(&[tile(1, 0, 0)]);
    let leaves = [tile(1, 0, 0), tile(1, 1, 1)];
    assert_eq!(baked(cache.plan(&leaves, DVec2::ZERO, 9, |_| PARTIAL)), [tile(1, 1, 1)]);
    let plan = cache.plan(&[tile(2, 0, 0)], DVec2::ZERO, 9, |_| PARTIAL);
    assert!(plan.jobs().is_empty() && plan.shown()[0].unwrap().tile == tile(1, 0, 0));
}

#[test]
fn a_partial_bake_fills_only_the_gaps_between_complete_pages() {
    let mut cache = cache_with(&[tile(1, 0, 0)]);
    let plan = cache.plan(&[TileId::ROOT], DVec2::ZERO, 9, |_| PARTIAL);
    assert!(plan.jobs()[0].bakes && plan.seeds(&plan.jobs()[0])[0].tile == tile(1, 0, 0));
    assert!(cache.plan(&[TileId::ROOT], DVec2::ZERO, 9, |_| PARTIAL).jobs().is_empty());
}

proptest! {
    #[test]
    fn no_leaf_is_ever_blank_and_every_view_settles_within_the_budget(
        views in prop::collection::vec(
            (prop::collection::vec((0..5_u8, 0.0..1.0, 0.0..1.0), 1..4), 1..6_usize, 1..8_usize, 0..3_u64),
            1..8,
        ),
    ) {
        // What each slot's texture would really hold: its tile, and the fingerprint if it was baked.
        let (mut cache, mut textures) = (PageCache::new(48), HashMap::new());
        for (index, (tiles, max_bakes, frames, fingerprint)) in views.iter().enumerate() {
            let tiles = tiles.iter().map(|&(z, x, y)| TileId::at(DVec2::new(x, y), z).unwrap().into());
            let leaves: Vec<_> = Cover::from_tiles(tiles).leaves().iter().map(|leaf| leaf.id).collect();
            let is_last = index + 1 == views.len();
            for _ in 0..if is_last { leaves.len() + 1 } else { *frames } {
                let plan = cache.plan(&leaves, DVec2::ZERO, *max_bakes, |_| Content::new(*fingerprint, true));
                prop_assert!(baked(plan).len() <= *max_bakes);
                for job in plan.jobs() {
                    for seed in plan.seeds(job) {
                        prop_assert!(matches!(textures[&seed.slot], (tile, Some(_)) if tile == seed.tile));
                    }
                    prop_assert!(job.page.slot < 48);
                    textures.insert(job.page.slot, (job.page.tile, job.bakes.then_some(*fingerprint)));
                }
                for (leaf, page) in leaves.iter().zip(plan.shown()) {
                    prop_assert!(page.is_some_and(|page| page.tile.contains(*leaf) && textures[&page.slot].0 == page.tile));
                }
            }
            if is_last {
                prop_assert!(cache.last_plan().is_settled());
                for (leaf, page) in leaves.iter().zip(cache.last_plan().shown()) {
                    prop_assert_eq!(textures[&page.unwrap().slot], (*leaf, Some(*fingerprint)));
                }
            }
        }
    }
}

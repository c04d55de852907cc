//! Budgets, pace and layer order.

use std::time::Duration;

use hypso_drape::LayerKind::{Draped, Live};
use hypso_drape::*;
use proptest::prelude::*;

const MS: Duration = Duration::from_millis(1);

#[test]
fn the_default_budget_grows_with_the_picture() {
    assert_eq!(PageBudget::default_bytes([1280, 720]), 96_000_000);
    assert_eq!(PageBudget::default_bytes([3840, 2160]), 64 * 3840 * 2160);
    let side_px = |size| PageBudget::new(PageBudget::default_bytes(size), 6, size).side_px;
    assert_eq!([[1280, 720], [3840, 2160]].map(side_px), [256, 512]);
}

#[test]
fn bakes_are_limited_in_time_and_count_but_never_to_none() {
    let bakes = |mode: LoadMode, motion, cost| mode.max_bakes(motion, cost);
    assert_eq!(bakes(LoadMode::Quality, Motion::Moving, 2 * MS), 8);
    assert_eq!(bakes(LoadMode::Quality, Motion::AtRest, 2 * MS), 30);
    assert_eq!(bakes(LoadMode::Balanced, Motion::AtRest, Duration::ZERO), 16);
    assert_eq!(bakes(LoadMode::Performance, Motion::AtRest, MS), 4);
    assert_eq!(bakes(LoadMode::Balanced, Motion::Moving, 500 * MS), 1);
    assert_eq!([LoadMode::Balanced, LoadMode::Performance].map(LoadMode::max_tiles), [32, 8]);
}

#[test]
fn a_camera_rests_300_ms_after_it_moved() {
    let mut pace = Pace::default();
    pace.moved(1_000 * MS);
    assert_eq!([1_299, 1_300].map(|ms| pace.motion(ms * MS)), [Motion::Moving, Motion::AtRest]);
}

#[test]
fn past_two_masks_a_live_layer_draws_on_top() {
    let cuts = StackCuts::new([Draped, Live, Live, Draped, Live, Draped, Live, Draped]);
    assert_eq!(cuts.mask_starts(), [3, 5]);
    assert_eq!([1, 2, 4, 6].map(|layer| cuts.mask_over(layer)), [Some(0), Some(0), Some(1), None]);
    assert!(StackCuts::new([Draped, Draped, Live]).mask_starts().is_empty());
}

proptest! {
    #[test]
    fn pages_fit_their_budget_with_room_for_the_previous_generation(
        bytes in 100_000..4_000_000_000_u64, texel_bytes in 4..16_u32, size in [1..9_000_u32, 1..9_000],
    ) {
        let budget = PageBudget::new(bytes, texel_bytes, size);
        let texels: u64 = (0..=budget.side_px.ilog2()).map(|mip| u64::from(budget.side_px >> mip).pow(2)).sum();
        prop_assert!(texels * u64::from(texel_bytes) * budget.slots as u64 <= bytes);
        prop_assert!(budget.max_leaves() >= 1 && 4 * budget.max_leaves() <= 3 * budget.slots);
    }

    #[test]
    fn the_bake_zoom_lags_by_half_a_level_at_most_and_rests_with_no_history(
        steps in prop::collection::vec(-0.4..0.4, 1..40),
    ) {
        let (mut bake_zoom, mut zoom) = (BakeZoom::default(), 12.0_f64);
        for step in steps {
            zoom += step;
            let baked = bake_zoom.follow(zoom, Motion::Moving);
            prop_assert!((baked - zoom).abs() <= 0.5 && (baked * 4.0).fract() == 0.0);
        }
        let rested = bake_zoom.follow(zoom, Motion::AtRest);
        prop_assert!((rested - zoom).abs() <= 0.125);
        prop_assert_eq!(rested, BakeZoom::default().follow(zoom, Motion::Moving));
    }
}

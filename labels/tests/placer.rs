//! Which labels show.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use hypso_labels::tilecover::glam::{DVec2, Vec2};
use hypso_labels::tilecover::{LonLat, Pinhole, Ray, Rect, View, metres_per_unit};
use hypso_labels::*;
use proptest::prelude::*;

const MS: Duration = Duration::from_millis(1);

/// From above, one pixel is one metre.
const DEPTH_M: f64 = 900.0;

/// The place under a pixel of the view from above.
fn at(x: f64, y: f64) -> DVec2 {
    0.5 + DVec2::new(x - 400.0, y - 300.0) / metres_per_unit(0.5)
}

fn label(key: u64, x: f64, y: f64) -> Label {
    Label { order: key, ..Label::new(key, at(x, y), Part::boxed([-20.0, -8.0], [20.0, 8.0])) }
}

fn seen_from(pinhole: impl Fn(Pinhole) -> Pinhole, sets: Vec<Vec<Label>>) -> LabelView<()> {
    let view =
        View::new(pinhole(Pinhole::above(LonLat::default(), DEPTH_M, [800.0, 600.0]))).unwrap();
    let set = |labels: Vec<Label>| {
        Arc::new(LabelSet::new(labels.into_iter().map(|label| (label, ())).collect())).into()
    };
    LabelView::new(view, DEPTH_M, sets.into_iter().map(set).collect())
}

fn scene(sets: Vec<Vec<Label>>) -> LabelView<()> {
    seen_from(|above| above, sets)
}

fn level() -> Terrain<impl FnMut(DVec2, &Label) -> Option<f32>, impl FnMut(Ray, &Label) -> bool> {
    Terrain { ground_m: |_, _: &Label| Some(0.0), is_hidden: |_, _: &Label| false }
}

fn settled(scene: &LabelView<()>) -> Placer<()> {
    let mut placer = Placer::default();
    placer.settle(scene, &mut level());
    placer
}

fn keys(placer: &Placer<()>) -> Vec<u64> {
    placer.shown().map(|shown| shown.label().key).collect()
}

fn with_part(mut label: Label, change: impl Fn(&mut Part)) -> Label {
    label.parts.iter_mut().flatten().for_each(change);
    label
}

#[test]
fn padding_and_overlap_rules_decide_between_neighbours() {
    let pair = |first: Label, second: Label| keys(&settled(&scene(vec![vec![first, second]])));
    assert_eq!(pair(label(1, 100.0, 100.0), label(2, 143.0, 100.0)), [1]);
    assert_eq!(pair(label(1, 100.0, 100.0), label(2, 145.0, 100.0)), [1, 2]);
    assert_eq!(
        pair(
            label(1, 100.0, 100.0),
            with_part(label(2, 110.0, 100.0), |part| part.may_overlap = true)
        ),
        [1, 2]
    );
    assert_eq!(
        pair(
            with_part(label(1, 100.0, 100.0), |part| part.takes_no_room = true),
            label(2, 110.0, 100.0)
        ),
        [1, 2]
    );
    assert_eq!(pair(Label { rank: 1, ..label(1, 100.0, 100.0) }, label(2, 110.0, 100.0)), [2]);
    let repeating = |x| Label { repeat_px: 200.0, ..label(1, x, 100.0) };
    assert_eq!([299.0, 301.0].map(|x| pair(repeating(100.0), repeating(x)).len()), [1, 2]);
}

#[test]
fn a_crowded_label_tries_its_other_anchors_and_then_drops_an_optional_part() {
    let crowded = |shifts: &[Vec2], is_optional| {
        let text = Part {
            is_optional,
            ..Part::new(Shape::Box {
                min: Vec2::splat(-8.0),
                max: Vec2::splat(8.0),
                shifts: shifts.into(),
            })
        };
        let label = Label {
            parts: [Some(text), Some(Part::boxed([-3.0; 2], [3.0; 2]))],
            ..label(2, 100.0, 130.0)
        };
        let placer = settled(&scene(vec![vec![self::label(1, 100.0, 100.0), label]]));
        placer.shown().nth(1).map(|shown| (shown.shift().y, shown.opacities()))
    };
    let [up, down] = [Vec2::Y * -20.0, Vec2::Y * 20.0];
    assert_eq!(crowded(&[up, down], false), Some((20.0, [1.0, 1.0])));
    assert_eq!(crowded(&[up], true), Some((-20.0, [0.0, 1.0])));
    assert_eq!(crowded(&[up], false), None);
}

#[test]
fn a_label_from_another_tile_neither_doubles_nor_blinks() {
    let overlapping = |x| vec![with_part(label(7, x, 100.0), |part| part.may_overlap = true)];
    let mut placer = settled(&scene(vec![overlapping(100.0), overlapping(101.0)]));
    assert_eq!(keys(&placer), [7]);
    let finer = scene(vec![overlapping(103.0)]);
    for frame in 0..30 {
        placer.update(&finer, &mut level(), frame * 16 * MS, true, || false);
        assert_eq!(Vec::from_iter(placer.shown().map(|shown| shown.opacities()[0])), [1.0]);
    }
    assert!((placer.shown().next().unwrap().pixel().x - 103.0).abs() < 1e-3);
}

#[test]
fn in_motion_a_label_on_screen_is_favoured_and_at_rest_it_is_not() {
    let mut placer = settled(&scene(vec![vec![label(2, 100.0, 100.0)]]));
    let both = scene(vec![vec![label(1, 110.0, 100.0), label(2, 100.0, 100.0)]]);
    (0..40).for_each(|frame| placer.update(&both, &mut level(), frame * 16 * MS, true, || false));
    assert_eq!(keys(&placer), [2]);
    (40..50).for_each(|frame| placer.update(&both, &mut level(), frame * 16 * MS, false, || false));
    assert!(
        placer.is_busy() && placer.shown().all(|shown| (shown.opacities()[0] - 0.5).abs() < 0.03)
    );
    (50..70).for_each(|frame| placer.update(&both, &mut level(), frame * 16 * MS, false, || false));
    assert!(keys(&placer) == [1] && !placer.is_busy());
}

#[test]
fn in_motion_rays_are_rationed_and_a_hidden_label_starts_to_fade_within_100_ms() {
    let (rays, hides) = (Cell::new(0), Cell::new(false));
    let mut terrain = Terrain {
        ground_m: |_, _: &Label| Some(0.0),
        is_hidden: |_, _: &Label| {
            rays.set(rays.get() + 1);
            hides.get()
        },
    };
    let mut scene = scene(vec![vec![label(1, 100.0, 100.0)]]);
    let mut placer = settled(&scene);
    let mut opacity_at = |frame: u32| {
        scene.focus_depth_m += 1.0;
        placer.update(&scene, &mut terrain, 10 * frame * MS, true, || false);
        placer.shown().next().unwrap().opacities()[0]
    };
    assert!((0..=40).all(|frame| opacity_at(frame) == 1.0));
    // Four of its own, and one in each of three passes.
    assert_eq!(rays.get(), 7);
    hides.set(true);
    assert!((41..=51).map(opacity_at).last() < Some(1.0));
}

#[test]
fn far_labels_cost_no_sample_and_only_changed_ground_is_sampled_again() {
    let ahead = |key, north_m: f64| label(key, 400.0 + 60.0 * key as f64, 300.0 - north_m);
    let scene = seen_from(
        |above| Pinhole { pitch_rad: 1.2, ..above },
        vec![vec![ahead(1, 2_000.0), ahead(2, 4_000.0), ahead(3, 5_000.0)]],
    );
    let (samples, mut placer) = (Cell::new(0), Placer::default());
    let mut terrain = Terrain {
        ground_m: |_, _: &Label| Some(0.0).inspect(|_| samples.set(samples.get() + 1)),
        is_hidden: |_, _: &Label| false,
    };
    placer.settle(&scene, &mut terrain);
    assert_eq!((keys(&placer), samples.get()), (vec![1, 2], 2));
    placer.ground_changed(&Rect { min: at(0.0, -1_800.0), max: at(800.0, -1_600.0) });
    placer.settle(&scene, &mut terrain);
    assert_eq!(samples.get(), 3);
}

#[test]
fn a_ridge_hides_what_is_behind_it_and_that_takes_no_room() {
    // A wall 500 m high stands 1 km north of the eye. Its top is level with sight at 1,500 m.
    let from_the_wall_m = |world: DVec2| (world.y - at(0.0, -700.0).y) * metres_per_unit(0.5);
    let is_hidden = |ray: Ray, _: &Label| {
        let t = from_the_wall_m(ray.origin.truncate()) / -(ray.direction.y * metres_per_unit(0.5));
        t < 1.0 && ray.at(t).z < 500.0
    };
    let ground_m = |world: DVec2, _: &Label| {
        Some(if from_the_wall_m(world).abs() < 1.0 { 500.0 } else { 0.0 })
            .filter(|_| world.x > at(0.0, 0.0).x)
    };
    let shown = |labels| {
        let mut placer = Placer::default();
        placer.settle(
            &seen_from(|above| Pinhole { pitch_rad: 1.2, ..above }, vec![labels]),
            &mut Terrain { ground_m, is_hidden },
        );
        keys(&placer)
    };
    let (behind, summit) = (label(1, 400.0, -1_850.0), label(2, 400.0, -700.0));
    assert_eq!(shown(vec![behind.clone(), summit, label(3, -100.0, -3_000.0)]), [2]);
    assert_eq!(shown(vec![Label { altitude: Altitude::OverGround(200.0), ..behind.clone() }]), [1]);
    assert_eq!(
        shown(vec![Label {
            parts: [Some(Part::boxed([-20.0, -40.0], [20.0, -24.0])), None],
            ..behind
        }]),
        [1]
    );
}

#[test]
fn a_line_label_follows_the_relief_and_reads_from_left_to_right() {
    let along = |points: &[DVec2], length_px: f32| {
        let path = Path {
            points: points.into(),
            segment: 0,
            size_px: Vec2::new(length_px, 12.0),
            max_bend_rad: 0.7,
            keeps_upright: true,
        };
        let label = Label::new(1, at(400.0, -1_900.0), Part::new(Shape::Path(path)));
        let (mut placer, scene) = (
            Placer::default(),
            seen_from(|above| Pinhole { pitch_rad: 1.2, ..above }, vec![vec![label]]),
        );
        let hill_m = |world: DVec2| {
            Some((60.0 - 0.25 * (world.x - 0.5).abs() * metres_per_unit(0.5)) as f32)
        };
        placer.settle(
            &scene,
            &mut Terrain {
                ground_m: |world, _: &Label| hill_m(world),
                is_hidden: |_, _: &Label| false,
            },
        );
        placer
            .shown()
            .next()
            .map(|shown| [-30.0, 0.0, 30.0].map(|along_px| shown.path().unwrap().at(along_px).0))
    };
    let [left, middle, right] = along(&[at(700.0, -1_900.0), at(100.0, -1_900.0)], 100.0).unwrap();
    assert!(
        left.x < right.x
            && (left.y - middle.y - 6.7).abs() < 0.5
            && (left.y - right.y).abs() < 0.01
    );
    assert_eq!(along(&[at(700.0, -1_900.0), at(100.0, -1_900.0)], 400.0), None);
    assert_eq!(
        along(&[at(700.0, -1_900.0), at(380.0, -1_900.0), at(700.0, -1_700.0)], 100.0),
        None
    );
}

#[test]
fn stubs_lie_on_their_levels_with_uphill_on_their_left() {
    let cone_m = |at: DVec2| 2_000.0 - 1_500.0 * at.distance(DVec2::new(0.45, 0.6));
    let stubs = contour_stubs(100.0, |at| Some(cone_m(at)));
    assert!(stubs.len() >= 14 && contour_stubs(100.0, |_| Some(300.0)).is_empty());
    for ContourStub { level_m, points } in stubs {
        assert!(
            level_m % 100.0 == 0.0
                && points.iter().all(|&point| (cone_m(point) - level_m).abs() < 0.01)
        );
        assert!(
            points.windows(2).all(|pair| cone_m(pair[0] - (pair[1] - pair[0]).perp()) > level_m)
        );
    }
}

fn crowd() -> impl Strategy<Value = Vec<Label>> {
    let one = (0..150_u64, 0..3_u32, 0..4_u64, -50.0..850.0, -50.0..650.0);
    prop::collection::vec(
        one.prop_map(|(key, rank, order, x, y)| Label { rank, order, ..label(key, x, y) }),
        0..400,
    )
}

fn places(placer: &Placer<()>) -> Vec<(u64, Vec2)> {
    placer.shown().map(|shown| (shown.label().key, shown.pixel())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_two_overlap_and_none_is_left_out_but_for_a_better_one(labels in crowd()) {
        let placer = settled(&scene(vec![labels.clone()]));
        let overlap = |a: DVec2, b: DVec2, slack: f64| ((a - b).abs() * metres_per_unit(0.5)).cmplt(DVec2::new(44.0, 20.0) + slack).all();
        let placed = Vec::from_iter(placer.shown().map(|shown| shown.label()));
        for (index, label) in placed.iter().enumerate() {
            prop_assert!(placed[..index].iter().all(|other| !overlap(label.anchor, other.anchor, -1e-3)));
        }
        for label in labels.iter().filter(|label| (at(0.0, 0.0).cmplt(label.anchor) & label.anchor.cmplt(at(800.0, 600.0))).all()) {
            let is_as_good = |other: &&Label| (other.rank, other.order) <= (label.rank, label.order);
            prop_assert!(placed.iter().any(|other| is_as_good(other) && overlap(label.anchor, other.anchor, 1e-3)));
        }
    }

    #[test]
    fn neither_the_order_of_input_nor_any_slicing_matters(
        (labels, shuffled) in crowd().prop_flat_map(|labels| (Just(labels.clone()), Just(labels).prop_shuffle())),
        set_len in 1..200_usize, stops in any::<u64>(),
    ) {
        let (mut placer, split) = (Placer::default(), scene(shuffled.chunks(set_len).map(Vec::from).collect()));
        let mut looks = 0;
        for frame in 0..60 {
            placer.update(&split, &mut level(), frame * 16 * MS, false, || { looks += 1; stops >> (looks % 64) & 1 == 1 });
        }
        prop_assert!(!placer.is_busy());
        prop_assert_eq!(places(&placer), places(&settled(&scene(vec![labels]))));
    }

    #[test]
    fn a_moving_camera_cannot_starve_a_pass(labels in crowd()) {
        let (mut placer, mut scene) = (Placer::default(), scene(vec![labels]));
        let expected = keys(&settled(&scene)).len();
        for frame in 0..30 {
            scene.view = View::new(Pinhole { bearing_rad: 1e-4 * f64::from(frame), ..*scene.view.pinhole() }).unwrap();
            placer.update(&scene, &mut level(), frame * 16 * MS, true, || true);
        }
        prop_assert!(2 * keys(&placer).len() >= expected);
    }

    #[test]
    fn the_duty_holds_at_any_frame_rate(frame_us in 500..100_000_u64) {
        let (mut duty, times) = (Duty::default(), (0..1_000_000).step_by(frame_us as usize).map(Duration::from_micros));
        let spent = Vec::from_iter(times.map(|now| { let time = duty.allowance(now); duty.spend(time); time }));
        prop_assert!(spent.iter().all(|&time| time <= 2 * MS) && (19 * MS..=90 * MS).contains(&spent.iter().sum()));
    }
}

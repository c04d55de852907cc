//! The switch between 2D and 3D.

use std::time::Duration;

use hypso_camera::*;
use proptest::prelude::*;

const MS: Duration = Duration::from_millis(1);

fn rig(zoom: f64, pitch_deg: f64) -> Rig {
    let orbit = Orbit { zoom, pitch_deg, ..Orbit::default() };
    let mut rig = Rig::new(Camera::new(orbit, Viewport::new(800, 600, 1.0).unwrap()).unwrap());
    rig.jump_to(orbit).unwrap();
    rig
}

fn flat(mode: FlatMode) -> Switch {
    let mut switch = Switch::default();
    switch.mode = mode;
    switch.set_flat(true);
    [0, 300].into_iter().for_each(|ms| switch.update(ms * MS, true));
    switch
}

/// Whether the switch ends up flat over 4 km of relief.
fn ends_flat(switch: &mut Switch, rig: &Rig) -> bool {
    switch.judge(rig, 4_000.0);
    (0..4).for_each(|second| switch.update(second * 1_000 * MS, true));
    switch.phase() == Phase::Flat
}

#[test]
fn the_rule_has_hysteresis_in_pitch_and_in_parallax() {
    let mut switch = Switch::default();
    switch.auto = AutoFlatten::default();
    assert_eq!(
        [3.0, 1.9, 3.9, 4.1].map(|pitch| ends_flat(&mut switch, &rig(13.0, pitch))),
        [false, true, true, false]
    );
    // The parallax is 2 px at zoom 6.14, and 3 px at 6.72.
    assert_eq!(
        [6.2, 6.1, 6.7, 6.8].map(|zoom| ends_flat(&mut switch, &rig(zoom, 50.0))),
        [false, true, true, false]
    );
}

#[test]
fn the_rule_waits_for_a_placed_camera_and_releases_only_what_it_set() {
    let mut switch = Switch::default();
    switch.auto = AutoFlatten::default();
    assert!(!ends_flat(&mut switch, &Rig::new(*rig(0.0, 0.0).camera())));
    assert!(ends_flat(&mut switch, &rig(0.0, 0.0)));
    switch.auto = AutoFlatten::OFF;
    assert!(!ends_flat(&mut switch, &rig(0.0, 0.0)));
    switch.set_flat(true);
    assert!(ends_flat(&mut switch, &rig(13.0, 60.0)));
}

#[test]
fn a_flat_map_warms_until_its_tiles_come_or_for_2500_ms() {
    for (has_tiles, rises_at_ms) in [(true, 1_016), (false, 3_500)] {
        let mut switch = flat(FlatMode::Unloaded);
        switch.set_flat(false);
        switch.update(1_000 * MS, true);
        assert_eq!(switch.next_update(1_000 * MS), Some(3_500 * MS));
        switch.update((rises_at_ms - 1) * MS, false);
        assert_eq!(
            (switch.phase(), switch.rise(), switch.loads_terrain()),
            (Phase::Warming, 0.0, true)
        );
        [0, 250].into_iter().for_each(|ms| switch.update((rises_at_ms + ms) * MS, has_tiles));
        assert_eq!((switch.phase(), switch.rise()), (Phase::Ramping, 0.5));
    }
}

#[test]
fn a_map_that_keeps_its_tiles_rises_at_once() {
    let mut switch = flat(FlatMode::Loaded);
    assert!(switch.phase() == Phase::Flat && switch.loads_terrain());
    switch.set_flat(false);
    [1_000, 1_500].into_iter().for_each(|ms| switch.update(ms * MS, false));
    assert_eq!((switch.phase(), switch.next_update(1_500 * MS)), (Phase::Terrain, None));
}

#[test]
fn manual_control_waits_for_tiles_and_outranks_the_rule() {
    let mut switch = flat(FlatMode::Unloaded);
    switch.auto = AutoFlatten::default();
    switch.set_rise(0.3);
    switch.update(1_000 * MS, false);
    assert_eq!((switch.phase(), switch.rise()), (Phase::Warming, 0.0));
    assert!(!ends_flat(&mut switch, &rig(0.0, 0.0)));
    assert_eq!((switch.phase(), switch.rise()), (Phase::Manual, 0.3));
    switch.set_flat(false);
    assert!(ends_flat(&mut switch, &rig(0.0, 0.0)));
}

proptest! {
    #[test]
    fn the_ground_never_jumps_and_never_stands_without_its_tiles_wanted(
        frames in prop::collection::vec((prop::option::weighted(0.1, any::<bool>()), any::<bool>()), 1..200),
    ) {
        let mut switch = Switch::default();
        for (index, (flat, has_tiles)) in (0..).zip(frames) {
            let before = switch.rise();
            flat.into_iter().for_each(|flat| switch.set_flat(flat));
            switch.update(index * 16 * MS, has_tiles);
            // The ramp's steepest part is 1.5 times its mean.
            prop_assert!((switch.rise() - before).abs() <= 1.5 * 16.0 / 300.0);
            prop_assert!(switch.rise() == 0.0 || switch.loads_terrain());
        }
    }
}

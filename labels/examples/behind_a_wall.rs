//! Places a row of names a few at a time, as a frame's budget allows, with a wall in front of some.

use std::sync::Arc;
use std::time::Duration;

use hypso_labels::tilecover::{LonLat, Pinhole, Ray, View, ViewError};
use hypso_labels::{Label, LabelSet, LabelView, Part, Placer, Terrain};

fn main() -> Result<(), ViewError> {
    let farms = (-20..20).map(|index: i32| {
        let place = LonLat::new(0.002 * f64::from(index), 0.0);
        (Label::new(index as u64, place.to_world(), Part::boxed([-30.0, -8.0], [30.0, 8.0])), index)
    });
    let view = View::new(Pinhole::above(LonLat::default(), 10_000.0, [800.0, 600.0]))?;
    let scene =
        LabelView::new(view, 10_000.0, vec![Arc::new(LabelSet::new(farms.collect())).into()]);

    // An engine casts the ray at its terrain. Here, all that is east of the eye is hidden.
    let mut terrain = Terrain {
        ground_m: |_, _: &Label| Some(0.0),
        is_hidden: |ray: Ray, _: &Label| ray.direction.x > 0.0,
    };

    let (mut placer, mut now) = (Placer::default(), Duration::ZERO);
    while now.is_zero() || placer.is_busy() {
        now += Duration::from_millis(16);
        let is_out_of_time = || true;
        placer.update(&scene, &mut terrain, now, false, is_out_of_time);
    }
    for shown in placer.shown() {
        println!("farm {} at {:.0}", shown.payload(), shown.pixel());
    }
    assert!(placer.shown().count() > 2 && placer.shown().all(|shown| *shown.payload() <= 0));
    Ok(())
}

//! Flies from one valley to the next, and prints how the eye keeps clear of the ridge between.

use std::time::Duration;

use hypso_camera::tilecover::LonLat;
use hypso_camera::tilecover::glam::DVec2;
use hypso_camera::{Camera, CameraError, Orbit, Rig, Viewport};

fn main() -> Result<(), CameraError> {
    // `None` would mean that the ground there has not loaded.
    let mut ground_m = |world: DVec2| {
        Some((3_000.0 - 60_000.0 * (LonLat::from_world(world).lon_deg - 10.05).abs()).max(600.0))
    };
    let valley = |lon_deg| Orbit {
        center: LonLat::new(lon_deg, 46.0),
        zoom: 15.0,
        pitch_deg: 70.0,
        ..Orbit::default()
    };

    let mut rig = Rig::new(Camera::new(valley(10.0), Viewport::new(1280, 720, 1.0)?)?);
    rig.update(Duration::ZERO, &mut ground_m);
    rig.fly_to(valley(10.1), Duration::from_secs(3))?;
    for now in (0..=12).map(|step| Duration::from_millis(250 * step)) {
        let camera = rig.update(now, &mut ground_m);
        let clearance_m = camera.clearance_m().expect("the ground is known");
        println!(
            "{now:>6?}: the eye is at {:.0} m, {clearance_m:.0} m over the ground",
            camera.eye().z
        );
        assert!(clearance_m > 0.0);
    }
    Ok(())
}

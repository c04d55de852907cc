use std::time::SystemTime;

use chrono::{DateTime, Utc};
use hypso_render::Sun;
use solar_positioning::{Location, SolarPositions};

use crate::LonLat;

/// The place counts in steps of this, so that a pan does not cast every shadow again.
const STEP_DEG: f64 = 0.125;
/// How far the Earth's turning lags the clock. A minute off would move the sun by 0.001°.
const DELTA_T_S: f64 = 69.0;

/// The sun over `place` at `time`. `None` outside the years -2000 to 6000.
pub fn sun_at(time: SystemTime, place: LonLat) -> Option<Sun> {
    let [longitude, latitude] = [place.wrapped().lon_deg, place.lat_deg]
        .map(|degrees| (degrees / STEP_DEG).round() * STEP_DEG);
    let position = SolarPositions::new()
        .at(&DateTime::<Utc>::from(time), Location { latitude, longitude }, 0.0, DELTA_T_S, None)
        .ok()?;
    Some(Sun::new(position.azimuth(), position.elevation_angle()))
}

#[test]
fn at_noon_in_midsummer_the_sun_is_due_south_and_high() {
    let noon = DateTime::parse_from_rfc3339("2026-06-21T12:02:00Z").unwrap();
    let sun = sun_at(noon.into(), LonLat::new(0.0, 51.5)).unwrap();
    assert!(
        (sun.azimuth_deg - 180.0).abs() < 0.3
            && (sun.altitude_deg - (90.0 - 51.5 + 23.44)).abs() < 0.05,
        "{sun:?}"
    );
}

use std::ops::RangeInclusive;

use hypso_tilecover::LonLat;

use crate::CameraError;
use crate::error::check;

/// The zooms that a camera can have.
pub const ZOOM_RANGE: RangeInclusive<f64> = -2.0..=24.0;

/// A camera as MapLibre gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Orbit {
    /// The place in the middle of the picture.
    pub center: LonLat,
    /// At the centre, the world is `512 * 2^zoom` logical pixels wide.
    pub zoom: f64,
    /// The angle from straight down, up to 180.
    pub pitch_deg: f64,
    /// The compass direction that is up in the picture, clockwise from north.
    pub bearing_deg: f64,
    /// The turn about the line of sight.
    pub roll_deg: f64,
}

impl Orbit {
    /// Checks each value, and names the first that is out of range.
    pub fn check(&self) -> Result<(), CameraError> {
        check_place(self.center)?;
        check("zoom", self.zoom, ZOOM_RANGE)?;
        check("pitch", self.pitch_deg, 0.0..=180.0)?;
        check("bearing", self.bearing_deg, -36_000.0..=36_000.0)?;
        check("roll", self.roll_deg, -36_000.0..=36_000.0).map(drop)
    }
}

pub(crate) fn check_place(place: LonLat) -> Result<(), CameraError> {
    check("longitude", place.lon_deg, -360.0..=360.0)?;
    // The end of the mercator world, as it is usually rounded.
    check("latitude", place.lat_deg, -85.051_129..=85.051_129).map(drop)
}

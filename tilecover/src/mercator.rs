use std::f64::consts::{PI, TAU};

use glam::DVec2;

/// The radius of the sphere that MapLibre measures on: the IUGG mean, not the equatorial radius.
pub const MEAN_EARTH_RADIUS_M: f64 = 6_371_008.8;

/// The latitude at which the square Web Mercator world ends.
pub const MAX_LATITUDE_DEG: f64 = 85.051_128_779_806_6;

/// A place on Earth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LonLat {
    /// Degrees east of Greenwich. Beyond ±180 it names a copy of the world.
    pub lon_deg: f64,
    /// Degrees north of the equator.
    pub lat_deg: f64,
}

impl LonLat {
    /// The place at this longitude and latitude.
    pub const fn new(lon_deg: f64, lat_deg: f64) -> Self {
        Self { lon_deg, lat_deg }
    }

    /// The place at a world position.
    pub fn from_world(world: DVec2) -> Self {
        Self::new(world.x * 360.0 - 180.0, (PI - TAU * world.y).sinh().atan().to_degrees())
    }

    /// The world position. Past [`MAX_LATITUDE_DEG`], y leaves `0..1`.
    #[inline]
    pub fn to_world(self) -> DVec2 {
        let sin_lat = self.lat_deg.to_radians().sin();
        let northing = 0.5 * ((1.0 + sin_lat) / (1.0 - sin_lat)).ln();
        DVec2::new((self.lon_deg + 180.0) / 360.0, 0.5 - northing / TAU)
    }

    /// The same place with its longitude in `-180..180`.
    pub fn wrapped(self) -> Self {
        Self::new(self.lon_deg - 360.0 * ((self.lon_deg + 180.0) / 360.0).floor(), self.lat_deg)
    }
}

/// The metres of ground that one world unit spans at `world_y`: the length of that parallel.
pub fn metres_per_unit(world_y: f64) -> f64 {
    TAU * MEAN_EARTH_RADIUS_M / (PI - TAU * world_y).cosh()
}

/// `world` in the copy of the world that puts it nearest `reference`.
///
/// ```
/// use hypso_tilecover::nearest_copy;
///
/// assert_eq!(nearest_copy([0.875, 0.5].into(), [0.125, 0.25].into()), [-0.125, 0.5].into());
/// ```
#[inline]
pub fn nearest_copy(world: DVec2, reference: DVec2) -> DVec2 {
    // `round` is a call on plain x86-64, and hardly ever needed.
    let offset = world.x - reference.x;
    if offset.abs() < 0.5 { world } else { world.with_x(world.x - offset.round()) }
}

/// An upright rectangle of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The north-west corner.
    pub min: DVec2,
    /// The south-east corner.
    pub max: DVec2,
}

impl Rect {
    /// The whole world, once.
    pub const WORLD: Self = Self { min: DVec2::ZERO, max: DVec2::ONE };

    /// The rectangle with TileJSON's `bounds`: west, south, east and north, in degrees.
    ///
    /// A west beyond the east crosses the antimeridian.
    pub fn from_degrees([west, south, east, north]: [f64; 4]) -> Self {
        let corner = |lon, lat: f64| {
            LonLat::new(lon, lat.clamp(-MAX_LATITUDE_DEG, MAX_LATITUDE_DEG)).to_world()
        };
        let east = if east < west { east + 360.0 } else { east };
        Self { min: corner(west, north), max: corner(east, south) }
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Whether `point`, in any copy of the world, lies inside or on the outline.
    #[inline]
    pub fn contains_wrapped(&self, point: DVec2) -> bool {
        let east = point.x - self.min.x;
        (if (0.0..1.0).contains(&east) { east } else { east - east.floor() })
            <= self.max.x - self.min.x
            && (self.min.y..=self.max.y).contains(&point.y)
    }

    /// Whether the two share any area, in any copy of the world.
    pub fn overlaps_wrapped(&self, other: &Self) -> bool {
        let offset = self.center().x - other.center().x;
        let shift = if offset.abs() < 0.5 { 0.0 } else { offset.round() };
        self.min.x < other.max.x + shift
            && other.min.x + shift < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }
}

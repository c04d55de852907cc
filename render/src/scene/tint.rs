use std::hash::{Hash, Hasher};

use hypso_elevation::Window;
use hypso_tilecover::glam::Vec4;

use crate::Color;

/// Colours the ground by some measure of its DEM. By height, it is MapLibre's `color-relief`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tint {
    /// The DEM.
    pub dem: usize,
    /// What the ramp's stops count.
    pub measure: Measure,
    /// The colours. Unknown ground gets none.
    pub ramp: Ramp,
}

/// What a [`Tint`] colours by. None of them is exaggerated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Metres above sea level, interpolated.
    Height,
    /// Metres above sea level, of the nearest sample.
    NearestHeight,
    /// Degrees from level.
    Slope,
    /// The compass direction that a slope faces, from 0 to 360. Level ground faces none.
    Aspect,
}

/// Colours at stops, blended between them and held beyond the ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ramp {
    stops: Vec<(f32, Color)>,
}

impl Ramp {
    /// A ramp through `stops`, in any order. Two at one value make a step.
    pub fn new(stops: impl IntoIterator<Item = (f32, Color)>) -> Self {
        let mut stops: Vec<_> = stops.into_iter().filter(|(at, _)| at.is_finite()).collect();
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { stops }
    }

    /// The colour bytes of each of `values`. NaN is transparent.
    pub fn colors(&self, values: &[f32]) -> Vec<[u8; 4]> {
        // Neighbouring texels nearly always lie between the same two stops.
        let (mut span, mut base, mut gain) = (0.0..0.0, Vec4::ZERO, Vec4::ZERO);
        let color = |&value: &f32| {
            if !span.contains(&value) {
                if !value.is_finite() || self.stops.is_empty() {
                    return [0; 4];
                }
                (span, base, gain) = self.segment(value);
            }
            // Adding 2^23 leaves the rounded value in the low bits, for less than a cast costs.
            let bits = base + gain * (value - span.start) + 8_388_608.0;
            [
                bits.x.to_bits() as u8,
                bits.y.to_bits() as u8,
                bits.z.to_bits() as u8,
                bits.w.to_bits() as u8,
            ]
        };
        values.iter().map(color).collect()
    }

    /// The values between the stops round `value`, the bytes at the first, and their rate.
    fn segment(&self, value: f32) -> (std::ops::Range<f32>, Vec4, Vec4) {
        let bytes = |index: usize| Vec4::from(self.stops[index].1.0).saturate() * 255.0;
        match self.stops.partition_point(|&(at, _)| at <= value) {
            0 => (value.min(-1e9)..self.stops[0].0, bytes(0), Vec4::ZERO),
            next if next == self.stops.len() => {
                (self.stops[next - 1].0..f32::MAX, bytes(next - 1), Vec4::ZERO)
            }
            next => {
                let (from, to) = (self.stops[next - 1].0, self.stops[next].0);
                (from..to, bytes(next - 1), (bytes(next) - bytes(next - 1)) / (to - from))
            }
        }
    }
}

impl Tint {
    /// The tint of a leaf at `side` squared texels.
    pub(crate) fn texels(&self, window: &Window, side: u32) -> Vec<[u8; 4]> {
        /// Under about 2°, the direction of a slope is the DEM's noise.
        const LEVEL: f32 = 0.035;
        let of_slopes = |measure: fn(f32, f32) -> f32| {
            let [east, south] = window.slopes(side);
            east.into_iter().zip(south).map(|(east, south)| measure(east, south)).collect()
        };
        self.ramp.colors(&match self.measure {
            Measure::Height => window.heights_m(side),
            Measure::NearestHeight => window.nearest_heights_m(side),
            Measure::Slope => of_slopes(|east, south| east.hypot(south).atan().to_degrees()),
            Measure::Aspect => of_slopes(|east, south| match east.hypot(south) {
                ..LEVEL => f32::NAN,
                _ => (-east).atan2(south).to_degrees().rem_euclid(360.0),
            }),
        })
    }

    pub(crate) fn fingerprint(&self, hasher: &mut impl Hasher) {
        (self.dem, self.measure).hash(hasher);
        for (at, color) in &self.ramp.stops {
            (at.to_bits(), color.to_bytes()).hash(hasher);
        }
    }
}

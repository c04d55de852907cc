use std::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, u8x16, u8x32};

/// How a pixel's red, green and blue bytes spell a height.
///
/// In all of them a transparent pixel is no data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Encoding {
    /// Terrain-RGB: `(R * 65536 + G * 256 + B) * 0.1 - 10000`. Pure black is no data.
    #[default]
    Mapbox,
    /// `R * 256 + G + B / 256 - 32768`. Pure black is no data.
    Terrarium,
    /// Japan's national tiles: signed 24-bit centimetres. `(128, 0, 0)` is no data.
    Gsi,
    /// MapLibre's `custom`: the sum of the bytes times their factors, less the shift.
    Custom {
        /// The metres that one step of red, of green and of blue adds.
        factors_m: [f32; 3],
        /// The metres to subtract.
        base_shift_m: f32,
    },
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mapbox => "mapbox",
            Self::Terrarium => "terrarium",
            Self::Gsi => "gsi",
            Self::Custom { .. } => "custom",
        })
    }
}

/// An encoding that reads the three bytes as one number, of which 0 is no data.
#[derive(Clone, Copy)]
struct Counter {
    /// Flipping the sign bit turns a signed number into such a count.
    flip: i32,
    sea_level: i32,
    steps_per_m: f32,
}

impl Encoding {
    /// Converts `pixels` of `CHANNELS` bytes each, 3 or 4, into `heights_m`. No data becomes NaN.
    pub(crate) fn convert<const CHANNELS: usize>(self, pixels: &[u8], heights_m: &mut [f32]) {
        let counter = |flip, sea_level, steps_per_m| Counter { flip, sea_level, steps_per_m };
        let counter = match self {
            Self::Mapbox => counter(0, 100_000, 10.0),
            Self::Terrarium => counter(0, 1 << 23, 256.0),
            Self::Gsi => counter(1 << 23, 1 << 23, 100.0),
            Self::Custom { factors_m, base_shift_m } => {
                for (pixel, height_m) in pixels.chunks_exact(CHANNELS).zip(heights_m) {
                    let terms = (0..3).map(|i| f64::from(pixel[i]) * f64::from(factors_m[i]));
                    let sum_m = (terms.sum::<f64>() - f64::from(base_shift_m)) as f32;
                    let known = pixel.get(3) != Some(&0) && sum_m.is_finite();
                    *height_m = if known { sum_m } else { f32::NAN };
                }
                return;
            }
        };
        dispatch!(Level::new(), simd => counter.convert::<_, CHANNELS>(simd, pixels, heights_m));
    }
}

impl Counter {
    #[inline(always)]
    fn convert<S: Simd, const CHANNELS: usize>(self, simd: S, pixels: &[u8], out: &mut [f32]) {
        // Each lane gets blue, green, red and the pixel's last byte, which is alpha if it has one.
        let order = u8x32::from_fn(simd, |i| {
            (i % 16 / 4 * CHANNELS + [2, 1, 0, CHANNELS - 1][i % 4]) as u8
        });
        for (index, eight_m) in out.chunks_mut(8).enumerate() {
            let rest = &pixels[8 * CHANNELS * index..];
            if let (Some(bytes), 8) = (rest.first_chunk(), eight_m.len()) {
                self.convert_eight::<S, CHANNELS>(simd, bytes, order).store_slice(eight_m);
            } else {
                // The loads take 32 bytes, so the last few pixels go through a padded copy.
                let (mut padded, len) = ([0; 32], rest.len().min(32));
                padded[..len].copy_from_slice(&rest[..len]);
                let few_m = self.convert_eight::<S, CHANNELS>(simd, &padded, order);
                eight_m.copy_from_slice(&few_m.as_slice()[..eight_m.len()]);
            }
        }
    }

    #[inline(always)]
    fn convert_eight<S: Simd, const CHANNELS: usize>(
        self,
        simd: S,
        bytes: &[u8; 32],
        order: u8x32<S>,
    ) -> f32x8<S> {
        let (first, second) = (
            u8x16::from_slice(simd, &bytes[..16]),
            u8x16::from_slice(simd, &bytes[4 * CHANNELS..][..16]),
        );
        let lanes: i32x8<S> = first.combine(second).swizzle_dyn_within_blocks(order).bitcast();
        let count = (lanes & 0x00ff_ffff) ^ self.flip;
        // Subtracting as integers first keeps every step exact.
        let heights_m = (count - self.sea_level).to_float::<f32x8<S>>() / self.steps_per_m;
        let mut void = count.simd_eq(0);
        if CHANNELS == 4 {
            void |= (lanes >> 24).simd_eq(0);
        }
        void.select(f32x8::splat(simd, f32::NAN), heights_m)
    }
}

use std::fmt;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, i32x4, u8x16};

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
        // A load takes 16 bytes, so the last few pixels go through a padded copy.
        let loads = pixels.windows(16).step_by(4 * CHANNELS);
        let done = 4 * loads.len();
        for (bytes, four_m) in loads.zip(out.chunks_exact_mut(4)) {
            self.convert_four::<S, CHANNELS>(simd, bytes).store_slice(four_m);
        }
        let rest = pixels[done * CHANNELS..].chunks(4 * CHANNELS);
        for (bytes, few_m) in rest.zip(out[done..].chunks_mut(4)) {
            let mut padded = [0; 16];
            padded[..bytes.len()].copy_from_slice(bytes);
            let four_m = self.convert_four::<S, CHANNELS>(simd, &padded);
            few_m.copy_from_slice(&four_m.as_slice()[..few_m.len()]);
        }
    }

    #[inline(always)]
    fn convert_four<S: Simd, const CHANNELS: usize>(self, simd: S, bytes: &[u8]) -> f32x4<S> {
        // Each lane gets blue, green, red and the pixel's last byte, which is alpha if it has one.
        let order =
            u8x16::from_fn(simd, |i| (i / 4 * CHANNELS + [2, 1, 0, CHANNELS - 1][i % 4]) as u8);
        let lanes: i32x4<S> = u8x16::from_slice(simd, bytes).swizzle_dyn(order).bitcast();
        let count = (lanes & 0x00ff_ffff) ^ self.flip;
        // Subtracting as integers first keeps every step exact.
        let heights_m = (count - self.sea_level).to_float::<f32x4<S>>() / self.steps_per_m;
        let mut void = count.simd_eq(0);
        if CHANNELS == 4 {
            void |= (lanes >> 24).simd_eq(0);
        }
        void.select(f32x4::splat(simd, f32::NAN), heights_m)
    }
}

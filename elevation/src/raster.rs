use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// A square of samples, row by row. Positions count pixels, so sample `i` is at `i + 0.5`.
#[derive(Clone, Debug)]
pub(crate) struct Raster {
    pub(crate) side: usize,
    pub(crate) samples: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Filter {
    /// The pixel that holds the position.
    Nearest,
    /// The mean within this distance. At half a pixel, the least, it is bilinear interpolation.
    Box { radius_px: f64 },
    /// Catmull-Rom, which enlarges without the creases of bilinear interpolation.
    Cubic,
}

/// `count` positions along each axis, `step_px` apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    pub(crate) first_px: [f64; 2],
    pub(crate) step_px: f64,
    pub(crate) count: usize,
}

/// For each output along one axis, the first input that it reads and the weights from there on.
struct Taps {
    spans: Vec<(usize, Range<usize>)>,
    weights: Vec<f32>,
}

impl Raster {
    /// The raster filtered at each position of `lattice`. NaN spreads to every output that reads it.
    pub(crate) fn resample(&self, lattice: Lattice, filter: Filter) -> Self {
        let [across, down] = [0, 1].map(|axis| Taps::new(self.side, lattice, axis, filter));
        // Blending whole rows vectorises, so it takes whichever turn has more of them.
        let samples = if lattice.count < self.side {
            across.blend_within_rows(&down.blend_rows(&self.samples, self.side), self.side)
        } else {
            down.blend_rows(&across.blend_within_rows(&self.samples, self.side), lattice.count)
        };
        Self { side: lattice.count, samples }
    }
}

/// A raster that is being enlarged a row at a time, so that each is used while it is in the cache.
pub(crate) struct Rows {
    /// Its own rows, each as wide as the result's.
    widened: Vec<f32>,
    down: Taps,
}

impl Rows {
    pub(crate) fn new(raster: &Raster, lattice: Lattice, filter: Filter) -> Self {
        let [across, down] = [0, 1].map(|axis| Taps::new(raster.side, lattice, axis, filter));
        Self { widened: across.blend_within_rows(&raster.samples, raster.side), down }
    }

    /// Row `y` of what [`Raster::resample`] gives.
    #[inline(always)]
    pub(crate) fn write(&self, y: usize, out: &mut [f32]) {
        self.down.blend_row(y, &self.widened, out);
    }
}

impl Taps {
    fn new(side: usize, lattice: Lattice, axis: usize, filter: Filter) -> Self {
        let mut taps = Self {
            spans: Vec::with_capacity(lattice.count),
            weights: Vec::with_capacity(4 * lattice.count),
        };
        for index in 0..lattice.count {
            let at = lattice.first_px[axis] + index as f64 * lattice.step_px;
            let start = taps.weights.len();
            let first = match filter {
                Filter::Nearest => {
                    taps.weights.push(1.0);
                    at as usize
                }
                Filter::Box { radius_px } => {
                    // Shrinking both sides at the raster's edge keeps a slope's height unbiased.
                    let radius = radius_px.min(at).min(side as f64 - at).max(0.5);
                    let (from, to) = (at - radius, at + radius);
                    let overlap = |i: f64| (to.min(i + 1.0) - from.max(i)) / (2.0 * radius);
                    let pixels =
                        from as usize..to as usize + usize::from((to as usize as f64) < to);
                    taps.weights.extend(pixels.map(|i| overlap(i as f64) as f32));
                    from as usize
                }
                Filter::Cubic => {
                    let t = (at - 0.5 - f64::from((at - 0.5) as u32)) as f32;
                    let near = |t: f32| (1.5 * t - 2.5) * t * t + 1.0;
                    let far = |t: f32| -0.5 * t * (1.0 - t) * (1.0 - t);
                    taps.weights.extend([far(t), near(t), near(1.0 - t), far(1.0 - t)]);
                    (at - 1.5) as usize
                }
            };
            taps.spans.push((first, start..taps.weights.len()));
        }
        taps
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.spans.iter().map(|(first, span)| (*first, &self.weights[span.clone()]))
    }

    fn blend_rows(&self, samples: &[f32], width: usize) -> Vec<f32> {
        let mut blended = vec![0.0; self.spans.len() * width];
        dispatch!(Level::new(), _ => {
            for (y, out) in blended.chunks_exact_mut(width).enumerate() {
                self.blend_row(y, samples, out);
            }
        });
        blended
    }

    /// Output `y`, from rows of `samples` that are as long as `out`.
    #[inline(always)]
    fn blend_row(&self, y: usize, samples: &[f32], out: &mut [f32]) {
        let ((first, span), width) = (&self.spans[y], out.len());
        let row = |tap: usize| &samples[(first + tap) * width..][..width];
        if let [a, b, c, d] = self.weights[span.clone()] {
            let (p, q, r, s) = (row(0), row(1), row(2), row(3));
            for x in 0..width {
                out[x] = p[x] * a + q[x] * b + r[x] * c + s[x] * d;
            }
            return;
        }
        out.fill(0.0);
        for (tap, weight) in self.weights[span.clone()].iter().enumerate() {
            for (out, sample) in out.iter_mut().zip(row(tap)) {
                *out += sample * weight;
            }
        }
    }

    fn blend_within_rows(&self, samples: &[f32], width: usize) -> Vec<f32> {
        let count = self.spans.len();
        let (first, last) = (self.spans[0].0, self.spans[count - 1].0);
        let is_crop = self.weights.len() == count && last - first == count - 1;
        let mut blended = Vec::with_capacity(samples.len() / width * count);
        for row in samples.chunks_exact(width) {
            if is_crop {
                blended.extend_from_slice(&row[first..=last]);
            } else {
                blended.extend(self.iter().map(|(first, weights)| {
                    match (weights, &row[first..]) {
                        (&[a, b], &[p, q, ..]) => p * a + q * b,
                        (&[a, b, c, d], &[p, q, r, s, ..]) => p * a + q * b + (r * c + s * d),
                        (_, samples) => samples
                            .iter()
                            .zip(weights)
                            .map(|(sample, weight)| sample * weight)
                            .sum(),
                    }
                }));
            }
        }
        blended
    }
}

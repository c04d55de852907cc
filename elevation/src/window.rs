use fearless_simd::{Level, dispatch};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Rect, TileId, metres_per_unit};

use crate::border::Bordered;
use crate::raster::{Filter, Lattice, Raster, Rows};

/// The samples read beyond a leaf: two for cubic interpolation, and one for the slope there.
pub(crate) const MARGIN_PX: usize = 3;

/// The DEM samples under one leaf, ready to be resampled to its texels or its mesh.
///
/// Every result runs row by row from the leaf's north-west corner.
#[derive(Clone, Debug)]
pub struct Window {
    heights_m: Raster,
    /// The world position of the raster's north-west corner.
    origin: DVec2,
    /// The side of one sample in world units.
    pixel: f64,
    leaf: TileId,
}

impl Window {
    pub(crate) fn read(leaf: TileId, data: &Bordered, clip: Option<Rect>) -> Self {
        let (tile, grid) = (data.own.tile, &data.own.grid);
        let grid_side = grid.side() as usize;
        let corner_px = (leaf.rect_in(tile).min * grid_side as f64).floor();
        let inner = (grid_side >> (leaf.z() - tile.z())).max(1);
        let side = inner + 2 * MARGIN_PX;
        let [left, top] = corner_px.to_array().map(|px| px as i64 - MARGIN_PX as i64);

        let mut samples = Vec::with_capacity(side * side);
        for y in top..top + side as i64 {
            let mut x = left;
            if (0..grid_side as i64).contains(&y) && !grid.pyramid.has_voids {
                samples.extend((left..0).map(|x| data.sample_m([x, y])));
                x = (left + side as i64).min(grid_side as i64);
                let row = &grid.heights_m()[y as usize * grid_side..];
                samples.extend_from_slice(&row[left.max(0) as usize..x as usize]);
            }
            samples.extend((x..left + side as i64).map(|x| data.sample_m([x, y])));
        }
        let mut heights_m = Raster { side, samples };
        extrapolate_outside(&mut heights_m, [-left, -top], grid_side as i64);

        let pixel = tile.width() / grid_side as f64;
        let origin = tile.rect().min + DVec2::new(left as f64, top as f64) * pixel;
        if let Some(bounds) = clip {
            for (y, row) in heights_m.samples.chunks_exact_mut(side).enumerate() {
                for (x, height_m) in row.iter_mut().enumerate() {
                    let at = origin + (DVec2::new(x as f64, y as f64) + 0.5) * pixel;
                    *height_m = if bounds.contains_wrapped(at) { *height_m } else { f32::NAN };
                }
            }
        }
        Self { heights_m, origin, pixel, leaf }
    }

    /// The true heights at the centres of `side` squared texels, interpolated. NaN where unknown.
    pub fn heights_m(&self, side: u32) -> Vec<f32> {
        let texels = self.texels(side);
        self.heights_m.resample(texels, Filter::Box { radius_px: 0.5 * texels.step_px }).samples
    }

    /// Like [`heights_m`](Self::heights_m), with each texel taking the sample that it lies in.
    pub fn nearest_heights_m(&self, side: u32) -> Vec<f32> {
        self.heights_m.resample(self.texels(side), Filter::Nearest).samples
    }

    /// The rise per metre towards the east, and towards the south, at `side` squared texels.
    ///
    /// It is Horn's 3x3 difference over true metres, so it is right at every zoom and latitude.
    /// Beside unknown ground it is 0, which leaves the end of the data unshaded.
    pub fn slopes(&self, side: u32) -> [Vec<f32>; 2] {
        let mut planes = [(); 2].map(|()| Vec::with_capacity((side as usize).pow(2)));
        self.for_slope_rows(side, |east, south| {
            planes[0].extend_from_slice(east);
            planes[1].extend_from_slice(south);
        });
        planes
    }

    /// Gives `visit` each row of [`slopes`](Self::slopes), which is faster for a host that packs them.
    pub fn for_slope_rows(&self, side: u32, mut visit: impl FnMut(&[f32], &[f32])) {
        let texels = self.texels(side);
        let (mut east, mut south) = (vec![0.0; texels.count], vec![0.0; texels.count]);
        if texels.step_px == 1.0 && texels.first_px == [MARGIN_PX as f64 + 0.5; 2] {
            // Each texel is one sample.
            for y in 0..texels.count {
                dispatch!(Level::new(), _ => self.write_slopes([MARGIN_PX, MARGIN_PX + y], &mut east, &mut south));
                visit(&east, &south);
            }
            return;
        }
        let inner = self.heights_m.side - 2;
        let mut planes =
            [(); 2].map(|()| Raster { side: inner, samples: vec![0.0; inner * inner] });
        let [easts, souths] = planes.each_mut().map(|plane| plane.samples.chunks_exact_mut(inner));
        for (y, (east, south)) in easts.zip(souths).enumerate() {
            dispatch!(Level::new(), _ => self.write_slopes([1, 1 + y], east, south));
        }
        let texels = Lattice { first_px: texels.first_px.map(|px| px - 1.0), ..texels };
        let filter = match texels.step_px {
            ..1.0 => Filter::Cubic,
            step_px => Filter::Box { radius_px: 0.5 * step_px },
        };
        let rows = planes.map(|plane| Rows::new(&plane, texels, filter));
        for y in 0..texels.count {
            dispatch!(Level::new(), _ => {
                rows[0].write(y, &mut east);
                rows[1].write(y, &mut south);
            });
            visit(&east, &south);
        }
    }

    /// The slopes at a run of its own samples, of which the first is at `[x, y]`.
    #[inline(always)]
    fn write_slopes(&self, [x, y]: [usize; 2], east: &mut [f32], south: &mut [f32]) {
        let (Raster { side, samples }, count) = (&self.heights_m, east.len());
        let world_y = self.origin.y + (y as f64 + 0.5) * self.pixel;
        let per_m = (0.125 / (self.pixel * metres_per_unit(world_y))) as f32;
        let known = |rise_m: f32| if rise_m.is_nan() { 0.0 } else { rise_m * per_m };
        let at = |dx: usize, dy: usize| &samples[(y + dy - 1) * side + x + dx - 1..][..count];
        let (nw, n, ne, w, e) = (at(0, 0), at(1, 0), at(2, 0), at(0, 1), at(2, 1));
        let (sw, s, se, south) = (at(0, 2), at(1, 2), at(2, 2), &mut south[..count]);
        for i in 0..count {
            east[i] = known(ne[i] - nw[i] + 2.0 * (e[i] - w[i]) + se[i] - sw[i]);
            south[i] = known(sw[i] - nw[i] + 2.0 * (s[i] - n[i]) + se[i] - ne[i]);
        }
    }

    /// How squarely each of `side` squared texels faces a light, from 0 to 255: a plain hillshade, for an
    /// engine that draws pictures. The light's azimuth is clockwise from north.
    pub fn hillshade(&self, side: u32, azimuth_deg: f32, altitude_deg: f32) -> Vec<u8> {
        let ((to_east, to_north), (up, level)) =
            (azimuth_deg.to_radians().sin_cos(), altitude_deg.to_radians().sin_cos());
        let [east, south] = self.slopes(side);
        let facing = |(east, south): (f32, f32)| {
            (up + level * (south * to_north - east * to_east))
                / (1.0 + east * east + south * south).sqrt()
        };
        east.into_iter().zip(south).map(|slope| (255.0 * facing(slope) + 0.5) as u8).collect()
    }

    /// The heights at the corners of `cells` squared cells, each the mean over two cells.
    pub(crate) fn nodes_m(&self, cells: u32) -> Raster {
        let step_px = self.leaf.width() / self.pixel / f64::from(cells);
        let nodes = Lattice { first_px: self.corner_px(), step_px, count: cells as usize + 1 };
        self.heights_m.resample(nodes, Filter::Box { radius_px: step_px })
    }

    fn corner_px(&self) -> [f64; 2] {
        ((self.leaf.rect().min - self.origin) / self.pixel).to_array()
    }

    fn texels(&self, side: u32) -> Lattice {
        let side = side.max(1);
        let step_px = self.leaf.width() / self.pixel / f64::from(side);
        let first_px = self.corner_px().map(|px| px + 0.5 * step_px);
        Lattice { first_px, step_px, count: side as usize }
    }
}

/// Fills what no neighbour gave by mirroring the ground through the edge, which keeps its slope.
/// The grid's first sample is at `grid_start` in the raster.
fn extrapolate_outside(raster: &mut Raster, grid_start: [i64; 2], grid_side: i64) {
    let side = raster.side as i64;
    for (start, stride, line_stride) in [(grid_start[0], 1, side), (grid_start[1], side, 1)] {
        let (first, last) = (start.max(0), (start + grid_side).min(side) - 1);
        for outside in (0..first).chain(last + 1..side) {
            let edge = outside.clamp(first, last);
            let mirrored = (2 * edge - outside).clamp(first, last);
            for line in 0..side {
                let [to, edge, mirrored] =
                    [outside, edge, mirrored].map(|i| (line * line_stride + i * stride) as usize);
                if raster.samples[to].is_nan() {
                    raster.samples[to] = 2.0 * raster.samples[edge] - raster.samples[mirrored];
                }
            }
        }
    }
}

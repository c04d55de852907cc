use std::sync::Arc;

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{LonLat, Rect, TileId};

use super::{DemReader, DemSource, Native};
use crate::Error;

const SIDE: usize = 256;

/// Over how many of its own samples the lower source bends to meet the upper one.
const FEATHER: usize = 4;

/// One source over another, such as lidar over a global DEM.
///
/// The upper one's heights are kept as they are. Just outside it the lower one's are shifted by the
/// difference between the two, so that no cliff marks its edge.
pub(super) struct Stacked {
    upper: DemReader,
    lower: DemReader,
    name: String,
}

/// The zoom at which tiles of 256 px hold all that a source has.
fn last_zoom(source: &dyn DemSource) -> u8 {
    let coverage = source.coverage();
    coverage.zooms.end() + (coverage.tile_px / SIDE as u32).max(1).ilog2() as u8
}

impl Stacked {
    pub(super) fn new(upper: Arc<dyn DemSource>, lower: Arc<dyn DemSource>) -> Self {
        Self {
            name: format!("{} over {}", upper.name(), lower.name()),
            upper: DemReader::new(upper),
            lower: DemReader::new(lower),
        }
    }

    /// What to add to the lower source at each pixel of `tile`. `None` far from the upper one.
    fn shifts_m(&self, tile: TileId) -> Result<Option<impl Fn(usize) -> f32>, Error> {
        // The lattice is the same for every tile of a zoom, so that their shifts join.
        let step =
            (-f64::from(tile.z().min(last_zoom(&**self.lower.source())))).exp2() / SIDE as f64;
        let first = (tile.rect().min / step).floor() - (FEATHER + 1) as f64;
        let side = (tile.width() / step).ceil() as usize + 2 * FEATHER + 3;
        let rect = Rect { min: first * step, max: (first + side as f64) * step };
        let upper_m = self.upper.raster_m(rect, side)?;
        if upper_m.iter().all(|height_m| height_m.is_nan()) {
            return Ok(None);
        }
        let gaps_m = Vec::from_iter(
            upper_m
                .iter()
                .zip(self.lower.raster_m(rect, side)?)
                .map(|(upper_m, lower_m)| upper_m - lower_m),
        );
        let node_m = |index: usize| {
            let span = |at: usize| at.saturating_sub(FEATHER)..(at + FEATHER + 1).min(side);
            let around = span(index / side).flat_map(|y| span(index % side).map(move |x| (x, y)));
            let known = around.filter(|(x, y)| !gaps_m[y * side + x].is_nan()).map(|(x, y)| {
                (
                    gaps_m[y * side + x],
                    (x.abs_diff(index % side) as f32).hypot(y.abs_diff(index / side) as f32),
                )
            });
            let (sum_m, weights, nearest) = known.fold(
                (0.0, 1e-9, f32::MAX),
                |(sum_m, weights, nearest), (gap_m, distance)| {
                    (
                        sum_m + gap_m * distance.powi(-4),
                        weights + distance.powi(-4),
                        distance.min(nearest),
                    )
                },
            );
            sum_m / weights * ((FEATHER as f32 - nearest) / (FEATHER - 1) as f32).clamp(0.0, 1.0)
        };
        let nodes_m = Vec::from_iter(
            (0..side * side)
                .map(|index| if gaps_m[index].is_nan() { node_m(index) } else { gaps_m[index] }),
        );
        Ok(Some(move |pixel: usize| {
            let uv = (DVec2::new((pixel % SIDE) as f64, (pixel / SIDE) as f64) + 0.5) / SIDE as f64;
            let at = tile.to_world(uv) / step - first - 0.5;
            let (corner, share) = (at.y as usize * side + at.x as usize, at.fract().as_vec2());
            let across =
                |left: usize| nodes_m[left] + (nodes_m[left + 1] - nodes_m[left]) * share.x;
            across(corner) + (across(corner + side) - across(corner)) * share.y
        }))
    }
}

impl DemSource for Stacked {
    fn name(&self) -> &str {
        &self.name
    }

    fn coverage(&self) -> Coverage {
        let [upper, lower] = [&self.upper, &self.lower].map(DemReader::source);
        let first_zoom = *upper.coverage().zooms.start().min(lower.coverage().zooms.start());
        let zooms = first_zoom
            ..=last_zoom(&**upper).max(last_zoom(&**lower)).min(hypso_tilecover::MAX_ZOOM);
        Coverage {
            tile_px: SIDE as u32,
            zooms,
            bounds: upper.coverage().bounds.union(lower.coverage().bounds),
        }
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let mut heights_m = self.upper.raster_m(tile.rect(), SIDE)?;
        let voids = heights_m.iter().filter(|height_m| height_m.is_nan()).count();
        // Past the lower source's last zoom, an ancestor says as much.
        if voids == SIDE * SIDE && tile.z() > last_zoom(&**self.lower.source()) {
            return Ok(None);
        }
        if voids > 0 {
            let (lower_m, shifts_m) =
                (self.lower.raster_m(tile.rect(), SIDE)?, self.shifts_m(tile)?);
            for (pixel, height_m) in
                heights_m.iter_mut().enumerate().filter(|(_, height_m)| height_m.is_nan())
            {
                *height_m =
                    lower_m[pixel] + shifts_m.as_ref().map_or(0.0, |shift_m| shift_m(pixel));
            }
        }
        super::grid_if_any(self, heights_m)
    }

    fn native_height_m(&self, world: DVec2) -> Result<Native, Error> {
        Ok(match self.upper.source().native_height_m(world)? {
            Native::Known(height_m) => Native::Known(height_m),
            _ => Native::AskTheTiles,
        })
    }

    fn native_posting(&self, world: DVec2) -> Option<f64> {
        [&self.upper, &self.lower].into_iter().find_map(|reader| reader.posting(world).ok()?)
    }

    fn is_resampled(&self) -> bool {
        true
    }

    fn suggested_view(&self) -> Option<(LonLat, f64)> {
        let upper = self.upper.source();
        let Rect { min, max } = upper.coverage().bounds;
        upper
            .suggested_view()
            .or(Some((LonLat::from_world(min.midpoint(max)), -(max - min).max_element().log2())))
    }

    fn attribution(&self) -> Option<String> {
        [&self.upper, &self.lower]
            .into_iter()
            .filter_map(|reader| reader.source().attribution())
            .reduce(|upper, lower| format!("{upper} | {lower}"))
    }

    fn is_remote(&self) -> bool {
        self.upper.source().is_remote() || self.lower.source().is_remote()
    }
}

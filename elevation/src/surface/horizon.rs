use hypso_tilecover::glam::{DVec2, Vec2, Vec3};
use hypso_tilecover::{HeightRange, View};

use super::Patch;
use crate::extremes::{range_of_columns, scan_columns};

/// The cells along the side of the blocks that a patch is culled by.
pub const BLOCK_CELLS: u32 = 16;

/// The directions that the horizon is kept for, and how far to the side they reach, as a tangent.
const BINS: usize = 512;
const REACH: f32 = 1.25;

/// Finds the blocks of ground that are in view and that no ridge hides. It errs only towards seen.
///
/// Give it the patches from near to far. Each block that it lets through raises the horizon for
/// those behind it. Any order is safe, but another hides less.
#[derive(Clone, Debug)]
pub struct Horizon {
    view: View,
    exaggeration: f32,
    /// The level directions to the right and ahead.
    axes: [Vec2; 2],
    planes: [Vec3; 4],
    /// For each direction: the steepest sight line that some ground blocks, and how far ahead that
    /// ground ends. `None` if ridges are to hide nothing.
    ridges: Option<[[f32; BINS]; 2]>,
}

impl Horizon {
    /// An empty horizon. The ground `is_solid` unless the eye could look under it, as at a hole.
    pub fn new(view: &View, exaggeration: f32, is_solid: bool) -> Self {
        let right = Vec2::from_angle(view.pinhole().bearing_rad as f32);
        let ridges = is_solid.then_some([[f32::MIN; BINS], [0.0; BINS]]);
        Self {
            view: *view,
            exaggeration,
            axes: [right, -right.perp()],
            planes: view.side_planes().map(|normal| normal.as_vec3()),
            ridges,
        }
    }

    /// Gives `seen` the column and row of the first cell of each block that shows, the nearest first.
    pub fn look_at(&mut self, patch: &Patch, mut seen: impl FnMut([u32; 2])) {
        let (count, rect) = (patch.cells.div_ceil(BLOCK_CELLS), patch.tile.rect());
        let corner = self.view.to_local(rect.min.extend(0.0)).as_vec3();
        let half_m = (0.5 * patch.tile.id.width() * self.view.pinhole().metres_per_unit) as f32
            / count as f32;
        let is_reversed = (rect.center() - self.view.eye().truncate()).cmplt(DVec2::ZERO);
        let nth =
            |index: u32, is_reversed: bool| if is_reversed { count - 1 - index } else { index };
        // A long triangle of a coarsened edge can leave its block.
        let is_ragged = patch.edge_steps.iter().any(|&step| step > BLOCK_CELLS);
        for row in (0..count).map(|index| nth(index, is_reversed.y)) {
            for column in (0..count).map(|index| nth(index, is_reversed.x)) {
                let middle =
                    corner.truncate() + half_m * (2.0 * Vec2::new(column as f32, row as f32) + 1.0);
                let (heights, is_whole) = patch.blocks[(row * count + column) as usize];
                if is_ragged
                    || !heights.is_empty()
                        && self.shows(
                            middle,
                            half_m,
                            heights.scaled(self.exaggeration),
                            corner.z,
                            is_whole,
                        )
                {
                    seen([column * BLOCK_CELLS, row * BLOCK_CELLS]);
                }
            }
        }
    }

    #[inline]
    fn shows(
        &mut self,
        middle: Vec2,
        half_m: f32,
        heights: HeightRange,
        sea_level_m: f32,
        is_whole: bool,
    ) -> bool {
        let (low_m, high_m) = (sea_level_m + heights.min_m, sea_level_m + heights.max_m);
        let (center, half) = (
            middle.extend(0.5 * (low_m + high_m)),
            Vec3::new(half_m, half_m, 0.5 * (high_m - low_m)),
        );
        if self.planes.iter().any(|normal| center.dot(*normal) + half.dot(normal.abs()) < 0.0) {
            return false;
        }
        let [right, ahead] = self.axes;
        let (aside_m, ahead_m, depth_m) =
            (middle.dot(right), middle.dot(ahead), half_m * ahead.abs().element_sum());
        let (near_m, far_m) = (ahead_m - depth_m, ahead_m + depth_m);
        let Some([slopes, ends_m]) = self.ridges.as_mut().filter(|_| near_m > 0.0) else {
            return true;
        };

        let bins =
            [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)].map(|towards| {
                let tangent = (aside_m + half_m * towards.dot(right))
                    / (ahead_m + half_m * towards.dot(ahead));
                (tangent / REACH + 1.0) * (BINS / 2) as f32
            });
        let (first, last) = (
            bins[0].min(bins[1]).min(bins[2].min(bins[3])),
            bins[0].max(bins[1]).max(bins[2].max(bins[3])),
        );
        if !(first >= 0.0 && last < BINS as f32) {
            return true;
        }
        let (span, top) =
            (first as usize..last as usize + 1, high_m / if high_m > 0.0 { near_m } else { far_m });
        if slopes[span.clone()]
            .iter()
            .zip(&ends_m[span.clone()])
            .all(|(&slope, &end_m)| slope > top && end_m <= near_m)
        {
            return false;
        }
        let blocked = low_m / if low_m > 0.0 { far_m } else { near_m };
        for bin in (span.start + 1..span.end - 1).filter(|_| is_whole) {
            if blocked > slopes[bin] {
                (slopes[bin], ends_m[bin]) = (blocked, far_m);
            }
        }
        true
    }
}

impl Patch {
    /// Finds its range of heights and each block's, with whether all of that block is known.
    pub(super) fn measure(&mut self) {
        let (count, side) = (self.cells.div_ceil(BLOCK_CELLS) as usize, self.cells as usize + 1);
        let cells = self.cells.min(BLOCK_CELLS) as usize;
        self.blocks.clear();
        self.blocks.extend((0..count * count).map(|block| {
            let rows = self.heights_m[(block / count * side + block % count) * cells..]
                .chunks(side)
                .take(cells + 1);
            let [mut lows, mut highs] = [[0.0; BLOCK_CELLS as usize + 1]; 2];
            let has_voids = scan_columns(rows.map(|row| &row[..=cells]), [&mut lows, &mut highs]);
            (range_of_columns([&lows, &highs]), !has_voids)
        }));
        self.range =
            self.blocks.iter().fold(HeightRange::EMPTY, |all, (range, _)| all.union(*range));
    }
}

use hypso_tilecover::{HeightRange, MAX_CELLS, TileId};

use crate::LeafData;
use crate::raster::{Filter, Lattice, Raster};

/// The fewest cells along a leaf. Fewer would save no time, and cost a draw each.
const MIN_CELLS: u32 = 4;

/// One leaf's own node heights at every resolution, before stitching.
///
/// A node is the DEM's mean over two cells. Point samples would alias finer relief, such as a road
/// cut in lidar, into a sawtooth; a box of one cell still leaves it as a staircase.
#[derive(Debug)]
pub(super) struct NodeField {
    pub(super) fingerprint: u64,
    /// The range of its coarsest level.
    pub(super) rough_heights: HeightRange,
    /// Coarsest first.
    levels: Vec<Level>,
}

#[derive(Debug)]
pub(super) struct Level {
    pub(super) cells: u32,
    /// NaN where the ground is unknown.
    pub(super) nodes_m: Raster,
    /// How far this level's ground is from the finest one's, at worst.
    pub(super) error_m: f32,
    /// How far the outline of its unknown ground can be from the real one.
    pub(super) outline_error_m: f32,
}

impl NodeField {
    pub(super) fn new(
        leaf: TileId,
        leaf_data: &LeafData,
        fill_m: Option<f32>,
        fingerprint: u64,
    ) -> Self {
        let side = MAX_CELLS as usize + 1;
        let mut finest = match leaf_data.window() {
            Some(window) => window.nodes_m(MAX_CELLS),
            None => Raster { side, samples: vec![f32::NAN; side * side] },
        };
        let voids = finest.samples.iter_mut().filter(|height_m| height_m.is_nan());
        let has_outline =
            voids.map(|void| *void = fill_m.unwrap_or(f32::NAN)).count() > 0 && fill_m.is_none();

        let levels = (MIN_CELLS.ilog2()..=MAX_CELLS.ilog2()).map(|log| {
            let (cells, step_px) = (1 << log, f64::from(MAX_CELLS >> log));
            let outline_error_m =
                if has_outline { leaf.width_m() as f32 / cells as f32 } else { 0.0 };
            if cells == MAX_CELLS {
                return Level { cells, nodes_m: finest.clone(), error_m: 0.0, outline_error_m };
            }
            let nodes = Lattice { first_px: [0.5; 2], step_px, count: cells as usize + 1 };
            let nodes_m = finest.resample(nodes, Filter::Box { radius_px: step_px });
            let back = Lattice { step_px: step_px.recip(), count: side, ..nodes };
            let drawn = nodes_m.resample(back, Filter::Box { radius_px: 0.5 });
            let errors_m = drawn.samples.iter().zip(&finest.samples).map(|(a, b)| (a - b).abs());
            Level { cells, nodes_m, error_m: errors_m.fold(0.0, f32::max), outline_error_m }
        });
        let levels = Vec::from_iter(levels);
        Self {
            fingerprint,
            rough_heights: HeightRange::of(levels[0].nodes_m.samples.iter().copied()),
            levels,
        }
    }

    /// The fewest cells whose level is `good_enough`, or else the most.
    pub(super) fn cells_for(&self, good_enough: impl Fn(&Level) -> bool) -> u32 {
        self.levels.iter().find(|level| good_enough(level)).map_or(MAX_CELLS, |level| level.cells)
    }

    pub(super) fn nodes_m(&self, cells: u32) -> &[f32] {
        &self.levels[(cells / MIN_CELLS).ilog2() as usize].nodes_m.samples
    }
}

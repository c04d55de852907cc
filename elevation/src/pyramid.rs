use fearless_simd::{Level, dispatch};
use hypso_tilecover::HeightRange;

use crate::extremes::{range_of_columns, scan_columns};

/// The side of the smallest blocks, in samples.
const BLOCK_PX: usize = 8;

/// The height range of every quadtree block of a grid, down to blocks of [`BLOCK_PX`].
///
/// A block takes in one more sample on each side, which its interpolated ground leans on.
#[derive(Clone, Debug)]
pub(crate) struct Pyramid {
    /// Level by level from the whole grid down, each row by row.
    ranges: Vec<HeightRange>,
    pub(crate) max_depth: u8,
    pub(crate) has_voids: bool,
}

impl Pyramid {
    pub(crate) fn new(side: usize, heights_m: &[f32]) -> Self {
        let max_depth = max_depth(side);
        let mut ranges = vec![HeightRange::EMPTY; level_start(max_depth + 1)];
        let blocks = &mut ranges[level_start(max_depth)..];
        let has_voids = dispatch!(Level::new(), _ => scan_blocks(side, heights_m, blocks));
        let mut pyramid = Self { ranges, max_depth, has_voids };
        for depth in (0..max_depth).rev() {
            for index in 0..1 << (2 * depth) {
                let (x, y) = (2 * (index % (1 << depth)), 2 * (index >> depth));
                let quarters = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
                let ranges = quarters.map(|block| pyramid.range(depth + 1, block));
                pyramid.ranges[level_start(depth) + index as usize] =
                    ranges.into_iter().fold(HeightRange::EMPTY, HeightRange::union);
            }
        }
        pyramid
    }

    /// The range of one of the `2^depth` squared blocks. Empty if it is all voids.
    #[inline]
    pub(crate) fn range(&self, depth: u8, [x, y]: [u32; 2]) -> HeightRange {
        self.ranges[level_start(depth) + ((y << depth) + x) as usize]
    }

    pub(crate) fn bytes_for(side: usize) -> usize {
        level_start(max_depth(side) + 1) * size_of::<HeightRange>()
    }
}

fn max_depth(side: usize) -> u8 {
    (side / BLOCK_PX).max(1).ilog2() as u8
}

fn level_start(depth: u8) -> usize {
    ((1 << (2 * depth)) - 1) / 3
}

/// Fills the smallest blocks, and says whether any sample is a void.
#[inline(always)]
fn scan_blocks(side: usize, heights_m: &[f32], blocks: &mut [HeightRange]) -> bool {
    let with_apron =
        |block: usize| (block * BLOCK_PX).saturating_sub(1)..((block + 1) * BLOCK_PX + 1).min(side);
    let (mut lows, mut highs, mut has_voids) = (vec![0.0; side], vec![0.0; side], false);
    for (y, blocks) in blocks.chunks_exact_mut(1 << max_depth(side)).enumerate() {
        let rows = with_apron(y).map(|row| &heights_m[row * side..][..side]);
        has_voids |= scan_columns(rows, [&mut lows, &mut highs]);
        for (x, block) in blocks.iter_mut().enumerate() {
            *block = range_of_columns([&lows[with_apron(x)], &highs[with_apron(x)]]);
        }
    }
    has_voids
}

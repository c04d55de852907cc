//! Which triangles to draw, and how finely.

use std::ops::Range;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{HeightRange, Rect};

use crate::{Buildings, Mesh};

impl Buildings {
    /// The indices of the chunks whose boxes are `seen`, in few runs. `tolerance` says how far, in
    /// world units, the walls in a box may stray.
    ///
    /// `shift` is the step to the copy of the world that is drawn. `chunk_heights` has each chunk's
    /// range of heights, and an empty one leaves it out.
    pub fn runs(
        &self,
        shift: DVec2,
        chunk_heights: &[HeightRange],
        seen: impl Fn(&Rect, HeightRange) -> bool,
        tolerance: impl Fn(&Rect, HeightRange) -> f64,
    ) -> impl Iterator<Item = Range<u32>> {
        /// Drawing this many indices that are off screen costs less than one more draw.
        const LONGEST_GAP: u32 = 4_000;
        let (tile, chunks) = (self.tile(), &self.mesh().chunks);
        let heights = chunk_heights.iter().copied().fold(HeightRange::EMPTY, HeightRange::union);
        let rect = move |[min, max]: [DVec2; 2]| Rect {
            min: tile.to_world(min) + shift,
            max: tile.to_world(max) + shift,
        };
        let levels = [0, 1, 2, 3].map(|quarter| {
            let corner = 0.5 * DVec2::new((quarter % 2).into(), (quarter / 2).into());
            let most = tolerance(&rect([corner, corner + 0.5]), heights) / tile.width();
            Mesh::TOLERANCES.iter().rposition(|&own| f64::from(own) <= most).unwrap_or(0)
        });
        // No run may take in a chunk that is left out, which a finer tile may be drawing.
        let shown = chunks.iter().zip(chunk_heights).filter_map(move |(chunk, heights)| {
            if heights.is_empty() {
                return Some(0..0);
            }
            seen(&rect(chunk.bounds.map(|corner| corner.as_dvec2())), *heights)
                .then(|| chunk.indices[levels[usize::from(chunk.quarter)]].clone())
        });
        let (mut shown, level_of) = (shown.peekable(), |index: u32| {
            chunks.last().map(|last| last.indices.partition_point(|level| level.end <= index))
        });
        std::iter::from_fn(move || {
            let mut run = shown.find(|run| !run.is_empty())?;
            while let Some(next) = shown.next_if(|next| {
                (run.end..=run.end + LONGEST_GAP).contains(&next.start)
                    && level_of(next.start) == level_of(run.start)
            }) {
                run.end = next.end;
            }
            Some(run)
        })
    }
}

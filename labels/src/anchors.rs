use hypso_tilecover::Rect;
use hypso_tilecover::glam::DVec2;

use crate::ViewedSet;

/// The cells along the side of a set's rectangle. A change of ground spoils only those it touches.
const CELLS: usize = 16;

/// The ground under one set's anchors, sampled again only where it has changed.
#[derive(Debug)]
pub(crate) struct Anchors {
    rect: Rect,
    cells_per_unit: DVec2,
    /// By cell. It starts at 1, so that a label's 0 is out of date.
    versions: [u32; CELLS * CELLS],
    /// By label: the height or NaN, and the version of its cell then.
    heights_m: Vec<(f32, u32)>,
}

impl Anchors {
    pub(crate) fn new<T>(set: &ViewedSet<T>) -> Self {
        let (Rect { min, max }, shift) = (set.labels.rect, DVec2::X * f64::from(set.copy));
        let (rect, cells_per_unit) = (
            Rect { min: min + shift, max: max + shift },
            CELLS as f64 / (max - min).max(DVec2::splat(1e-12)),
        );
        Self {
            rect,
            cells_per_unit,
            versions: [1; CELLS * CELLS],
            heights_m: vec![(0.0, 0); set.labels.len()],
        }
    }

    #[inline]
    pub(crate) fn ground_m(
        &mut self,
        index: usize,
        anchor: DVec2,
        sample: impl FnOnce() -> Option<f32>,
    ) -> Option<f32> {
        let [column, row] = self.cell(anchor);
        let (version, known) = (self.versions[row * CELLS + column], &mut self.heights_m[index]);
        if known.1 != version {
            *known = (sample().unwrap_or(f32::NAN), version);
        }
        Some(known.0).filter(|height_m| height_m.is_finite())
    }

    pub(crate) fn spoil(&mut self, rect: &Rect) {
        if rect.min.cmpgt(self.rect.max).any() || self.rect.min.cmpgt(rect.max).any() {
            return;
        }
        let ([left, top], [right, bottom]) = (self.cell(rect.min), self.cell(rect.max));
        for cell in (top..=bottom).flat_map(|row| row * CELLS + left..=row * CELLS + right) {
            self.versions[cell] = self.versions[cell].wrapping_add(1).max(1);
        }
    }

    #[inline]
    fn cell(&self, world: DVec2) -> [usize; 2] {
        let at = (world - self.rect.min) * self.cells_per_unit;
        [(at.x as u32 as usize).min(CELLS - 1), (at.y as u32 as usize).min(CELLS - 1)]
    }
}

use hypso_tilecover::glam::Vec2;

/// The side of a cell, in logical pixels: about a short label's size.
const CELL_PX: f32 = 32.0;

/// An upright box on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
}

impl Bounds {
    pub(crate) fn around(center: Vec2, half: Vec2) -> Self {
        Self { min: center - half, max: center + half }
    }

    pub(crate) fn padded(self, px: f32) -> Self {
        Self { min: self.min - px, max: self.max + px }
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }
}

/// The boxes that are taken, by where they are. It keeps its allocations when it is emptied.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    cells: Vec<Vec<Bounds>>,
    size: [usize; 2],
    cells_per_px: f32,
}

impl Grid {
    pub(crate) fn reset(&mut self, size_px: Vec2, pixel_ratio: f32) {
        /// Keeps the grid small whatever the size and the ratio.
        const MAX_CELLS_ALONG: f32 = 256.0;
        self.cells_per_px =
            (1.0 / (CELL_PX * pixel_ratio)).max(0.0).min(MAX_CELLS_ALONG / size_px.max_element());
        self.size = (size_px * self.cells_per_px).to_array().map(|cells| cells as usize + 1);
        self.cells.iter_mut().for_each(Vec::clear);
        self.cells.resize_with(self.size[0] * self.size[1], Vec::new);
    }

    #[inline]
    pub(crate) fn is_free(&self, bounds: &Bounds) -> bool {
        !self
            .rows(bounds)
            .any(|row| self.cells[row].iter().flatten().any(|taken| taken.overlaps(bounds)))
    }

    pub(crate) fn take(&mut self, bounds: Bounds) {
        for row in self.rows(&bounds) {
            self.cells[row].iter_mut().for_each(|cell| cell.push(bounds));
        }
    }

    /// The cells under `bounds`, row by row. Those at the rim reach out for ever.
    #[inline]
    fn rows(&self, bounds: &Bounds) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let [columns, rows] = self.size;
        let cell =
            |px: f32, count: usize| ((px * self.cells_per_px) as u32 as usize).min(count - 1);
        let left = cell(bounds.min.x, columns);
        let right = cell(bounds.max.x, columns).max(left);
        (cell(bounds.min.y, rows)..cell(bounds.max.y, rows) + 1)
            .map(move |row| row * columns + left..row * columns + right + 1)
    }
}

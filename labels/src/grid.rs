use hypso_tilecover::glam::Vec2;

/// The side of a cell, in logical pixels: about a short label's size.
const CELL_PX: f32 = 32.0;

/// The specks along the side of a cell.
const SPECKS: usize = 8;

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

    #[inline]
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
    /// A bit for each speck that lies wholly in a box, row by row. In a crowd, these turn most labels away.
    solid: Vec<u8>,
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
        self.solid.clear();
        self.solid.resize(self.cells.len() * SPECKS + size_of::<u64>(), 0);
    }

    #[inline]
    pub(crate) fn is_free(&self, bounds: &Bounds) -> bool {
        !self.is_on_solid(bounds)
            && !self
                .rows(bounds)
                .any(|row| self.cells[row].iter().flatten().any(|taken| taken.overlaps(bounds)))
    }

    pub(crate) fn take(&mut self, bounds: Bounds) {
        for row in self.rows(&bounds) {
            self.cells[row].iter_mut().for_each(|cell| cell.push(bounds));
        }
        let ([left, top], [right, bottom]) = (self.speck(bounds.min), self.speck(bounds.max));
        for row in self.solid.chunks_exact_mut(self.size[0]).take(bottom).skip(top + 1) {
            (left + 1..right).for_each(|column| row[column / SPECKS] |= 1 << (column % SPECKS));
        }
    }

    /// Whether its top, middle or bottom is certain to lie on a box.
    #[inline]
    fn is_on_solid(&self, bounds: &Bounds) -> bool {
        let ([left, top], [right, bottom]) = (self.speck(bounds.min), self.speck(bounds.max));
        let from_left = |row: usize| {
            let bytes = self.solid[row * self.size[0] + left / SPECKS..].first_chunk();
            bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes))
        };
        let wanted = (2 << right.saturating_sub(left).min(55)) - 1;
        (from_left(top) | from_left(top.midpoint(bottom)) | from_left(bottom)) >> (left % SPECKS)
            & wanted
            != 0
    }

    /// Those at the rim reach out for ever, and are never solid.
    #[inline]
    fn speck(&self, pixel: Vec2) -> [usize; 2] {
        let at = pixel * (self.cells_per_px * SPECKS as f32);
        [
            (at.x as u32 as usize).min(self.size[0] * SPECKS - 1),
            (at.y as u32 as usize).min(self.size[1] * SPECKS - 1),
        ]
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

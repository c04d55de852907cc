use hypso_tilecover::glam::Vec2;

/// A square of values that repeats in both directions. Its side is a power of two.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) side: usize,
    pub(super) values: Vec<f32>,
}

impl Field {
    /// `value` at the centre of each cell of the unit square.
    pub(super) fn from_fn(side: usize, value: impl Fn(Vec2) -> f32 + Sync) -> Self {
        use rayon::prelude::*;
        let values = (0..side * side).into_par_iter().map(|index| value(cell_center(side, index)));
        Self { side, values: values.collect() }
    }

    #[inline]
    pub(super) fn index(&self, x: i32, y: i32) -> usize {
        let mask = self.side - 1;
        (y as usize & mask) * self.side + (x as usize & mask)
    }

    /// The index of the cell `step` away from the cell at `index`.
    #[inline]
    pub(super) fn beside(&self, index: usize, [east, south]: [i32; 2]) -> usize {
        let row = index >> self.side.trailing_zeros();
        self.index(index as i32 + east, row as i32 + south)
    }

    /// The Catmull-Rom interpolation at `uv`.
    pub(super) fn at(&self, uv: Vec2) -> f32 {
        let cell = uv * self.side as f32 - 0.5;
        let (corner, t) = (cell.floor(), cell - cell.floor());
        let spline = |[a, b, c, d]: [f32; 4], t: f32| {
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let value =
            |dx: i32, dy: i32| self.values[self.index(corner.x as i32 + dx, corner.y as i32 + dy)];
        spline([-1, 0, 1, 2].map(|dy| spline([-1, 0, 1, 2].map(|dx| value(dx, dy)), t.x)), t.y)
    }
}

pub(super) fn cell_center(side: usize, index: usize) -> Vec2 {
    (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32
}

use super::{Observer, Visibility};

/// The steepest gradient from the eye to the ground so far, and whether any ground was unknown.
#[derive(Clone, Copy)]
struct Horizon {
    gradient: f32,
    is_doubtful: bool,
}

impl Observer {
    /// What they see of a square of `heights_m` whose middle cell they stand on. NaN is unknown.
    ///
    /// The side must be odd, or else the result is empty. It takes one visit to each cell, whose
    /// horizon lies between those of the two cells before it on the way from the eye.
    pub fn viewshed(&self, heights_m: &[f32], cell_m: f64) -> Vec<Visibility> {
        let (side, middle) = (heights_m.len().isqrt(), heights_m.len() / 2);
        if side * side != heights_m.len() || side.is_multiple_of(2) {
            return Vec::new();
        }
        let mut seen = vec![Visibility::Unknown; heights_m.len()];
        let eye_m = heights_m[middle] + self.above_m as f32;
        if eye_m.is_nan() {
            return seen;
        }
        seen[middle] = Visibility::Visible;
        let (drop_per_m2, target_m) = (self.drop_per_m2() as f32, self.target_above_m as f32);
        let radius = side / 2;
        // Row by row, so that memory is read in order. `row` is overwritten from the middle out.
        for (row_step, column_step) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let mut row = vec![Horizon { gradient: -1e9, is_doubtful: false }; radius + 1];
            for y in 0..=radius {
                let (start, mut diagonal) =
                    (middle.wrapping_add_signed(row_step * (y * side) as isize), row[0]);
                for x in usize::from(y == 0)..=radius {
                    let (above, before) = (row[x], row[x.saturating_sub(1)]);
                    let (straight, share) = if x > y {
                        (before, y as f32 / x as f32)
                    } else {
                        (above, x as f32 / y as f32)
                    };
                    let horizon = Horizon {
                        gradient: straight.gradient * (1.0 - share) + diagonal.gradient * share,
                        is_doubtful: straight.is_doubtful && share < 1.0
                            || diagonal.is_doubtful && share > 0.0,
                    };
                    let (index, distance_m) = (
                        start.wrapping_add_signed(column_step * x as isize),
                        cell_m as f32 * ((x * x + y * y) as f32).sqrt(),
                    );
                    let gradient =
                        (heights_m[index] - eye_m) / distance_m - distance_m * drop_per_m2;
                    let is_doubtful = horizon.is_doubtful || gradient.is_nan();
                    seen[index] = match gradient + target_m / distance_m < horizon.gradient {
                        true => Visibility::Hidden,
                        false if is_doubtful => Visibility::Unknown,
                        false => Visibility::Visible,
                    };
                    (diagonal, row[x]) =
                        (above, Horizon { gradient: gradient.max(horizon.gradient), is_doubtful });
                }
            }
        }
        seen
    }
}

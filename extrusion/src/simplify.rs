use hypso_tilecover::glam::Vec2;

/// Douglas and Peucker's rule, for all tolerances at once. It keeps its allocation.
#[derive(Default)]
pub(crate) struct Simplifier {
    /// Those still to split: their first and last points, their significance, and their depth.
    stretches: Vec<(usize, usize, f32, u32)>,
}

impl Simplifier {
    /// Appends, for each point of a closed ring, the greatest tolerance at which it is kept. Four
    /// points always stay, so a house keeps its bulk.
    pub(crate) fn add_significances(&mut self, ring: &[Vec2], out: &mut Vec<f32>) {
        let start = out.len();
        out.resize(start + ring.len(), f32::MAX);
        if ring.len() <= 5 {
            return;
        }
        let (out, end) = (&mut out[start..], ring.len() - 1);
        let opposite = 1 + furthest(&ring[1..end], |point| point.distance_squared(ring[0])).1;
        self.stretches.extend([(0, opposite, f32::MAX, 0), (opposite, end, f32::MAX, 0)]);
        while let Some((first, last, most, depth)) = self.stretches.pop() {
            // A spiral would otherwise take quadratic time.
            if depth > 24 || last == first + 1 {
                out[first + 1..last].fill(most);
                continue;
            }
            let (from, way) = (ring[first], (ring[last] - ring[first]).normalize_or(Vec2::X));
            let (distance, offset) =
                furthest(&ring[first + 1..last], |point| way.perp_dot(point - from).abs());
            let (index, own) =
                (first + 1 + offset, if depth == 0 { most } else { distance.min(most) });
            out[index] = own;
            let halves = [(first, index, own, depth + 1), (index, last, own, depth + 1)];
            self.stretches.extend(halves.into_iter().filter(|half| half.1 > half.0 + 1));
        }
        // A tile's neighbour must find the cut where it left it.
        for (significance, point) in out.iter_mut().zip(ring) {
            if point.min_element() == 0.0 || point.max_element() == 1.0 {
                *significance = f32::MAX;
            }
        }
    }
}

/// The greatest `distance` among `points`, and the index of the last that has it.
fn furthest(points: &[Vec2], distance: impl Fn(Vec2) -> f32) -> (f32, usize) {
    let distances = points.iter().map(|&point| distance(point)).zip(0..);
    distances.fold((f32::MIN, 0), |best, own| if own.0 >= best.0 { own } else { best })
}

use earcut::Earcut;
use hypso_tilecover::glam::Vec2;

/// Fills polygons with triangles: roofs, or an engine's own fills. It keeps its allocations.
///
/// ```
/// use hypso_extrusion::Triangulator;
/// use hypso_extrusion::tilecover::glam::Vec2;
///
/// let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
/// let (mut triangulator, mut indices) = (Triangulator::default(), Vec::new());
/// triangulator.add_ring(square.into_iter().zip(10..));
/// triangulator.fill(&mut indices);
/// assert_eq!(indices, [10, 11, 12, 10, 12, 13]);
/// ```
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f32>,
    corners: Vec<(Vec2, u32)>,
    /// Where each ring but the first starts.
    holes: Vec<u32>,
    rings: usize,
    triangles: Vec<u32>,
}

impl Triangulator {
    /// Adds the outer ring, and after that each hole. Each corner comes with the index that its
    /// triangles are to name. A ring may be closed or not, and wound either way.
    pub fn add_ring(&mut self, corners: impl IntoIterator<Item = (Vec2, u32)>) {
        let (start, mut last) = (self.corners.len(), Vec2::NAN);
        // Earcut sorts holes by the slopes of their edges, and panics on an edge of no length.
        let is_new =
            |&(at, _): &(Vec2, u32)| at.is_finite() && std::mem::replace(&mut last, at) != at;
        corners.into_iter().filter(is_new).for_each(|corner| self.corners.push(corner));
        if self.corners.get(start).is_some_and(|&(first, _)| first == last) {
            self.corners.pop();
        }
        if self.corners.len() < start + 3 || self.rings > 0 && start == 0 {
            self.corners.truncate(start);
        } else if start > 0 {
            self.holes.push(start as u32);
        }
        self.rings += 1;
    }

    /// Appends the triangles of those rings, clockwise on a map, and is then ready for the next polygon.
    pub fn fill(&mut self, indices: &mut Vec<u32>) {
        let mut add = |a: (Vec2, u32), b: (Vec2, u32), c: (Vec2, u32)| {
            let turn = (b.0 - a.0).perp_dot(c.0 - a.0);
            if turn != 0.0 {
                indices.extend_from_slice(&if turn > 0.0 {
                    [a.1, b.1, c.1]
                } else {
                    [a.1, c.1, b.1]
                });
            }
        };
        if let Some(hub) = self.fan_hub() {
            self.corners.rotate_left(hub);
            self.corners[1..].array_windows().for_each(|&[b, c]| add(self.corners[0], b, c));
        } else {
            let points = self.corners.iter().map(|(at, _)| at.to_array());
            self.earcut.earcut(points, &self.holes, &mut self.triangles);
            for triangle in self.triangles.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|corner| self.corners[corner as usize]);
                add(a, b, c);
            }
        }
        self.corners.clear();
        self.holes.clear();
        self.rings = 0;
    }

    /// A corner of a small polygon that sees all the others, as in most houses. It spares them earcut.
    fn fan_hub(&self) -> Option<usize> {
        /// With more, a fan's long thin triangles would cost more to draw than it saves.
        const MOST_CORNERS: usize = 12;
        let corners = &self.corners[..];
        if !self.holes.is_empty() || corners.len() > MOST_CORNERS {
            return None;
        }
        let count = corners.len();
        let mut twice = [Vec2::ZERO; 2 * MOST_CORNERS];
        for (index, &(at, _)) in corners.iter().enumerate() {
            (twice[index], twice[count + index]) = (at, at);
        }
        (0..count).find(|&hub| {
            let mut turns = twice[hub + 1..hub + count]
                .array_windows()
                .map(|[a, b]| (a - twice[hub]).perp_dot(b - twice[hub]));
            let mut ways = [false; 2];
            turns.all(|turn| {
                ways = [ways[0] | (turn < 0.0), ways[1] | (turn > 0.0)];
                ways != [true; 2]
            })
        })
    }
}

impl std::fmt::Debug for Triangulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Triangulator").field("corners", &self.corners).finish_non_exhaustive()
    }
}

use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{HeightRange, Ray, WorldTile};

use crate::traverse::cells_along;

/// Keeps rounding from letting a ray past level ground.
const MARGIN_M: f32 = 0.01;

/// The drawn ground of one leaf: a regular grid whose cells split from north-west to south-east.
#[derive(Clone, Debug)]
pub struct Patch {
    pub(super) tile: WorldTile,
    pub(super) slot: usize,
    pub(super) cells: u32,
    pub(super) edge_steps: [u32; 4],
    pub(super) heights_m: Vec<f32>,
    pub(super) range: HeightRange,
    pub(super) blocks: Vec<(HeightRange, bool)>,
    pub(super) fingerprint: u64,
}

impl Patch {
    /// The leaf.
    pub fn tile(&self) -> WorldTile {
        self.tile
    }

    /// A number below the most leaves there have been, which stays while the leaf does. It suits a
    /// layer of a texture array.
    pub fn slot(&self) -> usize {
        self.slot
    }

    /// The cells along a side.
    pub fn cells(&self) -> u32 {
        self.cells
    }

    /// See [`Stitch::edge_steps`](hypso_tilecover::Stitch::edge_steps).
    pub fn edge_steps(&self) -> [u32; 4] {
        self.edge_steps
    }

    /// The heights of the `cells + 1` squared nodes, row by row, before exaggeration.
    ///
    /// NaN marks unknown ground, whose triangles are not drawn.
    pub fn heights_m(&self) -> &[f32] {
        &self.heights_m
    }

    /// The range of [`heights_m`](Self::heights_m).
    pub fn height_range(&self) -> HeightRange {
        self.range
    }

    /// A number that changes when [`heights_m`](Self::heights_m) does: the cue to upload them.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Where the vertex at a column and row is drawn: on a coarsened edge, at the owner's node.
    pub fn collapsed(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        let [west, north, east, south] = self.edge_steps;
        let step = |at: u32, first: u32, last: u32| match at {
            0 => first,
            _ if at == self.cells => last,
            _ => 1,
        };
        [x - x % step(y, north, south), y - y % step(x, west, east)]
    }

    /// The height of the triangle at `uv`, before exaggeration. The leaf's corners are `[0, 0]` and
    /// `[1, 1]`. `None` outside them, and where no triangle is drawn.
    pub fn height_m(&self, uv: DVec2) -> Option<f32> {
        if let Some(height_m) = self.inner_height_m(uv) {
            return Some(height_m);
        }
        let world = self.tile.rect().min + uv * self.tile.id.width();
        let upward =
            Ray { origin: world.extend(f64::from(self.range.min_m) - 1.0), direction: DVec3::Z };
        Some(
            upward.at(self.cast_ray(upward, self.crossing(upward, f64::INFINITY, 1.0)?, 1.0)?).z
                as f32,
        )
    }

    /// The height in a cell that is whole and that no coarsened edge reshapes, which needs no ray.
    #[inline]
    fn inner_height_m(&self, uv: DVec2) -> Option<f32> {
        let at = Some(uv * f64::from(self.cells)).filter(|at| at.cmpge(DVec2::ZERO).all())?;
        let (cell, last, [west, north, east, south]) =
            (at.as_uvec2(), self.cells - 1, self.edge_steps);
        let is_plain = |index: u32, low_step: u32, high_step: u32| {
            index <= last && (index > 0 || low_step == 1) && (index < last || high_step == 1)
        };
        if !(is_plain(cell.x, west, east) && is_plain(cell.y, north, south)) {
            return None;
        }
        let (within, side) = ((at - cell.as_dvec2()).as_vec2(), self.cells as usize + 1);
        let nodes_m = &self.heights_m[cell.y as usize * side + cell.x as usize..];
        let (first_m, middle_m, last_m) =
            (nodes_m[0], nodes_m[if within.x > within.y { 1 } else { side }], nodes_m[side + 1]);
        let height_m = first_m
            + (middle_m - first_m) * within.max_element()
            + (last_m - middle_m) * within.min_element();
        Some(height_m).filter(|height_m| !height_m.is_nan())
    }

    /// The part of `0..=max_t` in which `ray` is inside its box.
    #[inline]
    pub(super) fn crossing(&self, ray: Ray, max_t: f64, exaggeration: f32) -> Option<[f64; 2]> {
        ray.clip_heights(
            self.range.scaled(exaggeration).padded(MARGIN_M),
            ray.clip(&self.tile.rect(), [0.0, max_t])?,
        )
    }

    /// The first parameter within that [`crossing`](Self::crossing) at which `ray` meets a triangle.
    pub(super) fn cast_ray(&self, ray: Ray, over: [f64; 2], exaggeration: f32) -> Option<f64> {
        let rect = self.tile.rect();

        let cells_per_unit = f64::from(self.cells) / self.tile.id.width();
        let scale = DVec3::new(cells_per_unit, cells_per_unit, 1.0);
        let origin = (ray.origin - rect.min.extend(0.0)) * scale;
        let ray = Ray { origin, direction: ray.direction * scale };
        cells_along(ray, over, [0; 2], [i64::from(self.cells) - 1; 2]).find_map(|(cell, part)| {
            let lowest_m = ray.at(part[0]).z.min(ray.at(part[1]).z) - f64::from(MARGIN_M);
            let reach = part[1] + 1e-9 * (1.0 + part[1]);
            let mut first_t = f64::INFINITY;
            self.for_cells_over(cell.map(|index| index as u32), |[x, y]| {
                let nodes = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
                let is_high = |&[x, y]: &[u32; 2]| {
                    f64::from(self.heights_m[(y * (self.cells + 1) + x) as usize] * exaggeration)
                        >= lowest_m
                };
                if nodes.iter().any(is_high) {
                    let [nw, ne, sw, se] = nodes.map(|node| self.vertex(node, exaggeration));
                    let hits = [meet_triangle(ray, nw, ne, se), meet_triangle(ray, nw, se, sw)];
                    let ahead = hits.into_iter().flatten().filter(|&t| t >= 0.0);
                    first_t = ahead.fold(first_t, f64::min);
                }
            });
            // A long triangle of an edge may be met over a later cell, behind something nearer.
            (first_t <= reach).then_some(first_t)
        })
    }

    fn vertex(&self, node @ [x, y]: [u32; 2], exaggeration: f32) -> DVec3 {
        let height_m = self.heights_m[(y * (self.cells + 1) + x) as usize] * exaggeration;
        DVec2::from(self.collapsed(node).map(f64::from)).extend(height_m.into())
    }

    /// Visits each cell whose triangles can lie over `cell`: along a coarsened edge they fan out.
    fn for_cells_over(&self, cell @ [x, y]: [u32; 2], mut visit: impl FnMut([u32; 2])) {
        let ([west, north, east, south], last) = (self.edge_steps, self.cells - 1);
        visit(cell);
        if y == 0 || y == last {
            let step = if y == 0 { north } else { south };
            (x + 1..(x + 1).next_multiple_of(step)).for_each(|x| visit([x, y]));
        }
        if x == 0 || x == last {
            let step = if x == 0 { west } else { east };
            (y + 1..(y + 1).next_multiple_of(step)).for_each(|y| visit([x, y]));
        }
    }
}

/// Möller and Trumbore's test, a hair generous so that no ray slips between two triangles.
fn meet_triangle(ray: Ray, a: DVec3, b: DVec3, c: DVec3) -> Option<f64> {
    const SLACK: f64 = 1e-9;
    let (ab, ac, from_a) = (b - a, c - a, ray.origin - a);
    let (p, q) = (ray.direction.cross(ac), from_a.cross(ab));
    let scale = ab.dot(p).recip();
    let (u, v) = (from_a.dot(p) * scale, ray.direction.dot(q) * scale);
    (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK).then(|| ac.dot(q) * scale)
}

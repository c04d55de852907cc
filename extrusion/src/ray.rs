use hypso_tilecover::glam::{DVec3, Vec2};
use hypso_tilecover::{HeightRange, Ray, Rect};

use crate::buildings::Part;
use crate::{Buildings, Stance};

/// The cells along a tile's side.
const SIDE: usize = 64;

/// A part over more cells than this is tried by every ray, which bounds the memory.
const MOST_CELLS: usize = 64;

/// For each cell, the parts whose boxes touch it. The large ones are in one more cell, after the last.
#[derive(Debug)]
pub(crate) struct Cells {
    /// Where each cell's parts start, and then where the last one's end.
    starts: Vec<u32>,
    parts: Vec<u32>,
}

fn cell(at: f32) -> usize {
    ((at * SIDE as f32) as usize).min(SIDE - 1)
}

impl Cells {
    pub(crate) fn new(parts: &[Part]) -> Self {
        let mut pairs = Vec::with_capacity(2 * parts.len());
        for (index, [min, max]) in (0..).zip(parts.iter().map(Part::bounds)) {
            let (columns, rows) = (cell(min.x)..cell(max.x) + 1, cell(min.y)..cell(max.y) + 1);
            if columns.len() * rows.len() > MOST_CELLS {
                pairs.push((SIDE * SIDE, index));
            } else {
                pairs.extend(rows.flat_map(|row| {
                    columns.clone().map(move |column| (row * SIDE + column, index))
                }));
            }
        }
        let mut cells = Self {
            starts: vec![0; if parts.is_empty() { 0 } else { SIDE * SIDE + 2 }],
            parts: vec![0; pairs.len()],
        };
        pairs.iter().for_each(|&(cell, _)| cells.starts[cell] += 1);
        (1..cells.starts.len()).for_each(|cell| cells.starts[cell] += cells.starts[cell - 1]);
        for (cell, part) in pairs {
            cells.starts[cell] -= 1;
            cells.parts[cells.starts[cell] as usize] = part;
        }
        cells
    }

    fn in_run(&self, first: usize, last: usize) -> &[u32] {
        &self.parts[self.starts[first] as usize..self.starts[last + 1] as usize]
    }
}

impl Buildings {
    /// The first parameter up to `max_t` at which `ray` meets a wall or a roof, and the part's index.
    ///
    /// `heights` must hold every one of `stances`. It spares the search all of the ray over them.
    pub fn cast_ray(
        &self,
        ray: Ray,
        max_t: f64,
        stances: &[Option<Stance>],
        heights: HeightRange,
    ) -> Option<(f64, usize)> {
        let (corner, scale) = (
            self.tile.rect().min.extend(0.0),
            DVec3::new(self.tile.width(), self.tile.width(), 1.0),
        );
        let ray = Ray { origin: (ray.origin - corner) / scale, direction: ray.direction / scale };
        let span = ray
            .clip(&Rect::WORLD, ray.clip_heights(heights, [0.0, max_t])?)
            .filter(|_| !self.parts.is_empty())?;
        let [from, to] = span.map(|t| ray.at(t).truncate().as_vec2());
        let mut first: Option<(f64, usize)> = None;
        let mut try_parts = |parts: &[u32], lowest_m: f64| {
            for part in parts.iter().map(|&part| part as usize) {
                let stance = stances
                    .get(part)
                    .copied()
                    .flatten()
                    .filter(|stance| f64::from(stance.roof_m) >= lowest_m);
                let hit = stance.and_then(|stance| {
                    self.meet(part, stance, ray, [span[0], first.map_or(span[1], |(t, _)| t)])
                });
                first = hit.map(|t| (t, part)).or(first);
            }
        };
        try_parts(self.cells.in_run(SIDE * SIDE, SIDE * SIDE), f64::MIN);
        for row in cell(from.y.min(to.y))..=cell(from.y.max(to.y)) {
            let band = Rect {
                min: [0.0, row as f64 / SIDE as f64].into(),
                max: [1.0, (row + 1) as f64 / SIDE as f64].into(),
            };
            let Some([a, b]) = ray.clip(&band, span).map(|within| within.map(|t| ray.at(t))) else {
                continue;
            };
            let [west, east] = [a.x.min(b.x), a.x.max(b.x)].map(|x| row * SIDE + cell(x as f32));
            try_parts(self.cells.in_run(west, east), a.z.min(b.z));
        }
        first
    }

    /// Where in `span` the ray is first inside a part.
    fn meet(&self, part: usize, stance: Stance, ray: Ray, span: [f64; 2]) -> Option<f64> {
        let [enter, leave] =
            ray.clip_heights(HeightRange::new(stance.foot_m, stance.roof_m), span)?;
        let (start, way) = (
            ray.at(enter).truncate().as_vec2(),
            (ray.direction.truncate() * (leave - enter)).as_vec2(),
        );
        let (mut is_inside, mut share) = (false, f32::INFINITY);
        for [from, to] in self.mesh.edges(part) {
            let (wall, offset) = (to - from, from - start);
            is_inside ^=
                (from.y > start.y) != (to.y > start.y) && offset.x > offset.y * wall.x / wall.y;
            let [along_ray, along_wall] = (Vec2::new(offset.perp_dot(wall), offset.perp_dot(way))
                / way.perp_dot(wall))
            .to_array();
            if (0.0..=1.0).contains(&along_ray) && (0.0..=1.0).contains(&along_wall) {
                share = share.min(along_ray);
            }
        }
        if is_inside {
            Some(enter)
        } else {
            share.is_finite().then(|| enter + f64::from(share) * (leave - enter))
        }
    }
}

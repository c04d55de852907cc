use hypso_tilecover::glam::{DVec3, Vec2};
use hypso_tilecover::{HeightRange, Ray, Rect};

use crate::buildings::Part;
use crate::{Buildings, Stance};

/// The cells along a tile's side.
const SIDE: usize = 64;

/// For each cell, the parts whose boxes touch it.
#[derive(Debug)]
pub(crate) struct Cells(Vec<Vec<u32>>);

fn cell(at: f32) -> usize {
    ((at * SIDE as f32) as usize).min(SIDE - 1)
}

impl Cells {
    pub(crate) fn new(parts: &[Part]) -> Self {
        let mut cells = vec![Vec::new(); if parts.is_empty() { 0 } else { SIDE * SIDE }];
        for (index, [min, max]) in (0..).zip(parts.iter().map(Part::bounds)) {
            for row in cell(min.y)..=cell(max.y) {
                cells[row * SIDE..][cell(min.x)..=cell(max.x)]
                    .iter_mut()
                    .for_each(|members| members.push(index));
            }
        }
        Self(cells)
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
        for row in cell(from.y.min(to.y))..=cell(from.y.max(to.y)) {
            let band = Rect {
                min: [0.0, row as f64 / SIDE as f64].into(),
                max: [1.0, (row + 1) as f64 / SIDE as f64].into(),
            };
            let Some(within) = ray.clip(&band, span) else { continue };
            let [a, b] = within.map(|t| ray.at(t).as_vec3());
            for &part in
                self.cells.0[row * SIDE..][cell(a.x.min(b.x))..=cell(a.x.max(b.x))].iter().flatten()
            {
                let stance = stances
                    .get(part as usize)
                    .copied()
                    .flatten()
                    .filter(|stance| stance.roof_m >= a.z.min(b.z));
                let hit = stance.and_then(|stance| {
                    self.meet(
                        part as usize,
                        stance,
                        ray,
                        [span[0], first.map_or(span[1], |(t, _)| t)],
                    )
                });
                first = hit.map(|t| (t, part as usize)).or(first);
            }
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

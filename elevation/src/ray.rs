use std::sync::Arc;

use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{HeightRange, Ray, Rect, TileId, WorldTile};

use crate::Snapshot;
use crate::border::Bordered;
use crate::store::Placed;
use crate::traverse::cells_along;

/// How many copies of the world a ray is followed through.
const MAX_COPIES: usize = 64;

impl Snapshot {
    /// The first parameter in `0..=max_t` at which `ray` is on or under the true ground.
    ///
    /// The ground is that of [`true_height_m`](Self::true_height_m), without exaggeration. Unknown
    /// ground stops nothing. For the triangles on screen, use [`Surface`](crate::Surface).
    pub fn cast_ray(&self, ray: Ray, max_t: f64) -> Option<f64> {
        if !(ray.origin.is_finite() && ray.direction.is_finite() && max_t >= 0.0) {
            return None;
        }
        // The cap keeps the arithmetic finite for an endless ray.
        let span = ray.clip_heights(below(self.data.heights), [0.0, max_t.min(1e30)])?;
        let (bounds, step) = (self.coverage().bounds, ray.direction.x.signum());
        let first_copy = (ray.at(span[0]).x - bounds.min.x).floor();
        let copies = (0..MAX_COPIES).map(|i| first_copy + step * i as f64);
        let last_copy = (ray.at(span[1]).x - bounds.min.x).floor();
        copies.take_while(|copy| (last_copy - copy) * step >= 0.0).find_map(|copy| {
            let ray = Ray { origin: ray.origin - DVec3::X * copy, ..ray };
            let span = ray.clip(&bounds, span)?;
            // Bounds that cross the antimeridian reach into the next world.
            let worlds = if step > 0.0 { [0, 1] } else { [1, 0] };
            worlds.into_iter().find_map(|copy| {
                self.cast_in_tile(ray, span, WorldTile { id: TileId::ROOT, copy }, None)
            })
        })
    }

    /// Descends until one grid serves the whole of `tile`.
    fn cast_in_tile(
        &self,
        ray: Ray,
        span: [f64; 2],
        tile: WorldTile,
        inherited: Option<&Arc<Placed>>,
    ) -> Option<f64> {
        let span = ray.clip(&tile.rect(), span)?;
        let placed = self.data.grids.get(&tile.id).or(inherited);
        if let Some(children) =
            tile.id.children().filter(|_| self.data.ancestors.contains(&tile.id))
        {
            return quarters_along(&ray).find_map(|quarter| {
                self.cast_in_tile(ray, span, tile.with_id(children[quarter]), placed)
            });
        }

        let placed = placed?;
        let px_per_unit = f64::from(placed.grid.side()) / placed.tile.width();
        let scale = DVec3::new(px_per_unit, px_per_unit, 1.0);
        let corner = tile.with_id(placed.tile).rect().min.extend(0.0);
        let ray = Ray { origin: (ray.origin - corner) * scale, direction: ray.direction * scale };
        GridCast { snapshot: self, placed, ray, bordered: None }.block(0, [0, 0], span)
    }
}

/// A ray in one grid's pixels.
struct GridCast<'a> {
    snapshot: &'a Snapshot,
    placed: &'a Arc<Placed>,
    ray: Ray,
    bordered: Option<Bordered>,
}

impl GridCast<'_> {
    fn block(&mut self, depth: u8, block @ [x, y]: [u32; 2], span: [f64; 2]) -> Option<f64> {
        let (pyramid, side) = (&self.placed.grid.pyramid, self.placed.grid.side() >> depth);
        let min = DVec2::new(x.into(), y.into()) * f64::from(side);
        let span = self.ray.clip(&Rect { min, max: min + f64::from(side) }, span)?;

        // The pyramid knows nothing of what neighbours and ancestors lend.
        let borrows = pyramid.has_voids || block.iter().any(|&i| i == 0 || i + 1 == 1 << depth);
        let heights =
            if borrows { self.snapshot.data.heights } else { pyramid.range(depth, block) };
        let span = self.ray.clip_heights(below(heights), span)?;
        if depth < pyramid.max_depth {
            return quarters_along(&self.ray).find_map(|quarter| {
                self.block(
                    depth + 1,
                    [2 * x + quarter as u32 % 2, 2 * y + quarter as u32 / 2],
                    span,
                )
            });
        }

        let all_round = Rect { min: DVec2::splat(-1.0), max: DVec2::splat(2.0) };
        let lend = || self.snapshot.bordered(self.placed, all_round, &mut |_, _| {});
        let bordered = borrows.then(|| &*self.bordered.get_or_insert_with(lend));
        let grid = &self.placed.grid;
        let sample_m = |at @ [x, y]: [i64; 2]| match bordered {
            Some(bordered) => bordered.sample_or_edge_m(at),
            None => grid.heights_m()[(y * i64::from(grid.side()) + x) as usize],
        };
        // Bilinear cells have pixel centres as their corners.
        let ray = Ray { origin: self.ray.origin - DVec3::new(0.5, 0.5, 0.0), ..self.ray };
        let first = block.map(|index| i64::from(index * side) - 1);
        cells_along(ray, span, first, first.map(|i| i + i64::from(side))).find_map(
            |([x, y], span)| {
                let corners_m = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(sample_m);
                let origin = ray.at(span[0]) - DVec3::new(x as f64, y as f64, 0.0);
                meet_bilinear(Ray { origin, ..ray }, span[1] - span[0], corners_m)
                    .map(|t| span[0] + t)
            },
        )
    }
}

/// Everything under the highest of `heights`, with a margin so that rounding skips no hit.
fn below(heights: HeightRange) -> HeightRange {
    if heights.is_empty() { heights } else { HeightRange::new(f32::MIN, heights.max_m + 0.01) }
}

/// A square's quarters, by their index in reading order, in an order that `ray` agrees with.
fn quarters_along(ray: &Ray) -> impl Iterator<Item = usize> + use<> {
    let first = usize::from(ray.direction.x < 0.0) + 2 * usize::from(ray.direction.y < 0.0);
    (0..4).map(move |i| first ^ i)
}

/// The first parameter up to `max_t` at which `ray` is under the ground of the unit cell.
fn meet_bilinear(ray: Ray, max_t: f64, corners_m: [f32; 4]) -> Option<f64> {
    let ([nw, ne, sw, se], from, step) = (corners_m.map(f64::from), ray.origin, ray.direction);
    let (east, south, twist) = (ne - nw, sw - nw, nw - ne - sw + se);
    // The ray's height over the ground is a t² + b t + c.
    let a = -twist * step.x * step.y;
    let b = step.z - east * step.x - south * step.y - twist * (from.x * step.y + from.y * step.x);
    let c = from.z - nw - east * from.x - south * from.y - twist * from.x * from.y;
    if c <= 0.0 {
        return Some(0.0);
    }
    // This form of the first root holds for a level cell too, where `a` is zero.
    let t = 2.0 * c / ((b * b - 4.0 * a * c).sqrt() - b);
    (0.0..=max_t).contains(&t).then_some(t)
}

use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, MAX_ZOOM, Priority, Rect, TileId};

use crate::Snapshot;
use crate::grid::bilinear;
use crate::store::Placed;

/// Answers true-height queries from the finest loaded data. It remembers the last grid, so a run of
/// nearby points costs no lookups.
#[derive(Clone, Debug)]
pub struct Sampler<'a> {
    snapshot: &'a Snapshot,
    /// A tile of the finest loaded zoom, inside which the best grid cannot change, and that grid.
    last: Option<(Rect, &'a Arc<Placed>)>,
}

impl Sampler<'_> {
    /// The true height at `world`, bilinear between pixel centres. `None` where it is unknown.
    #[inline]
    pub fn true_height_m(&mut self, world: DVec2) -> Option<f32> {
        let (data, world) = (&self.snapshot.data, first_copy(world));
        if !data.coverage.bounds.contains_wrapped(world) {
            return None;
        }
        let placed = match self.last {
            Some((rect, placed)) if world.cmpge(rect.min).all() && world.cmplt(rect.max).all() => {
                placed
            }
            _ => {
                let tile = TileId::at(world, data.finest_zoom)?;
                self.last.insert((tile.rect(), self.snapshot.nearest_loaded(tile)?)).1
            }
        };
        self.snapshot.height_in(placed, world, &mut |_, _| {})
    }
}

impl Snapshot {
    /// A [`Sampler`], for many queries in a row.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler { snapshot: self, last: None }
    }

    /// The true height at `world` from the finest loaded data. `None` where it is unknown.
    pub fn true_height_m(&self, world: DVec2) -> Option<f32> {
        self.sampler().true_height_m(world)
    }

    /// The finest loaded tile at `world`, whose zoom says how good that height is.
    pub fn tile_at(&self, world: DVec2) -> Option<DemTile> {
        Some(DemTile::new(self.nearest_loaded(TileId::at(world, self.data.finest_zoom)?)?.tile))
    }

    /// The true height at each of `points`. It is fastest when neighbours come together.
    pub fn true_heights_m(
        &self,
        points: impl IntoIterator<Item = DVec2>,
    ) -> impl Iterator<Item = Option<f32>> {
        let mut sampler = self.sampler();
        points.into_iter().map(move |world| sampler.true_height_m(world))
    }

    /// The true height at `world` from the tile of `zoom`, or the nearest loaded ancestor.
    ///
    /// Finer tiles play no part, so the answer does not depend on what else is cached. `want` hears
    /// of each tile that it does depend on: once none of those is pending, it is final.
    pub fn true_height_at_zoom_m(
        &self,
        world: DVec2,
        zoom: u8,
        mut want: impl FnMut(DemTile, Priority),
    ) -> Option<f32> {
        let world = first_copy(world);
        let tile = TileId::at(world, zoom.min(MAX_ZOOM))
            .filter(|_| self.coverage().bounds.contains_wrapped(world))?;
        let placed = self.resolve(tile, |tile| want(tile, Priority::Own)).0?;
        self.height_in(placed, world, &mut want)
    }

    #[inline]
    fn height_in(
        &self,
        placed: &Arc<Placed>,
        world: DVec2,
        want: &mut impl FnMut(DemTile, Priority),
    ) -> Option<f32> {
        let (uv, side) = (placed.uv(world), f64::from(placed.grid.side()));
        let at_px = uv * side;
        let clear_of_the_rim = at_px.min_element() >= 0.5 && at_px.max_element() <= side - 0.5;
        if clear_of_the_rim && !placed.grid.pyramid.has_voids {
            return Some(placed.grid.clamped_height_m(uv));
        }
        self.bordered_height_in(placed, uv, want)
    }

    // Apart, so that the usual query stays small enough to be inlined.
    #[inline(never)]
    fn bordered_height_in(
        &self,
        placed: &Arc<Placed>,
        uv: DVec2,
        want: &mut impl FnMut(DemTile, Priority),
    ) -> Option<f32> {
        let side = f64::from(placed.grid.side());
        let reach = Rect { min: uv - 0.5 / side, max: uv + 0.5 / side };
        let bordered = self.bordered(placed, reach, want);
        Some(bilinear(uv * side, |at| bordered.sample_or_edge_m(at))).filter(|h_m| !h_m.is_nan())
    }
}

#[inline]
fn first_copy(world: DVec2) -> DVec2 {
    // `fract` maps the 1.0 that rounding can give back to 0.0.
    let in_first = (0.0..1.0).contains(&world.x);
    if in_first { world } else { world.with_x((world.x - world.x.floor()).fract()) }
}

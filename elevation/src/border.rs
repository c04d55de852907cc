use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, Priority, Rect};
use smallvec::SmallVec;

use crate::Snapshot;
use crate::store::Placed;

/// A grid that reads on past its edges and through its voids.
///
/// Borders are looked up and never copied, so they cannot depend on the order of arrival.
#[derive(Clone, Debug)]
pub(crate) struct Bordered {
    pub(crate) own: Arc<Placed>,
    /// Each neighbour by its offset: the tile of the same zoom, or that tile's nearest ancestor.
    neighbours: SmallVec<[([i8; 2], Arc<Placed>); 3]>,
    /// The ancestors that fill voids, nearest first.
    pub(crate) fillers: SmallVec<[Arc<Placed>; 1]>,
    /// Whether any of these is standing in for a tile that has not arrived.
    pub(crate) pending: bool,
    /// Outside these a void stays one. Most voids are there, so that spares most of the search.
    bounds: Rect,
}

impl Snapshot {
    /// `own` with the neighbours that `reach` overlaps, given in `own`'s unit square.
    pub(crate) fn bordered(
        &self,
        own: &Arc<Placed>,
        reach: Rect,
        want: &mut impl FnMut(DemTile, Priority),
    ) -> Bordered {
        let (neighbours, fillers) = Default::default();
        let mut bordered = Bordered {
            own: own.clone(),
            neighbours,
            fillers,
            pending: false,
            bounds: self.coverage().bounds,
        };
        let sides =
            |axis: usize| -i8::from(reach.min[axis] < 0.0)..=i8::from(reach.max[axis] > 1.0);
        for offset @ [east, south] in sides(1).flat_map(|y| sides(0).map(move |x| [x, y])) {
            let priority = match (east, south) {
                (0, 0) => continue,
                (0, _) | (_, 0) => Priority::Edge,
                _ => Priority::Corner,
            };
            // Loading a tile's coarse ancestors just to border the edge of the data is not worth it.
            let tile = own.tile.neighbour(east.into(), south.into());
            if let Some(tile) = tile.filter(|&tile| self.coverage().includes(tile)) {
                let (placed, pending) = self.resolve(tile, |tile| want(tile, priority));
                bordered.neighbours.extend(placed.map(|placed| (offset, placed.clone())));
                bordered.pending |= pending;
            }
        }

        let mut last = own;
        while let Some(parent) = last.tile.parent().filter(|_| last.grid.pyramid.has_voids) {
            let (placed, pending) = self.resolve(parent, |tile| want(tile, Priority::Edge));
            bordered.pending |= pending;
            let Some(placed) = placed else { break };
            bordered.fillers.push(placed.clone());
            last = placed;
        }
        bordered
    }
}

impl Bordered {
    /// The sample at a column and row, which may be outside the grid. NaN where nothing is known.
    #[inline]
    pub(crate) fn sample_m(&self, [x, y]: [i64; 2]) -> f32 {
        let side = i64::from(self.own.grid.side());
        if (0..side).contains(&x) && (0..side).contains(&y) {
            let height_m = self.own.grid.heights_m()[(y * side + x) as usize];
            if !height_m.is_nan() {
                return height_m;
            }
        }
        self.borrowed_m([x, y])
    }

    /// Like [`sample_m`](Self::sample_m), but where there is no border the edge repeats.
    pub(crate) fn sample_or_edge_m(&self, at: [i64; 2]) -> f32 {
        let height_m = self.sample_m(at);
        let last = i64::from(self.own.grid.side()) - 1;
        if height_m.is_nan() { self.sample_m(at.map(|i| i.clamp(0, last))) } else { height_m }
    }

    /// Every grid that a sample can come from.
    pub(crate) fn grids(&self) -> impl Iterator<Item = &Placed> {
        let neighbours = self.neighbours.iter().map(|(_, placed)| placed);
        std::iter::once(&self.own).chain(neighbours).chain(&self.fillers).map(Arc::as_ref)
    }

    /// Resampling in metres is what lets neighbours differ in level, size and encoding.
    fn borrowed_m(&self, at: [i64; 2]) -> f32 {
        let (side, rect) = (i64::from(self.own.grid.side()), self.own.tile.rect());
        let uv = (DVec2::from(at.map(|index| index as f64)) + 0.5) / side as f64;
        let mut world = rect.min + uv * self.own.tile.width();
        world.x -= world.x.floor();

        let offset = at.map(|index| i8::from(index >= side) - i8::from(index < 0));
        let neighbour = self.neighbours.iter().find(|(at, _)| *at == offset).map(|(_, grid)| grid);
        let is_void = offset == [0, 0] && self.bounds.contains_wrapped(world);
        let lenders = neighbour.into_iter().chain(if is_void { &self.fillers[..] } else { &[] });
        let mut heights_m = lenders.filter_map(|placed| placed.grid.height_m(placed.uv(world)));
        heights_m.next().unwrap_or(f32::NAN)
    }
}

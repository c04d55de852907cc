use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, HeightRange, Priority, Rect, TileId};
use rustc_hash::FxHasher;

use crate::border::Bordered;
use crate::grid::bilinear;
use crate::store::Placed;
use crate::window::MARGIN_PX;
use crate::{Snapshot, Window};

/// Where a leaf's samples beyond its grid's edge come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Borders {
    /// From the neighbouring tiles, which are then wanted too. Shading joins exactly.
    Neighbours,
    /// From the slope at the edge. It needs no other tile, and does for distant ground.
    Extrapolated,
}

/// The DEM data under one leaf. Finding it is cheap; [`window`](Self::window) reads it.
///
/// It takes in no tile but those that it reported as wanted, and their stand-ins. So a settled
/// leaf data is the same whatever else is cached.
#[derive(Clone, Debug)]
pub struct LeafData {
    leaf: TileId,
    data: Option<Arc<Bordered>>,
    pending: bool,
    /// Set if the leaf reaches past this rectangle, and the ground ends there.
    clip: Option<Rect>,
}

impl Snapshot {
    /// The data under `leaf`, from `dem` or its nearest loaded ancestor.
    ///
    /// `want` hears of every tile that the result depends on, loaded or not.
    pub fn leaf_data(
        &self,
        leaf: TileId,
        dem: DemTile,
        borders: Borders,
        mut want: impl FnMut(DemTile, Priority),
    ) -> LeafData {
        let tile = leaf.ancestor_at(dem.id().z());
        let (own, pending) = self.resolve(tile, |tile| want(tile, Priority::Own));
        // A finer tile than was asked for is better than a hole.
        let data = own.or_else(|| self.nearest_loaded(leaf).filter(|_| pending)).map(|own| {
            let (Rect { min, max }, side) = (leaf.rect_in(own.tile), f64::from(own.grid.side()));
            let reach = match borders {
                Borders::Neighbours => Rect {
                    min: ((min * side).floor() - MARGIN_PX as f64) / side,
                    max: ((max * side).ceil() + MARGIN_PX as f64) / side,
                },
                Borders::Extrapolated => Rect { min, max },
            };
            // A stand-in is about to be replaced, so nothing more is loaded for its sake.
            self.bordered(own, reach, &mut |tile, priority| {
                if !pending {
                    want(tile, priority);
                }
            })
        });
        let pending = pending || data.as_ref().is_some_and(|data| data.pending);
        LeafData { leaf, data: data.map(Arc::new), pending, clip: None }
    }

    /// The data to read a [`height_range`](LeafData::height_range) from, for a node of a
    /// cover's walk. It wants neighbours only where the node is a few samples wide.
    pub fn bounding_leaf_data(
        &self,
        node: TileId,
        dem: DemTile,
        mut want: impl FnMut(DemTile, Priority),
    ) -> LeafData {
        let leaf_data = self.leaf_data(node, dem, Borders::Extrapolated, &mut want);
        match &leaf_data.data {
            Some(data) if block_of(node, &data.own).is_none() => {
                self.leaf_data(node, dem, Borders::Neighbours, want)
            }
            _ => leaf_data,
        }
    }
}

impl LeafData {
    /// The leaf data of a leaf where no DEM exists.
    pub fn none(leaf: TileId) -> Self {
        Self { leaf, data: None, pending: false, clip: None }
    }

    /// The same data with nothing known outside `bounds`.
    pub fn clipped(self, bounds: Rect) -> Self {
        let rect = self.leaf.rect();
        if !bounds.overlaps_wrapped(&rect) {
            return Self::none(self.leaf);
        }
        let inside = bounds.contains_wrapped(rect.min)
            && bounds.contains_wrapped(rect.max)
            && bounds.max.x - bounds.min.x >= self.leaf.width();
        Self { clip: (!inside).then_some(bounds), ..self }
    }

    /// The tile whose grid is read, if there is one.
    pub fn tile(&self) -> Option<DemTile> {
        self.data.as_ref().map(|data| DemTile::new(data.own.tile))
    }

    /// Whether better data is still to come.
    pub fn is_pending(&self) -> bool {
        self.pending
    }

    /// Whether some of the leaf's ground may be unknown.
    pub fn may_have_voids(&self) -> bool {
        let unfilled =
            |data: &Bordered| data.fillers.last().unwrap_or(&data.own).grid.pyramid.has_voids;
        self.clip.is_some() || self.data.as_deref().is_none_or(unfilled)
    }

    /// A number that changes when, and only when, the data under the leaf does.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.data
            .iter()
            .flat_map(|data| data.grids())
            .for_each(|grid| grid.serial.hash(&mut hasher));
        self.clip.is_some().hash(&mut hasher);
        hasher.finish()
    }

    /// Bounds the leaf's true heights, with room for the summits that a coarse grid rounds off.
    /// Empty if none is known.
    pub fn height_range(&self) -> HeightRange {
        let Some(data) = &self.data else { return HeightRange::EMPTY };
        if block_of(self.leaf, &data.own).is_none() {
            return self.sampled_range(data);
        }
        let ranges = std::iter::once(&data.own).chain(&data.fillers).map(|placed| {
            let depth = placed.grid.pyramid.max_depth;
            let block = block_of(self.leaf.ancestor_at(placed.tile.z() + depth), placed);
            // A far ancestor that fills voids is drawn as it is, so its own spacing hides no summit.
            block.unwrap_or(HeightRange::EMPTY).padded(data.own.posting_m)
        });
        ranges.fold(HeightRange::EMPTY, HeightRange::union)
    }

    /// Reads the samples under the leaf. `None` if there is no grid.
    pub fn window(&self) -> Option<Window> {
        Some(Window::read(self.leaf, self.data.as_ref()?, self.clip))
    }

    /// Close to the ground, a whole block's range would misplace the leaf by many times its width.
    fn sampled_range(&self, data: &Bordered) -> HeightRange {
        let (rect, side) = (self.leaf.rect_in(data.own.tile), f64::from(data.own.grid.side()));
        let (min_px, max_px) = (rect.min * side, rect.max * side);
        // Bilinear ground is extreme only at pixel centres, and where their lines leave the leaf.
        let stops = |axis: usize| {
            let centres = (0..(max_px[axis] - min_px[axis]) as u32).map(f64::from);
            centres.map(move |i| min_px[axis] + i + 0.5).chain([min_px[axis], max_px[axis]])
        };
        let points = stops(1).flat_map(|y| stops(0).map(move |x| DVec2::new(x, y)));
        HeightRange::of(points.map(|at_px| bilinear(at_px, |at| data.sample_or_edge_m(at))))
    }
}

/// The range of the pyramid's block that is exactly `tile`, unless `tile` is smaller than any.
fn block_of(tile: TileId, placed: &Placed) -> Option<HeightRange> {
    let (pyramid, depth) = (&placed.grid.pyramid, tile.z() - placed.tile.z());
    let block = [tile.x(), tile.y()].map(|index| index % (1 << depth));
    (depth <= pyramid.max_depth).then(|| pyramid.range(depth, block))
}

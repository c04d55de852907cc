use glam::DVec2;

use crate::walk::Frontier;
use crate::{MAX_ZOOM, WorldTile};

/// The most zoom levels by which two leaves that touch can differ.
pub const MAX_LEVEL_STEP: u8 = 6;

/// Tiles that cover some ground without overlapping: the leaves of a quadtree.
///
/// Leaves that touch differ by at most [`MAX_LEVEL_STEP`] levels, so their meshes can always be
/// stitched. A cover keeps its allocations when it is filled again.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// In Z-order.
    leaves: Vec<WorldTile>,
    z_orders: Vec<u64>,
    touching: Vec<Touching>,
    /// What the leaves were made from, sorted, to notice when nothing changes.
    inputs: Vec<WorldTile>,
    scratch: Vec<WorldTile>,
    pub(crate) frontier: Frontier,
}

/// For each corner of a leaf, in reading order, the leaves beside it: across the vertical edge,
/// across the horizontal edge, and diagonally.
pub(crate) type Touching = [[Option<u32>; 3]; 4];

impl Cover {
    /// Makes a partition of `tiles`, as [`set_tiles`](Self::set_tiles) does.
    pub fn from_tiles(tiles: impl IntoIterator<Item = WorldTile>) -> Self {
        let mut cover = Self::default();
        cover.set_tiles(tiles);
        cover
    }

    /// Replaces the leaves by a partition of the ground that `tiles` cover, which may overlap.
    ///
    /// The finest tile wins. A tile splits only where a finer one lies inside it, or more than
    /// [`MAX_LEVEL_STEP`] levels finer beside it.
    pub fn set_tiles(&mut self, tiles: impl IntoIterator<Item = WorldTile>) {
        let mut wanted = std::mem::take(&mut self.scratch);
        wanted.clear();
        wanted.extend(tiles);
        sort_parents_first(&mut wanted);
        if wanted != self.inputs {
            self.inputs.clone_from(&wanted);
            while !self.partition(&mut wanted) {}
        }
        self.scratch = wanted;
    }

    /// The leaves, in an order that depends on nothing but which they are.
    pub fn leaves(&self) -> &[WorldTile] {
        &self.leaves
    }

    /// The index of the leaf that holds `world`.
    pub fn index_at(&self, world: DVec2) -> Option<usize> {
        self.index_holding(WorldTile::at(world, MAX_ZOOM)?)
    }

    pub(crate) fn touching(&self, index: usize) -> &Touching {
        &self.touching[index]
    }

    fn index_holding(&self, tile: WorldTile) -> Option<usize> {
        let z_order = tile.z_order();
        let index = self.z_orders.partition_point(|&start| start <= z_order).checked_sub(1)?;
        self.leaves[index].contains(tile).then_some(index)
    }

    /// Makes the leaves. Where they step too far, adds the cure to `wanted` and returns `false`.
    fn partition(&mut self, wanted: &mut Vec<WorldTile>) -> bool {
        self.leaves.clear();
        let mut rest = wanted.as_slice();
        while let Some(&outer) = rest.first() {
            split_around(outer, &mut rest, &mut self.leaves);
        }
        self.z_orders.clear();
        self.z_orders.extend(self.leaves.iter().map(|leaf| leaf.z_order()));

        let balanced_len = wanted.len();
        self.touching.clear();
        for &leaf in &self.leaves {
            let coarsest_allowed = leaf.id.z().saturating_sub(MAX_LEVEL_STEP);
            let mut find = |speck: Option<WorldTile>| {
                let (speck, index) = (speck?, self.index_holding(speck?)?);
                if self.leaves[index].id.z() < coarsest_allowed {
                    wanted.push(speck.with_id(speck.id.ancestor_at(coarsest_allowed)));
                }
                Some(index as u32)
            };
            let touching = [0, 1, 2, 3].map(|corner| specks_beside(leaf, corner).map(&mut find));
            self.touching.push(touching);
        }
        let balanced = wanted.len() == balanced_len;
        sort_parents_first(wanted);
        balanced
    }
}

fn sort_parents_first(tiles: &mut Vec<WorldTile>) {
    tiles.sort_unstable_by_key(|tile| (tile.z_order(), tile.id.z()));
    tiles.dedup();
}

/// Emits `tile`, split around the tiles at the front of `rest` that lie in it, and consumes those.
fn split_around(tile: WorldTile, rest: &mut &[WorldTile], leaves: &mut Vec<WorldTile>) {
    if rest.first() == Some(&tile) {
        *rest = &rest[1..];
    }
    match tile.id.children().filter(|_| rest.first().is_some_and(|&next| tile.contains(next))) {
        Some(children) => {
            children.into_iter().for_each(|id| split_around(tile.with_id(id), rest, leaves));
        }
        None => leaves.push(tile),
    }
}

/// The three smallest tiles outside `leaf` that touch its `corner`, in [`Touching`]'s order.
fn specks_beside(leaf: WorldTile, corner: usize) -> [Option<WorldTile>; 3] {
    let levels = MAX_ZOOM - leaf.id.z();
    let inside_and_outside = |index: i64, far_side: bool| match far_side {
        true => (((index + 1) << levels) - 1, (index + 1) << levels),
        false => (index << levels, (index << levels) - 1),
    };
    let [column, row] = leaf.index();
    let (x_in, x_out) = inside_and_outside(column, corner % 2 == 1);
    let (y_in, y_out) = inside_and_outside(row, corner / 2 == 1);
    [[x_out, y_in], [x_in, y_out], [x_out, y_out]].map(|at| WorldTile::from_index(MAX_ZOOM, at))
}

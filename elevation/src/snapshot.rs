use std::sync::Arc;

use hypso_tilecover::{DemTile, HeightRange, TileId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::store::{Contents, Placed};
use crate::{Coverage, Grid, MAX_SIDE_PX};

/// A [`Store`](crate::Store) at one moment. Reading it never blocks, and it is cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) data: Arc<Data>,
    exaggeration: f32,
}

#[derive(Debug)]
pub(crate) struct Data {
    pub(crate) coverage: Coverage,
    pub(crate) grids: FxHashMap<TileId, Arc<Placed>>,
    absent: FxHashSet<TileId>,
    /// The tiles that have a loaded tile somewhere inside them.
    pub(crate) ancestors: FxHashSet<TileId>,
    pub(crate) finest_zoom: u8,
    pub(crate) heights: HeightRange,
    capacity: usize,
    version: u64,
}

/// What a store knows of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileState {
    /// Its grid is there.
    Loaded,
    /// It does not exist.
    Absent,
    /// It may exist, and has not been loaded.
    Pending,
}

/// How one [`Snapshot`] differs from an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The tiles whose grids arrived, were replaced or were dropped, sorted.
    pub tiles: Vec<DemTile>,
    /// Whether the exaggeration changed, which alone leaves every grid and mesh valid.
    pub rescaled: bool,
}

impl Snapshot {
    pub(crate) fn new(contents: &Contents) -> Self {
        let grids: FxHashMap<_, _> =
            contents.grids.iter().map(|(&tile, placed)| (tile, placed.clone())).collect();
        let ranges = grids.values().filter_map(|placed| placed.grid.height_range());
        let sides = grids.values().map(|placed| placed.grid.side());
        let side = sides.fold(contents.coverage.tile_px.min(MAX_SIDE_PX), u32::max);
        let data = Data {
            coverage: contents.coverage.clone(),
            absent: contents.absent.iter().map(|(&tile, ())| tile).collect(),
            ancestors: grids.keys().flat_map(|tile| tile.lineage().skip(1)).collect(),
            finest_zoom: grids.keys().map(|tile| tile.z()).max().unwrap_or(0),
            heights: ranges.fold(HeightRange::EMPTY, HeightRange::union),
            capacity: (contents.budget_bytes / Grid::bytes_for(side)).max(1),
            version: crate::store::next_serial(),
            grids,
        };
        Self { data: Arc::new(data), exaggeration: 1.0 }
    }

    pub(crate) fn with_exaggeration(&self, exaggeration: f32) -> Self {
        Self { data: self.data.clone(), exaggeration }
    }

    /// Where the source can have tiles.
    pub fn coverage(&self) -> &Coverage {
        &self.data.coverage
    }

    /// The vertical scale of drawn ground. True heights ignore it.
    pub fn exaggeration(&self) -> f32 {
        self.exaggeration
    }

    /// How many grids the store has room for. A view that wants more must get coarser.
    pub fn capacity(&self) -> usize {
        self.data.capacity
    }

    /// The tiles that are loaded, in no order.
    pub fn tiles(&self) -> impl Iterator<Item = DemTile> {
        self.data.grids.keys().map(|&tile| DemTile::new(tile))
    }

    /// A number that no other state of any store has. The exaggeration plays no part in it.
    pub fn version(&self) -> u64 {
        self.data.version
    }

    /// The grid of exactly `tile`, and a number that tells that arrival from every other.
    pub fn grid(&self, tile: DemTile) -> Option<(&Grid, u64)> {
        self.data.grids.get(&tile.id()).map(|placed| (&placed.grid, placed.serial))
    }

    /// What is known of `tile`.
    pub fn state(&self, tile: DemTile) -> TileState {
        if self.data.grids.contains_key(&tile.id()) {
            TileState::Loaded
        } else if self.is_absent(tile.id()) {
            TileState::Absent
        } else {
            TileState::Pending
        }
    }

    /// What has changed since `earlier`.
    pub fn changes_since(&self, earlier: &Self) -> Changes {
        let mut tiles = Vec::new();
        if !Arc::ptr_eq(&self.data, &earlier.data) {
            let serial = |of: &Self, tile: DemTile| Some(of.data.grids.get(&tile.id())?.serial);
            let either = self.tiles().chain(earlier.tiles());
            tiles.extend(either.filter(|&tile| serial(self, tile) != serial(earlier, tile)));
            tiles.sort_unstable();
            tiles.dedup();
        }
        Changes { tiles, rescaled: self.exaggeration != earlier.exaggeration }
    }

    /// The grid of `tile` or its nearest loaded ancestor, and whether a better one is still to come.
    ///
    /// `want` hears of the one tile that would settle the matter: the first that is not absent.
    pub(crate) fn resolve(
        &self,
        tile: TileId,
        want: impl FnOnce(DemTile),
    ) -> (Option<&Arc<Placed>>, bool) {
        for candidate in tile.lineage() {
            let placed = self.data.grids.get(&candidate);
            if placed.is_some() || !self.is_absent(candidate) {
                want(DemTile::new(candidate));
                return (placed.or_else(|| self.nearest_loaded(candidate)), placed.is_none());
            }
        }
        (None, false)
    }

    #[inline]
    pub(crate) fn nearest_loaded(&self, mut tile: TileId) -> Option<&Arc<Placed>> {
        loop {
            match self.data.grids.get(&tile) {
                None => tile = tile.parent()?,
                found => return found,
            }
        }
    }

    fn is_absent(&self, tile: TileId) -> bool {
        self.data.absent.contains(&tile) || !self.data.coverage.includes(tile)
    }
}

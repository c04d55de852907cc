use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, TileId};
use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::{Coverage, Grid, MAX_SIDE_PX, Snapshot};

/// The default budget, in grids. A pitched view with its borders and ancestors can need 170.
const DEFAULT_GRIDS: usize = 192;

/// How many absent tiles are remembered: many views' worth.
const MAX_ABSENT: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

/// A grid in its place.
#[derive(Debug)]
pub(crate) struct Placed {
    pub(crate) tile: TileId,
    pub(crate) grid: Grid,
    /// Tells this arrival from every other, in any store.
    pub(crate) serial: u64,
    pub(crate) posting_m: f32,
}

impl Placed {
    /// `world`, which is in the first copy, with the tile's corners at `[0, 0]` and `[1, 1]`.
    #[inline]
    pub(crate) fn uv(&self, world: DVec2) -> DVec2 {
        let tile = self.tile;
        world * f64::from(1_u32 << tile.z()) - DVec2::new(tile.x().into(), tile.y().into())
    }
}

/// The decoded grids of one source, within a budget in bytes.
///
/// Clones share the same grids: give one to each loader. A frame reads a [`Snapshot`].
#[derive(Clone, Debug)]
pub struct Store(Arc<Mutex<Contents>>);

#[derive(Debug)]
pub(crate) struct Contents {
    pub(crate) coverage: Coverage,
    pub(crate) grids: LruCache<TileId, Arc<Placed>, FxBuildHasher>,
    pub(crate) absent: LruCache<TileId, (), FxBuildHasher>,
    pub(crate) budget_bytes: usize,
    bytes: usize,
    exaggeration: f32,
    /// `None` once the data has changed.
    snapshot: Option<Snapshot>,
}

impl Store {
    /// A store with room for 192 grids of the source's size.
    pub fn new(coverage: Coverage) -> Self {
        let budget_bytes = Self::default_bytes(&coverage);
        Self::with_budget(coverage, budget_bytes)
    }

    /// The budget that [`new`](Self::new) gives.
    pub fn default_bytes(coverage: &Coverage) -> usize {
        DEFAULT_GRIDS.saturating_mul(Grid::bytes_for(coverage.tile_px.min(MAX_SIDE_PX)))
    }

    /// Changes the budget, and drops what is over it.
    pub fn set_budget(&self, budget_bytes: usize) {
        let mut contents = self.0.lock();
        if std::mem::replace(&mut contents.budget_bytes, budget_bytes) != budget_bytes {
            contents.snapshot = None;
            contents.make_room();
        }
    }

    /// A store that drops its least recently used grids past `budget_bytes`, but for the last one.
    pub fn with_budget(coverage: Coverage, budget_bytes: usize) -> Self {
        Self(Arc::new(Mutex::new(Contents {
            coverage,
            grids: LruCache::unbounded_with_hasher(FxBuildHasher),
            absent: LruCache::with_hasher(MAX_ABSENT, FxBuildHasher),
            budget_bytes,
            bytes: 0,
            exaggeration: 1.0,
            snapshot: None,
        })))
    }

    /// Adds or replaces the grid of `tile`.
    pub fn insert(&self, tile: DemTile, grid: Grid) {
        let (tile, serial) = (tile.id(), next_serial());
        let posting_m = (tile.width_m() / f64::from(grid.side())) as f32;

        let mut contents = self.0.lock();
        contents.forget(tile);
        contents.bytes += grid.bytes();
        contents.make_room();
        contents.grids.put(tile, Arc::new(Placed { tile, grid, serial, posting_m }));
    }

    /// Records that `tile` does not exist, so that its ancestor serves and it is not wanted again.
    pub fn insert_absent(&self, tile: DemTile) {
        let mut contents = self.0.lock();
        contents.forget(tile.id());
        contents.absent.put(tile.id(), ());
    }

    /// Records what a load found: a grid, or that there is none.
    pub fn insert_or_absent(&self, tile: DemTile, grid: Option<Grid>) {
        match grid {
            Some(grid) => self.insert(tile, grid),
            None => self.insert_absent(tile),
        }
    }

    /// Marks `tiles` as in use, so that they are dropped last. Call it once a frame.
    pub fn touch(&self, tiles: impl IntoIterator<Item = DemTile>) {
        let mut contents = self.0.lock();
        for tile in tiles {
            let _ = contents.grids.promote(&tile.id()) || contents.absent.promote(&tile.id());
        }
    }

    /// Sets the vertical scale of drawn ground. One that is negative or not finite is ignored.
    pub fn set_exaggeration(&self, exaggeration: f32) {
        if exaggeration >= 0.0 && exaggeration.is_finite() {
            self.0.lock().exaggeration = exaggeration;
        }
    }

    /// The memory that the grids hold.
    pub fn bytes(&self) -> usize {
        self.0.lock().bytes
    }

    /// The store as it is now. It costs next to nothing unless the data has changed.
    pub fn snapshot(&self) -> Snapshot {
        let mut contents = self.0.lock();
        let snapshot = contents.snapshot.take().unwrap_or_else(|| Snapshot::new(&contents));
        let exaggeration = contents.exaggeration;
        contents.snapshot.insert(snapshot).with_exaggeration(exaggeration)
    }
}

impl Contents {
    fn make_room(&mut self) {
        while self.bytes > self.budget_bytes
            && let Some((&oldest, _)) = self.grids.peek_lru()
        {
            self.forget(oldest);
        }
    }

    fn forget(&mut self, tile: TileId) {
        self.bytes -= self.grids.pop(&tile).map_or(0, |placed| placed.grid.bytes());
        self.absent.pop(&tile);
        self.snapshot = None;
    }
}

pub(crate) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

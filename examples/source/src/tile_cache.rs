use std::collections::VecDeque;
use std::sync::Arc;

use hypso_elevation::Coverage;
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Priority, TileId};
use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::{Error, Loader, Signal};

/// What is charged for any entry, so that absent and empty tiles are bounded too.
const ENTRY_BYTES: usize = 4096;

/// Makes a tile and says how many bytes it holds, or finds that it does not exist.
type Make<T> = Arc<dyn Fn(TileId) -> Result<Option<(T, usize)>, Error> + Send + Sync>;

/// Tiles of any kind, made on loader threads and kept within a budget in bytes.
///
/// A frame calls [`begin_frame`](Self::begin_frame), [`find`](Self::find)s what it needs, and calls
/// [`end_frame`](Self::end_frame) to have the missing ones loaded.
pub struct TileCache<T> {
    coverage: Coverage,
    entries: LruCache<TileId, Entry<T>, FxBuildHasher>,
    bytes: usize,
    budget_bytes: usize,
    generation: u64,
    frame: u64,
    wanted: Vec<TileId>,
    failed: Vec<TileId>,
    shared: Arc<Mutex<Shared<T>>>,
    loader: Loader,
}

struct Entry<T> {
    /// `None` if the tile does not exist.
    tile: Option<Arc<T>>,
    bytes: usize,
    generation: u64,
    last_used: u64,
}

struct Shared<T> {
    make: Make<T>,
    generation: u64,
    arrivals: VecDeque<(TileId, Entry<T>)>,
}

/// The best that a [`TileCache`] has for some ground.
#[derive(Debug)]
pub struct Found<T> {
    /// The tile that was asked for, or else its nearest loaded ancestor.
    pub tile: Option<Arc<T>>,
    /// Whether something better is on its way.
    pub pending: bool,
}

impl<T: Send + Sync + 'static> TileCache<T> {
    /// A cache of the tiles that `make` gives, each with its size in bytes.
    pub fn new(
        name: &str,
        coverage: Coverage,
        is_remote: bool,
        budget_bytes: usize,
        signal: &Signal,
        make: impl Fn(TileId) -> Result<Option<(T, usize)>, Error> + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Mutex::new(Shared {
            make: Arc::new(make),
            generation: 0,
            arrivals: VecDeque::new(),
        }));
        let inbox = shared.clone();
        let loader = Loader::new(name.to_owned(), is_remote, signal, move |id| {
            let (make, generation) = match &*inbox.lock() {
                shared if shared.arrivals.iter().any(|(arrived, _)| *arrived == id) => {
                    return Ok(());
                }
                shared => (shared.make.clone(), shared.generation),
            };
            let (tile, bytes) =
                make(id)?.map_or((None, 0), |(tile, bytes)| (Some(Arc::new(tile)), bytes));
            inbox.lock().arrivals.push_back((
                id,
                Entry { tile, bytes: bytes + ENTRY_BYTES, generation, last_used: 0 },
            ));
            Ok(())
        });
        let (entries, wanted, failed) =
            (LruCache::unbounded_with_hasher(FxBuildHasher), Vec::new(), Vec::new());
        Self {
            coverage,
            entries,
            bytes: 0,
            budget_bytes,
            generation: 0,
            frame: 0,
            wanted,
            failed,
            shared,
            loader,
        }
    }

    /// Has every tile made again, by `make`. The old ones stand in until then, so nothing flickers.
    pub fn remake(
        &mut self,
        make: impl Fn(TileId) -> Result<Option<(T, usize)>, Error> + Send + Sync + 'static,
    ) {
        self.generation += 1;
        let mut shared = self.shared.lock();
        (shared.make, shared.generation) = (Arc::new(make), self.generation);
    }

    /// Takes up at most `max_tiles` of those that have arrived, and says whether any still wait.
    pub fn begin_frame(&mut self, max_tiles: usize) -> bool {
        self.frame += 1;
        self.wanted.clear();
        self.failed = self.loader.failed_tiles();
        let arrivals = &mut self.shared.lock().arrivals;
        for (id, entry) in arrivals.drain(..max_tiles.min(arrivals.len())) {
            self.bytes += entry.bytes;
            self.bytes -= self.entries.put(id, entry).map_or(0, |old| old.bytes);
        }
        !arrivals.is_empty()
    }

    /// The tile `id`, or what stands in for it. One that is absent or has failed falls back too.
    pub fn find(&mut self, id: TileId) -> Found<T> {
        let mut pending = false;
        let lineage =
            id.lineage().take_while(|ancestor| ancestor.z() >= *self.coverage.zooms.start());
        let is_covered = self.coverage.bounds.overlaps_wrapped(&id.rect());
        for ancestor in lineage.take_while(|_| is_covered) {
            let entry = self.entries.get_mut(&ancestor);
            let is_current =
                entry.as_ref().is_some_and(|entry| entry.generation == self.generation);
            if !pending && !is_current && ancestor.z() <= *self.coverage.zooms.end() {
                self.wanted.push(ancestor);
                pending = !self.failed.contains(&ancestor);
            }
            if let Some(entry) = entry {
                entry.last_used = self.frame;
                if entry.tile.is_some() {
                    return Found { tile: entry.tile.clone(), pending };
                }
            }
        }
        Found { tile: None, pending }
    }

    /// Loads what this frame lacked, nearest `focus` first, and drops what it did not use if the
    /// cache is over its budget. Says whether it lacked anything that has not failed.
    pub fn end_frame(&mut self, focus: DVec2) -> bool {
        self.wanted.sort_unstable();
        self.wanted.dedup();
        self.loader.set_wanted(focus, self.wanted.iter().map(|&id| (id, Priority::Own)));
        while self.bytes > self.budget_bytes
            && self.entries.peek_lru().is_some_and(|(_, entry)| entry.last_used < self.frame)
        {
            self.bytes -= self.entries.pop_lru().map_or(0, |(_, entry)| entry.bytes);
        }
        self.wanted.iter().any(|id| !self.failed.contains(id))
    }

    /// Drops the tiles that it is not to `keep`. They are loaded again if they are needed.
    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        let unwanted = self
            .entries
            .iter()
            .filter(|(_, entry)| entry.tile.as_deref().is_some_and(|tile| !keep(tile)));
        for id in Vec::from_iter(unwanted.map(|(&id, _)| id)) {
            self.bytes -= self.entries.pop(&id).map_or(0, |entry| entry.bytes);
        }
    }

    /// Changes the budget, from the end of this frame.
    pub fn set_budget(&mut self, budget_bytes: usize) {
        self.budget_bytes = budget_bytes;
    }

    /// Where it can have tiles.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// The memory that its tiles hold.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The threads, for their progress and their failures.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }
}

impl<T> std::fmt::Debug for TileCache<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TileCache")
            .field("tiles", &self.entries.len())
            .field("bytes", &self.bytes)
            .finish()
    }
}

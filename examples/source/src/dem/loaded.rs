use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use hypso_elevation::{Snapshot, Store, TileState};
use hypso_tilecover::{DemTile, LonLat, MAX_ZOOM, Priority, TileId};
use parking_lot::Mutex;

use super::{DemSource, Native};
use crate::{Error, Loader, Signal};

/// A source of elevation, with its store and the threads that fill it.
pub struct Dem {
    source: Arc<dyn DemSource>,
    store: Store,
    loader: Loader,
    signal: Signal,
    history: Arc<Mutex<History>>,
}

#[derive(Default)]
struct History {
    decodes: usize,
    /// These two stop growing at [`MAX_REMEMBERED`].
    decoded: BTreeSet<TileId>,
    absent: BTreeSet<TileId>,
}

const MAX_REMEMBERED: usize = 100_000;

impl Dem {
    /// Starts loading on demand into a store of the default size. Each arrival raises `signal`.
    pub fn new(source: Arc<dyn DemSource>, signal: &Signal) -> Self {
        let store = Store::new(source.coverage());
        Self::with_store(source, store, signal)
    }

    /// Like [`new`](Self::new), into a store of the caller's.
    pub fn with_store(source: Arc<dyn DemSource>, store: Store, signal: &Signal) -> Self {
        let history = Arc::<Mutex<History>>::default();
        let shared = (source.clone(), store.clone(), history.clone());
        let loader = Loader::new(source.name().to_owned(), source.is_remote(), signal, move |id| {
            let ((source, store, history), tile) = (&shared, DemTile::new(id));
            // It may have arrived between a frame's snapshot and that frame's request.
            if store.snapshot().state(tile) != TileState::Pending {
                return Ok(());
            }
            let grid = source.grid(id)?;
            let history = &mut *history.lock();
            history.decodes += usize::from(grid.is_some());
            let seen = if grid.is_some() { &mut history.decoded } else { &mut history.absent };
            if seen.len() < MAX_REMEMBERED {
                seen.insert(id);
            }
            store.insert_or_absent(tile, grid);
            Ok(())
        });
        Self { source, store, loader, signal: signal.clone(), history }
    }

    /// The source.
    pub fn source(&self) -> &Arc<dyn DemSource> {
        &self.source
    }

    /// The grids that have arrived.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The threads, to tell them what to load.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// How many grids have been decoded, and how many different tiles those were.
    pub fn decodes(&self) -> (usize, usize) {
        let history = self.history.lock();
        (history.decodes, history.decoded.len())
    }

    /// The tiles that were asked for and do not exist, coarsest first.
    pub fn absent_tiles(&self) -> Vec<TileId> {
        self.history.lock().absent.iter().copied().collect()
    }

    /// The true height at each of `places` from the finest data, or `None` where there is none.
    ///
    /// It blocks until the tiles have loaded, and takes over the loader meanwhile.
    pub fn true_heights_m(&self, places: &[LonLat]) -> Result<Vec<Option<f32>>, Error> {
        let points: Vec<_> = places.iter().map(|place| place.to_world()).collect();
        let zoom = *self.source.coverage().zooms.end();
        // Tile by tile, so that each is loaded once however the places are ordered.
        let tile_of = |index: &usize| TileId::at(points[*index], zoom.saturating_sub(2));
        let mut all: Vec<_> = (0..points.len()).collect();
        all.sort_by_cached_key(tile_of);

        let (mut heights_m, mut order) = (vec![None; points.len()], Vec::new());
        for index in all {
            match self.source.native_height_m(points[index])? {
                Native::Known(height_m) => heights_m[index] = Some(height_m),
                Native::Unknown => {}
                Native::AskTheTiles => order.push(index),
            }
        }
        for group in order.chunk_by(|a, b| tile_of(a) == tile_of(b)) {
            self.load_until_done(|snapshot, want| {
                for &index in group {
                    heights_m[index] =
                        snapshot.true_height_at_zoom_m(points[index], MAX_ZOOM, &mut *want);
                }
            })?;
        }
        Ok(heights_m)
    }

    /// Runs `query` until none of the tiles that it wants is missing, and returns its last answer.
    pub fn load_until_done<T>(
        &self,
        mut query: impl FnMut(&Snapshot, &mut dyn FnMut(DemTile, Priority)) -> T,
    ) -> Result<T, Error> {
        loop {
            let (snapshot, mut wanted) = (self.store.snapshot(), BTreeSet::new());
            let answer = query(&snapshot, &mut |tile, _| wanted.extend([tile]));
            self.store.touch(wanted.iter().copied());
            let needed = wanted.len();
            wanted.retain(|&tile| snapshot.state(tile) == TileState::Pending);
            let Some(first) = wanted.first() else { return Ok(answer) };
            if needed > snapshot.capacity() {
                return Err(Error::new(
                    self.source.name(),
                    format_args!(
                        "{needed} tiles are needed at once, which is more than fit in memory"
                    ),
                ));
            }
            self.loader.set_wanted(
                first.id().rect().center(),
                wanted.iter().map(|tile| (tile.id(), Priority::Own)),
            );
            while self.loader.counts().outstanding > 0 {
                self.signal.take(Duration::from_millis(100));
            }
            if let Some(error) = self.loader.failures().into_iter().next() {
                return Err(error);
            }
        }
    }
}

impl fmt::Debug for Dem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Dem").field(&self.source.name()).finish()
    }
}

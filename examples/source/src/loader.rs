use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use hypso_prefetch::Queue;
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Priority, TileId};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, Signal};

/// Enough to keep a server's share of requests in flight.
const REMOTE_THREADS: usize = 6;

/// How often a passing fault is tried before it counts as a failure. It is still tried after that.
pub(crate) const ATTEMPTS: u32 = 3;

/// Threads that load one source's tiles, the most needed first. They end when it is dropped.
#[derive(Debug)]
pub struct Loader(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    state: Mutex<State>,
    work: Condvar,
    started: Instant,
}

#[derive(Debug, Default)]
struct State {
    queue: Queue,
    /// Those of the wanted tiles whose last attempt failed, and how many did in a row.
    faults: BTreeMap<TileId, (Error, u32)>,
    wanted: Vec<(TileId, Priority)>,
    finished: usize,
    closed: bool,
}

/// How far loading has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadCounts {
    /// The tiles that have arrived or turned out absent, since the start.
    pub finished: usize,
    /// The wanted tiles that are still on their way. Those that have failed are not.
    pub outstanding: usize,
}

impl Loader {
    /// Starts threads that call `load`, which keeps what it loads, and raise `signal` after each.
    pub fn new(
        name: String,
        is_remote: bool,
        signal: &Signal,
        load: impl Fn(TileId) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared {
            state: Mutex::default(),
            work: Condvar::new(),
            started: Instant::now(),
        });
        let load = Arc::new(move |tile| {
            let crashed = |_| Err(Error::new(&name, format_args!("loading tile {tile} crashed")));
            catch_unwind(AssertUnwindSafe(|| load(tile))).unwrap_or_else(crashed)
        });
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        for _ in 0..if is_remote { REMOTE_THREADS } else { cores.min(8) } {
            let (shared, load, signal) = (shared.clone(), load.clone(), signal.clone());
            std::thread::spawn(move || shared.work(&*load, &signal));
        }
        Self(shared)
    }

    /// Replaces the tiles to load. Those nearest the world position `focus` come first.
    pub fn set_wanted(&self, focus: DVec2, wanted: impl IntoIterator<Item = (TileId, Priority)>) {
        let state = &mut *self.0.state.lock();
        state.wanted.clear();
        state.wanted.extend(wanted);
        state.faults.retain(|tile, _| state.wanted.iter().any(|(wanted, _)| wanted == tile));
        state.queue.set_focus(focus);
        state.queue.set_wanted(state.wanted.iter().copied());
        if !state.queue.is_empty() {
            self.0.work.notify_all();
        }
    }

    /// How far loading has come.
    pub fn counts(&self) -> LoadCounts {
        let state = self.0.state.lock();
        let outstanding = state.wanted.iter().filter(|(tile, _)| state.failure(*tile).is_none());
        LoadCounts { finished: state.finished, outstanding: outstanding.count() }
    }

    /// The wanted tiles that have failed.
    pub fn failed_tiles(&self) -> Vec<TileId> {
        let state = self.0.state.lock();
        state.faults.keys().copied().filter(|&tile| state.failure(tile).is_some()).collect()
    }

    /// Why each wanted tile that has failed did so.
    pub fn failures(&self) -> Vec<Error> {
        let state = self.0.state.lock();
        state.faults.keys().filter_map(|&tile| state.failure(tile).cloned()).collect()
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.0.work.notify_all();
    }
}

impl State {
    fn failure(&self, tile: TileId) -> Option<&Error> {
        let (error, attempts) = self.faults.get(&tile)?;
        (!error.is_transient() || *attempts >= ATTEMPTS).then_some(error)
    }
}

impl Shared {
    fn work(&self, load: &dyn Fn(TileId) -> Result<(), Error>, signal: &Signal) {
        let mut state = self.state.lock();
        while !state.closed {
            let Some(tile) = state.queue.pop(self.started.elapsed()) else {
                match state.queue.next_retry() {
                    Some(at) => drop(self.work.wait_until(&mut state, self.started + at)),
                    None => self.work.wait(&mut state),
                }
                continue;
            };
            let result = MutexGuard::unlocked(&mut state, || load(tile));
            let wanted = state.wanted.iter().position(|(wanted, _)| *wanted == tile);
            match result {
                Ok(()) => {
                    state.queue.finish(tile);
                    state.faults.remove(&tile);
                    state.wanted.retain(|(wanted, _)| *wanted != tile);
                    state.finished += 1;
                }
                Err(error) => {
                    let attempts = state.faults.get(&tile).map_or(1, |(_, attempts)| attempts + 1);
                    state.faults.insert(tile, (error, attempts));
                    state.queue.fail(tile, self.started.elapsed());
                    if let Some((_, priority)) = wanted.map(|index| state.wanted[index]) {
                        state.queue.request(tile, priority);
                    }
                }
            }
            MutexGuard::unlocked(&mut state, || signal.raise());
        }
    }
}

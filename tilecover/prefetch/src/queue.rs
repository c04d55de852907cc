use std::cmp::Reverse;
use std::time::Duration;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Priority, TileId};

use crate::retry_delay;

/// The tiles that are wanted and not loaded yet, each at most once.
///
/// A tile is *waiting* until [`pop`](Self::pop) hands it out, and then *loading* until
/// [`finish`](Self::finish) or [`fail`](Self::fail). Times count from any start that stays fixed.
#[derive(Clone, Debug)]
pub struct Queue {
    /// Oldest first. The cap keeps it short enough that scanning beats any index.
    waiting: Vec<Request>,
    loading: Vec<TileId>,
    /// Oldest first.
    failures: Vec<Failure>,
    capacity: usize,
    focus: DVec2,
}

#[derive(Clone, Copy, Debug)]
struct Request {
    tile: TileId,
    priority: Priority,
    renewed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Failure {
    tile: TileId,
    count: u32,
    retry_at: Duration,
}

/// How many failed tiles are remembered: more than any view wants at once.
const MAX_FAILURES: usize = 1024;

impl Default for Queue {
    /// A queue of 256 requests.
    fn default() -> Self {
        Self::new(256)
    }
}

impl Queue {
    /// A queue in which at most `capacity` tiles wait.
    pub fn new(capacity: usize) -> Self {
        let (waiting, loading, failures) = Default::default();
        Self { waiting, loading, failures, capacity, focus: DVec2::splat(0.5) }
    }

    /// Sets the world position that the viewer looks at. It reorders what is already waiting.
    pub fn set_focus(&mut self, focus: DVec2) {
        self.focus = focus;
    }

    /// Asks for `tile`. Asking again can only raise its priority.
    ///
    /// A full queue sheds its lowest priority, and of those the oldest.
    pub fn request(&mut self, tile: TileId, priority: Priority) {
        self.renew(tile, priority);
        self.shed();
    }

    /// Replaces the waiting tiles by `wanted`, so that those which the view has left are dropped.
    pub fn set_wanted(&mut self, wanted: impl IntoIterator<Item = (TileId, Priority)>) {
        for request in &mut self.waiting {
            (request.priority, request.renewed) = (Priority::Corner, false);
        }
        wanted.into_iter().for_each(|(tile, priority)| self.renew(tile, priority));
        self.waiting.retain(|request| request.renewed);
        self.shed();
    }

    /// Hands out the tile to load: the highest priority, and of those the nearest the focus in its
    /// own widths, then the coarsest. A tile that failed is passed over until its time has come.
    pub fn pop(&mut self, now: Duration) -> Option<TileId> {
        let due = |request: &Request| self.retry_at(request.tile).is_none_or(|at| at <= now);
        let (index, _) = (self.waiting.iter().enumerate().filter(|(_, request)| due(request)))
            .min_by_key(|(_, Request { tile, priority, .. })| {
                // The bits of positive floats sort as the floats do.
                (Reverse(*priority), tile.widths_from(self.focus).to_bits(), *tile)
            })?;
        let tile = self.waiting.remove(index).tile;
        self.loading.push(tile);
        Some(tile)
    }

    /// Ends the loading of a tile that arrived, or that turned out not to exist.
    pub fn finish(&mut self, tile: TileId) {
        self.loading.retain(|&other| other != tile);
        self.failures.retain(|failure| failure.tile != tile);
    }

    /// Ends the loading of a tile that failed. If it is asked for again, it waits [`retry_delay`].
    pub fn fail(&mut self, tile: TileId, now: Duration) {
        let count = self.failure(tile).map_or(1, |failure| failure.count.saturating_add(1));
        self.finish(tile);
        if self.failures.len() == MAX_FAILURES {
            self.failures.remove(0);
        }
        let retry_at = now.saturating_add(retry_delay(count));
        self.failures.push(Failure { tile, count, retry_at });
    }

    /// When the first waiting tile that has failed may be tried again.
    pub fn next_retry(&self) -> Option<Duration> {
        self.waiting.iter().filter_map(|request| self.retry_at(request.tile)).min()
    }

    /// How many tiles are waiting or loading.
    pub fn len(&self) -> usize {
        self.waiting.len() + self.loading.len()
    }

    /// Whether no tile is waiting or loading.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn failure(&self, tile: TileId) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.tile == tile)
    }

    fn retry_at(&self, tile: TileId) -> Option<Duration> {
        self.failure(tile).map(|failure| failure.retry_at)
    }

    fn renew(&mut self, tile: TileId, priority: Priority) {
        if let Some(request) = self.waiting.iter_mut().find(|request| request.tile == tile) {
            (request.priority, request.renewed) = (request.priority.max(priority), true);
        } else if !self.loading.contains(&tile) {
            self.waiting.push(Request { tile, priority, renewed: true });
        }
    }

    fn shed(&mut self) {
        let mut excess = self.waiting.len().saturating_sub(self.capacity);
        for lowest in [Priority::Corner, Priority::Edge, Priority::Own] {
            self.waiting.retain(|request| {
                let shed = excess > 0 && request.priority == lowest;
                excess -= usize::from(shed);
                !shed
            });
        }
    }
}

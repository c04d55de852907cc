use hypso_elevation::{Snapshot, TileState};
use hypso_tilecover::{DemTile, Priority};
use rustc_hash::FxHashMap;

/// A DEM tile that a frame depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Want {
    /// The DEM's index.
    pub dem: usize,
    /// The tile.
    pub tile: DemTile,
    /// How much it matters.
    pub priority: Priority,
    /// Whether it has yet to be loaded.
    pub missing: bool,
}

/// Collects wanted tiles, each once at its highest priority.
#[derive(Debug, Default)]
pub(crate) struct Wants(FxHashMap<(usize, DemTile), Need>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Need {
    /// A store keeps these whatever else it drops, or the camera would never come to rest.
    is_cameras: bool,
    priority: Priority,
}

impl Wants {
    pub(crate) fn of(&mut self, dem: usize) -> impl FnMut(DemTile, Priority) {
        move |tile, priority| {
            let best = self.0.entry((dem, tile)).or_insert(Need { is_cameras: false, priority });
            best.priority = priority.max(best.priority);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn reset_to(&mut self, cameras: &Self) {
        self.0.clear();
        self.0
            .extend(cameras.0.iter().map(|(&key, &need)| (key, Need { is_cameras: true, ..need })));
    }

    pub(crate) fn drop_missing(&mut self, dems: &[Snapshot]) {
        self.0.retain(|&(dem, tile), _| {
            dems.get(dem).is_some_and(|dem| dem.state(tile) != TileState::Pending)
        });
    }

    /// Moves in those of `other` that it lacks, at the lowest priority.
    pub(crate) fn take_as_least(&mut self, other: &mut Self) {
        for (key, _) in other.0.drain() {
            self.0.entry(key).or_insert(Need { is_cameras: false, priority: Priority::Corner });
        }
    }

    /// Whether each store has room for all that is wanted of it, and perhaps a quarter to spare.
    pub(crate) fn fit(&self, dems: &[Snapshot], spares: bool) -> bool {
        let count = |dem: usize| self.0.keys().filter(|key| key.0 == dem).count();
        dems.iter().enumerate().all(|(dem, snapshot)| {
            count(dem) <= snapshot.capacity() - usize::from(spares) * (snapshot.capacity() / 4)
        })
    }

    /// Lists them by DEM, the most needed first. Any that a store has no room for are left out,
    /// because loading those would only evict the others.
    pub(crate) fn list(&self, dems: &[Snapshot], wants: &mut Vec<Want>) {
        wants.clear();
        wants.extend(self.0.iter().filter_map(|(&(dem, tile), &Need { priority, .. })| {
            let missing = dems.get(dem)?.state(tile) == TileState::Pending;
            Some(Want { dem, tile, priority, missing })
        }));
        wants.sort_unstable_by_key(|want| (want.dem, std::cmp::Reverse(want.priority), want.tile));
        if !self.fit(dems, false) {
            wants.sort_by_key(|want| (want.dem, !self.0[&(want.dem, want.tile)].is_cameras));
        }
        let (mut dem, mut kept) = (0, 0);
        wants.retain(|want| {
            (dem, kept) = (want.dem, if want.dem == dem { kept + 1 } else { 1 });
            kept <= dems[dem].capacity()
        });
    }
}

use hypso_tilecover::TileId;
use rustc_hash::FxHashMap;

use crate::{Content, Page};

/// What a slot's texture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Picture {
    Baked(Content),
    /// Copied from other pages. It is never copied again, so nothing degrades.
    Seeded {
        /// Whether the copies, or a bake under them, filled all of it.
        whole: bool,
    },
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    tile: TileId,
    picture: Picture,
    last_used: u64,
}

/// The slots, of which the least recently used is taken first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    slots: Vec<Slot>,
    slot_of: FxHashMap<TileId, usize>,
    capacity: usize,
    frame: u64,
}

impl Slots {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { slots: Vec::new(), slot_of: FxHashMap::default(), capacity, frame: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn next_frame(&mut self) {
        self.frame += 1;
    }

    pub(crate) fn get(&self, tile: TileId) -> Option<(Page, Picture)> {
        self.slot_of.get(&tile).map(|&slot| (Page { slot, tile }, self.slots[slot].picture))
    }

    /// The nearest ancestor of `tile` with a bake that is `good_enough`.
    pub(crate) fn baked_ancestor(
        &self,
        tile: TileId,
        good_enough: fn(Content) -> bool,
    ) -> Option<Page> {
        tile.lineage().skip(1).find_map(|ancestor| match self.get(ancestor)? {
            (page, Picture::Baked(content)) if good_enough(content) => Some(page),
            _ => None,
        })
    }

    pub(crate) fn complete_tiles(&self) -> impl Iterator<Item = TileId> {
        let complete =
            |slot: &&Slot| matches!(slot.picture, Picture::Baked(Content::Complete { .. }));
        self.slots.iter().filter(complete).map(|slot| slot.tile)
    }

    /// Keeps `page` through this frame.
    pub(crate) fn pin(&mut self, page: Page) {
        self.slots[page.slot].last_used = self.frame;
    }

    /// The slot of `tile`, or else one that is free or not pinned. It now holds `picture`.
    pub(crate) fn claim(&mut self, tile: TileId, picture: Picture) -> Option<Page> {
        let claimed = Slot { tile, picture, last_used: self.frame };
        let slot = if let Some(&slot) = self.slot_of.get(&tile) {
            slot
        } else if self.slots.len() < self.capacity {
            self.slots.push(claimed);
            self.slots.len() - 1
        } else {
            let unpinned =
                self.slots.iter().enumerate().filter(|(_, slot)| slot.last_used < self.frame);
            // Of equally old pages the finest goes, as it stands in for the least ground.
            let (slot, old) = unpinned.min_by_key(|(_, slot)| (slot.last_used, !slot.tile.z()))?;
            self.slot_of.remove(&old.tile);
            slot
        };
        self.slots[slot] = claimed;
        self.slot_of.insert(tile, slot);
        Some(Page { slot, tile })
    }
}

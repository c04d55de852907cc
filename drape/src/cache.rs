use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{TileId, coarsest_descendants};

use crate::slots::{Picture, Slots};
use crate::{Content, Job, Page, PagePlan};

/// Decides which pages are baked, kept and shown, in a fixed number of slots. By default it has none.
#[derive(Clone, Debug, Default)]
pub struct PageCache {
    slots: Slots,
    plan: PagePlan,
    needs: Vec<Need>,
    scratch: Vec<TileId>,
}

/// A page that is not as it should be.
#[derive(Clone, Copy, Debug)]
struct Need {
    tile: TileId,
    content: Content,
    urgency: Urgency,
}

/// In the order of baking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Some of its ground has no picture at all.
    Blank,
    /// It shows the right ground, from another level.
    StandingIn,
    /// It shows its own bake, out of date.
    Stale,
    /// A bake would be worse than what it shows, so it waits for data.
    Waiting,
}

impl PageCache {
    /// A cache of `slots` pages. See [`PageBudget`](crate::PageBudget).
    pub fn new(slots: usize) -> Self {
        let (plan, needs, scratch) = Default::default();
        Self { slots: Slots::new(slots), plan, needs, scratch }
    }

    /// How many slots have been used. They are always the first, so the rest need no memory yet.
    pub fn slots_used(&self) -> usize {
        self.slots.len()
    }

    /// The last plan.
    pub fn last_plan(&self) -> &PagePlan {
        &self.plan
    }

    /// Plans a frame that shows `leaves`, with at most `max_bakes` bakes, and at least one allowed.
    ///
    /// Blank pages bake first, then those standing in, then stale ones; within each, the nearest to
    /// the world position `focus`. If more are blank than can be baked, a few of their ancestors are
    /// baked instead, so `content` may be asked about those too.
    pub fn plan(
        &mut self,
        leaves: &[TileId],
        focus: DVec2,
        max_bakes: usize,
        mut content: impl FnMut(TileId) -> Content,
    ) -> &PagePlan {
        self.slots.next_frame();
        self.plan.jobs.clear();
        self.plan.seeds.clear();
        let mut needs = std::mem::take(&mut self.needs);
        needs.clear();
        needs.extend(leaves.iter().filter_map(|&tile| self.assess(tile, content(tile))));
        // The bits of positive floats sort as the floats do.
        let rank = |need: &Need| (need.urgency, need.tile.widths_from(focus).to_bits(), need.tile);
        needs.sort_unstable_by_key(rank);
        // Copies of the world share a page.
        needs.dedup_by_key(|need| need.tile);

        let blanks = needs.partition_point(|need| need.urgency == Urgency::Blank);
        let due = needs.partition_point(|need| need.urgency < Urgency::Waiting);
        let max_bakes = max_bakes.max(1);
        if blanks > max_bakes {
            self.bake_ancestors(&mut needs[..blanks], max_bakes, &mut content);
            needs.sort_unstable_by_key(rank);
        }
        let (now, later) = needs.split_at(due.min(max_bakes - self.plan.jobs.len()));
        later.iter().for_each(|need| self.seed(need.tile, false));
        now.iter().for_each(|need| self.bake(need.tile, need.content));
        self.plan.backlog = due - now.len();
        self.needs = needs;

        self.plan.shown.clear();
        for &tile in leaves {
            let own = self.slots.get(tile).map(|(page, _)| page);
            self.plan.shown.push(own.or_else(|| self.stand_in_ancestor(tile)));
        }
        &self.plan
    }

    /// Pins what `tile` shows now, and says what it lacks.
    fn assess(&mut self, tile: TileId, content: Content) -> Option<Need> {
        let (urgency, shows_complete) = match self.slots.get(tile) {
            Some((page, picture)) => {
                self.slots.pin(page);
                match picture {
                    Picture::Baked(baked) if baked == content => return None,
                    Picture::Baked(baked) => (Urgency::Stale, baked.is_complete()),
                    Picture::Seeded { whole: true } => (Urgency::StandingIn, true),
                    Picture::Seeded { whole: false } => (Urgency::Blank, false),
                }
            }
            None => match self.stand_in_ancestor(tile) {
                Some(page) => {
                    self.slots.pin(page);
                    (
                        Urgency::StandingIn,
                        self.slots.baked_ancestor(tile, Content::is_complete).is_some(),
                    )
                }
                None if self.find_descendants(tile) == 1.0 => (Urgency::StandingIn, true),
                None => (Urgency::Blank, false),
            },
        };
        let waits = content == Content::Empty || shows_complete && !content.is_complete();
        Some(Need { tile, content, urgency: if waits { Urgency::Waiting } else { urgency } })
    }

    fn stand_in_ancestor(&self, tile: TileId) -> Option<Page> {
        let complete = self.slots.baked_ancestor(tile, Content::is_complete);
        complete.or_else(|| self.slots.baked_ancestor(tile, |_| true))
    }

    /// Leaves the complete pages inside `tile` in `scratch`, and returns their share of its area.
    fn find_descendants(&mut self, tile: TileId) -> f64 {
        coarsest_descendants(tile, self.slots.complete_tiles(), &mut self.scratch);
        self.scratch.iter().map(|inner| (inner.width() / tile.width()).powi(2)).sum()
    }

    fn bake(&mut self, tile: TileId, content: Content) {
        // A partial bake only fills the gaps between complete pages.
        if !content.is_complete() && self.find_descendants(tile) > 0.0 {
            return self.seed(tile, true);
        }
        let page = self.slots.claim(tile, Picture::Baked(content));
        self.plan.jobs.extend(page.map(|page| Job { page, bakes: true, seeds: 0..0 }));
    }

    /// Gives `tile` a page copied from the sharper ones inside it, if there are any.
    fn seed(&mut self, tile: TileId, bakes: bool) {
        if !bakes && self.slots.get(tile).is_some() {
            return;
        }
        let share = self.find_descendants(tile);
        if share == 0.0 {
            return;
        }
        let ancestor = self.stand_in_ancestor(tile).filter(|_| share < 1.0 && !bakes);
        let start = self.plan.seeds.len();
        self.plan.seeds.extend(ancestor);
        self.plan
            .seeds
            .extend(self.scratch.iter().filter_map(|&inner| Some(self.slots.get(inner)?.0)));
        // A source may lose its slot to a later job, or to this one: a job reads before it writes.
        let whole = bakes || share == 1.0 || ancestor.is_some();
        let page = self.slots.claim(tile, Picture::Seeded { whole });
        let seeds = start..self.plan.seeds.len();
        self.plan.jobs.extend(page.map(|page| Job { page, bakes, seeds }));
    }

    /// Bakes ancestors of `blanks`, so that those and the rest of `blanks` fit in `max_bakes`.
    fn bake_ancestors(
        &mut self,
        blanks: &mut [Need],
        max_bakes: usize,
        content: &mut impl FnMut(TileId) -> Content,
    ) {
        let mut coarse: Vec<_> = blanks.iter().map(|need| need.tile).collect();
        let mut zoom = coarse.iter().map(|tile| tile.z()).max().unwrap_or(0);
        while coarse.len() > max_bakes {
            zoom -= 1;
            coarse.iter_mut().for_each(|tile| *tile = tile.ancestor_at(zoom));
            coarse.sort_unstable();
            coarse.dedup();
        }
        coarse.retain(|&tile| blanks.iter().all(|need| need.tile != tile));
        for tile in coarse {
            let content = content(tile);
            if content != Content::Empty
                && let Some(page) = self.slots.claim(tile, Picture::Baked(content))
            {
                self.plan.jobs.push(Job { page, bakes: true, seeds: 0..0 });
                let served = blanks.iter_mut().filter(|need| tile.contains(need.tile));
                served.for_each(|need| need.urgency = Urgency::StandingIn);
            }
        }
    }
}

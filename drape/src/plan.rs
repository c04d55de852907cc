use std::ops::Range;

use hypso_tilecover::TileId;

/// A slot, and the ground that its texture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    /// The slot's number.
    pub slot: usize,
    /// The ground. [`TileId::rect_in`] places another tile within it.
    pub tile: TileId,
}

/// One page to fill: clear it, paint it if it is a bake, and then copy its seeds over that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The page.
    pub page: Page,
    /// Whether the layers are painted. Otherwise the page is only seeded.
    pub bakes: bool,
    pub(crate) seeds: Range<usize>,
}

/// What to do to the pages this frame, and what to show. The cache takes the jobs as done.
#[derive(Clone, Debug, Default)]
pub struct PagePlan {
    pub(crate) jobs: Vec<Job>,
    pub(crate) seeds: Vec<Page>,
    pub(crate) shown: Vec<Option<Page>>,
    pub(crate) backlog: usize,
}

impl PagePlan {
    /// The pages to fill, in order.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The pages to copy into `job`'s, coarsest first.
    pub fn seeds(&self, job: &Job) -> &[Page] {
        self.seeds.get(job.seeds.clone()).unwrap_or_default()
    }

    /// For each leaf, its own page or an ancestor's. `None` if there is no picture of its ground.
    pub fn shown(&self) -> &[Option<Page>] {
        &self.shown
    }

    /// How many bakes did not fit in this frame.
    pub fn backlog(&self) -> usize {
        self.backlog
    }

    /// Whether no bake is left to do, until the leaves or their content change.
    pub fn is_settled(&self) -> bool {
        self.backlog == 0
    }
}

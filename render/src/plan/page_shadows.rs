use hypso_drape::PagePlan;
use hypso_elevation::Sunrays;
use hypso_tilecover::TileId;

use super::Frame;

/// The mountains' shadows on each page's ground. They lie beside the pages, so a new sun bakes none.
#[derive(Debug, Default)]
pub(crate) struct PageShadows {
    /// `None` while there are no shadows.
    rays: Option<Sunrays>,
    last_exaggeration: Option<f32>,
    /// By slot: whose shadows it holds, and their fingerprint.
    held: Vec<Option<(TileId, u64)>>,
    /// This frame's new ones, each with its slot.
    pub(crate) uploads: Vec<(u32, Vec<u8>)>,
    /// Whether some are out of date.
    pub(crate) has_backlog: bool,
    is_paused: bool,
}

impl PageShadows {
    pub(crate) fn rays(&self) -> Option<Sunrays> {
        self.rays
    }

    /// Takes up the frame's sun. While the exaggeration changes, shadows keep the one they had.
    pub(crate) fn follow(&mut self, frame: &Frame<'_>) {
        let exaggeration = frame.exaggeration();
        let is_ramping =
            self.last_exaggeration.replace(exaggeration).is_some_and(|last| last != exaggeration);
        let paused = self.rays.filter(|_| is_ramping).map(|rays| rays.exaggeration);
        self.rays = frame.scene.sun.filter(|_| frame.has_terrain_shadows()).map(|sun| Sunrays {
            towards_sun: sun.direction(),
            exaggeration: paused.unwrap_or(exaggeration),
            fill_m: frame.scene.fill_m,
        });
        self.is_paused = paused.is_some();
    }

    /// Forgets them all, because their texture is lost.
    pub(crate) fn clear(&mut self) {
        self.held.clear();
    }

    /// Casts those that a page lacks, and up to the frame's `max_bakes` that are only stale.
    pub(crate) fn update(&mut self, frame: &Frame<'_>, pages: &PagePlan) {
        self.uploads.clear();
        self.has_backlog = self.is_paused && self.rays.is_some();
        let Some(((_, snapshot), rays)) = frame.terrain().zip(self.rays) else { return };
        for page in pages.shown().iter().flatten() {
            self.held.resize(self.held.len().max(page.slot + 1), None);
            let (casters, held) =
                (snapshot.casters(page.tile, rays, |_, _| {}), &mut self.held[page.slot]);
            if *held == Some((page.tile, casters.fingerprint())) {
                continue;
            }
            if held.is_some_and(|(tile, _)| tile == page.tile)
                && self.uploads.len() >= frame.max_bakes.max(1)
            {
                self.has_backlog = true;
            } else {
                *held = Some((page.tile, casters.fingerprint()));
                self.uploads.push((page.slot as u32, casters.shadows().sunlight().to_vec()));
            }
        }
    }
}

use std::time::Duration;

use hypso_render::drape::Motion;
use hypso_render::{Frame, FramePlan, FrameStats};
use hypso_source::LoadCounts;

use crate::content::draped::Finder;
use crate::{Error, Map};

/// What one frame may do.
#[derive(Clone, Copy)]
struct Allowance {
    motion: Motion,
    max_tiles: usize,
    /// With none, the frame only finds out what to load, and is never drawn.
    max_bakes: Option<usize>,
}

impl Map {
    /// Plans the frame at `now`, with the bakes that fit its budget if each takes `bake_cost`.
    ///
    /// It never waits for a tile. Times count from any start that stays fixed.
    pub fn update(&mut self, now: Duration, bake_cost: Duration) {
        if std::mem::take(&mut self.has_moved) {
            self.pace.moved(now);
        }
        let motion = self.pace.motion(now);
        let max_bakes = Some(self.load_mode.max_bakes(motion, bake_cost));
        self.plan_frame(Allowance { motion, max_tiles: self.load_mode.max_tiles(), max_bakes });
    }

    /// Plans a frame of a camera at rest, with up to `max_bakes` bakes.
    pub fn update_at_rest(&mut self, max_bakes: usize) {
        (self.has_moved, self.pace) = Default::default();
        self.plan_frame(Allowance {
            motion: Motion::AtRest,
            max_tiles: usize::MAX,
            max_bakes: Some(max_bakes),
        });
    }

    /// Waits until every tile that the camera needs has arrived or failed. Picks are then final.
    ///
    /// It is an error if elevation has failed, because the ground would be false. For other tiles,
    /// see [`failures`](Self::failures).
    pub fn load(&mut self, mut progress: impl FnMut(LoadCounts)) -> Result<(), Error> {
        loop {
            self.plan_frame(Allowance {
                motion: Motion::AtRest,
                max_tiles: usize::MAX,
                max_bakes: None,
            });
            if !self.is_loading {
                break;
            }
            while self.load_counts().outstanding > 0 {
                progress(self.load_counts());
                self.sources.signal.take(Duration::from_millis(100));
            }
        }
        let failures: Vec<_> = self.dems().iter().flat_map(|dem| dem.loader().failures()).collect();
        if failures.is_empty() { Ok(()) } else { Err(Error::Tiles(failures)) }
    }

    /// How far loading has come, over all sources.
    pub fn load_counts(&self) -> LoadCounts {
        self.sources.loaders().map(|loader| loader.counts()).fold(
            LoadCounts::default(),
            |sum, counts| LoadCounts {
                finished: sum.finished + counts.finished,
                outstanding: sum.outstanding + counts.outstanding,
            },
        )
    }

    /// Why each tile that the last frame wanted, and that has failed, did so.
    pub fn failures(&self) -> Vec<hypso_source::Error> {
        self.sources.loaders().flat_map(|loader| loader.failures()).collect()
    }

    /// Whether the last frame was the final picture of its camera.
    pub fn is_settled(&self) -> bool {
        !self.is_loading && !self.plan().has_backlog()
    }

    /// The last frame's plan.
    pub fn plan(&self) -> &FramePlan {
        self.planner.last_plan()
    }

    /// What the last frame drew, the engine's own layers included.
    pub fn stats(&self) -> FrameStats {
        let (terrain, segments) = (self.plan().stats(), self.live_lines.segments.len());
        FrameStats {
            draws: terrain.draws + segments.min(1),
            triangles: terrain.triangles + 2 * segments,
            ..terrain
        }
    }

    /// The draws that the last frame's bakes took for the engine's own layers.
    pub fn bake_draws(&self) -> usize {
        self.bakes.draws.len()
    }

    fn plan_frame(&mut self, Allowance { motion, max_tiles, max_bakes }: Allowance) {
        self.sources.signal.take(Duration::ZERO);
        self.sources.begin_frame(max_tiles);
        self.stack.update(&self.style, &self.sources, self.asked.orbit().zoom, motion);
        if let Some((terrain, dem)) = self.style.terrain().zip(self.stack.scene.terrain) {
            self.sources.dems[dem].store().set_exaggeration(terrain.exaggeration);
        }
        self.snapshots.clear();
        self.snapshots.extend(self.sources.dems.iter().map(|dem| dem.store().snapshot()));

        self.drawn = self.asked;
        self.planner.rest_camera(&mut self.drawn, &self.stack.scene, &self.snapshots);
        // While the ground at a new centre loads, the focus keeps this height.
        let _ = self.asked.set_focus_height_m(self.drawn.focus().z);

        let (camera, detail, focus) = (&self.drawn, self.detail, self.drawn.focus().truncate());
        let page_px =
            Frame { detail, ..Frame::new(camera, &self.stack.scene, &self.snapshots) }.page_px();
        let live = std::mem::take(&mut self.stack.live);
        let (mut finder, scene) =
            Finder::new(&self.style, &mut self.sources, &mut self.stack, page_px, camera);
        let frame = Frame {
            camera,
            scene,
            dems: &self.snapshots,
            detail,
            max_bakes: max_bakes.unwrap_or(0),
        };
        let plan = if max_bakes.is_some() {
            let plan = self
                .planner
                .plan_with_host(frame, |page| finder.content(page, &mut self.fingerprints));
            self.bakes.update(plan.bakes(), scene, &mut finder);
            plan
        } else {
            let plan = self.planner.survey(frame);
            plan.surface().patches().for_each(|patch| _ = finder.tiles_key(patch.tile().id));
            plan
        };
        self.live_lines.update(&live, scene, plan.surface(), focus, &mut finder);
        self.stack.live = live;
        self.is_loading = self.sources.end_frame(plan.wants(), focus);
    }
}

use std::time::Duration;

use hypso_render::drape::{Motion, Pace, PageBudget};
use hypso_render::{Detail, Frame, FramePlan, FrameStats};
use hypso_source::LoadCounts;
use hypso_style::VectorTile;

use crate::content::draped::Finder;
use crate::content::labels::Effort;
use crate::{Error, Map};

/// The relief that decides whether 3D is worth drawing. It is a constant, because a flat map loads
/// no terrain and would never learn that it had come to the mountains.
const ASSUMED_RELIEF_M: f64 = 4_000.0;

/// What one frame may do.
#[derive(Clone, Copy)]
enum Work {
    Interactive {
        bake_cost: Duration,
    },
    AtRest {
        max_bakes: usize,
    },
    /// It only finds out what to load, and is never drawn.
    Survey,
}

impl Map {
    /// Plans the frame at `now`, with the bakes that fit its budget if each takes `bake_cost`.
    ///
    /// It never waits for a tile. Times count from any start that stays fixed.
    pub fn update(&mut self, now: Duration, bake_cost: Duration) {
        self.set_time(now);
        self.plan_frame(Work::Interactive { bake_cost });
    }

    /// Plans a frame of a camera at rest, with up to `max_bakes` bakes. Time stands still.
    pub fn update_at_rest(&mut self, max_bakes: usize) {
        self.plan_frame(Work::AtRest { max_bakes });
    }

    /// Moves a flight on to the time `now`, for the frames that follow.
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// The time that it was last given.
    pub fn time(&self) -> Duration {
        self.now
    }

    /// When the next frame is due, unless an order or a tile comes first. `None` if the map is idle.
    pub fn next_frame(&self, now: Duration) -> Option<Duration> {
        let is_due = self.plan().has_backlog()
            || self.labels.is_busy()
            || (self.switch.phase() == hypso_render::camera::Phase::Warming
                && self.plan().missing().next().is_none())
            || self.sources.signal.is_raised()
            || self.surface.as_ref().is_some_and(|shader| shader.is_animated());
        let rests_at = Some(self.pace.rests_at()).filter(|_| self.was_moving);
        let times = [
            is_due.then_some(now),
            rests_at,
            self.rig.next_update(now),
            self.switch.next_update(now),
        ];
        times.into_iter().flatten().min()
    }

    /// Has `waker` called, on any thread, when a tile arrives and a frame is therefore due.
    pub fn set_waker(&self, waker: impl Fn() + Send + 'static) {
        self.sources.signal.set_waker(waker);
    }

    /// Waits until every tile that the camera needs has arrived or failed. Picks are then final.
    ///
    /// It is an error if elevation has failed, because the ground would be false. For other tiles,
    /// see [`failures`](Self::failures).
    pub fn load(&mut self, mut progress: impl FnMut(LoadCounts)) -> Result<(), Error> {
        loop {
            self.plan_frame(Work::Survey);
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
        // A tile's shapes and its labels fail alike.
        let mut seen = std::collections::BTreeSet::new();
        self.sources
            .loaders()
            .flat_map(|loader| loader.failures())
            .filter(|fault| seen.insert(fault.to_string()))
            .collect()
    }

    /// Whether the last frame was the final picture of its camera.
    pub fn is_settled(&self) -> bool {
        !self.is_loading && !self.plan().has_backlog() && !self.labels.is_busy()
    }

    /// Has the next frames bake everything again, for a new [`MapRenderer`](crate::MapRenderer), as after a lost device.
    pub fn forget_gpu(&mut self) {
        self.planner.forget_gpu();
        // Only the old device had the triangles of these.
        self.sources
            .shapes
            .iter_mut()
            .for_each(|shapes| shapes.cache.retain(VectorTile::has_triangles));
        self.sources.signal.raise();
    }

    /// The last frame's plan.
    pub fn plan(&self) -> &FramePlan {
        self.planner.last_plan()
    }

    /// What the last frame drew, the engine's own layers included.
    pub fn stats(&self) -> FrameStats {
        let terrain = self.plan().stats();
        // A deck is drawn twice: its underside, and its road.
        let own = [
            2 * self.live_lines.segments.len(),
            2 * self.labels.quads.len(),
            2 * self.crossings.mesh.indices().len() / 3,
        ];
        FrameStats {
            draws: terrain.draws + own.iter().filter(|&&triangles| triangles > 0).count(),
            triangles: terrain.triangles + own.iter().sum::<usize>(),
            ..terrain
        }
    }

    fn plan_frame(&mut self, work: Work) {
        let is_interactive = matches!(work, Work::Interactive { .. });
        self.sources.signal.take(Duration::ZERO);
        self.sources.begin_frame(if is_interactive {
            self.load_mode.max_tiles()
        } else {
            usize::MAX
        });
        self.sources.set_memory_share(self.memory_share);
        self.update_terrain();
        self.update_camera();
        if !is_interactive {
            self.pace = Pace::default();
        }
        let (camera, motion) = (self.rig.camera(), self.pace.motion(self.now));
        self.was_moving = motion == Motion::Moving;
        let (orbit, scene) = (camera.orbit(), &mut self.stack.scene);
        scene.sun = self.daytime.and_then(|time| crate::sun_at(time, orbit.center));
        scene.light = self.style.light(orbit.zoom, orbit.bearing_deg);
        scene.surface.clone_from(&self.surface);
        scene.surface.iter_mut().for_each(|shader| shader.time_s = self.now.as_secs_f32());
        self.stack.update(&self.style, &self.sources, orbit.zoom, motion);

        let scaled_bytes = (PageBudget::default_bytes(camera.viewport().size_px()) as f64
            * self.memory_share) as u64;
        let detail = Detail {
            page_bytes: self
                .detail
                .page_bytes
                .or((self.memory_share != 1.0).then_some(scaled_bytes)),
            ..self.detail
        };
        let (dems, focus) = (&self.snapshots[..], camera.focus().truncate());
        let page_px = Frame { detail, ..Frame::new(camera, &self.stack.scene, dems) }.page_px();
        if let Some(camera) = &self.rig.ahead(self.now) {
            let (mut finder, scene) =
                Finder::new(&self.style, &mut self.sources, &mut self.stack, page_px, camera);
            let leaves =
                self.planner.look_ahead(Frame { detail, ..Frame::new(camera, scene, dems) });
            leaves.iter().for_each(|leaf| _ = finder.tiles_key(leaf.id));
        }

        let (mut finder, scene) =
            Finder::new(&self.style, &mut self.sources, &mut self.stack, page_px, camera);
        let frame = Frame { camera, scene, dems, detail, max_bakes: 0 };
        let max_bakes = match work {
            Work::Interactive { bake_cost } => Some(self.load_mode.max_bakes(motion, bake_cost)),
            Work::AtRest { max_bakes } => Some(max_bakes),
            Work::Survey => None,
        };
        let plan = if let Some(max_bakes) = max_bakes {
            let plan = self.planner.plan_with_host(Frame { max_bakes, ..frame }, |page| {
                finder.content(page, &mut self.fingerprints)
            });
            self.bakes.update(plan.bakes(), &mut finder);
            plan
        } else {
            let plan = self.planner.survey(frame);
            plan.surface().patches().for_each(|patch| _ = finder.tiles_key(patch.tile().id));
            plan
        };
        self.live_lines.update(scene, plan.surface(), focus, self.shows_borders, &mut finder);
        self.labels.find_tiles(plan.surface(), &mut finder);
        self.town.update(plan.surface(), &mut finder);
        self.crossings.update(scene, dems, plan.surface(), focus, &mut finder);
        self.planner.also_want(dems, &self.crossings.wants);
        let plan = self.planner.stand_buildings(frame, &self.town.blocks);
        self.is_loading = self.sources.end_frame(plan.wants(), focus);
        let effort = match work {
            Work::Interactive { .. } => {
                Effort::Budgeted { now: self.now, is_moving: self.was_moving }
            }
            Work::AtRest { .. } => Effort::Whole,
            Work::Survey => return,
        };
        self.labels.place(
            &self.style,
            camera,
            (plan, &self.crossings),
            self.stack.scene.cuts(),
            effort,
        );
    }

    /// Moves the 2D/3D switch on, and takes this frame's snapshots of the elevation.
    fn update_terrain(&mut self) {
        let (terrain, scene) = (self.style.terrain(), &mut self.stack.scene);
        let exaggeration = terrain.map_or(0.0, |terrain| terrain.exaggeration);
        self.switch.judge(&self.rig, ASSUMED_RELIEF_M * f64::from(exaggeration));
        self.switch.update(self.now, self.planner.last_plan().missing().next().is_none());

        scene.terrain = terrain
            .and_then(|terrain| self.sources.index(&terrain.source))
            .filter(|_| self.switch.loads_terrain());
        scene.fill_m = terrain.and_then(|terrain| terrain.fill_m);
        if let Some(dem) = scene.terrain {
            self.sources.dems[dem]
                .store()
                .set_exaggeration(exaggeration * self.switch.rise() as f32);
        }
        self.snapshots.clear();
        self.snapshots.extend(self.sources.dems.iter().map(|dem| dem.store().snapshot()));
    }

    fn update_camera(&mut self) {
        let exaggeration =
            self.stack.scene.terrain.map_or(0.0, |dem| self.snapshots[dem].exaggeration());
        if self.last_drawn.is_some_and(|(_, last)| last != exaggeration) {
            self.rig.ground_was_rescaled();
        }
        let camera =
            self.rig.update(self.now, &mut self.planner.ground(&self.stack.scene, &self.snapshots));
        let drawn = Some((camera.orbit(), exaggeration));
        if std::mem::replace(&mut self.last_drawn, drawn) != drawn {
            self.pace.moved(self.now);
        }
    }
}

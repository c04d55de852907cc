//! The whole stack with no GPU, under a host that does everything wrong that a network can.
//!
//! `HYPSO_FRAMES=1000000` makes it long, and `HYPSO_SEED` repeats a failure.
//! It checks the rules of `docs/architecture.md` in every
//! frame. That the GPU is never read back needs no check: there is none.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hypso_render::camera::{Camera, Gesture, Orbit, Rig, Switch, Viewport};
use hypso_render::elevation::{Coverage, Grid, Snapshot, Store, TileState};
use hypso_render::prefetch::{Queue, retry_delay};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{DemTile, LonLat, Rect, TileId};
use hypso_render::*;

const SIDE: u32 = 16;
/// All ground is between these, so a sea level or a spike stands out.
const HEIGHTS_M: std::ops::Range<f32> = 1_000.0..4_000.0;
const TICK: Duration = Duration::from_millis(50);

/// `None` for a tile that does not exist. Some that do have a void.
fn source(tile: TileId) -> Option<Grid> {
    let lot = (u64::from(tile.x()) * 31 + u64::from(tile.y()) * 17 + u64::from(tile.z())) % 11;
    let heights_m = (0..SIDE * SIDE).map(|i| {
        let at = tile
            .to_world((DVec2::new((i % SIDE).into(), (i / SIDE).into()) + 0.5) / f64::from(SIDE))
            * 1024.0
            * std::f64::consts::TAU;
        let relief_m = if tile.z() < 9 { 0.0 } else { 400.0 };
        if lot == 1 && tile.z() > 0 && i < 40 {
            f32::NAN
        } else {
            (2_500.0 + relief_m * at.x.sin() * at.y.cos()) as f32
        }
    });
    (lot != 0 || tile.z() < 3).then(|| Grid::new(SIDE, heights_m.collect()).unwrap())
}

/// What the world does, apart from chance.
#[derive(Clone)]
struct Setup {
    store_grids: usize,
    detail: Detail,
    scene: Scene,
}

struct Host {
    setup: Setup,
    random: fastrand::Rng,
    now: Duration,
    rig: Rig,
    switch: Switch,
    exaggeration: f32,
    store: Store,
    planner: Planner,
    queue: Queue,
    /// Each with the time at which it ends.
    loads: Vec<(TileId, Duration)>,
    absent: BTreeSet<TileId>,
    failed_at: BTreeMap<TileId, Duration>,
    last: Option<Seen>,
}

/// A frame, as the next is compared with it.
struct Seen {
    camera: Camera,
    snapshot: Snapshot,
    /// And the DEM tiles under them, which get coarser when a gesture needs room in a small store.
    leaves: (Vec<TileId>, Vec<DemTile>),
    has_backlog: bool,
    has_terrain: bool,
    has_ground_at_focus: bool,
}

impl Host {
    fn new(setup: Setup, seed: u64) -> Self {
        let budget_bytes = setup.store_grids * source(TileId::ROOT).unwrap().bytes();
        Self {
            setup,
            random: fastrand::Rng::with_seed(seed),
            now: Duration::ZERO,
            rig: Rig::new(
                Camera::new(Orbit::default(), Viewport::new(96, 64, 1.0).unwrap()).unwrap(),
            ),
            switch: Switch::default(),
            exaggeration: 1.0,
            store: Store::with_budget(Coverage::world(SIDE, 0..=14), budget_bytes),
            planner: Planner::default(),
            queue: Queue::default(),
            loads: Vec::new(),
            absent: BTreeSet::new(),
            failed_at: BTreeMap::new(),
            last: None,
        }
    }

    fn any_orbit(&mut self) -> Orbit {
        let random = &mut self.random;
        let lon_deg = [10.0, 179.99][random.usize(..2)] + 0.02 * random.f64();
        let center = LonLat::new(
            lon_deg,
            [46.0, -84.9][usize::from(random.u8(..8) == 0)] + 0.1 * random.f64(),
        );
        Orbit {
            center,
            zoom: 22.0 * random.f64(),
            pitch_deg: 85.0 * random.f64(),
            bearing_deg: 360.0 * random.f64(),
            roll_deg: 0.0,
        }
    }

    fn act(&mut self) {
        let (orbit, pixel) =
            (self.any_orbit(), DVec2::new(96.0 * self.random.f64(), 64.0 * self.random.f64()));
        match self.random.u8(..60) {
            0 => self.rig.jump_to(orbit).unwrap(),
            1 => self.rig.fly_to(orbit, 20 * TICK).unwrap(),
            2 => self.switch.set_flat(self.random.u8(..3) == 0),
            3 | 4 => {
                self.exaggeration = (self.exaggeration + self.random.f32() - 0.5).clamp(0.2, 3.0)
            }
            5 => self.rig.steer(Gesture::Grab(pixel), self.now),
            6..10 => self.rig.steer(Gesture::DragTo(pixel), self.now),
            10 | 11 => self.rig.steer(Gesture::Release, self.now),
            12..15 => self.rig.steer(
                Gesture::Zoom { levels: 2.0 * self.random.f64() - 1.0, about: pixel },
                self.now,
            ),
            15 => self.rig.steer(
                Gesture::Turn { bearing_deg: 20.0, pitch_deg: 20.0 * self.random.f64() - 10.0 },
                self.now,
            ),
            _ => {}
        }
    }

    /// On a bad network, tiles come late, out of order, twice, corrupt or not for minutes.
    fn load(&mut self, is_bad: bool) {
        while let Some(tile) = self.queue.pop(self.now) {
            assert!(!self.absent.contains(&tile), "the absent {tile} is asked for again");
            assert!(
                self.failed_at.remove(&tile).is_none_or(|at| self.now >= at + retry_delay(1)),
                "{tile} is retried at once"
            );
            let ticks = if self.random.u8(..50) == 0 { 5_000 } else { self.random.u32(..8) };
            self.loads.push((tile, self.now + TICK * ticks));
        }
        for (tile, _) in
            Vec::from_iter(self.loads.extract_if(.., |(_, end)| !is_bad || *end <= self.now))
        {
            if is_bad && self.random.u8(..8) == 0 {
                self.queue.fail(tile, self.now);
                self.failed_at.insert(tile, self.now);
                continue;
            }
            self.queue.finish(tile);
            self.failed_at.remove(&tile);
            self.store.insert_or_absent(DemTile::new(tile), source(tile));
            self.absent.extend(source(tile).is_none().then_some(tile));
            if is_bad && self.random.u8(..10) == 0 {
                self.loads.push((tile, self.now + 3 * TICK));
            }
        }
    }

    fn frame(&mut self) -> &FramePlan {
        self.now += TICK;
        self.switch.update(self.now, self.planner.last_plan().missing().next().is_none());
        let scene =
            Scene { terrain: self.switch.loads_terrain().then_some(0), ..self.setup.scene.clone() };
        self.store.set_exaggeration(self.exaggeration * self.switch.rise() as f32);
        let dems = [self.store.snapshot()];
        if self
            .last
            .as_ref()
            .is_some_and(|last| last.snapshot.exaggeration() != dems[0].exaggeration())
        {
            self.rig.ground_was_rescaled();
        }
        let camera = *self.rig.update(self.now, &mut self.planner.ground(&scene, &dems));
        let plan = self.planner.plan(Frame {
            detail: self.setup.detail,
            max_bakes: 3,
            ..Frame::new(&camera, &scene, &dems)
        });
        self.store.touch(plan.wants().iter().map(|want| want.tile));
        self.queue.set_focus(camera.focus().truncate());
        self.queue.set_wanted(plan.missing().map(|want| (want.tile.id(), want.priority)));
        self.check(camera, dems[0].clone());
        self.planner.last_plan()
    }

    fn check(&mut self, camera: Camera, snapshot: Snapshot) {
        let plan = self.planner.last_plan();
        let (surface, view, stats) = (plan.surface(), camera.view(), plan.stats());
        let exaggeration = surface.exaggeration();

        // Unknown is not zero, and no exaggeration reaches a true height or a node.
        for patch in surface.patches().filter(|_| exaggeration > 0.0) {
            let range = patch.height_range();
            assert!(
                range.is_empty()
                    || HEIGHTS_M.contains(&range.min_m) && HEIGHTS_M.contains(&range.max_m),
                "{range:?}"
            );
        }
        assert!(
            snapshot
                .true_height_m(camera.focus().truncate())
                .is_none_or(|height_m| HEIGHTS_M.contains(&height_m))
        );

        // Rays and heights read one ground, to a hundredth of a pixel at any zoom.
        let pixel = DVec2::new(96.0 * self.random.f64(), 64.0 * self.random.f64());
        if let Some(point) = camera.unproject(pixel, |ray, max_t| surface.cast_ray(ray, max_t)) {
            let slack_m = 0.01 + 1e-3 * view.depth_m(point);
            assert!(
                surface.drawn_height_m(point.truncate()).is_none_or(|height_m| (f64::from(
                    height_m
                ) - point.z)
                    .abs()
                    < slack_m)
            );
            assert!(view.project(point).is_none_or(|back| back.distance(pixel) < 0.01));
        }

        // No crack: the leaves on both sides of an edge have one height there.
        if let Some(patch) = surface.patch(self.random.usize(..stats.leaves.max(1))) {
            let uv = DVec2::new(1.0, self.random.f64());
            let world = patch.tile().rect().min + uv * patch.tile().id.width();
            if let Some(east) = surface.patch_at(world) {
                let heights_m = patch
                    .height_m(uv)
                    .zip(east.height_m((world - east.tile().rect().min) / east.tile().id.width()));
                assert!(
                    heights_m.is_none_or(|(own_m, other_m)| (own_m - other_m).abs() < 0.01),
                    "{heights_m:?}"
                );
            }
        }

        // Budgets are hard.
        assert!(
            snapshot.tiles().count() <= self.setup.store_grids
                && plan.wants().len() <= self.setup.store_grids
        );
        assert!(stats.bakes <= 3 && stats.leaves <= 192);
        assert!(plan.missing().all(|want| snapshot.state(want.tile) == TileState::Pending));

        let leaves = (
            Vec::from_iter(surface.patches().map(|patch| patch.tile().id)),
            Vec::from_iter(plan.wants().iter().map(|want| want.tile)),
        );
        let has_ground_at_focus = surface.drawn_height_m(camera.focus().truncate()).is_some();
        let has_terrain = self.switch.loads_terrain();
        if let Some(last) = self
            .last
            .as_ref()
            .filter(|last| (last.camera, last.has_terrain) == (camera, has_terrain))
        {
            let changes = snapshot.changes_since(&last.snapshot);
            // Never worse than the last frame, unless a budget has taken a tile or a leaf away.
            let has_lost_data = self.setup.detail.page_bytes < Some(100_000)
                || self.setup.store_grids < 400
                || changes.tiles.iter().any(|&tile| snapshot.state(tile) != TileState::Loaded);
            // Better data can move that ground out of the picture, which leaves no hole.
            let [old_m, new_m] = [&last.snapshot, &snapshot]
                .map(|data| data.true_height_m(camera.focus().truncate()));
            let has_moved = stats.holes == 0 && new_m.is_some() && new_m != old_m;
            // A void that arrives takes the cell on its rim, until an ancestor fills it.
            let focus = camera.focus().truncate();
            let has_met_void = changes.tiles.iter().map(|tile| tile.id()).any(|tile| {
                let rect = tile.rect();
                focus.clamp(rect.min, rect.max).distance(focus) < tile.width() / f64::from(SIDE)
                    && source(tile).is_some_and(|grid| grid.heights_m()[0].is_nan())
            });
            assert!(
                has_ground_at_focus
                    || !last.has_ground_at_focus
                    || has_moved
                    || has_met_void
                    || has_lost_data
                    || changes.rescaled,
                "{changes:?} takes the ground from {:?}",
                camera.orbit()
            );
            // Work follows change: with none, there is none.
            for page in plan
                .bakes()
                .filter(|_| last.leaves == leaves && !last.has_backlog && !changes.rescaled)
            {
                let touches = |tile: &DemTile| {
                    let (Rect { min, max }, reach) =
                        (tile.id().rect(), tile.id().width().max(page.width()));
                    page.rect().overlaps_wrapped(&Rect { min: min - reach, max: max + reach })
                };
                assert!(
                    changes.tiles.iter().any(touches)
                        || snapshot.version() != last.snapshot.version()
                            && changes.tiles.is_empty(),
                    "{page} is baked for {changes:?}"
                );
            }
        }
        self.last = Some(Seen {
            camera,
            snapshot,
            leaves,
            has_backlog: plan.has_backlog(),
            has_terrain,
            has_ground_at_focus,
        });
    }

    /// Goes to `orbit` on a good network, and gives all that the settled picture depends on.
    fn settle(&mut self, orbit: Orbit) -> (Camera, Vec<(TileId, Vec<u32>)>) {
        self.rig.jump_to(orbit).unwrap();
        self.switch.set_flat(false);
        for _ in 0..1_000 {
            self.now += 20 * TICK;
            self.load(false);
            if self.frame().is_settled() && self.switch.rise() == 1.0 {
                let plan = self.frame();
                assert!(
                    plan.is_settled()
                        && plan.stats().bakes + plan.stats().holes + plan.stats().shadow_casts == 0,
                    "{orbit:?}"
                );
                let patches = plan.surface().patches().map(|patch| {
                    (patch.tile().id, patch.heights_m().iter().map(|m| m.to_bits()).collect())
                });
                let patches = patches.collect();
                return (*self.rig.camera(), patches);
            }
        }
        panic!("{orbit:?} does not settle in {} grids", self.setup.store_grids);
    }
}

#[test]
fn every_rule_holds_in_every_frame() {
    const FRAMES_A_RUN: usize = 250;
    let first_seed = std::env::var("HYPSO_SEED").map_or(0, |seed| seed.parse().unwrap());
    let frames = std::env::var("HYPSO_FRAMES").map_or(5_000, |count| count.parse().unwrap());
    // In this one the camera's own tiles overflow the store, and evict each other.
    let thrashing_seed = 1_962;
    for seed in (first_seed..).take(frames / FRAMES_A_RUN).chain([thrashing_seed]) {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let layers = vec![Layer::Background(Color::WHITE), Layer::Hillshade(Hillshade::default())];
        let sun = (random.u8(..8) == 0).then_some(Sun::new(360.0 * random.f64(), 30.0));
        let setup = Setup {
            store_grids: [24, 60, 400, 400][random.usize(..4)],
            detail: Detail {
                page_bytes: Some([30_000, 600_000][random.usize(..2)]),
                ..Detail::default()
            },
            scene: Scene { layers, sun, ..Scene::default() },
        };
        let mut host = Host::new(setup.clone(), seed);
        for _ in 0..FRAMES_A_RUN {
            host.act();
            host.load(true);
            host.frame();
        }

        // A settled picture has no history.
        let (orbit, mut fresh) = (host.any_orbit(), Host::new(setup, seed));
        fresh.exaggeration = host.exaggeration;
        let pictures = [host.settle(orbit), fresh.settle(orbit)];
        // How much coarser a view gets that overflows its store can depend on what that held.
        assert!(pictures[0] == pictures[1] || host.setup.store_grids < 400, "{orbit:?}");
    }
}

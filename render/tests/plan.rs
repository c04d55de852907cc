//! Frame plans, with no GPU.

use std::collections::BTreeSet;

use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::elevation::{Coverage, Grid, Store};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{DemTile, LonLat, TileId};
use hypso_render::*;
use proptest::prelude::*;

const SIDE: u32 = 64;

/// A plateau at 3,000 m with ridges on it.
fn mountains(tile: DemTile) -> Grid {
    let heights_m = (0..SIDE * SIDE).map(|i| {
        let uv = (DVec2::new((i % SIDE).into(), (i / SIDE).into()) + 0.5) / f64::from(SIDE);
        let at = (tile.id().rect().min + uv * tile.id().width()) * 2048.0 * std::f64::consts::TAU;
        // A coarse tile would not hold the ridges.
        let relief_m = if tile.id().z() < 7 { 0.0 } else { 900.0 };
        (3_000.0 + relief_m * at.x.sin() * at.y.cos()) as f32
    });
    Grid::new(SIDE, heights_m.collect()).unwrap()
}

struct Host {
    camera: Camera,
    scene: Scene,
    store: Store,
    planner: Planner,
    loads: Vec<DemTile>,
}

impl Host {
    fn new(orbit: Orbit) -> Self {
        let layers = vec![Layer::Background(Color::WHITE), Layer::Hillshade(Hillshade::default())];
        Self {
            camera: Camera::new(orbit, Viewport::new(400, 240, 1.0).unwrap()).unwrap(),
            scene: Scene {
                terrain: Some(0),
                layers,
                sky: Some(Sky::default()),
                ..Scene::default()
            },
            store: Store::new(Coverage::world(256, 0..=12)),
            planner: Planner::default(),
            loads: Vec::new(),
        }
    }

    fn frame(&mut self, orbit: Orbit) -> &FramePlan {
        let dems = [self.store.snapshot()];
        self.camera.set_orbit(orbit).unwrap();
        self.planner.rest_camera(&mut self.camera, &self.scene, &dems);
        let plan = self.planner.plan(Frame::new(&self.camera, &self.scene, &dems));
        self.store.touch(plan.wants().iter().map(|want| want.tile));
        plan
    }

    fn settle(&mut self, orbit: Orbit) -> &FramePlan {
        for _ in 0..200 {
            if self.frame(orbit).is_settled() {
                return self.planner.last_plan();
            }
            for want in self.planner.last_plan().missing() {
                self.store.insert(want.tile, mountains(want.tile));
                self.loads.push(want.tile);
            }
        }
        panic!("it does not settle");
    }

    /// All that the picture depends on.
    fn picture(&self) -> (Camera, Vec<(TileId, Vec<f32>)>) {
        let patches = self.planner.last_plan().surface().patches();
        (self.camera, patches.map(|patch| (patch.tile().id, patch.heights_m().to_vec())).collect())
    }
}

fn orbit(zoom: f64, pitch_deg: f64) -> Orbit {
    Orbit { center: LonLat::new(10.01, 46.02), zoom, pitch_deg, ..Orbit::default() }
}

fn any_orbit() -> impl Strategy<Value = Orbit> {
    (prop_oneof![10.0..10.2, 179.9..180.0], 46.0..46.2, 0.0..22.0, 0.0..85.0, -180.0..180.0)
        .prop_map(|(lon, lat, zoom, pitch_deg, bearing_deg)| Orbit {
            center: LonLat::new(lon, lat),
            zoom,
            pitch_deg,
            bearing_deg,
            roll_deg: 0.0,
        })
}

#[test]
fn ground_that_is_loading_is_not_drawn_at_sea_level() {
    let mut host = Host::new(orbit(12.0, 60.0));
    host.scene.fill_m = Some(0.0);
    let plan = host.frame(orbit(12.0, 60.0));
    assert!(plan.stats().leaves == 0 && plan.stats().holes > 0 && plan.missing().count() > 0);
}

#[test]
fn a_settled_view_loads_each_tile_once_takes_few_draws_and_then_does_nothing() {
    let mut host = Host::new(orbit(12.0, 78.0));
    let stats = host.settle(orbit(12.0, 78.0)).stats();
    assert!(stats.leaves > 10 && stats.draws <= 8 && stats.holes == 0);
    assert_eq!(host.loads.len(), BTreeSet::from_iter(&host.loads).len());
    assert_eq!(host.frame(orbit(12.0, 78.0)).stats(), FrameStats { bakes: 0, ..stats });
}

#[test]
fn a_new_light_or_scale_bakes_nothing_and_a_new_colour_bakes_everything() {
    let mut host = Host::new(orbit(12.0, 0.0));
    host.settle(orbit(12.0, 0.0));
    host.scene.layers[1] =
        Layer::Hillshade(Hillshade { exaggeration: 0.9, ..Hillshade::default() });
    host.store.set_exaggeration(1.001);
    assert_eq!(host.frame(orbit(12.0, 0.0)).stats().bakes, 0);
    host.scene.layers[0] = Layer::Background(Color::BLACK);
    let stats = host.frame(orbit(12.0, 0.0)).stats();
    assert_eq!(stats.bakes, stats.leaves);
}

#[test]
fn after_a_zoom_out_the_finer_tiles_stand_in() {
    let mut host = Host::new(orbit(14.0, 0.0));
    host.settle(orbit(14.0, 0.0));
    let coarsest = host.loads.iter().map(|tile| tile.id().z()).min().unwrap();
    let (zoom, center) = (f64::from(coarsest) - 3.0, host.camera.focus().truncate());
    let plan = host.frame(orbit(zoom, 0.0));
    assert!(!plan.is_settled() && plan.surface().drawn_height_m(center).unwrap() > 2_000.0);
}

#[test]
fn a_store_that_is_too_small_gives_a_coarser_view_that_still_settles() {
    let mut host = Host::new(orbit(13.0, 75.0));
    let wanted = host.settle(orbit(13.0, 75.0)).wants().len();
    let mut small = Host::new(orbit(13.0, 75.0));
    small.store = Store::with_budget(
        Coverage::world(SIDE, 0..=12),
        wanted / 2 * mountains(host.loads[0]).bytes(),
    );
    let plan = small.settle(orbit(13.0, 75.0));
    assert!(plan.wants().len() <= wanted / 2 && plan.stats().holes == 0 && plan.stats().leaves > 0);
}

#[test]
fn a_ramp_blends_between_its_stops_and_leaves_unknown_ground_clear() {
    let ramp =
        Ramp::new([(100.0, Color::WHITE), (0.0, Color::BLACK), (100.0, Color::hex(0xff0000))]);
    let expected = [[0, 0, 0, 255], [51, 51, 51, 255], [255, 0, 0, 255], [0; 4], [255, 0, 0, 255]];
    assert_eq!(ramp.colors(&[-5e9, 20.0, 100.0, f32::NAN, 9e9]), expected);
}

#[test]
fn at_an_exaggeration_of_100_the_eye_is_never_inside_the_mesh() {
    let mut host = Host::new(orbit(11.0, 50.0));
    host.store.set_exaggeration(100.0);
    for bearing_deg in (0..24).map(|step| 15.0 * f64::from(step)) {
        host.settle(Orbit { bearing_deg, ..orbit(9.0 + bearing_deg / 120.0, 60.0) });
        let (surface, eye) = (host.planner.last_plan().surface(), host.camera.eye());
        let ground_m = surface.drawn_height_m(eye.truncate());
        assert!(ground_m.is_none_or(|ground_m| f64::from(ground_m) < eye.z), "{bearing_deg}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn a_settled_plan_has_no_history(earlier in any_orbit(), orbit in any_orbit()) {
        let (mut fresh, mut used) = (Host::new(orbit), Host::new(earlier));
        fresh.settle(orbit);
        used.settle(earlier);
        used.settle(orbit);
        prop_assert!(fresh.picture() == used.picture());
    }

    #[test]
    fn every_pixel_that_sees_true_ground_picks_drawn_ground_and_projects_back(orbit in any_orbit()) {
        let mut host = Host::new(orbit);
        host.settle(orbit);
        let (surface, snapshot, view) = (host.planner.last_plan().surface(), host.store.snapshot(), host.camera.view());
        for pixel in (0..35).map(|i| DVec2::new(f64::from(i % 7) * 66.0, 8.0 + f64::from(i / 7) * 58.0)) {
            match host.camera.unproject(pixel, |ray, max_t| surface.cast_ray(ray, max_t)) {
                Some(ground) => prop_assert!(view.project(ground).unwrap().distance(pixel) < 0.01),
                // The drawn skyline is within a few pixels of the true one.
                None => prop_assert_eq!(snapshot.cast_ray(view.ray(pixel - DVec2::Y * 8.0), 0.8 * view.pinhole().far_m), None),
            }
        }
    }
}

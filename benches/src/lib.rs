//! Synthetic inputs for the benchmarks, which need no GPU and no data files.
//!
//! ```
//! let grid = hypso_benches::grid(hypso_benches::home(12), 64);
//! assert!(grid.height_range().is_some_and(|heights| heights.max_m - heights.min_m > 1_000.0));
//! ```

use std::sync::Arc;

use hypso_elevation::{Coverage, Grid, Store, Surface};
use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::labels::{Label, LabelSet, LabelView, Part};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{LonLat, TileId};
use hypso_render::{Color, Frame, Hillshade, Layer, Planner, Scene};

/// Where the benchmarks look.
pub const CENTER: LonLat = LonLat::new(11.4, 47.265);

/// A usual picture's size, and one of ten times its pixels.
pub const SIZES_PX: [[u32; 2]; 2] = [[1280, 720], [4048, 2277]];

/// The tile of zoom `z` that holds the centre.
pub fn home(z: u8) -> TileId {
    TileId::at(CENTER.to_world(), z).expect("the centre is on the map")
}

/// Mountains of about the Alps' height and roughness.
pub fn height_m(world: DVec2) -> f32 {
    let octave = |level: i32| {
        let at = DVec2::from_angle(level.into()).rotate(world) * 14e3 * 2.1_f64.powi(level);
        0.48_f64.powi(level) * at.x.sin() * at.y.cos()
    };
    (1_500.0 + 800.0 * (0..7).map(octave).sum::<f64>()) as f32
}

/// Those mountains in one tile.
pub fn grid(tile: TileId, side: u32) -> Grid {
    let pixel = |i: u32| (DVec2::new((i % side).into(), (i / side).into()) + 0.5) / f64::from(side);
    let heights_m = (0..side * side).map(|i| height_m(tile.to_world(pixel(i))));
    Grid::new(side, heights_m.collect()).expect("the side is a power of two")
}

/// Evenly scattered points of the unit square: the R2 sequence.
pub fn scatter() -> impl Iterator<Item = DVec2> {
    (1..).map(|i| (0.5 + f64::from(i) * DVec2::new(0.754_877_666, 0.569_840_291)).fract())
}

/// `count` point labels, all on ground that is in the picture, so that the distance cut saves little.
pub fn label_view(camera: &Camera, surface: &Surface, count: usize) -> LabelView<()> {
    /// As many as a pitched view has tiles.
    const SETS: usize = 20;
    let pixels = scatter().map(|uv| 2.0 * uv * camera.viewport().center_px());
    let anchors = pixels
        .filter_map(|pixel| camera.unproject(pixel, |ray, max_t| surface.cast_ray(ray, max_t)));
    let anchors = Vec::from_iter(anchors.take(count));
    let label = |key: usize| {
        let half_px = 20.0 + (key % 41) as f32;
        let label = Label::new(
            key as u64,
            anchors[key].truncate(),
            Part::boxed([-half_px, -8.0], [half_px, 8.0]),
        );
        (Label { order: key as u64, ..label }, ())
    };
    let set = |first: usize| {
        Arc::new(LabelSet::new((first..count).step_by(SETS).map(label).collect())).into()
    };
    LabelView::new(camera.view(), camera.distance_m(), (0..SETS).map(set).collect())
}

/// A pitched view of the mountains, with every tile loaded and every page baked.
#[derive(Debug)]
pub struct Settled {
    /// The camera.
    pub camera: Camera,
    /// A hillshade on the terrain.
    pub scene: Scene,
    /// The tiles.
    pub store: Store,
    /// The planner, with its last plan.
    pub planner: Planner,
}

impl Settled {
    /// The view at zoom 12 and pitch 75, in a picture of this size.
    pub fn new([width_px, height_px]: [u32; 2]) -> Self {
        let orbit = Orbit { center: CENTER, zoom: 12.0, pitch_deg: 75.0, ..Orbit::default() };
        let camera = Viewport::new(width_px, height_px, 1.0)
            .and_then(|viewport| Camera::new(orbit, viewport));
        let layers = vec![Layer::Background(Color::WHITE), Layer::Hillshade(Hillshade::default())];
        let mut settled = Self {
            camera: camera.expect("the camera is valid"),
            scene: Scene { terrain: Some(0), layers, ..Scene::default() },
            store: Store::new(Coverage::world(512, 0..=12)),
            planner: Planner::default(),
        };
        while !settled.plan_frame() {
            for want in settled.planner.last_plan().missing() {
                settled.store.insert(want.tile, grid(want.tile.id(), 512));
            }
        }
        settled
    }

    /// Plans one more frame, and says whether it is settled.
    pub fn plan_frame(&mut self) -> bool {
        let dems = [self.store.snapshot()];
        self.planner.rest_camera(&mut self.camera, &self.scene, &dems);
        self.planner.plan(Frame::new(&self.camera, &self.scene, &dems)).is_settled()
    }
}

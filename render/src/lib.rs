//! 3D terrain as a guest in your wgpu pass.
//!
//! A frame has two halves. [`Planner`] turns a camera, a [`Scene`] and the loaded elevation into a
//! [`FramePlan`], which is plain data and needs no GPU. [`TerrainRenderer`] records that plan. The
//! host owns the device, the queue, the encoder, the targets and the loading.
//!
//! ```
//! use hypso_render::camera::{Camera, Orbit, Viewport};
//! use hypso_render::elevation::{Coverage, Grid, Store};
//! use hypso_render::{Color, Frame, Hillshade, Layer, Planner, Scene};
//!
//! let layers = vec![Layer::Background(Color::WHITE), Layer::Hillshade(Hillshade::default())];
//! let scene = Scene { terrain: Some(0), layers, ..Scene::default() };
//! let orbit = Orbit { zoom: 10.0, pitch_deg: 60.0, ..Orbit::default() };
//! let mut camera = Camera::new(orbit, Viewport::new(640, 360, 1.0)?)?;
//! let (store, mut planner) = (Store::new(Coverage::world(256, 0..=12)), Planner::default());
//!
//! loop {
//!     let dems = [store.snapshot()];
//!     planner.rest_camera(&mut camera, &scene, &dems);
//!     let plan = planner.plan(Frame::new(&camera, &scene, &dems));
//!     // A host with a GPU passes every plan to `TerrainRenderer::prepare` here.
//!     if plan.is_settled() {
//!         break;
//!     }
//!     for want in plan.missing() {
//!         store.insert(want.tile, Grid::new(1, vec![800.0])?); // A real host loads the tile.
//!     }
//! }
//! assert_eq!(planner.last_plan().surface().drawn_height_m(camera.focus().truncate()), Some(800.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The host paints its own layers onto the ground through [`DrapePainter`], and stands its own 3D
//! content on it through [`PRELUDE_WGSL`]. `examples/hosts` has a whole program that does both.

mod gpu;
mod plan;
mod scene;

pub use gpu::{
    DrapePainter, Filtering, Gpu, GrowingBuffer, HeadStart, PAGE_BLEND, PAGE_FORMAT, PRELUDE_WGSL,
    Recipe, RendererOptions, Shaders, TerrainRenderer, per_instance, per_vertex,
};
pub use plan::{BuildingHit, Detail, Frame, FramePlan, FrameStats, Planner, Want};
pub use scene::{
    BuildingLook, BuildingTile, Color, Contours, Extrusion, Hillshade, HillshadeLight,
    HillshadeMethod, Layer, Light, Measure, Ramp, Scene, ShaderError, Sky, Sun, SurfaceShader,
    Tint,
};
pub use {
    hypso_camera as camera, hypso_drape as drape, hypso_elevation as elevation,
    hypso_extrusion as extrusion, hypso_labels as labels, hypso_prefetch as prefetch,
    hypso_tilecover as tilecover, wgpu,
};

use std::time::Duration;

use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::drape::{BakeZoom, Content, LoadMode, Motion, Pace};
use hypso_render::elevation::Snapshot;
use hypso_render::tilecover::LonLat;
use hypso_render::{Detail, Frame, FramePlan, Planner, Scene};
use hypso_source::{Dem, LoadCounts, Signal};
use hypso_style::{LayerKind, Style};

use crate::sources::Sources;
use crate::{Error, Providers, framing};

/// A style, its sources and a camera. It plans frames, and needs no GPU.
#[derive(Debug)]
pub struct Map {
    style: Style,
    sources: Sources,
    signal: Signal,
    /// The camera that was asked for.
    asked: Camera,
    /// That camera on the ground, as it was last drawn.
    drawn: Camera,
    has_moved: bool,
    pace: Pace,
    bake_zoom: BakeZoom,
    /// The zoom that `scene`'s layers were evaluated at, and the one that chose which of them show.
    scene_zooms: Option<[f64; 2]>,
    scene: Scene,
    snapshots: Vec<Snapshot>,
    planner: Planner,
    /// How sharp a picture to aim for.
    pub detail: Detail,
    /// How much loading a frame may do.
    pub load_mode: LoadMode,
}

/// A point of the drawn ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Where it is.
    pub place: LonLat,
    /// Its height without the exaggeration. `None` where no DEM describes the ground that is drawn.
    pub height_m: Option<f64>,
}

impl Map {
    /// Opens the style's sources. The camera is the style's, or else one that frames its data.
    pub fn new(style: Style, viewport: Viewport) -> Result<Self, Error> {
        Self::with_providers(style, viewport, Providers::default())
    }

    /// Like [`new`](Self::new), with sources of the application's own.
    pub fn with_providers(
        style: Style,
        viewport: Viewport,
        providers: Providers,
    ) -> Result<Self, Error> {
        let (signal, camera) = (Signal::default(), Camera::new(Orbit::default(), viewport)?);
        let mut map = Self {
            sources: Sources::none(providers).reopened(&style, &signal)?,
            style,
            signal,
            asked: camera,
            drawn: camera,
            has_moved: false,
            pace: Pace::default(),
            bake_zoom: BakeZoom::default(),
            scene_zooms: None,
            scene: Scene::default(),
            snapshots: Vec::new(),
            planner: Planner::default(),
            detail: Detail::default(),
            load_mode: LoadMode::default(),
        };
        let framed = map.dems().next().map(|dem| framing::frame_dem(&**dem.source(), viewport));
        map.jump_to(map.style.camera().or(framed).unwrap_or_default())?;
        Ok(map)
    }

    /// The style.
    pub fn style(&self) -> &Style {
        &self.style
    }

    /// Replaces the style. Sources that both use keep their tiles. On an error nothing changes.
    pub fn set_style(&mut self, style: Style) -> Result<(), Error> {
        self.sources = self.sources.reopened(&style, &self.signal)?;
        (self.style, self.scene_zooms) = (style, None);
        self.signal.raise();
        Ok(())
    }

    /// The style's sources of elevation.
    pub fn dems(&self) -> impl Iterator<Item = &Dem> {
        self.sources.dems.iter().map(|(_, dem)| &**dem)
    }

    /// The camera of the last frame: on the ground, and lifted out of it if need be.
    pub fn camera(&self) -> &Camera {
        &self.drawn
    }

    /// Moves the camera at once.
    pub fn jump_to(&mut self, orbit: Orbit) -> Result<(), Error> {
        self.asked.set_orbit(orbit)?;
        (self.drawn, self.has_moved) = (self.asked, true);
        Ok(())
    }

    /// Resizes the picture.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.asked.set_viewport(viewport);
        self.drawn.set_viewport(viewport);
    }

    /// Plans the frame at `now`, with the bakes that fit its budget if each takes `bake_cost`.
    ///
    /// It never waits for a tile. Times count from any start that stays fixed.
    pub fn update(&mut self, now: Duration, bake_cost: Duration) {
        if std::mem::take(&mut self.has_moved) {
            self.pace.moved(now);
        }
        let motion = self.pace.motion(now);
        self.plan_frame(motion, Some(self.load_mode.max_bakes(motion, bake_cost)));
    }

    /// Plans a frame of a camera at rest, with up to `max_bakes` bakes.
    pub fn update_at_rest(&mut self, max_bakes: usize) {
        self.has_moved = false;
        self.plan_frame(Motion::AtRest, Some(max_bakes));
    }

    /// Waits until every tile that the camera needs has arrived. Picks are then final.
    pub fn load(&mut self, mut progress: impl FnMut(LoadCounts)) -> Result<(), Error> {
        loop {
            self.plan_frame(Motion::AtRest, None);
            if self.load_counts().outstanding == 0 {
                break;
            }
            while self.load_counts().outstanding > 0 {
                progress(self.load_counts());
                self.signal.take(Duration::from_millis(100));
            }
        }
        Some(self.failures())
            .filter(|failures| !failures.is_empty())
            .map_or(Ok(()), |failures| Err(Error::Tiles(failures)))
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
        let mut failures: Vec<_> =
            self.sources.loaders().flat_map(|loader| loader.failures()).collect();
        failures.dedup();
        failures
    }

    /// The last frame's plan.
    pub fn plan(&self) -> &FramePlan {
        self.planner.last_plan()
    }

    /// The ground under a pixel of the last frame, or `None` for sky.
    pub fn pick(&self, pixel: [f64; 2]) -> Option<Ground> {
        let surface = self.plan().surface();
        let point =
            self.drawn.unproject(pixel.into(), |ray, max_t| surface.cast_ray(ray, max_t))?;
        let terrain = self.scene.terrain.and_then(|dem| self.snapshots.get(dem));
        let height_m =
            terrain.and_then(|terrain| terrain.true_height_m(point.truncate())).map(|true_m| {
                let exaggeration = f64::from(surface.exaggeration());
                if exaggeration > 0.0 { point.z / exaggeration } else { true_m.into() }
            });
        Some(Ground { place: LonLat::from_world(point.truncate()).wrapped(), height_m })
    }

    /// With no `max_bakes`, the frame only finds out what to load and is never drawn.
    fn plan_frame(&mut self, motion: Motion, max_bakes: Option<usize>) {
        self.signal.take(Duration::ZERO);
        self.update_scene(motion);
        self.snapshots.clear();
        self.snapshots.extend(self.sources.dems.iter().map(|(_, dem)| dem.store().snapshot()));

        self.drawn = self.asked;
        self.planner.rest_camera(&mut self.drawn, &self.scene, &self.snapshots);
        // While the ground at a new centre loads, the focus keeps this height.
        let _ = self.asked.set_focus_height_m(self.drawn.focus().z);

        let frame =
            Frame { detail: self.detail, ..Frame::new(&self.drawn, &self.scene, &self.snapshots) };
        let plan = match max_bakes {
            Some(max_bakes) => self.planner.plan_with_host(Frame { max_bakes, ..frame }, |_| {
                Content::Complete { fingerprint: 0 }
            }),
            None => self.planner.survey(frame),
        };
        self.sources.want_dem_tiles(plan.wants(), self.drawn.focus().truncate());
    }

    fn update_scene(&mut self, motion: Motion) {
        let zoom = self.asked.orbit().zoom;
        let paint_zoom = self.bake_zoom.follow(zoom, motion);
        let range_zoom = match self.scene_zooms {
            Some([painted, range_zoom]) if motion == Motion::Moving && painted == paint_zoom => {
                range_zoom
            }
            _ => zoom,
        };
        let changed =
            self.scene_zooms.replace([paint_zoom, range_zoom]) != Some([paint_zoom, range_zoom]);
        let dem_index = |name: &str| self.sources.dem_index(name);
        if changed {
            let layers = self.style.layers().iter();
            self.scene.layers = layers
                .map(|layer| {
                    layer.to_scene(
                        paint_zoom,
                        layer.shows_at(range_zoom),
                        dem_index(&layer.source).unwrap_or(0),
                    )
                })
                .collect();
        }
        // What is lit live follows the zoom exactly.
        for (layer, drawn) in self.style.layers().iter().zip(&mut self.scene.layers) {
            if layer.kind == LayerKind::Hillshade && layer.varies_with_zoom() {
                *drawn = layer.to_scene(
                    zoom,
                    layer.shows_at(zoom),
                    dem_index(&layer.source).unwrap_or(0),
                );
            }
        }
        let terrain = self.style.terrain();
        self.scene.sky = self.style.sky(zoom);
        self.scene.terrain = terrain.and_then(|terrain| dem_index(&terrain.source));
        self.scene.fill_m = terrain.and_then(|terrain| terrain.fill_m);
        if let Some((terrain, dem)) = terrain.zip(self.scene.terrain) {
            self.sources.dems[dem].1.store().set_exaggeration(terrain.exaggeration);
        }
    }
}

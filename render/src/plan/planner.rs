use hypso_camera::Camera;
use hypso_drape::{Content, PageCache};
use hypso_elevation::{Snapshot, SurfaceOptions};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{TileId, View};

use super::ground_cover::GroundCover;
use super::layout::PageLayout;
use super::page_data::PageMaker;
use super::ruled_ground::RuledGround;
use super::uniforms::ViewUniforms;
use super::wants::Wants;
use super::{Frame, FramePlan};
use crate::Scene;

/// Plans frames: camera, then cover, then surface, then pages.
///
/// It keeps what is worth keeping between frames, and serves one
/// [`TerrainRenderer`](crate::TerrainRenderer).
#[derive(Debug, Default)]
pub struct Planner {
    plan: FramePlan,
    cover: GroundCover,
    /// The tiles that the camera has read since the last plan.
    camera_wants: Wants,
    wants: Wants,
    page_tiles: Vec<TileId>,
    /// For each page slot, the fingerprint of the DEM data in it.
    held_data: Vec<u64>,
}

impl Planner {
    /// Puts `camera`'s focus on the ground and lifts its eye out of it.
    ///
    /// The tiles that this reads are wanted by the next plan, so call it before every plan.
    pub fn rest_camera(&mut self, camera: &mut Camera, scene: &Scene, dems: &[Snapshot]) {
        // The focus needs a height even where no ground is drawn, or it would keep its last one.
        let anywhere = Scene {
            fill_m: scene.fill_m.or(Some(0.0)),
            terrain: scene.terrain,
            ..Scene::default()
        };
        let zoom = camera.orbit().zoom;
        let focus_m = self.ground(&anywhere, dems, zoom, f64::INFINITY)(camera.focus().truncate());
        // A height that is not finite is refused, and counts as unknown.
        let _ = focus_m.map(|height_m| camera.set_focus_height_m(height_m));
        camera.lift_out_of(self.ground(scene, dems, zoom, camera.eye().z));
    }

    /// The ground for a camera at `zoom` to steer by: true height times exaggeration, at a DEM level
    /// that depends only on the zoom and on how close the ground comes to `eye_m`.
    ///
    /// The tiles that it reads are wanted by the next plan.
    pub fn ground<'a>(
        &'a mut self,
        scene: &Scene,
        dems: &'a [Snapshot],
        zoom: f64,
        eye_m: f64,
    ) -> impl FnMut(DVec2) -> Option<f64> + use<'a> {
        let ruled = |dem: usize| Some((dem, RuledGround::new(dems.get(dem)?, scene.fill_m, zoom)));
        let terrain = scene.terrain.and_then(ruled);
        move |world| match &terrain {
            Some((dem, ground)) => ground.height_m(world, eye_m, self.camera_wants.of(*dem)),
            None => Some(0.0),
        }
    }

    /// Plans a frame whose host layers, if it has any, never change.
    pub fn plan(&mut self, frame: Frame<'_>) -> &FramePlan {
        self.plan_with_host(frame, |_| Content::Complete { fingerprint: 0 })
    }

    /// Plans a frame. `host_content` says what the host's draped layers hold for a page. It is asked
    /// about every page in view, which tells the host what to load.
    pub fn plan_with_host(
        &mut self,
        frame: Frame<'_>,
        mut host_content: impl FnMut(TileId) -> Content,
    ) -> &FramePlan {
        let (view, layout) = self.plan_ground(&frame);
        let plan = &mut self.plan;
        let maker = PageMaker::new(&frame, layout, self.cover.reading);
        self.page_tiles.clear();
        self.page_tiles.extend(plan.surface.patches().map(|patch| patch.tile().id));
        let content = |tile| maker.content(tile, host_content(tile));
        let pages = plan.pages.plan(
            &self.page_tiles,
            frame.camera.focus().truncate(),
            frame.max_bakes,
            content,
        );
        plan.page_data.clear();
        plan.page_data.extend(
            pages.jobs().iter().map(|job| maker.data(job, &mut self.held_data[job.page.slot])),
        );

        plan.leaves.update(&plan.surface, pages.shown(), &view);
        plan.shader.update(&frame, &layout, &mut plan.shader_rows);
        plan.uniforms = ViewUniforms::new(&frame, &view, &plan.leaves, &layout);
        (plan.backdrop, plan.cuts) = (frame.scene.backdrop().0, frame.scene.cuts());
        plan
    }

    /// Plans the ground alone: its wants and its surface. It bakes nothing, and
    /// need not be prepared. Use it to load a view before drawing it, or to pick with no GPU.
    pub fn survey(&mut self, frame: Frame<'_>) -> &FramePlan {
        self.plan_ground(&frame);
        &self.plan
    }

    fn plan_ground(&mut self, frame: &Frame<'_>) -> (View, PageLayout) {
        let (plan, view, layout) = (&mut self.plan, frame.camera.view(), PageLayout::new(frame));
        if plan.layout.replace(layout) != Some(layout) {
            plan.pages = PageCache::new(layout.budget.slots);
            self.held_data = vec![0; layout.budget.slots];
        }

        self.cover.update(frame, &view, layout.budget, &self.camera_wants, &mut self.wants);
        self.camera_wants.clear();
        self.wants.list(frame.dems, &mut plan.wants);
        plan.unloaded_leaves = self.cover.holes;

        let options = SurfaceOptions {
            max_error_px: frame.detail.max_error_px,
            exaggeration: frame.exaggeration(),
            fill_m: frame.fill_m(),
        };
        plan.surface.update(self.cover.cover(), &self.cover.footprints, &view, options);
        (view, layout)
    }

    /// The last plan, or an empty one.
    pub fn last_plan(&self) -> &FramePlan {
        &self.plan
    }
}

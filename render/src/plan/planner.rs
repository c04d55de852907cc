use hypso_camera::{Camera, Ground};
use hypso_drape::{Content, PageCache};
use hypso_elevation::{Snapshot, SurfaceOptions};
use hypso_tilecover::{TileId, View, WorldTile};

use super::ground_cover::GroundCover;
use super::layout::PageLayout;
use super::page_data::PageMaker;
use super::ruled_ground::RuledGround;
use super::uniforms::ViewUniforms;
use super::wants::Wants;
use super::{Frame, FramePlan, Want};
use crate::{BuildingTile, Scene};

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
    cover_ahead: GroundCover,
    wants_ahead: Wants,
    page_tiles: Vec<TileId>,
    /// For each page slot, the fingerprint of the DEM data in it.
    held_data: Vec<u64>,
    is_survey: bool,
}

impl Planner {
    /// Puts `camera`'s focus on the ground and lifts its eye out of it.
    ///
    /// The tiles that this reads are wanted by the next plan, so call it before every plan.
    pub fn rest_camera(&mut self, camera: &mut Camera, scene: &Scene, dems: &[Snapshot]) {
        camera.rest_on(&mut self.ground(scene, dems));
    }

    /// The ground for a camera or a [`Rig`](hypso_camera::Rig) to steer by: true height times
    /// exaggeration, at a DEM level that depends on the camera alone.
    ///
    /// The tiles that it reads are wanted by the next plan.
    pub fn ground<'a>(&'a mut self, scene: &Scene, dems: &'a [Snapshot]) -> impl Ground + use<'a> {
        let terrain = scene.terrain.and_then(|dem| Some((dem, dems.get(dem)?)));
        RuledGround { terrain, fill_m: scene.fill_m, wants: &mut self.camera_wants }
    }

    /// Has the next plan also want the tiles of a frame that is still to come, last of all and as
    /// far as there is room. Returns that frame's leaves, for the host's own sources.
    pub fn look_ahead(&mut self, frame: Frame<'_>) -> &[WorldTile] {
        let (view, pages) = (frame.camera.view(), PageLayout::new(&frame).budget);
        self.cover_ahead.update(&frame, &view, pages, &Wants::default(), &mut self.wants_ahead);
        self.cover_ahead.ideal.leaves()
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
        self.is_survey = false;
        let plan = &mut self.plan;
        let maker = PageMaker::new(&frame, layout, self.cover.reading, &mut self.cover.known);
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

        plan.shadows.update(&frame, pages);
        // From outside the data, or under the ground, the eye sees the ground's open underside.
        let is_inside = |(_, dem): (_, &Snapshot)| {
            frame.fill_m().is_some()
                || dem.coverage().bounds.contains_wrapped(view.eye().truncate())
        };
        let is_solid = plan.unloaded_leaves == 0
            && frame.terrain().is_some_and(is_inside)
            && frame.camera.clearance_m().is_none_or(|m| m > 0.0);
        plan.leaves.update(&plan.surface, pages.shown(), &view, is_solid);
        plan.shader.update(&frame, &layout, &mut plan.shader_rows, &mut plan.hillshades);
        plan.uniforms = ViewUniforms::new(&frame, &view, &plan.leaves, &layout);
        (plan.backdrop, plan.cuts) = (frame.scene.backdrop().0, frame.scene.cuts());
        plan
    }

    /// Plans the ground alone: its wants and its surface. It bakes nothing, and
    /// need not be prepared. Use it to load a view before drawing it, or to pick with no GPU.
    pub fn survey(&mut self, frame: Frame<'_>) -> &FramePlan {
        self.plan_ground(&frame);
        self.is_survey = true;
        &self.plan
    }

    /// Adds DEM tiles that the host's own content stands on to the wants of the plan that has just
    /// been made, as far as the stores have room.
    pub fn also_want(&mut self, dems: &[Snapshot], wants: &[Want]) {
        if !wants.is_empty() {
            wants.iter().for_each(|want| self.wants.of(want.dem)(want.tile, want.priority));
            self.wants.list(dems, &mut self.plan.wants);
        }
    }

    /// Takes every page and shadow to be lost, for a new [`TerrainRenderer`](crate::TerrainRenderer).
    pub fn forget_gpu(&mut self) {
        (self.plan.layout, self.plan.town.shadow_maps) = Default::default();
    }

    /// Adds buildings to the plan or survey of `frame` that has just been made. Without this call a
    /// frame has none. The plan's [`surface`](FramePlan::surface) tells the host which tiles are in view.
    ///
    /// Nothing stands until its ground has loaded, and the plan wants that. Where tiles overlap, the finer shows.
    pub fn stand_buildings(&mut self, frame: Frame<'_>, blocks: &[BuildingTile]) -> &FramePlan {
        let (plan, view) = (&mut self.plan, frame.camera.view());
        plan.town.stand(&frame, blocks, &plan.shadows, (&mut self.wants, &mut plan.wants));
        if !self.is_survey {
            plan.town.cull(&frame, &view);
            (plan.uniforms.shadow_from_local, plan.uniforms.far_shadow) =
                plan.town.shadow_maps.uniforms(&view);
        }
        plan
    }

    fn plan_ground(&mut self, frame: &Frame<'_>) -> (View, PageLayout) {
        let (plan, view, layout) = (&mut self.plan, frame.camera.view(), PageLayout::new(frame));
        if plan.layout.replace(layout) != Some(layout) {
            plan.pages = PageCache::new(layout.budget.slots);
            self.held_data = vec![0; layout.budget.slots];
            plan.shadows.clear();
        }
        plan.town.clear_draws();
        if !frame.has_building_shadows() {
            plan.town.shadow_maps = Default::default();
        }
        plan.shadows.follow(frame);
        self.cover.rays = plan.shadows.rays();
        if self.cover.rays.is_none() {
            plan.shadows.clear();
        }

        self.cover.update(frame, &view, layout.budget, &self.camera_wants, &mut self.wants);
        self.camera_wants.clear();
        self.cover_ahead.known.follow(frame.dems);
        self.cover_ahead.leaf_data.clear();
        self.wants.take_as_least(&mut self.wants_ahead);
        self.wants.list(frame.dems, &mut plan.wants);
        plan.unloaded_leaves = self.cover.holes;

        let options = SurfaceOptions {
            max_error_px: frame.detail.max_error_px,
            exaggeration: frame.exaggeration(),
            fill_m: frame.fill_m(),
        };
        plan.surface.update(self.cover.cover(), &self.cover.leaf_data, &view, options);
        (view, layout)
    }

    /// The last plan, or an empty one.
    pub fn last_plan(&self) -> &FramePlan {
        &self.plan
    }
}

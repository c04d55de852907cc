use hypso_drape::{PageCache, StackCuts};
use hypso_elevation::Surface;
use hypso_tilecover::{Ray, TileId};

use super::Want;
use super::layout::{PageLayout, ShaderLayout};
use super::leaves::Leaves;
use super::page_data::PageData;
use super::page_shadows::PageShadows;
use super::town::{BuildingHit, Town};
use super::uniforms::ViewUniforms;
use crate::Color;
use crate::scene::HillshadeNumbers;

/// All that a frame draws, as plain data.
///
/// The planner takes a plan's bakes as done, so pass each plan to
/// [`TerrainRenderer::prepare`](crate::TerrainRenderer::prepare), whether or not it is then drawn.
#[derive(Debug, Default)]
pub struct FramePlan {
    pub(crate) surface: Surface,
    pub(crate) leaves: Leaves,
    pub(crate) uniforms: ViewUniforms,
    pub(crate) shader: ShaderLayout,
    pub(crate) shader_rows: Vec<[f32; 4]>,
    pub(crate) hillshades: Vec<HillshadeNumbers>,
    /// `None` until the first frame is planned.
    pub(crate) layout: Option<PageLayout>,
    pub(crate) pages: PageCache,
    /// One for each of the page plan's jobs.
    pub(crate) page_data: Vec<PageData>,
    pub(crate) backdrop: Color,
    pub(crate) cuts: StackCuts,
    pub(crate) shadows: PageShadows,
    pub(crate) town: Town,
    pub(crate) wants: Vec<Want>,
    pub(crate) unloaded_leaves: usize,
}

/// What a frame costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// The leaves in view, with those that ridges hide.
    pub leaves: usize,
    /// The triangles drawn, outside bakes.
    pub triangles: usize,
    /// The draw calls, outside bakes.
    pub draws: usize,
    /// The pages baked.
    pub bakes: usize,
    /// The pages whose mountain shadows were cast, and the maps of building shadows that were drawn.
    pub shadow_casts: usize,
    /// The leaves in view that have no ground, or no picture on it, and no stand-in.
    pub holes: usize,
}

impl FramePlan {
    /// The drawn ground, for picks and anchors.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Every DEM tile that the frame depends on. Keep these with
    /// [`Store::touch`](hypso_elevation::Store::touch).
    pub fn wants(&self) -> &[Want] {
        &self.wants
    }

    /// The DEM tiles to load.
    pub fn missing(&self) -> impl Iterator<Item = &Want> {
        self.wants.iter().filter(|want| want.missing)
    }

    /// The pages that the painter will be asked to paint.
    pub fn bakes(&self) -> impl Iterator<Item = TileId> {
        self.pages.last_plan().jobs().iter().filter(|job| job.bakes).map(|job| job.page.tile)
    }

    /// Its scene's [`cuts`](crate::Scene::cuts).
    pub fn cuts(&self) -> StackCuts {
        self.cuts
    }

    /// The texels along the side of a page.
    pub fn page_px(&self) -> u32 {
        self.layout.map_or(0, |layout| layout.budget.side_px)
    }

    /// Whether bakes are left over, so that another frame would look better with no new data.
    pub fn has_backlog(&self) -> bool {
        !self.pages.last_plan().is_settled() || self.shadows.has_backlog
    }

    /// Whether this is the final picture of its camera: no DEM tile is missing and no bake is left.
    pub fn is_settled(&self) -> bool {
        self.missing().next().is_none() && !self.has_backlog()
    }

    /// The first building on `ray` up to `max_t`, in the layers whose indices are `wanted`.
    pub fn cast_ray_at_buildings(
        &self,
        ray: Ray,
        max_t: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<BuildingHit<'_>> {
        self.town.cast_ray(ray, max_t, wanted)
    }

    /// A number that changes when a building comes, goes or moves.
    pub fn buildings_version(&self) -> u64 {
        self.town.version
    }

    /// How many times the ground under a block of buildings has been sampled, in all frames so far.
    pub fn building_samplings(&self) -> usize {
        self.town.samplings
    }

    /// Counts what is drawn.
    pub fn stats(&self) -> FrameStats {
        let (batches, sky) = (&self.leaves.batches, usize::from(self.shader.has_sky));
        let triangles =
            batches.iter().map(|batch| 2 * batch.cells.pow(2) as usize * batch.blocks.len());
        let blank_pages = self.pages.last_plan().shown().iter().filter(|page| page.is_none());
        FrameStats {
            leaves: self.leaves.count,
            triangles: triangles.sum::<usize>()
                + sky
                + self.town.draws.iter().map(|draw| draw.indices.len() / 3).sum::<usize>(),
            draws: batches.len() + sky + self.town.draws.len(),
            shadow_casts: self.shadows.uploads.len()
                + self.town.shadow_draws.iter().flatten().count(),
            bakes: self.bakes().count(),
            holes: self.unloaded_leaves + blank_pages.count(),
        }
    }
}

use hypso_camera::Camera;
use hypso_elevation::Snapshot;

use crate::Scene;

/// Everything that one frame depends on.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The camera, drawn as it is. See [`Planner::rest_camera`](crate::Planner::rest_camera).
    pub camera: &'a Camera,
    /// What to draw.
    pub scene: &'a Scene,
    /// The DEMs that the scene names by index. An index past the end is a DEM with no data.
    pub dems: &'a [Snapshot],
    /// How sharp a picture to aim for.
    pub detail: Detail,
    /// The most pages to bake. See [`LoadMode::max_bakes`](hypso_drape::LoadMode::max_bakes).
    pub max_bakes: usize,
}

impl<'a> Frame<'a> {
    /// A frame of default detail that bakes up to 16 pages.
    pub fn new(camera: &'a Camera, scene: &'a Scene, dems: &'a [Snapshot]) -> Self {
        Self { camera, scene, dems, detail: Detail::default(), max_bakes: 16 }
    }

    /// The texels along the side of this frame's pages.
    pub fn page_px(&self) -> u32 {
        super::layout::PageLayout::new(self).budget.side_px
    }

    pub(crate) fn terrain(&self) -> Option<(usize, &'a Snapshot)> {
        let dem = self.scene.terrain?;
        Some((dem, self.dems.get(dem)?))
    }

    /// The DEMs that some layer reads.
    pub(crate) fn shading_dems(&self) -> impl Iterator<Item = (usize, &'a Snapshot)> {
        self.dems.iter().enumerate().filter(|&(dem, _)| self.scene.shades_with(dem))
    }

    pub(crate) fn exaggeration(&self) -> f32 {
        self.terrain().map_or(0.0, |(_, snapshot)| snapshot.exaggeration())
    }

    pub(crate) fn has_terrain_shadows(&self) -> bool {
        self.scene.sun.is_some_and(|sun| sun.has_shadows()) && self.terrain().is_some()
    }

    pub(crate) fn has_building_shadows(&self) -> bool {
        self.scene.sun.is_some_and(|sun| sun.has_shadows()) && self.scene.has_buildings()
    }

    /// A flat map has ground everywhere.
    pub(crate) fn fill_m(&self) -> Option<f32> {
        if self.exaggeration() > 0.0 { self.scene.fill_m } else { Some(0.0) }
    }
}

/// The trade between sharpness, time and memory. Pixels are physical.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// How many pixels wide one texel of a page may look.
    pub max_texel_px: f64,
    /// The same for a page that holds nothing but a DEM, enlarged twice or more. It is smooth
    /// already, so it bears far more.
    pub max_enlarged_texel_px: f64,
    /// Whether pages are filtered anisotropically. If not, grazing ground needs coarser ones.
    pub anisotropic: bool,
    /// How far the mesh may stray from the DEM on screen. Far walls may stray by 0.3 of this.
    pub max_error_px: f64,
    /// The memory for pages. `None` is 96 MB, or 64 bytes a pixel if that is more, and more again for
    /// pages with masks or heights.
    pub page_bytes: Option<u64>,
}

impl Detail {
    /// For motion on a software rasteriser, with [`Filtering::Bilinear`](crate::Filtering::Bilinear).
    pub const SOFTWARE: Self = Self {
        max_texel_px: 1.2,
        max_enlarged_texel_px: 4.0,
        anisotropic: false,
        max_error_px: 3.5,
        page_bytes: None,
    };
}

impl Default for Detail {
    fn default() -> Self {
        Self {
            max_texel_px: 1.0,
            max_enlarged_texel_px: 1.4,
            anisotropic: true,
            max_error_px: 2.0,
            page_bytes: None,
        }
    }
}

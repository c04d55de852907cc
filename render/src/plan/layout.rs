use hypso_drape::{LayerKind, PageBudget, StackCuts};

use super::Frame;
use crate::Layer;
use crate::scene::HillshadeNumbers;

/// The most layers that the ground shader draws.
const MAX_SHADED: usize = 8;

/// The textures that make up a page. When it changes, every page is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PageLayout {
    pub(crate) budget: PageBudget,
    /// The DEMs whose slopes are kept.
    pub(crate) slope_dems: [Option<usize>; 2],
    /// Whether the first of those is for the sun or a surface shader, and so has no hillshade's gain.
    pub(crate) has_true_slopes: bool,
    /// The DEM whose heights are kept, for contours or a surface shader.
    pub(crate) height_dem: Option<usize>,
    pub(crate) masks: usize,
    /// An opaque page has no use for its alpha, so the first mask is kept there for nothing.
    pub(crate) mask_in_alpha: bool,
}

impl PageLayout {
    pub(crate) fn new(frame: &Frame<'_>) -> Self {
        let relief_dem = frame.scene.relief_dem();
        let (mut slope_dems, mut height_dem) =
            ([relief_dem, None], relief_dem.filter(|_| frame.scene.surface.is_some()));
        let has_true_slopes = relief_dem.is_some();
        for layer in &frame.scene.layers {
            match layer {
                Layer::Hillshade(hillshade) if frame.scene.sun.is_none() => {
                    let dem = Some(hillshade.dem);
                    if let Some(plane) = slope_dems[has_true_slopes.into()..]
                        .iter_mut()
                        .find(|plane| plane.is_none() || **plane == dem)
                    {
                        *plane = dem;
                    }
                }
                Layer::Contours(contours) => height_dem = height_dem.or(Some(contours.dem)),
                _ => {}
            }
        }
        let masks = frame.scene.cuts().mask_starts().len();
        let mask_in_alpha = masks > 0 && frame.scene.backdrop().0.alpha() >= 1.0;
        let texel_bytes = 4
            + 2 * slope_dems.iter().flatten().count()
            + 4 * usize::from(height_dem.is_some())
            + (masks - usize::from(mask_in_alpha));

        let size_px = frame.camera.viewport().size_px();
        let bytes = frame
            .detail
            .page_bytes
            .unwrap_or(PageBudget::default_bytes(size_px) / 6 * texel_bytes.max(6) as u64);
        let budget = PageBudget::new(bytes, texel_bytes as u32, size_px);
        Self { budget, slope_dems, has_true_slopes, height_dem, masks, mask_in_alpha }
    }

    /// A page is about as dense as the screen, so only grazing ground needs mipmaps, and few.
    pub(crate) fn mip_levels(&self) -> u32 {
        self.budget.side_px.ilog2().min(4) + 1
    }

    pub(crate) fn has_mask_texture(&self, mask: usize) -> bool {
        mask < self.masks && !(mask == 0 && self.mask_in_alpha)
    }
}

/// What the ground shader is compiled for. Colours and angles can change without a new one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShaderLayout {
    pub(crate) layers: Vec<ShadedLayer>,
    pub(crate) mask_in_alpha: bool,
    pub(crate) has_sky: bool,
    pub(crate) has_fog: bool,
    pub(crate) has_sun: bool,
    pub(crate) has_buildings: bool,
    pub(crate) has_terrain_shadows: bool,
    pub(crate) has_building_shadows: bool,
    pub(crate) has_true_slopes: bool,
    pub(crate) surface: Option<std::sync::Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShadedLayer {
    pub(crate) shading: Shading,
    /// Where its numbers start among the rows.
    pub(crate) first_row: usize,
    pub(crate) mask: Option<usize>,
    /// Whether only the backdrop lies under it, so that it shows exactly through what is over it.
    pub(crate) on_backdrop: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shading {
    Hillshade { table: usize, plane: usize },
    Contours,
}

impl ShaderLayout {
    /// Lays out the scene's shaded layers, and writes their numbers to `rows` and `hillshades`.
    pub(crate) fn update(
        &mut self,
        frame: &Frame<'_>,
        pages: &PageLayout,
        rows: &mut Vec<[f32; 4]>,
        hillshades: &mut Vec<HillshadeNumbers>,
    ) {
        let (scene, camera) = (frame.scene, frame.camera);
        let (cuts, backdrop_layers): (StackCuts, _) = (scene.cuts(), scene.backdrop().1);
        (self.mask_in_alpha, self.has_sky) = (pages.mask_in_alpha, scene.sky.is_some());
        (self.has_sun, self.has_buildings) = (scene.sun.is_some(), scene.has_buildings());
        (self.has_terrain_shadows, self.has_building_shadows) =
            (frame.has_terrain_shadows(), frame.has_building_shadows());
        self.has_fog = scene.sky.is_some_and(|sky| sky.fog_ground_blend < 1.0);
        self.has_true_slopes = pages.has_true_slopes;
        self.surface = scene.surface.as_ref().map(|shader| shader.source.clone());
        self.layers.clear();
        rows.clear();
        hillshades.clear();
        let mut on_backdrop = true;
        for (index, layer) in scene.layers.iter().enumerate().skip(backdrop_layers) {
            on_backdrop &= layer.kind() != LayerKind::Draped;
            let first_row = rows.len();
            let shading = match layer {
                _ if self.layers.len() == MAX_SHADED => break,
                Layer::Hillshade(hillshade) if !hillshade.lights.is_empty() && !self.has_sun => {
                    let mut planes = usize::from(pages.has_true_slopes)..2;
                    let plane =
                        planes.find(|&plane| pages.slope_dems[plane] == Some(hillshade.dem));
                    let Some(plane) = plane else { continue };
                    let turn = hillshade.turn(camera.orbit().bearing_deg);
                    rows.push([turn.x, turn.y, 0.0, 0.0]);
                    hillshades.push(hillshade.numbers());
                    Shading::Hillshade { table: hillshades.len() - 1, plane }
                }
                Layer::Contours(contours)
                    if pages.height_dem == Some(contours.dem) && contours.interval_m > 0.0 =>
                {
                    contours.write_rows(camera.viewport().pixel_ratio() as f32, rows);
                    Shading::Contours
                }
                _ => continue,
            };
            self.layers.push(ShadedLayer {
                shading,
                first_row,
                mask: cuts.mask_over(index),
                on_backdrop,
            });
        }
    }
}

use hypso_render::camera::Camera;
use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{TileId, metres_per_unit};

/// Chooses a source's tile for a page as MapLibre would, so that a style shows the detail that its
/// maker saw. How sharply that is drawn depends on the page alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TileRule {
    zoom: f64,
    /// The eye's world position, and its height over the focus in world units.
    eye: DVec3,
    /// The distance at which ground seen from above has the camera's zoom. `None` if all does.
    reference: Option<f64>,
    /// The logical pixels across a page that is as dense as the screen.
    page_px: f64,
}

impl TileRule {
    pub(crate) fn new(camera: &Camera, has_terrain: bool, page_px: u32) -> Self {
        let (orbit, units_per_m) = (camera.orbit(), metres_per_unit(camera.focus().y).recip());
        let reference = camera.distance_m() * units_per_m
            / (0.5 * camera.fov_deg().to_radians()).cos().max(0.5);
        Self {
            zoom: orbit.zoom,
            eye: camera.eye().with_z((camera.eye().z - camera.focus().z) * units_per_m),
            reference: (has_terrain || orbit.pitch_deg > 60.0).then_some(reference),
            page_px: f64::from(page_px) / camera.viewport().pixel_ratio(),
        }
    }

    /// A vector tile's zoom is rounded down.
    pub(crate) fn vector_tile(&self, page: TileId) -> TileId {
        self.tile(page, 512.0, 0.0)
    }

    /// A raster tile's zoom is rounded to the nearest.
    pub(crate) fn raster_tile(&self, page: TileId, tile_px: u32) -> TileId {
        self.tile(page, tile_px.into(), 0.5)
    }

    fn tile(&self, page: TileId, tile_px: f64, rounding: f64) -> TileId {
        // MapLibre takes all ground to be as high as the focus, which blurs a slope under the eye.
        const MOST_LEVELS_UNDER_PAGE: f64 = 3.0;
        let as_dense = f64::from(page.z()) - (tile_px / self.page_px).log2().round();
        let zoom = self.zoom + (512.0 / tile_px).log2() + rounding;
        let mut candidates =
            ((as_dense - MOST_LEVELS_UNDER_PAGE) as u8..page.z()).map(|z| page.ancestor_at(z));
        candidates
            .find(|&tile| f64::from(tile.z()) + 1.0 > zoom + self.levels_gained(tile))
            .unwrap_or(page)
    }

    /// By its nearest point's distance, less half of its foreshortening.
    fn levels_gained(&self, tile: TileId) -> f64 {
        let Some(reference) = self.reference else { return 0.0 };
        let offset = tile.rect().center() - self.eye.truncate();
        let gap = (DVec2::new(offset.x - offset.x.round(), offset.y).abs() - 0.5 * tile.width())
            .max(DVec2::ZERO);
        let distance = gap.extend(self.eye.z).length().max(f64::MIN_POSITIVE);
        (reference / distance * (self.eye.z.abs() / distance).max(0.02).sqrt()).log2()
    }
}

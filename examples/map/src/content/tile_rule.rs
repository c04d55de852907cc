use hypso_render::camera::Camera;
use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{TileId, metres_per_unit, nearest_copy};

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
    for_vectors: Scale,
}

/// What the rule makes of one size of tile.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Scale {
    /// How much coarser than its page a tile may be.
    most_levels_up: u8,
    /// How many would span the world at the focus.
    tiles_across: f64,
}

impl TileRule {
    pub(crate) fn new(camera: &Camera, has_terrain: bool, page_px: u32) -> Self {
        let (orbit, units_per_m) = (camera.orbit(), metres_per_unit(camera.focus().y).recip());
        let reference = camera.distance_m() * units_per_m
            / (0.5 * camera.fov_deg().to_radians()).cos().max(0.5);
        let rule = Self {
            for_vectors: Scale::default(),
            zoom: orbit.zoom,
            eye: camera.eye().with_z((camera.eye().z - camera.focus().z) * units_per_m),
            reference: (has_terrain || orbit.pitch_deg > 60.0).then_some(reference),
            page_px: f64::from(page_px) / camera.viewport().pixel_ratio(),
        };
        Self { for_vectors: rule.scale(512.0, 0.0), ..rule }
    }

    /// A vector tile's zoom is rounded down.
    pub(crate) fn vector_tile(&self, page: TileId) -> TileId {
        self.tile(page, self.for_vectors)
    }

    /// A raster tile's zoom is rounded to the nearest.
    pub(crate) fn raster_tile(&self, page: TileId, tile_px: u32) -> TileId {
        self.tile(page, self.scale(tile_px.into(), 0.5))
    }

    fn scale(&self, tile_px: f64, rounding: f64) -> Scale {
        // MapLibre takes all ground to be as high as the focus, which blurs a slope under the eye.
        const MOST_LEVELS_UNDER_DENSE: f64 = 3.0;
        Scale {
            most_levels_up: ((tile_px / self.page_px).log2().round() + MOST_LEVELS_UNDER_DENSE)
                as u8,
            tiles_across: (self.zoom + (512.0 / tile_px).log2() + rounding).exp2(),
        }
    }

    fn tile(&self, page: TileId, scale: Scale) -> TileId {
        let mut candidates =
            (page.z().saturating_sub(scale.most_levels_up)..page.z()).map(|z| page.ancestor_at(z));
        candidates
            .find(|&tile| tile.width() * scale.tiles_across * self.gain(tile) < 2.0)
            .unwrap_or(page)
    }

    /// How much larger than at the focus it looks: by its nearest point's distance, and half of its foreshortening.
    fn gain(&self, tile: TileId) -> f64 {
        let Some(reference) = self.reference else { return 1.0 };
        let offset = nearest_copy(tile.rect().center(), self.eye.truncate()) - self.eye.truncate();
        let gap = (offset.abs() - 0.5 * tile.width()).max(DVec2::ZERO);
        let distance = gap.extend(self.eye.z).length().max(f64::MIN_POSITIVE);
        reference / distance * (self.eye.z.abs() / distance).max(0.02).sqrt()
    }
}

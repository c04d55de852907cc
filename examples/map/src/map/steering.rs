use hypso_render::camera::{Camera, Orbit, Viewport};

use crate::content::tiled::Origin;
use crate::{Error, Map, Style, framing};

impl Map {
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

    /// The style's camera, or else one that frames its track or its data.
    pub(super) fn default_orbit(&self) -> Orbit {
        let viewport = self.asked.viewport();
        let track = || {
            let orbit = framing::frame_rect(self.geojson(Style::TRACK_SOURCE)?.rect()?, viewport);
            Some(Orbit { zoom: orbit.zoom - 0.6, pitch_deg: 45.0, ..orbit })
        };
        let dem = || self.dems().first().map(|dem| framing::frame_dem(&**dem.source(), viewport));
        let shapes = self.sources.shapes.iter().filter_map(|shapes| match &shapes.origin {
            Origin::Tiles(tiles) => Some(tiles.keys().rect()),
            Origin::GeoJson(data) => data.rect(),
        });
        let rects =
            shapes.chain(self.sources.pictures.iter().map(|pictures| pictures.tiles.keys().rect()));
        let smallest = || {
            rects
                .map(|rect| framing::frame_rect(rect, viewport))
                .max_by(|a, b| a.zoom.total_cmp(&b.zoom))
        };
        let framed =
            || track().or_else(dem).or_else(smallest).filter(|orbit| orbit.check().is_ok());
        self.style.camera().or_else(framed).unwrap_or_default()
    }
}

use std::time::Duration;

use hypso_render::camera::{Camera, Orbit, Pose, Rig, Switch, Viewport};
use hypso_render::tilecover::{LonLat, nearest_copy};

use crate::content::tiled::Origin;
use crate::{Error, Map, Style, framing, track_view};

/// How far an eye on the ground sees. The usual rule would end the view a few steps from a beach.
const POSE_VIEW_DISTANCE_M: f64 = 150_000.0;

impl Map {
    /// The camera of the last frame: on the ground, and lifted out of it if need be.
    pub fn camera(&self) -> &Camera {
        self.rig.camera()
    }

    /// The camera's rig, for gestures and flights. They take effect in the next frame.
    pub fn rig(&mut self) -> &mut Rig {
        &mut self.rig
    }

    /// The switch between 2D and 3D. It flattens the map by itself only if told to.
    pub fn switch(&mut self) -> &mut Switch {
        &mut self.switch
    }

    /// Moves the camera at once.
    pub fn jump_to(&mut self, orbit: Orbit) -> Result<(), Error> {
        self.rig.jump_to(orbit)?;
        // A pose brings its own view distance, and takes it away again.
        if self.camera().view_distance_m() == POSE_VIEW_DISTANCE_M {
            self.rig.adjust(|camera| camera.set_view_distance_m(0.0))?;
        }
        Ok(())
    }

    /// Eases in by `levels` of zoom, keeping the ground under `pixel` about where it is.
    pub fn zoom_towards(&mut self, pixel: [f64; 2], levels: f64) {
        let (orbit, focus) = (self.camera().orbit(), self.camera().focus().truncate());
        let pivot =
            self.pick(pixel).map_or(focus, |ground| nearest_copy(ground.place.to_world(), focus));
        let center = focus.lerp(pivot, 1.0 - (-levels).exp2());
        let (center, zoom) = (
            LonLat::from_world(center.with_y(center.y.clamp(0.0, 1.0))).wrapped(),
            (orbit.zoom + levels).clamp(0.0, 22.0),
        );
        // Only levels that are not finite are refused, and those do nothing.
        _ = self.rig.ease_to(Orbit { center, zoom, ..orbit }, Duration::from_millis(250));
    }

    /// Moves the camera at once to a pose whose heights are true ones.
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        self.hold_pose(pose)?;
        Ok(self.rig.adjust(|camera| camera.set_view_distance_m(POSE_VIEW_DISTANCE_M))?)
    }

    pub(super) fn hold_pose(&mut self, pose: Pose) -> Result<(), Error> {
        let scale = self.height_scale();
        Ok(self.rig.set_pose(Pose {
            eye_m: pose.eye_m * scale,
            look_at_m: pose.look_at_m.map(|m| m * scale),
            ..pose
        })?)
    }

    /// The camera as a pose whose heights are true ones.
    pub fn pose(&self) -> Pose {
        let (pose, scale) = (self.camera().pose(), self.height_scale());
        Pose { eye_m: pose.eye_m / scale, look_at_m: pose.look_at_m.map(|m| m / scale), ..pose }
    }

    /// Resizes the picture.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.rig.adjust(|camera| camera.set_viewport(viewport));
    }

    /// The picture's metres in a true one, for an eye. Over a flat map it keeps its altitude.
    pub(super) fn height_scale(&self) -> f64 {
        self.style
            .terrain()
            .map(|terrain| terrain.exaggeration.into())
            .filter(|&scale| scale > 0.0)
            .unwrap_or(1.0)
    }

    /// Moves to a camera from which the whole of the style's track is in frame, and hardly any of
    /// it is hidden. It waits for the heights. With no track, or no ground under it, it does nothing.
    pub fn frame_track(&mut self) -> Result<(), Error> {
        let terrain = self
            .style
            .terrain()
            .and_then(|terrain| Some((self.sources.index(&terrain.source)?, terrain.exaggeration)));
        let Some((track, (dem, exaggeration))) = self.geojson(Style::TRACK_SOURCE).zip(terrain)
        else {
            return Ok(());
        };
        let flies = self
            .style
            .layers()
            .iter()
            .any(|layer| layer.source == Style::TRACK_SOURCE && layer.has_own_altitudes());
        let reader = hypso_source::DemReader::new(self.dems()[dem].source().clone());
        track_view::best(track, flies, &reader, exaggeration.into(), self.camera())?
            .map_or(Ok(()), |orbit| self.jump_to(orbit))
    }

    /// The style's camera, or else one that frames its track or its data.
    pub fn default_orbit(&self) -> Orbit {
        let viewport = self.camera().viewport();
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

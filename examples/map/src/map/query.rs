use hypso_render::elevation::Snapshot;
use hypso_render::tilecover::{LonLat, Ray, nearest_copy};

use crate::Map;

/// A point of the drawn ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Where it is.
    pub place: LonLat,
    /// Its height without the exaggeration. `None` where no DEM describes the ground that is drawn.
    pub height_m: Option<f64>,
}

/// Where a place is in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    /// Its physical pixel, which can be off the picture.
    pub pixel: [f64; 2],
    /// Whether the terrain is in front of it.
    pub is_hidden: bool,
}

/// A text that the last frame showed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShownLabel<'a> {
    /// What it says.
    pub text: &'a str,
    /// The name of its layer.
    pub layer: &'a str,
    /// Its anchor.
    pub place: LonLat,
    /// Its anchor's physical pixel.
    pub pixel: [f32; 2],
}

impl Map {
    /// Where the last frame has the point `above_m` over the ground at `place`, for an
    /// application's own markers. `None` if it is behind the eye, or its ground is unknown.
    pub fn project(&self, place: LonLat, above_m: f64) -> Option<Marker> {
        /// Ground this near to a point, as a share of its distance, is the ground that it stands on.
        const OWN_GROUND: f64 = 0.005;
        let (surface, view, world) =
            (self.plan().surface(), self.camera().view(), place.to_world());
        let world = nearest_copy(world, self.camera().focus().truncate());
        let off_picture = || Some(self.terrain()?.true_height_m(world)? * surface.exaggeration());
        let flat = || self.terrain().is_none().then_some(0.0);
        let point = world.extend(
            f64::from(surface.drawn_height_m(world).or_else(off_picture).or_else(flat)?) + above_m,
        );
        let is_hidden =
            surface.cast_ray(Ray::through(self.camera().eye(), point), 1.0 - OWN_GROUND).is_some();
        Some(Marker { pixel: view.project(point)?.into(), is_hidden })
    }

    /// The texts of the last frame, the most important first.
    pub fn labels(&self) -> impl Iterator<Item = ShownLabel<'_>> {
        self.labels.placer.shown().filter(|shown| shown.opacities()[0] > 0.0).map(|shown| {
            ShownLabel {
                text: shown.payload().text(),
                layer: shown.payload().layer(),
                place: LonLat::from_world(shown.world().truncate()).wrapped(),
                pixel: shown.pixel().into(),
            }
        })
    }

    fn terrain(&self) -> Option<&Snapshot> {
        self.snapshots.get(self.stack.scene.terrain?)
    }

    /// The ground under a pixel of the last frame, or `None` for sky.
    pub fn pick(&self, pixel: [f64; 2]) -> Option<Ground> {
        let surface = self.plan().surface();
        let point =
            self.camera().unproject(pixel.into(), |ray, max_t| surface.cast_ray(ray, max_t))?;
        let height_m = self
            .terrain()
            .and_then(|terrain| terrain.true_height_m(point.truncate()))
            .map(|true_m| {
                let exaggeration = f64::from(surface.exaggeration());
                if exaggeration > 0.0 { point.z / exaggeration } else { true_m.into() }
            });
        Some(Ground { place: LonLat::from_world(point.truncate()).wrapped(), height_m })
    }
}

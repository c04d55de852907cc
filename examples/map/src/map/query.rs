use hypso_render::tilecover::LonLat;

use crate::Map;

/// A point of the drawn ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Where it is.
    pub place: LonLat,
    /// Its height without the exaggeration. `None` where no DEM describes the ground that is drawn.
    pub height_m: Option<f64>,
}

impl Map {
    /// The ground under a pixel of the last frame, or `None` for sky.
    pub fn pick(&self, pixel: [f64; 2]) -> Option<Ground> {
        let surface = self.plan().surface();
        let point =
            self.camera().unproject(pixel.into(), |ray, max_t| surface.cast_ray(ray, max_t))?;
        let terrain = self.stack.scene.terrain.and_then(|dem| self.snapshots.get(dem));
        let height_m =
            terrain.and_then(|terrain| terrain.true_height_m(point.truncate())).map(|true_m| {
                let exaggeration = f64::from(surface.exaggeration());
                if exaggeration > 0.0 { point.z / exaggeration } else { true_m.into() }
            });
        Some(Ground { place: LonLat::from_world(point.truncate()).wrapped(), height_m })
    }
}

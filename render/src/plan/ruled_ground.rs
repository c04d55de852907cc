use hypso_camera::Ground;
use hypso_elevation::{Snapshot, TileState};
use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::metres_per_unit;

use super::wants::Wants;

/// A summit can stand this many samples' widths over a coarse grid.
const SAFE_SAMPLES: f64 = 4.0;
/// Past this exaggeration, the eye also clears the ground this many pixels to each side of it.
const STEEP_EXAGGERATION: f64 = 4.0;
const BESIDE_PX: f64 = 24.0;

/// True height times exaggeration, at a DEM level that the camera alone fixes.
///
/// The camera reads this and never the mesh, so nothing feeds back from the cover.
pub(crate) struct RuledGround<'a> {
    /// With its index. `None` for a flat map.
    pub(crate) terrain: Option<(usize, &'a Snapshot)>,
    pub(crate) fill_m: Option<f32>,
    pub(crate) wants: &'a mut Wants,
}

impl Ground for RuledGround<'_> {
    fn height_m(&mut self, world: DVec2, zoom: f64) -> Option<f64> {
        // A focus needs a height even where no ground is drawn, or it would keep its last one.
        self.under(world.extend(f64::INFINITY), zoom, self.fill_m.or(Some(0.0)))
    }

    fn under_eye_m(&mut self, eye: DVec3, zoom: f64) -> Option<f64> {
        let own_m = self.under(eye, zoom, self.fill_m)?;
        // Much exaggeration makes walls of slopes, and an eye just over one is inside its mesh.
        let steepness = 1.0
            - STEEP_EXAGGERATION
                / self.terrain.map_or(0.0, |(_, snapshot)| f64::from(snapshot.exaggeration()));
        let steps = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y]
            .into_iter()
            .filter(|_| steepness > 0.0);
        let beside_m = steps.filter_map(|step| {
            self.under(eye + step * BESIDE_PX / (512.0 * zoom.exp2()), zoom, self.fill_m)
        });
        Some(own_m + steepness.max(0.0) * (beside_m.fold(own_m, f64::max) - own_m))
    }
}

impl RuledGround<'_> {
    /// The ground under `point`, from finer tiles the closer the two come.
    fn under(&mut self, point: DVec3, camera_zoom: f64, fill_m: Option<f32>) -> Option<f64> {
        let Some((dem, snapshot)) = self.terrain else { return Some(0.0) };
        let (coverage, exaggeration) = (snapshot.coverage(), f64::from(snapshot.exaggeration()));
        // The world is 512 px wide at zoom 0, so tiles of 256 px are one zoom ahead of the camera.
        let mut zoom =
            coverage.rule(256).zoom_for((camera_zoom + 1.0) as u8).max(*coverage.zooms.start());
        loop {
            let mut pending = false;
            let known_m =
                snapshot.true_height_at_zoom_m(point.truncate(), zoom, |tile, priority| {
                    pending |= snapshot.state(tile) == TileState::Pending;
                    self.wants.of(dem)(tile, priority);
                });
            let height_m = f64::from(known_m.or(fill_m.filter(|_| !pending))?) * exaggeration;
            let safe_m = || {
                SAFE_SAMPLES * exaggeration * metres_per_unit(point.y)
                    / f64::from(coverage.tile_px)
                    / f64::from(zoom).exp2()
            };
            if zoom >= *coverage.zooms.end()
                || point.z.is_infinite()
                || point.z - height_m > safe_m()
            {
                return Some(height_m);
            }
            zoom += 1;
        }
    }
}

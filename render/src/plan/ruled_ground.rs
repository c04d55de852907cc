use hypso_elevation::{Snapshot, TileState};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{DemTile, Priority, metres_per_unit};

/// True height times exaggeration, at a DEM level that the camera alone fixes.
///
/// The camera reads this and never the mesh, so nothing feeds back from the cover.
pub(crate) struct RuledGround<'a> {
    snapshot: &'a Snapshot,
    fill_m: Option<f32>,
    zoom: u8,
}

impl<'a> RuledGround<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, fill_m: Option<f32>, camera_zoom: f64) -> Self {
        // The world is 512 px wide at zoom 0, so tiles of 256 px are one zoom ahead of the camera.
        let zoom = snapshot.coverage().rule(256).zoom_for((camera_zoom + 1.0) as u8);
        Self { snapshot, fill_m, zoom: zoom.max(*snapshot.coverage().zooms.start()) }
    }

    /// The ground at `world`, from finer tiles the closer it comes to `eye_m`.
    pub(crate) fn height_m(
        &self,
        world: DVec2,
        eye_m: f64,
        mut want: impl FnMut(DemTile, Priority),
    ) -> Option<f64> {
        /// A summit can stand this many samples' widths over a coarse grid.
        const SAFE_SAMPLES: f64 = 4.0;
        let (coverage, exaggeration) =
            (self.snapshot.coverage(), f64::from(self.snapshot.exaggeration()));
        let mut zoom = self.zoom;
        loop {
            let mut pending = false;
            let known_m = self.snapshot.true_height_at_zoom_m(world, zoom, |tile, priority| {
                pending |= self.snapshot.state(tile) == TileState::Pending;
                want(tile, priority);
            });
            let height_m = f64::from(known_m.or(self.fill_m.filter(|_| !pending))?) * exaggeration;
            let sample_m =
                metres_per_unit(world.y) / f64::from(coverage.tile_px) / f64::from(zoom).exp2();
            if zoom >= *coverage.zooms.end()
                || eye_m - height_m > SAFE_SAMPLES * sample_m * exaggeration
            {
                return Some(height_m);
            }
            zoom += 1;
        }
    }
}

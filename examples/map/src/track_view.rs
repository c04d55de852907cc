//! Finds a camera from which a whole track is in frame, and hardly any of it hidden.

use hypso_render::camera::{Camera, Orbit};
use hypso_render::elevation::{Grid, Profile};
use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{LonLat, Ray, Rect};
use hypso_source::{DemReader, Error};
use hypso_style::GeoData;

use crate::framing::frame_rect;

/// The share of the picture's width and height that the track may take.
const FILL: f64 = 0.8;

/// About how many points of the track are looked at.
const POINTS: usize = 120;

/// The ground round a track, coarsely.
struct Relief {
    rect: Rect,
    grid: Grid,
    exaggeration: f64,
}

impl Relief {
    fn height_m(&self, world: DVec2) -> Option<f64> {
        let uv = Some((world - self.rect.min) / (self.rect.max - self.rect.min))
            .filter(|uv| uv.saturate() == *uv)?;
        Some(f64::from(self.grid.height_m(uv)?) * self.exaggeration)
    }

    fn hides(&self, point: DVec3, camera: &Camera) -> bool {
        let (ray, slack_m) = (Ray::through(point, camera.eye()), 2.0 * camera.metres_per_px());
        let mut on_the_way = (2..64).map(|step| ray.at((f64::from(step) / 64.0).powi(2)));
        on_the_way.any(|at| {
            self.height_m(at.truncate()).is_some_and(|ground_m| ground_m > at.z + slack_m)
        })
    }
}

/// The best orbit for a camera like `like`. `None` if the track has no line over known ground.
pub(crate) fn best(
    track: &GeoData,
    flies: bool,
    dem: &DemReader,
    exaggeration: f64,
    like: &Camera,
) -> Result<Option<Orbit>, Error> {
    let Some(bounds) = track.rect() else { return Ok(None) };
    let reach = (bounds.max - bounds.min).max_element().max(1e-5);
    let rect = Rect { min: bounds.center() - reach, max: bounds.center() + reach };
    let grid = Grid::new(512, dem.raster_m(rect, 512)?)
        .map_err(|cause| Error::new(dem.source().name(), cause))?;
    let relief = Relief { rect, grid, exaggeration };

    let along = |step_m| {
        Profile::along(track.lines().map(|line| line.iter().map(|point| point.truncate())), step_m)
    };
    let places = along(along(f64::MAX).length_m() / POINTS as f64).points;
    let on_ground =
        places.iter().filter_map(|place| Some(place.world.extend(relief.height_m(place.world)?)));
    let in_air = track
        .lines()
        .flatten()
        .filter(|point| flies && point.z.is_finite())
        .map(|point| point.with_z(point.z * exaggeration));
    let mut points = Vec::from_iter(on_ground.chain(in_air));
    points = points
        .iter()
        .step_by(points.len().div_ceil(4 * POINTS).max(1))
        .chain(points.last())
        .copied()
        .collect();
    if points.is_empty() {
        return Ok(None);
    }

    let from_above = frame_rect(bounds, like.viewport());
    let directions = [0.0, 30.0, 45.0, 55.0, 62.0]
        .into_iter()
        .flat_map(|pitch_deg| (-11..=12).map(move |step| (pitch_deg, f64::from(step) * 15.0)));
    let scored = directions.filter_map(|(pitch_deg, bearing_deg)| {
        let camera = fit(Orbit { pitch_deg, bearing_deg, ..from_above }, like, &points, &relief)?;
        let hidden = points.iter().filter(|point| relief.hides(**point, &camera)).count() as f64
            / points.len() as f64;
        // Near and slanted is best, and north up breaks ties. 3% hidden is as bad as half the size.
        Some((
            camera.orbit().zoom + pitch_deg / 45.0 - bearing_deg.abs() / 1_500.0 - 33.0 * hidden,
            camera.orbit(),
        ))
    });
    Ok(scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, orbit)| orbit))
}

/// Moves and zooms until `points` fill the picture. `None` if it does not come to that.
fn fit(mut orbit: Orbit, like: &Camera, points: &[DVec3], relief: &Relief) -> Option<Camera> {
    let (mut camera, middle_px) = (*like, like.viewport().center_px());
    camera.set_focus_height_m(points[0].z).ok()?;
    orbit.zoom -= 1.5;
    let mut fitting = None;
    for _ in 0..16 {
        camera.set_orbit(orbit).ok()?;
        camera.rest_on(&mut |world| relief.height_m(world));
        let view = camera.view();
        let pixels: Vec<_> =
            points.iter().map(|point| view.project(*point)).collect::<Option<_>>()?;
        let (low, high) = pixels.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), pixel| {
            (low.min(*pixel), high.max(*pixel))
        });
        let taken = ((middle_px - low).max(high - middle_px) / middle_px).max_element();
        // On a slope the focus rises as it moves, so only some of each step is taken.
        let ray = view.ray(middle_px.lerp(low.midpoint(high), 0.5));
        orbit.center = LonLat::from_world(
            ray.at((camera.focus().z - ray.origin.z) / ray.direction.z).truncate(),
        )
        .wrapped();
        orbit.zoom = (orbit.zoom + (0.5 * (FILL / taken).log2()).min(0.5)).min(17.0);
        fitting = if taken <= FILL + 0.05 { Some(camera) } else { fitting };
    }
    fitting
}

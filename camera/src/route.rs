use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{LonLat, metres_per_unit, nearest_copy};

use crate::{Camera, Orbit};

/// How much a flight zooms out: the value that van Wijk and Nuij's subjects liked best.
const RHO: f64 = 1.42;

/// Where a flight's camera is at each share of its way, but for the focus's height.
#[derive(Clone, Debug)]
pub(crate) enum Route {
    /// Straight, or along van Wijk and Nuij's arc ("Smooth and efficient zooming and panning", 2003).
    Between { from: Box<Camera>, to: Orbit, arcs: bool },
    /// Behind a point that moves along a track. `like` gives the zoom and the pitch.
    Along { track: Arc<Track>, like: Box<Camera> },
}

/// A line on the ground, for a camera to follow.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// World positions, each with the length up to it.
    points: Vec<(DVec2, f64)>,
}

impl Track {
    /// The track through `places`, leaving out any that is off the map. `None` if it has no length.
    pub fn new(places: impl IntoIterator<Item = LonLat>) -> Option<Self> {
        let mut points: Vec<(DVec2, f64)> = Vec::new();
        for world in places
            .into_iter()
            .map(LonLat::to_world)
            .filter(|world| world.x.is_finite() && (0.0..=1.0).contains(&world.y))
        {
            let (last, length) = points.last().copied().unwrap_or((world, 0.0));
            let world = nearest_copy(world, last);
            points.push((world, length + world.distance(last)));
        }
        (points.last()?.1 > 0.0).then_some(Self { points })
    }

    /// Its length on the level.
    pub fn length_m(&self) -> f64 {
        self.length() * metres_per_unit(self.at(0.5 * self.length()).y)
    }

    pub(crate) fn start(&self) -> LonLat {
        LonLat::from_world(self.points[0].0).wrapped()
    }

    fn length(&self) -> f64 {
        self.points[self.points.len() - 1].1
    }

    fn at(&self, length: f64) -> DVec2 {
        let next = self
            .points
            .partition_point(|&(_, along)| along < length)
            .clamp(1, self.points.len() - 1);
        let ((from, start), (to, end)) = (self.points[next - 1], self.points[next]);
        from.lerp(to, ((length - start) / (end - start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
    }

    /// The mean of the track within `reach` of `length`, weighted towards it.
    fn smoothed(&self, length: f64, reach: f64) -> DVec2 {
        let weights =
            (-15..=15).map(|step| (f64::from(step) / 16.0, f64::from(16 - i32::abs(step)) / 256.0));
        weights.map(|(offset, weight)| self.at(length + offset * reach) * weight).sum()
    }
}

impl Route {
    pub(crate) fn camera_at(&self, share: f64) -> Camera {
        match self {
            Self::Between { from, to, arcs } => between(from, to, *arcs, share),
            Self::Along { track, like } => {
                let (length, view) =
                    (share * track.length(), like.distance_m() / metres_per_unit(like.focus.y));
                // Hairpins shake neither the centre nor, far less, the bearing.
                let heading = track.smoothed(length + 0.3 * view, view)
                    - track.smoothed(length - 0.3 * view, view);
                let mut camera =
                    Camera { bearing_deg: heading.x.atan2(-heading.y).to_degrees(), ..**like };
                camera.move_focus(
                    (track.smoothed(length, 0.15 * view) - like.focus.truncate()).extend(0.0),
                );
                camera
            }
        }
    }

    /// The share of the way in which the view changes altogether.
    pub(crate) fn stride(&self) -> f64 {
        match self {
            Self::Between { .. } => 0.3,
            Self::Along { track, like } => (like.distance_m() / track.length_m()).min(0.3),
        }
    }
}

fn between(from: &Camera, to: &Orbit, arcs: bool, share: f64) -> Camera {
    let offset = to.center.to_world() - from.focus.truncate();
    let offset = hypso_tilecover::nearest_copy(offset, DVec2::ZERO);
    // The widths of the view at each end, and the way between them, in world units.
    let start = 2.0 * from.viewport.center_px().max_element() * from.metres_per_px()
        / metres_per_unit(from.focus.y);
    let (end, length) = (start * (from.zoom - to.zoom).exp2(), offset.length());

    let (travelled, zoom) = if arcs && length > 1e-3 * start.max(end) {
        let r = |width: f64, sign: f64| {
            -((end * end - start * start + sign * (RHO * RHO * length).powi(2))
                / (2.0 * width * RHO * RHO * length))
                .asinh()
        };
        let (r0, r1) = (r(start, 1.0), r(end, -1.0));
        let r = r0 + (r1 - r0) * share;
        (
            start * (r - r0).sinh() / (RHO * RHO * length * r.cosh()),
            from.zoom + (r.cosh() / r0.cosh()).log2(),
        )
    } else {
        // In step with the view's width, so that one place keeps still on screen through a zoom.
        let zoom = from.zoom + (to.zoom - from.zoom) * share;
        let width = start * (from.zoom - zoom).exp2();
        (
            if (end - start).abs() > 1e-6 * start {
                (width - start) / (end - start)
            } else {
                share
            },
            zoom,
        )
    };
    let turned = |from_deg: f64, to_deg: f64| {
        from_deg + ((to_deg - from_deg + 180.0).rem_euclid(360.0) - 180.0) * share
    };
    let mut camera = Camera {
        zoom: zoom.max(*crate::ZOOM_RANGE.start()),
        pitch_deg: from.pitch_deg + (to.pitch_deg - from.pitch_deg) * share,
        bearing_deg: turned(from.bearing_deg, to.bearing_deg),
        roll_deg: turned(from.roll_deg, to.roll_deg),
        ..*from
    };
    camera.move_focus((offset * travelled).extend(0.0));
    camera
}

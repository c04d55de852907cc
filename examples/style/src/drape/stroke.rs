use hypso_render::tilecover::glam::Vec2;

use super::{Mesh, Vertex};
use crate::Values;
use crate::tile::features::Part;

/// The points in one chunk of a line.
const CHUNK_POINTS: usize = 24;

/// The angle of one slice of a round join.
const SLICE_RAD: f32 = 0.45;

/// The shape of a line's ends and corners.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    /// 0 for butt, 1 for square and 2 for round.
    cap: i32,
    /// A corner whose mitre is at most this many half widths long is simply mitred.
    mitre_limit: f32,
    sharp_corners: SharpCorners,
    /// Whether vertices count the share of the line's length, and not the length.
    counts_progress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SharpCorners {
    Round,
    Bevel,
    /// The mitre is cut short, which pinches the line. At one texel wide, that does not show.
    Pinch,
}

impl Stroke {
    pub(crate) const OUTLINE: Self = Self {
        cap: 0,
        mitre_limit: 2.0,
        sharp_corners: SharpCorners::Pinch,
        counts_progress: false,
    };

    pub(crate) fn new(values: &Values<'_>) -> Self {
        let (mitre_limit, sharp_corners) = match values.text("line-join").as_str() {
            "round" => (values.number("line-round-limit"), SharpCorners::Round),
            "bevel" => (1.05, SharpCorners::Bevel),
            _ => (values.number("line-miter-limit"), SharpCorners::Bevel),
        };
        let cap = match values.text("line-cap").as_str() {
            "square" => 1,
            "round" => 2,
            _ => 0,
        };
        // A vertex holds a normal of up to eight half widths.
        Self {
            cap,
            mitre_limit: mitre_limit.clamp(1.001, 7.9),
            sharp_corners,
            counts_progress: values.is_set("line-gradient"),
        }
    }
}

/// A line being laid, as a strip of quads.
struct Strip<'a> {
    mesh: &'a mut Mesh,
    class: u32,
    point: Vec2,
    along: f32,
    /// The index of the last left vertex. The right one follows it.
    last_pair: Option<u32>,
    spread: f32,
}

impl Mesh {
    /// Adds a line, or the outline of a ring.
    pub(crate) fn add_line(&mut self, part: &Part, is_ring: bool, stroke: Stroke, class: u32) {
        let points = part.distinct_points();
        let Some(last) = points.len().checked_sub(1).filter(|&last| last > usize::from(is_ring))
        else {
            return;
        };
        let direction = |index: usize| (points[index + 1] - points[index]).normalize_or(Vec2::X);
        let length = || points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let [start, whole] = part
            .stretch
            .unwrap_or_else(|| [0.0, if stroke.counts_progress { length() } else { 1.0 }]);
        let per_tile = if stroke.counts_progress { whole.recip() } else { 1.0 };

        let mut first_vertex = self.vertices.len();
        let mut strip = Strip {
            mesh: self,
            class,
            point: points[0],
            along: start * per_tile,
            last_pair: None,
            spread: 1.5,
        };
        let mut incoming = is_ring.then(|| direction(last - 1));
        for (index, &point) in points.iter().enumerate() {
            (strip.along, strip.point) =
                (strip.along + per_tile * point.distance(strip.point), point);
            let outgoing =
                if index < last { Some(direction(index)) } else { is_ring.then(|| direction(0)) };
            match (incoming, outgoing) {
                (Some(from), Some(to)) => strip.corner(from.perp(), to.perp(), stroke, index == 0),
                (None, Some(to)) => strip.end(to.perp(), [-stroke.cap, 0]),
                (Some(from), None) => strip.end(from.perp(), [0, stroke.cap]),
                (None, None) => {}
            }
            incoming = outgoing;
            if index == last || index % CHUNK_POINTS == CHUNK_POINTS - 1 {
                strip.mesh.end_chunk(first_vertex, strip.spread, class);
                first_vertex = strip.mesh.vertices.len() - 2;
            }
        }
    }
}

impl Strip<'_> {
    fn end(&mut self, normal: Vec2, caps: [i32; 2]) {
        self.pair(normal, caps[0]);
        if caps[0] != caps[1] {
            self.pair(normal, caps[1]);
        }
    }

    /// A ring's corner comes twice, and is filled in the second time.
    fn corner(&mut self, from: Vec2, to: Vec2, stroke: Stroke, starts_ring: bool) {
        let halfway = (from + to).normalize_or(from);
        let mitre = halfway.dot(to).max(1e-3).recip();
        if mitre <= stroke.mitre_limit || stroke.sharp_corners == SharpCorners::Pinch {
            self.spread = self.spread.max(mitre.min(stroke.mitre_limit));
            return self.pair(halfway * mitre.min(stroke.mitre_limit), 0);
        }
        if !starts_ring {
            self.pair(from, 0);
            let turn_rad = from.angle_to(to);
            let slices = if stroke.sharp_corners == SharpCorners::Round {
                (turn_rad.abs() / SLICE_RAD).ceil() as u32
            } else {
                1
            };
            let (outside, hub) =
                (if turn_rad > 0.0 { -1 } else { 1 }, self.vertex(halfway, [0, 0]));
            for slice in 0..=slices {
                let rim = self.vertex(
                    Vec2::from_angle(turn_rad * slice as f32 / slices as f32).rotate(from),
                    [outside, 0],
                );
                if slice > 0 {
                    self.mesh.indices.extend([hub, rim - 1, rim]);
                }
            }
        }
        self.last_pair = None;
        self.pair(to, 0);
    }

    fn pair(&mut self, normal: Vec2, cap: i32) {
        let [left, right] = [self.vertex(normal, [-1, cap]), self.vertex(normal, [1, cap])];
        if let Some(before) = self.last_pair.replace(left) {
            self.mesh.indices.extend([before, before + 1, left, before + 1, right, left]);
        }
    }

    fn vertex(&mut self, normal: Vec2, side_and_cap: [i32; 2]) -> u32 {
        self.mesh.vertices.push(Vertex::new(
            self.point,
            normal,
            self.along,
            side_and_cap,
            self.class,
        ));
        self.mesh.vertices.len() as u32 - 1
    }
}

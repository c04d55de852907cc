use std::hash::BuildHasher;

use hypso_render::tilecover::glam::Vec2;
use rustc_hash::FxBuildHasher;

use super::{Mesh, Triangles, Vertex};
use crate::Values;
use crate::tile::features::Part;

/// The points in one chunk of a line.
const CHUNK_POINTS: usize = 24;

/// The angle of one slice of a round join.
const SLICE_RAD: f32 = 0.45;

/// The shape of a line's ends and corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stroke {
    /// 0 for butt, 1 for square and 2 for round.
    cap: i32,
    /// A corner whose mitre is at most this many half widths long is simply mitred.
    mitre_limit: f32,
    sharp_corners: SharpCorners,
    /// Whether vertices count the share of the line's length, and not the length.
    counts_progress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        let step = |index: usize| {
            let (way, length) = (points[index + 1] - points[index]).normalize_and_length();
            (way.perp(), length)
        };
        let length = || points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let [start, whole] = part
            .stretch
            .unwrap_or_else(|| [0.0, if stroke.counts_progress { length() } else { 1.0 }]);
        let per_tile = if stroke.counts_progress { whole.recip() } else { 1.0 };

        let manner = FxBuildHasher.hash_one((
            stroke.cap,
            stroke.mitre_limit.to_bits(),
            stroke.sharp_corners,
            is_ring,
            (start * per_tile).to_bits(),
            per_tile.to_bits(),
        ));
        let mut strip = Strip {
            mesh: self,
            class,
            point: points[0],
            along: start * per_tile,
            last_pair: None,
            spread: 1.5,
        };
        let (mut incoming, mut shape_start) = (is_ring.then(|| step(last - 1).0), 0);
        for (index, &point) in points.iter().enumerate() {
            strip.point = point;
            let outgoing = if index < last { Some(step(index)) } else { is_ring.then(|| step(0)) };
            match (incoming, outgoing) {
                (Some(from), Some((to, _))) => strip.corner(from, to, stroke, index == 0),
                (None, Some((to, _))) => strip.end(to, [-stroke.cap, 0]),
                (Some(from), None) => strip.end(from, [0, stroke.cap]),
                (None, None) => {}
            }
            if index == last || index % CHUNK_POINTS == CHUNK_POINTS - 1 {
                // Its triangles also depend on the points to each side, and on the length so far.
                let around = [incoming, outgoing.map(|(normal, _)| normal)]
                    .map(|normal| normal.map(|normal| normal.to_array().map(f32::to_bits)));
                let manner = FxBuildHasher.hash_one((manner, around, strip.along.to_bits()));
                strip.mesh.end_shape(
                    points[shape_start..=index].iter(),
                    strip.spread,
                    class,
                    manner,
                );
                shape_start = index;
            }
            incoming = outgoing.map(|(normal, _)| normal);
            strip.along += per_tile * outgoing.map_or(0.0, |(_, length)| length);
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
        // A mitre is `sum / (1 + cosine)`, so the usual corner needs no root.
        let (sum, widening) = (from + to, 1.0 + from.dot(to));
        if widening * stroke.mitre_limit.powi(2) >= 2.0 {
            if widening * self.spread.powi(2) < 2.0 {
                self.spread = (2.0 / widening).sqrt();
            }
            return self.pair(sum / widening, 0);
        }
        let halfway = sum.normalize_or(from);
        if stroke.sharp_corners == SharpCorners::Pinch {
            self.spread = stroke.mitre_limit;
            return self.pair(halfway * stroke.mitre_limit, 0);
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
                    self.mesh.triangles.indices.extend([hub, rim - 1, rim]);
                }
            }
        }
        self.last_pair = None;
        self.pair(to, 0);
    }

    #[inline]
    fn pair(&mut self, normal: Vec2, cap: i32) {
        let Triangles { vertices, indices } = &mut self.mesh.triangles;
        let (left, vertex) = (
            vertices.len() as u32,
            Vertex::new(self.point, normal, self.along, [-1, cap], self.class),
        );
        vertices.extend([vertex, Vertex { packed: vertex.packed + 2, ..vertex }]);
        if let Some(before) = self.last_pair.replace(left) {
            indices.extend([before, before + 1, left, before + 1, left + 1, left]);
        }
    }

    fn vertex(&mut self, normal: Vec2, side_and_cap: [i32; 2]) -> u32 {
        let vertices = &mut self.mesh.triangles.vertices;
        vertices.push(Vertex::new(self.point, normal, self.along, side_and_cap, self.class));
        vertices.len() as u32 - 1
    }
}

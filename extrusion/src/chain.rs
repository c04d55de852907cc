//! Joins the pieces of bridges and tunnels end to end.

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::nearest_copy;

use crate::Piece;

/// Ends that are this near, in source tiles, are one. Zooms simplify a line by about a pixel.
const REACH: f64 = 2.0 / 512.0;
/// The cosine of the sharpest turn at a joint. Two bridges that leave one portal are not one.
const LEAST_STRAIGHTNESS: f64 = 0.5;
/// How many ends near its own are tried for each, which keeps a heap of them from taking long.
const MOST_TRIED: usize = 256;

/// The pieces of one span, in order.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    /// At least one.
    pub(crate) links: Vec<Link>,
    pub(crate) length: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) piece: usize,
    /// How far along the span its first and its last point are.
    pub(crate) distances: [f64; 2],
}

impl Chain {
    /// Its start and its end, each with its piece.
    pub(crate) fn ends<'a>(&self, pieces: &'a [Piece]) -> [(&'a Piece, DVec2); 2] {
        [(self.links[0], false), (self.links[self.links.len() - 1], true)].map(|(link, is_end)| {
            let is_last = is_end == (link.distances[0] < link.distances[1]);
            (&pieces[link.piece], tip(pieces, 2 * link.piece + usize::from(is_last)).0)
        })
    }
}

/// The longest first. A ring is cut at some joint.
pub(crate) fn chains(pieces: &[Piece]) -> Vec<Chain> {
    let (mates, mut is_taken, mut chains) = (mates(pieces), vec![false; pieces.len()], Vec::new());
    let free_ends = (0..mates.len()).filter(|&end| mates[end].is_none());
    for start in free_ends.chain(0..mates.len()) {
        let (mut chain, mut next) = (Chain { links: Vec::new(), length: 0.0 }, Some(start));
        while let Some(end) = next.filter(|end| !std::mem::replace(&mut is_taken[end / 2], true)) {
            let mut distances = [chain.length, chain.length + length(&pieces[end / 2].points)];
            (chain.length, next) = (distances[1], mates[end ^ 1]);
            distances.rotate_left(end % 2);
            chain.links.push(Link { piece: end / 2, distances });
        }
        chains.extend(Some(chain).filter(|chain| !chain.links.is_empty()));
    }
    chains.sort_by(|a, b| b.length.total_cmp(&a.length));
    chains
}

/// For each end, the one that goes on from it most nearly and most straightly. End `2i` is piece
/// `i`'s first point, and `2i + 1` its last.
fn mates(pieces: &[Piece]) -> Vec<Option<usize>> {
    // Along a slant, so that the ends on a tile's edge do not all sort alike.
    let place =
        |end: usize| tip(pieces, end).0.map(|at| at.rem_euclid(1.0)).dot(DVec2::new(0.8, 0.6));
    let mut ends = Vec::from_iter((0..2 * pieces.len()).map(|end| (place(end), end)));
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::new();
    for &(at, end) in &ends {
        let (piece, (point, way)) = (&pieces[end / 2], tip(pieces, end));
        let reach = REACH * piece.source_width();
        let near =
            ends[ends.partition_point(|other| other.0 < at - reach)..].iter().take(MOST_TRIED);
        for &(_, other) in near.take_while(|other| other.0 <= at + reach) {
            let (other_point, other_way) = tip(pieces, other);
            let (gap, straightness) =
                (nearest_copy(other_point, point).distance(point) / reach, -way.dot(other_way));
            // Within one tile, ways that meet share a point exactly.
            let most_gap = if pieces[other / 2].part == piece.part { 0.01 } else { 1.0 };
            if other / 2 != end / 2
                && pieces[other / 2].kind == piece.kind
                && gap <= most_gap
                && straightness >= LEAST_STRAIGHTNESS
            {
                pairs.push((gap - straightness, end, other));
            }
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut mates = vec![None; ends.len()];
    for (_, end, other) in pairs {
        if mates[end].or(mates[other]).is_none() {
            (mates[end], mates[other]) = (Some(other), Some(end));
        }
    }
    mates
}

/// An end's position, and the way that leads out of it.
fn tip(pieces: &[Piece], end: usize) -> (DVec2, DVec2) {
    let points = &pieces[end / 2].points;
    let [point, inner] =
        if end.is_multiple_of(2) { [0, 1] } else { [points.len() - 1, points.len() - 2] }
            .map(|index| points[index]);
    (point, (point - inner).normalize_or_zero())
}

pub(crate) fn length(points: &[DVec2]) -> f64 {
    points.array_windows().map(|[from, to]| from.distance(*to)).sum()
}

/// The share of the way along a segment at which it is nearest `point`.
pub(crate) fn nearest_on([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE))
        .clamp(0.0, 1.0)
}

//! Where on a feature its labels can go. Points have the tile's corners at `[0, 0]` and `[1, 1]`.

use hypso_render::tilecover::glam::Vec2;
use rustc_hash::FxHashMap;

use crate::tile::features::Part;

/// A place on a line.
pub(super) struct LineAnchor {
    pub(super) at: Vec2,
    pub(super) direction: Vec2,
    pub(super) segment: u32,
    /// How many steps from the middle it is.
    pub(super) steps: u32,
}

/// Places `step` apart, with `room` on both sides. They count from the middle of the whole line, so
/// that those of one zoom are among those of the next.
pub(super) fn along(line: &Part, step: f32, room: f32) -> Vec<LineAnchor> {
    let length: f32 = line.points.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let [start, whole] = line.stretch.unwrap_or([0.0, length]);
    let (middle, mut passed, mut anchors) = (0.5 * whole - start, 0.0, Vec::new());
    for (segment, &[from, to]) in (0..).zip(line.points.array_windows()) {
        let [first, end] = [passed, passed + from.distance(to)]
            .map(|along| ((along - middle) / step).ceil() as i32);
        let direction = (to - from).normalize_or(Vec2::X);
        // A segment that leaves the tile far behind has no use for more.
        for steps in (first..end).take(1 << 14) {
            let along = middle + steps as f32 * step;
            if (room..=length - room).contains(&along) {
                anchors.push(LineAnchor {
                    at: from + direction * (along - passed),
                    direction,
                    segment,
                    steps: steps.unsigned_abs(),
                });
            }
        }
        passed += from.distance(to);
    }
    anchors
}

/// Joins lines where one ends and another starts, as a street is cut at each change of its tags.
pub(super) fn joined(lines: &[&Part]) -> Vec<Part> {
    let bits = |point: Option<&Vec2>| point.map(|point| point.to_array().map(f32::to_bits));
    let mut by_start: FxHashMap<_, _> =
        lines.iter().enumerate().map(|(index, line)| (bits(line.points.first()), index)).collect();
    let followers =
        Vec::from_iter(lines.iter().map(|line| by_start.remove(&bits(line.points.last()))));
    let mut is_follower = vec![false; lines.len()];
    followers.iter().flatten().for_each(|&index| is_follower[index] = true);

    let (mut is_used, mut joined) = (vec![false; lines.len()], Vec::new());
    // Rings have no first line, so they come last.
    for first in (0..lines.len()).filter(|&index| !is_follower[index]).chain(0..lines.len()) {
        let (mut points, mut next) = (Vec::new(), Some(first));
        while let Some(index) = next.filter(|&index| !std::mem::replace(&mut is_used[index], true))
        {
            points.extend(lines[index].points.iter().skip(points.len().min(1)));
            next = followers[index];
        }
        let stretch = lines[first].stretch.filter(|_| followers[first].is_none());
        joined.extend((points.len() > 1).then_some(Part { points, is_hole: false, stretch }));
    }
    joined
}

/// A point well inside a polygon: of the middles of some level chords, the furthest from an edge.
pub(super) fn inside(rings: &[Part]) -> Option<Vec2> {
    let edges = || rings.iter().flat_map(|ring| ring.points.array_windows());
    let (top, bottom) = edges().fold((f32::MAX, f32::MIN), |(top, bottom), [point, _]| {
        (top.min(point.y), bottom.max(point.y))
    });
    let middles = [0.2, 0.8, 0.35, 0.65, 0.5].into_iter().filter_map(|share| {
        let y = top + share * (bottom - top);
        let crossing = edges().filter(|[from, to]| (from.y <= y) != (to.y <= y));
        let mut xs = Vec::from_iter(
            crossing.map(|[from, to]| from.lerp(*to, (y - from.y) / (to.y - from.y)).x),
        );
        xs.sort_by(f32::total_cmp);
        let [left, right] =
            xs.as_chunks().0.iter().max_by(|[a, b], [c, d]| (b - a).total_cmp(&(d - c)))?;
        Some(Vec2::new(left.midpoint(*right), y))
    });
    let clearance = |point: Vec2| {
        let gap = |&[from, to]: &[Vec2; 2]| {
            let share =
                (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
            point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
        };
        edges().map(gap).fold(f32::MAX, f32::min)
    };
    middles.max_by(|a, b| clearance(*a).total_cmp(&clearance(*b)))
}

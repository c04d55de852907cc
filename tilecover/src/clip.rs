use glam::DVec2;

use crate::{Ray, Rect};

/// Gives `emit` each stretch of a line that is within `rect`, and how far along the line it starts.
/// Returns the line's length.
pub fn clip_line(
    points: impl IntoIterator<Item = DVec2>,
    rect: &Rect,
    mut emit: impl FnMut(&[DVec2], f64),
) -> f64 {
    let (mut stretch, mut start, mut length) = (Vec::new(), 0.0, 0.0);
    let mut points = points.into_iter();
    let Some(mut from) = points.next() else { return 0.0 };
    for to in points {
        let inside = Ray::through(from.extend(0.0), to.extend(0.0)).clip(rect, [0.0, 1.0]);
        if let Some([enter, leave]) = inside {
            if stretch.is_empty() {
                stretch.push(from.lerp(to, enter));
                start = length + enter * from.distance(to);
            }
            stretch.push(from.lerp(to, leave));
        }
        if !stretch.is_empty() && inside.is_none_or(|[_, leave]| leave < 1.0) {
            emit(&stretch, start);
            stretch.clear();
        }
        (length, from) = (length + from.distance(to), to);
    }
    if !stretch.is_empty() {
        emit(&stretch, start);
    }
    length
}

/// The part of a closed ring that is within `rect`, closed again: Sutherland and Hodgman's rule.
pub fn clip_ring(mut ring: Vec<DVec2>, rect: &Rect) -> Vec<DVec2> {
    for (axis, limit, sign) in
        [(0, rect.min.x, 1.0), (0, rect.max.x, -1.0), (1, rect.min.y, 1.0), (1, rect.max.y, -1.0)]
    {
        let depth = |point: DVec2| (point[axis] - limit) * sign;
        let mut kept = Vec::with_capacity(ring.len());
        for &[from, to] in ring.array_windows() {
            if depth(from) >= 0.0 {
                kept.push(from);
            }
            if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
                kept.push(from.lerp(to, depth(from) / (depth(from) - depth(to))));
            }
        }
        kept.extend(kept.first().copied());
        ring = kept;
    }
    ring
}

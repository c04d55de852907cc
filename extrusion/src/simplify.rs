use hypso_tilecover::glam::Vec2;

/// Gives each point of a closed ring the greatest tolerance at which it is kept: Douglas and
/// Peucker's rule, for all tolerances at once. Four points always stay, so a house keeps its bulk.
pub(crate) fn significances(ring: &[Vec2], out: &mut Vec<f32>) {
    let start = out.len();
    out.resize(start + ring.len(), f32::MAX);
    if ring.len() <= 5 {
        return;
    }
    let out = &mut out[start..];
    let furthest = |indices: std::ops::Range<usize>, distance: &dyn Fn(Vec2) -> f32| {
        indices.map(|index| (distance(ring[index]), index)).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let opposite = furthest(1..ring.len() - 1, &|point| point.distance_squared(ring[0]))
        .map_or(1, |(_, index)| index);
    let mut stretches = vec![(0, opposite, f32::MAX, 0), (opposite, ring.len() - 1, f32::MAX, 0)];
    while let Some((first, last, most, depth)) = stretches.pop() {
        let (from, way) = (ring[first], (ring[last] - ring[first]).normalize_or(Vec2::X));
        // A spiral would otherwise take quadratic time.
        if depth > 24 {
            out[first + 1..last].fill(most);
        } else if let Some((distance, index)) =
            furthest(first + 1..last, &|point| way.perp_dot(point - from).abs())
        {
            out[index] = if depth == 0 { most } else { distance.min(most) };
            stretches.extend([
                (first, index, out[index], depth + 1),
                (index, last, out[index], depth + 1),
            ]);
        }
    }
    // A tile's neighbour must find the cut where it left it.
    for (significance, point) in out.iter_mut().zip(ring) {
        if point.min_element() == 0.0 || point.max_element() == 1.0 {
            *significance = f32::MAX;
        }
    }
}

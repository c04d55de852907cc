use hypso_tilecover::Ray;

/// The unit cells that `ray` passes over within `span`, in order, each with its own part of `span`.
///
/// Cells are held within `first..=last`, so rounding at an edge cannot step outside.
pub(crate) fn cells_along(
    ray: Ray,
    [start, end]: [f64; 2],
    first: [i64; 2],
    last: [i64; 2],
) -> impl Iterator<Item = ([i64; 2], [f64; 2])> {
    let entry = ray.at(start);
    let cell = [0, 1].map(|axis| (entry[axis].floor() as i64).clamp(first[axis], last[axis]));
    let per_cell = ray.direction.truncate().recip();
    let mut next = Some((cell, start));
    std::iter::from_fn(move || {
        let (cell, enter) = next?;
        let leave_along = |axis: usize| match ray.direction[axis] {
            0.0 => f64::INFINITY,
            step => {
                ((cell[axis] + i64::from(step > 0.0)) as f64 - ray.origin[axis]) * per_cell[axis]
            }
        };
        let leaves = [leave_along(0), leave_along(1)];
        let axis = usize::from(leaves[1] < leaves[0]);
        let mut onward = cell;
        onward[axis] += if ray.direction[axis] > 0.0 { 1 } else { -1 };
        let goes_on = leaves[axis] < end && (first[axis]..=last[axis]).contains(&onward[axis]);
        let leave = if goes_on { leaves[axis].max(enter) } else { end };
        next = goes_on.then_some((onward, leave));
        Some((cell, [enter, leave]))
    })
}

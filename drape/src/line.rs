use hypso_tilecover::glam::{DVec2, DVec3};

/// The most cells that one segment is followed through.
const MAX_SEGMENT_CELLS: f64 = 65_536.0;

/// Where a line that stays live gets its vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    /// Wherever it crosses an edge of the mesh, so that it lies exactly on the triangles.
    Lattice,
    /// Only where it would otherwise stray from them by more than this many metres. That takes
    /// about a third of the vertices. Draw it this much higher, and it never sinks into a crest.
    Sag(f64),
}

impl Default for Cut {
    /// A sag of 2 m.
    fn default() -> Self {
        Self::Sag(2.0)
    }
}

/// Lays a line on a mesh, and gives `emit` each stretch over known ground, with z in metres.
///
/// `points` count the mesh's cells, which split from north-west to south-east. `ground_m` gives the
/// mesh's height at such a point.
///
/// ```
/// use hypso_drape::{Cut, drape_line};
/// use hypso_drape::tilecover::glam::DVec2;
///
/// // Over a ridge of 30 m at x = 3, one vertex is enough.
/// let ridge_m = |at: DVec2| Some(30.0 - 10.0 * (at.x - 3.0).abs());
/// let mut heights_m = Vec::new();
/// let line = [DVec2::new(0.0, 0.5), DVec2::new(6.0, 0.5)];
/// drape_line(&line, Cut::default(), ridge_m, |stretch| heights_m.extend(stretch.iter().map(|p| p.z)));
/// assert_eq!(heights_m, [0.0, 30.0, 0.0]);
/// ```
pub fn drape_line(
    points: &[DVec2],
    cut: Cut,
    mut ground_m: impl FnMut(DVec2) -> Option<f64>,
    mut emit: impl FnMut(&[DVec3]),
) {
    let (mut stretch, mut crossings, mut exact) = (Vec::new(), Vec::new(), Vec::new());
    let mut end_stretch = |stretch: &mut Vec<DVec3>| {
        if stretch.len() > 1 {
            emit(stretch);
        }
        stretch.clear();
    };
    for &[from, to] in points.array_windows() {
        if !(0.0..=MAX_SEGMENT_CELLS).contains(&from.distance(to)) {
            end_stretch(&mut stretch);
            continue;
        }
        lattice_crossings(from, to, &mut crossings);
        exact.clear();
        let along = crossings.iter().map(|&t| from.lerp(to, t));
        exact.extend(along.map(|at| at.extend(ground_m(at).unwrap_or(f64::NAN))));
        for (index, known) in exact.split(|point| !point.z.is_finite()).enumerate() {
            if index > 0 {
                end_stretch(&mut stretch);
            }
            stretch.extend(known.first().filter(|_| stretch.is_empty()));
            match cut {
                Cut::Lattice => stretch.extend(known.iter().skip(1)),
                Cut::Sag(tolerance_m) => keep_sagging(known, tolerance_m, &mut stretch),
            }
        }
    }
    end_stretch(&mut stretch);
}

/// The shares of the way at which a segment meets a column, a row or a diagonal, and its two ends.
fn lattice_crossings(from: DVec2, to: DVec2, crossings: &mut Vec<f64>) {
    crossings.clear();
    crossings.extend([0.0, 1.0]);
    for (start, end) in [(from.x, to.x), (from.y, to.y), (from.x - from.y, to.x - to.y)] {
        let lines = start.min(end).floor() as i64 + 1..start.max(end).ceil() as i64;
        crossings.extend(lines.map(|line| (line as f64 - start) / (end - start)));
    }
    crossings.sort_unstable_by(f64::total_cmp);
    crossings.dedup_by(|later, kept| *later - *kept < 1e-12);
}

/// Appends all but the first of the points that a straight `profile` needs: Douglas and Peucker's
/// rule, in height.
fn keep_sagging(profile: &[DVec3], tolerance_m: f64, kept: &mut Vec<DVec3>) {
    let (mut start, mut ends) =
        (0, Vec::from_iter(profile.len().checked_sub(1).filter(|&end| end > 0)));
    while let Some(&end) = ends.last() {
        let (from, to) = (profile[start], profile[end]);
        let run = |point: DVec3| point.truncate().distance(from.truncate());
        let sag_m = |index: usize| {
            (profile[index].z - from.z - (to.z - from.z) * run(profile[index]) / run(to)).abs()
        };
        match (start + 1..end).max_by(|&a, &b| sag_m(a).total_cmp(&sag_m(b))) {
            Some(worst) if sag_m(worst) > tolerance_m => ends.push(worst),
            _ => {
                kept.push(to);
                start = end;
                ends.pop();
            }
        }
    }
}

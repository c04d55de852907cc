use hypso_tilecover::glam::DVec2;

/// The seeds along each side of a tile.
const SEEDS: u32 = 4;

/// The length of one step along a contour, and the steps each way from the middle, in tile widths.
const STEP: f64 = 1.0 / 128.0;
const STEPS: usize = 14;

/// A piece of a contour line that is just long enough to carry its label.
#[derive(Clone, Debug, PartialEq)]
pub struct ContourStub {
    /// Its height: a whole multiple of the interval.
    pub level_m: f64,
    /// With the tile's corners at `[0, 0]` and `[1, 1]`. Uphill is on their left, so text along them
    /// has its top uphill.
    pub points: Vec<DVec2>,
}

/// Places for the labels of a tile's contours, with no contour traced in full.
///
/// Each of 4x4 seeds walks to the nearest multiple of `interval_m`, and then along it. `height_m`
/// gives the ground at a place in the tile, or a little outside it.
///
/// ```
/// use hypso_labels::contour_stubs;
///
/// // Ground that climbs 1,000 m from the south edge to the north one.
/// let stubs = contour_stubs(250.0, |at| Some(1_100.0 - 1_000.0 * at.y));
/// assert_eq!(stubs[0].level_m, 1_000.0);
/// assert!(stubs[0].points.windows(2).all(|pair| pair[0].x < pair[1].x && (pair[0].y - 0.1).abs() < 1e-6));
/// ```
pub fn contour_stubs(
    interval_m: f64,
    mut height_m: impl FnMut(DVec2) -> Option<f64>,
) -> Vec<ContourStub> {
    let seeds = (0..SEEDS * SEEDS)
        .map(|i| (DVec2::new((i % SEEDS).into(), (i / SEEDS).into()) + 0.5) / f64::from(SEEDS));
    let stub = |seed: DVec2| {
        let level_m = (height_m(seed)? / interval_m).round() * interval_m;
        let middle =
            onto_level(seed, level_m, &mut height_m).filter(|(at, _)| at.saturate() == *at)?;
        let mut points = vec![middle.0];
        for sign in [-1.0, 1.0] {
            points.reverse();
            let (mut at, mut uphill) = middle;
            for _ in 0..STEPS {
                // y runs south, so this has uphill on its left.
                let guess = at + uphill.perp() * (sign * STEP);
                (at, uphill) = onto_level(guess, level_m, &mut height_m)
                    .filter(|(at, _)| at.distance(guess) < STEP)?;
                points.push(at);
            }
        }
        Some(ContourStub { level_m, points })
    };
    seeds.filter_map(stub).collect()
}

/// Newton's method along the slope. It gives the place, and the unit direction uphill there.
fn onto_level(
    mut at: DVec2,
    level_m: f64,
    height_m: &mut impl FnMut(DVec2) -> Option<f64>,
) -> Option<(DVec2, DVec2)> {
    /// A twentieth of a pixel of a 512 px tile.
    const NEAR_ENOUGH: f64 = 1e-4;
    const PROBE: f64 = 1.0 / 1024.0;
    for _ in 0..16 {
        let here_m = height_m(at)?;
        let gradient =
            (DVec2::new(height_m(at + DVec2::X * PROBE)?, height_m(at + DVec2::Y * PROBE)?)
                - here_m)
                / PROBE;
        let (uphill, distance) =
            (gradient.try_normalize()?, (level_m - here_m) / gradient.length());
        at += uphill * distance.clamp(-0.03, 0.03);
        if distance.abs() < NEAR_ENOUGH {
            return Some((at, uphill));
        }
    }
    None
}

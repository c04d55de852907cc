//! Lines that stay live.

use hypso_drape::tilecover::glam::{DVec2, DVec3};
use hypso_drape::{Cut, drape_line};
use proptest::prelude::*;

/// A mesh of jagged nodes, whose cells split from north-west to south-east.
fn mesh_m(at: DVec2) -> f64 {
    let (corner, within) = (at.floor(), at - at.floor());
    let node_m =
        |dx: f64, dy: f64| 6.0 * ((corner.x + dx) * 12.9 + (corner.y + dy) * 78.2).sin() - 400.0;
    let side_m = if within.x > within.y { node_m(1.0, 0.0) } else { node_m(0.0, 1.0) };
    let (most, least) = (within.max_element(), within.min_element());
    node_m(0.0, 0.0) * (1.0 - most) + side_m * (most - least) + node_m(1.0, 1.0) * least
}

fn draped(points: &[DVec2], cut: Cut, ground_m: impl Fn(DVec2) -> Option<f64>) -> Vec<Vec<DVec3>> {
    let mut stretches = Vec::new();
    drape_line(points, cut, ground_m, |stretch| stretches.push(stretch.to_vec()));
    stretches
}

#[test]
fn a_line_breaks_where_the_ground_is_unknown_or_a_point_is_absurd() {
    let line = [0.0, 4.5, 9.0, f64::NAN, 1e300].map(|x| DVec2::new(x, 0.0));
    let stretches = draped(&line, Cut::default(), |at| (at.x < 3.5 || at.x > 5.5).then_some(7.0));
    let ends: Vec<Vec<_>> = stretches
        .iter()
        .map(|stretch| stretch.iter().map(|point| point.x.round()).collect())
        .collect();
    assert_eq!(ends, [[0.0, 3.0], [6.0, 9.0]]);
}

proptest! {
    #[test]
    fn a_line_strays_from_the_mesh_by_its_sag_at_most(
        points in prop::collection::vec((-20.0..20.0, -20.0..20.0), 2..6),
    ) {
        let points: Vec<_> = points.into_iter().map(DVec2::from).collect();
        let [exact, sagging] = [Cut::Lattice, Cut::Sag(2.0)].map(|cut| draped(&points, cut, |at| Some(mesh_m(at))).concat());
        prop_assert!(sagging.len() <= exact.len());
        for (line, tolerance_m) in [(exact, 0.0), (sagging, 2.0)] {
            prop_assert!(points.iter().all(|&point| line.iter().any(|kept| kept.truncate().distance(point) < 1e-9)));
            for point in line.windows(2).flat_map(|pair| (0..=16).map(|i| pair[0].lerp(pair[1], f64::from(i) / 16.0))) {
                prop_assert!((point.z - mesh_m(point.truncate())).abs() <= tolerance_m + 1e-6);
            }
        }
    }
}

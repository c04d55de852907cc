//! Filling polygons.

use hypso_extrusion::Triangulator;
use hypso_extrusion::tilecover::glam::Vec2;
use proptest::prelude::*;

/// The corners of a star round the origin, each from 1 to 9 away.
fn star() -> impl Strategy<Value = Vec<Vec2>> {
    prop::collection::vec(1.0..9.0_f32, 4..20).prop_map(|radii| {
        let step_rad = std::f32::consts::TAU / radii.len() as f32;
        (0..).zip(radii).map(|(i, radius)| radius * Vec2::from_angle(i as f32 * step_rad)).collect()
    })
}

fn area(ring: &[Vec2]) -> f32 {
    0.5 * (0..ring.len()).map(|i| ring[i].perp_dot(ring[(i + 1) % ring.len()])).sum::<f32>()
}

proptest! {
    #[test]
    fn triangles_run_clockwise_and_add_up_to_the_polygon(
        mut outer in star(),
        (is_reversed, is_closed, has_hole) in any::<(bool, bool, bool)>(),
    ) {
        let hole = [Vec2::ZERO, Vec2::X, Vec2::X, Vec2::Y].map(|corner| 0.5 * corner);
        let expected = area(&outer) - if has_hole { 0.125 } else { 0.0 };
        if is_reversed {
            outer.reverse();
        }
        outer.extend(is_closed.then_some(outer[0]));
        let corners = [&outer[..], &hole].concat();

        let (mut triangulator, mut indices) = (Triangulator::default(), Vec::new());
        triangulator.add_ring(outer.iter().copied().zip(0..));
        if has_hole {
            triangulator.add_ring(hole.into_iter().zip(outer.len() as u32..));
        }
        triangulator.fill(&mut indices);
        let areas = indices.as_chunks::<3>().0.iter().map(|three| area(&three.map(|index| corners[index as usize])));
        // Both are within the rounding of sums near 100.
        prop_assert!(areas.clone().all(|own| own > -1e-4));
        prop_assert!((areas.sum::<f32>() - expected).abs() < 1e-3);
    }
}

#[test]
fn the_hole_of_a_ring_with_no_area_is_not_filled() {
    let (mut triangulator, mut indices) = (Triangulator::default(), Vec::new());
    triangulator.add_ring([Vec2::ZERO, Vec2::X].into_iter().zip(0..));
    triangulator.add_ring([Vec2::ZERO, Vec2::X, Vec2::Y].into_iter().zip(2..));
    triangulator.fill(&mut indices);
    assert_eq!(indices, []);
}

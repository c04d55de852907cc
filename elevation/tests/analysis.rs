//! Slopes, profiles and sight lines.

use hypso_elevation::tilecover::LonLat;
use hypso_elevation::tilecover::glam::DVec2;
use hypso_elevation::{Observer, Profile, Slope, Visibility};
use proptest::prelude::*;

/// On the equator, where a degree east is 111,319.5 m and a degree north 110,574.3 m.
fn world(east_m: f64, north_m: f64) -> DVec2 {
    LonLat::new(east_m / 111_319.5, north_m / 110_574.3).to_world()
}

fn metres(world: DVec2) -> DVec2 {
    let place = LonLat::from_world(world);
    DVec2::new(place.lon_deg * 111_319.5, place.lat_deg * 110_574.3)
}

#[test]
fn unknown_ground_makes_an_answer_unknown_unless_known_ground_settles_it() {
    let ground = |at: DVec2| match metres(at).x {
        200.0..300.0 => None,
        600.0..700.0 => Some(50.0),
        _ => Some(0.0),
    };
    let observer = Observer::new(world(0.0, 0.0));
    let expected = [
        (100, Visibility::Visible),
        (250, Visibility::Unknown),
        (500, Visibility::Unknown),
        (900, Visibility::Hidden),
    ];
    let heights_m = Vec::from_iter(
        (0..201 * 201)
            .map(|i| ground(world(f64::from(i % 201 - 100) * 10.0, 0.0)).unwrap_or(f32::NAN)),
    );
    let viewshed = observer.viewshed(&heights_m, 10.0);
    for (east_m, visibility) in expected {
        assert_eq!(observer.sees(world(east_m as f64, 0.0), 10.0, ground), visibility);
        assert_eq!(viewshed[heights_m.len() / 2 + east_m / 10], visibility);
    }
}

#[test]
fn a_sight_line_follows_the_great_circle() {
    let [from, to] = [-1.0, 1.0].map(|lon| LonLat::new(lon, 60.0).to_world());
    let mut northmost = 0.0_f64;
    Observer { curvature: 0.0, ..Observer::new(from) }.sees(to, 500.0, |at| {
        northmost = northmost.max(LonLat::from_world(at).lat_deg);
        Some(0.0)
    });
    let vertex = (60_f64.to_radians().tan() / 1_f64.to_radians().cos()).atan().to_degrees();
    assert!((northmost - vertex).abs() < 1e-5, "{northmost} {vertex}");
}

#[test]
fn a_profile_skips_the_gap_between_lines_and_crosses_the_antimeridian() {
    let lines = [[179.995, -179.995], [10.0, 10.01]]
        .map(|line| line.map(|lon| LonLat::new(lon, 0.0).to_world()));
    let mut profile = Profile::along(lines, 50.0);
    profile.measure(|at| Some(if at.x > 0.9 { 0.0 } else { 900.0 }));
    assert!((profile.length_m() - 2_226.39).abs() < 0.01 && profile.climb_m() == [0.0; 2]);
}

proptest! {
    #[test]
    fn a_plane_has_its_own_slope_and_aspect(angle_deg in 1.0..80.0_f64, aspect_deg in 1.0..359.0_f64) {
        let downhill = DVec2::new(aspect_deg.to_radians().sin(), aspect_deg.to_radians().cos());
        let slope = Slope::at(world(0.0, 0.0), 30.0, |at| Some(-(metres(at).dot(downhill) * angle_deg.to_radians().tan()) as f32)).unwrap();
        prop_assert!((slope.angle_deg - angle_deg).abs() < 0.01 && (slope.aspect_deg.unwrap() - aspect_deg).abs() < 0.01);
    }

    #[test]
    fn ascent_less_descent_is_the_rise_from_end_to_end(corners in prop::collection::vec((-900.0..900.0, -900.0..900.0), 2..8)) {
        let mut profile = Profile::along([corners.iter().map(|&(east_m, north_m)| world(east_m, north_m))], 20.0);
        profile.measure(|at| Some((80.0 * (metres(at) / 200.0).element_sum().sin()) as f32));
        let ([up_m, down_m], points) = (profile.climb_m(), &profile.points);
        prop_assert!((up_m - down_m - f64::from(points[points.len() - 1].height_m.unwrap() - points[0].height_m.unwrap())).abs() < 0.01);
        prop_assert!(points.array_windows().all(|[a, b]| (0.0..=20.001).contains(&(b.distance_m - a.distance_m))));
    }

    #[test]
    fn a_viewshed_agrees_with_sight_lines(phase in 0.0..6.0_f64, above_m in 5.0..60.0) {
        let ground = |at: DVec2| Some((40.0 * (metres(at).x / 130.0 + phase).sin() * (metres(at).y / 170.0).cos()) as f32);
        let cells = Vec::from_iter((0..61 * 61).map(|i| world(f64::from(i % 61 - 30) * 20.0, f64::from(30 - i / 61) * 20.0)));
        let observer = Observer { above_m, target_above_m: 1.0, ..Observer::new(world(0.0, 0.0)) };
        let viewshed = observer.viewshed(&Vec::from_iter(cells.iter().filter_map(|&at| ground(at))), 20.0);
        let differing = cells.iter().zip(viewshed).step_by(7).filter(|&(&at, seen)| observer.sees(at, 20.0, ground) != seen);
        prop_assert!(differing.count() <= 16);
    }
}

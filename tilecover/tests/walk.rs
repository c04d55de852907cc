//! The view, and the cover that it needs.

use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::*;
use proptest::prelude::*;

const SIZE_PX: [f64; 2] = [640.0, 360.0];

/// Ridges `wavelength` world units apart, whose range over any tile has a closed form.
#[derive(Clone, Copy, Debug)]
struct Ridges {
    base_m: f64,
    relief_m: f64,
    wavelength: f64,
}

impl Ridges {
    fn height_m(&self, x: f64) -> f64 {
        self.base_m + self.relief_m * (2.0 * (x / self.wavelength).rem_euclid(1.0) - 1.0).abs()
    }

    fn range(&self, tile: WorldTile) -> HeightRange {
        let (west, east) = (tile.rect().min.x, tile.rect().max.x);
        let half = 0.5 * self.wavelength;
        let turns = [0.0, 1.0].map(|i| (((west / half).ceil() + i) * half).min(east));
        let heights_m = [west, east, turns[0], turns[1]].map(|x| self.height_m(x) as f32);
        HeightRange::of(heights_m).padded(0.01)
    }
}

prop_compose! {
    fn scene()(
        lon in prop_oneof![-180.0..180.0, Just(179.999)], lat in -84.0..84.0,
        base_m in -5_000.0..5_000.0, relief_m in 0.0..3_000.0, wavelength in 1e-5..1e-3,
        clearance_log in 0.0..7.0_f64, pitch_rad in 0.0..1.8, bearing_rad in -4.0..4.0,
        roll_rad in prop_oneof![Just(0.0), -3.0..3.0],
    ) -> (View, Ridges) {
        let (place, ridges) = (LonLat::new(lon, lat), Ridges { base_m, relief_m, wavelength });
        let clearance_m = 10_f64.powf(clearance_log);
        let above = Pinhole::above(place, ridges.height_m(place.to_world().x) + clearance_m, SIZE_PX);
        let far_m = (3.0 * clearance_m).max(30_000.0);
        let pinhole = Pinhole { pitch_rad, bearing_rad, roll_rad, far_m, near_m: 0.1, ..above };
        (View::new(pinhole).unwrap(), ridges)
    }
}

fn leaves(pinhole: Pinhole, lod: Lod, heights: HeightRange) -> Vec<WorldTile> {
    let mut cover = Cover::default();
    cover.walk(&View::new(pinhole).unwrap(), &lod, |_| heights);
    cover.leaves().to_vec()
}

#[test]
fn a_level_map_seen_from_above_has_one_texel_to_the_pixel() {
    // The eye is 1.5 picture heights up, at a scale where the world is 2^20 pixels wide.
    let altitude_m = 1.5 * SIZE_PX[1] * metres_per_unit(0.5) / f64::from(1 << 20);
    let pinhole = Pinhole::above(LonLat::new(10.0, 0.0), altitude_m, SIZE_PX);
    let leaves = leaves(pinhole, Lod::default(), HeightRange::default());
    assert!(!leaves.is_empty() && leaves.iter().all(|leaf| leaf.id.z() == 20 - 8));
}

#[test]
fn the_foreshortening_limit_keeps_grazing_ground_sharper() {
    let above = Pinhole::above(LonLat::new(10.0, 45.0), 500.0, SIZE_PX);
    let count = |foreshortening_limit| {
        let lod = Lod { foreshortening_limit, ..Lod::default() };
        leaves(Pinhole { pitch_rad: 1.45, ..above }, lod, HeightRange::default()).len()
    };
    assert!(count(0.0) > count(1.0) && count(1.0) > count(9.0));
}

#[test]
fn a_view_of_the_antimeridian_shows_two_copies_of_the_world() {
    let pinhole = Pinhole::above(LonLat::new(180.0, 0.0), 9_000.0, SIZE_PX);
    let leaves = leaves(pinhole, Lod::default(), HeightRange::default());
    assert!([0, 1].iter().all(|&copy| leaves.iter().any(|leaf| leaf.copy == copy)));
}

#[test]
fn north_is_up_and_east_is_right_until_the_camera_turns() {
    let above = Pinhole::above(LonLat::new(0.0, 0.0), 1_000.0, SIZE_PX);
    let north_east = LonLat::new(0.001, 0.001).to_world().extend(0.0);
    let side = |bearing_rad| {
        let pixel = View::new(Pinhole { bearing_rad, ..above }).unwrap().project(north_east);
        (pixel.unwrap() - 0.5 * DVec2::from(SIZE_PX)).signum().to_array()
    };
    assert_eq!([side(0.0), side(std::f64::consts::FRAC_PI_2)], [[1.0, -1.0], [-1.0, -1.0]]);
}

#[test]
fn an_impossible_camera_is_refused_by_name() {
    let good = Pinhole::above(LonLat::default(), 100.0, SIZE_PX);
    let error = |pinhole| View::new(pinhole).unwrap_err().to_string();
    assert_eq!(error(Pinhole { eye: DVec3::NAN, ..good }), "a view needs a finite eye");
    assert_eq!(error(Pinhole { far_m: 0.5, ..good }), "a view needs 0 < near < far");
}

proptest! {
    #[test]
    fn a_cover_holds_all_the_ground_that_rays_meet(
        (view, ridges) in scene(), max_leaves in 40..300_usize,
    ) {
        let mut cover = Cover::default();
        cover.walk(&view, &Lod { max_leaves, ..Lod::default() }, |tile| ridges.range(tile));
        prop_assert!(cover.leaves().len() <= max_leaves);

        for i in 0..35 {
            let share = DVec2::new(f64::from(i % 7) / 6.0, f64::from(i / 7) / 4.0);
            let ray = view.ray(share * DVec2::from(SIZE_PX));
            let underground = |t: f64| ray.at(t).z < ridges.height_m(ray.at(t).x);
            let depth_m = |step: i32| view.pinhole().far_m * 0.97_f64.powi(step);
            let Some(step) = (0..600).rev().find(|&step| underground(depth_m(step))) else { continue };
            let (mut over, mut under) = (depth_m(step + 1), depth_m(step));
            for _ in 0..40 {
                let middle = over.midpoint(under);
                *(if underground(middle) { &mut under } else { &mut over }) = middle;
            }
            let ground = ray.at(under).truncate();
            prop_assert!(cover.index_at(ground).is_some() || !(0.0..1.0).contains(&ground.y));
        }
    }

    #[test]
    fn a_cover_keeps_any_budget_and_has_no_history(
        (view, ridges) in scene(), (earlier, _) in scene(), max_leaves in 0..40_usize,
    ) {
        let lod = Lod { max_leaves, ..Lod::default() };
        let (mut fresh, mut used) = (Cover::default(), Cover::default());
        fresh.walk(&view, &lod, |tile| ridges.range(tile));
        used.walk(&earlier, &lod, |tile| ridges.range(tile));
        used.walk(&view, &lod, |tile| ridges.range(tile));
        prop_assert!(fresh.leaves().len() <= max_leaves);
        prop_assert_eq!(fresh.leaves(), used.leaves());
    }

    #[test]
    fn rays_projection_and_the_matrix_agree(
        (view, _) in scene(), x in 0.0..640.0, y in 0.0..360.0, depth_m in 10.0..30_000.0,
    ) {
        let (pixel, point) = (DVec2::new(x, y), view.ray(DVec2::new(x, y)).at(depth_m));
        // A world position rounds to 10 nm, which is a millionth of a pixel at 10 m.
        prop_assert!(view.project(point).unwrap().distance(pixel) < 1e-4);
        let ndc = view.clip_from_local().project_point3(view.to_local(point));
        let drawn = DVec2::new(1.0 + ndc.x, 1.0 - ndc.y) * DVec2::from(SIZE_PX) / 2.0;
        prop_assert!(drawn.distance(pixel) < 1e-4 && (0.0..=1.0).contains(&ndc.z));
    }
}

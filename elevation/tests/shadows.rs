//! Shadows against closed forms.

use hypso_elevation::tilecover::glam::DVec2;
use hypso_elevation::tilecover::{DemTile, TileId, metres_per_unit};
use hypso_elevation::*;
use proptest::prelude::*;

const SUMMIT_M: f64 = 1_000.0;

/// A cone with sides of 45°, on a plain at sea level.
fn cone(tile: DemTile, summit: DVec2) -> Grid {
    let heights_m = (0..256 * 256).map(|i| {
        let world =
            tile.id().to_world((DVec2::new((i % 256).into(), (i / 256).into()) + 0.5) / 256.0);
        let distance = tilecover::nearest_copy(world, summit).distance(summit);
        (SUMMIT_M - distance * metres_per_unit(summit.y)).max(0.0) as f32
    });
    Grid::new(256, heights_m.collect()).unwrap()
}

fn settled(store: &Store, tile: TileId, rays: Sunrays, summit: DVec2) -> Shadows {
    let (snapshot, mut wanted) = (store.snapshot(), Vec::new());
    snapshot.casters(tile, rays, |tile, _| wanted.push(tile));
    wanted.retain(|&tile| snapshot.state(tile) == TileState::Pending);
    wanted.into_iter().for_each(|tile| store.insert(tile, cone(tile, summit)));
    store.snapshot().casters(tile, rays, |_, _| {}).shadows()
}

fn rays(level: DVec2, altitude_deg: f64, exaggeration: f32) -> Sunrays {
    Sunrays {
        towards_sun: level.extend(altitude_deg.to_radians().tan()),
        exaggeration,
        fill_m: None,
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn a_cones_shadow_is_as_long_as_the_suns_height_makes_it_to_2_percent(
        x in prop_oneof![0.53..0.54, 0.999_99..1.0], y in 0.3..0.7, azimuth_rad in 0.0..6.3_f64,
        altitude_deg in 10.0..30.0_f64, exaggeration in 1.0..2.0_f32, zoom in 14..18_u8,
    ) {
        let (summit, level) = (DVec2::new(x, y), DVec2::from_angle(azimuth_rad));
        let (store, rays) = (Store::new(Coverage::world(256, 0..=15)), rays(level, altitude_deg, exaggeration));
        let length = SUMMIT_M * f64::from(exaggeration) / rays.towards_sun.z / metres_per_unit(y);
        let shadow_m = |share: f64| {
            let world = summit - level * length * share;
            let tile = TileId::at(world, zoom).unwrap();
            settled(&store, tile, rays, summit).height_m((world / tile.width()).fract_gl())
        };
        prop_assert!(shadow_m(0.98) > 0.0 && shadow_m(1.02) < 0.0, "{} {}", shadow_m(0.98), shadow_m(1.02));
    }

    #[test]
    fn a_plane_that_faces_the_sun_has_no_acne(azimuth_rad in 0.0..6.3_f64, altitude_deg in 2.0..80.0_f64, fall in 0.0..2.0_f64) {
        let (tile, level) = (TileId::new(15, 17_000, 12_000).unwrap(), DVec2::from_angle(azimuth_rad));
        let plane_m = |world: DVec2, _| Some((-fall * level.dot(world - tile.rect().min) * tile.width_m() / tile.width()) as f32);
        let shadows = Shadows::cast(tile, rays(level, altitude_deg, 1.0), 500.0, plane_m);
        prop_assert!(shadows.sunlight().iter().all(|&light| light == 255));
    }

    #[test]
    fn no_sun_or_height_is_too_odd(numbers in any::<[f64; 3]>(), exaggeration: f32, height_m: f32, zoom in 0..=26_u8) {
        let rays = Sunrays { towards_sun: numbers.into(), exaggeration, fill_m: Some(height_m) };
        let store = Store::new(Coverage::world(256, 0..=15));
        let shadows = store.snapshot().casters(TileId::new(zoom, 0, 0).unwrap(), rays, |_, _| {}).shadows();
        prop_assert_eq!(shadows.sunlight().len(), Shadows::SIDE.pow(2));
    }
}

#[test]
fn shadows_change_only_with_the_data_towards_the_sun() {
    let (store, tile) =
        (Store::new(Coverage::world(256, 0..=15)), TileId::new(14, 8_700, 5_700).unwrap());
    let (rays, summit) = (rays(DVec2::X, 20.0, 1.0), tile.rect().max);
    settled(&store, tile, rays, summit);
    let fingerprint = || store.snapshot().casters(tile, rays, |_, _| {}).fingerprint();
    let before = fingerprint();
    let [west, east] =
        [-3, 1].map(|columns| DemTile::new(tile.neighbour(columns, 0).unwrap().ancestor_at(13)));
    store.insert(west, cone(west, summit));
    assert_eq!(fingerprint(), before);
    store.insert(east, cone(east, summit));
    assert_ne!(fingerprint(), before);
}

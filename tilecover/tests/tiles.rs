//! Tile ids, mercator and the DEM tile rule.

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::*;
use proptest::prelude::*;

fn tile(z: u8, x: u32, y: u32) -> TileId {
    TileId::new(z, x, y).unwrap()
}

#[test]
fn innsbruck_lies_in_its_published_tile() {
    assert_eq!(TileId::at(LonLat::new(11.4, 47.265).to_world(), 12), Some(tile(12, 2177, 1436)));
}

#[test]
fn addresses_outside_the_world_are_no_tiles() {
    assert_eq!(TileId::new(1, 2, 0), None);
    assert_eq!(TileId::new(200, 0, 0), None);
    assert_eq!(TileId::at(DVec2::new(0.5, -0.001), 3), None);
    assert_eq!(TileId::at(DVec2::new(f64::NAN, 0.5), 3), None);
    assert_eq!(TileId::at(DVec2::splat(0.5), 200), None);
}

#[test]
fn columns_wrap_and_rows_end() {
    assert_eq!(tile(2, 0, 0).neighbour(-1, 0), Some(tile(2, 3, 0)));
    assert_eq!(tile(2, 0, 0).neighbour(0, -1), None);
    assert_eq!(tile(2, 3, 3).neighbour(1, 1), None);
    let west_copy = WorldTile::at(DVec2::new(-0.1, 0.3), 2).unwrap();
    assert_eq!((west_copy.id, west_copy.copy), (tile(2, 3, 1), -1));
}

#[test]
fn a_parallel_at_60_degrees_is_half_the_equator() {
    let at_60 = metres_per_unit(LonLat::new(0.0, 60.0).to_world().y);
    assert!((metres_per_unit(0.5) - 40_030_228.9).abs() < 0.1);
    assert!((at_60 - 20_015_114.4).abs() < 0.1);
}

#[test]
fn bounds_may_cross_the_antimeridian() {
    let fiji = Rect::from_degrees([177.0, -19.0, -178.0, -16.0]);
    let holds = |lon| fiji.contains_wrapped(LonLat::new(lon, -17.0).to_world());
    assert_eq!([176.0, 178.0, -179.0, -177.0].map(holds), [false, true, true, false]);
    assert!(fiji.overlaps_wrapped(&tile(1, 0, 1).rect()));
    assert!(!fiji.overlaps_wrapped(&tile(2, 1, 2).rect()));
}

#[test]
fn the_dem_is_one_zoom_coarser_per_doubling_within_the_sources_range() {
    let zoom = |dem_px, leaf_zoom| DemRule::new(dem_px, 256, 5..=12).zoom_for(leaf_zoom);
    assert_eq!([128, 256, 512, 1024].map(|dem_px| zoom(dem_px, 10)), [10, 10, 9, 8]);
    assert_eq!([3, 5, 6, 13, 20].map(|leaf_zoom| zoom(512, leaf_zoom)), [3, 5, 5, 12, 12]);
    assert_eq!(DemRule::new(512, 256, 0..=12).coarsened(2).zoom_for(10), 7);
}

proptest! {
    #[test]
    fn a_place_survives_the_trip_to_the_world_and_back(
        lon in -900.0..900.0, lat in -85.05..85.05, z in 0..=MAX_ZOOM,
    ) {
        let world = LonLat::new(lon, lat).to_world();
        let back = LonLat::from_world(world);
        // 1e-11 degrees is a micrometre.
        prop_assert!((back.lon_deg - lon).abs() < 1e-11 && (back.lat_deg - lat).abs() < 1e-11);
        let rect = WorldTile::at(world, z).unwrap().rect();
        prop_assert!(world.cmpge(rect.min).all() && world.cmplt(rect.max).all());
    }

    #[test]
    fn descendants_stand_in_for_all_the_ground_they_can_exactly_once(
        cached in prop::collection::vec((0..5_u8, 0.0..1.0, 0.0..1.0), 0..30),
    ) {
        let cached: Vec<_> =
            cached.iter().map(|&(z, x, y)| TileId::at(DVec2::new(x, y), z).unwrap()).collect();
        let (wanted, mut found) = (tile(1, 1, 0), Vec::new());
        coarsest_descendants(wanted, cached.iter().copied(), &mut found);
        for speck in (0..256).map(|i| tile(4, i % 16, i / 16)) {
            let inside = cached.iter().filter(|c| c.z() > 1 && wanted.contains(**c));
            let coarsest = inside.filter(|c| c.contains(speck)).min();
            let used: Vec<_> = found.iter().filter(|c| c.contains(speck)).collect();
            prop_assert_eq!(used, Vec::from_iter(coarsest));
        }
    }
}

#[test]
#[cfg(feature = "serde")]
fn a_stored_tile_is_checked_when_it_is_read() {
    assert_eq!(serde_json::to_string(&TileId::new(2, 3, 1)).unwrap(), "[2,3,1]");
    assert!(
        serde_json::from_str::<TileId>("[2,4,1]")
            .unwrap_err()
            .to_string()
            .contains("no tile 2/4/1")
    );
}

//! Synthetic terrain for the tests.
#![allow(dead_code)]

use hypso_elevation::tilecover::glam::DVec2;
use hypso_elevation::tilecover::{DemTile, TileId};
use hypso_elevation::{Coverage, Grid, Store};
use proptest::prelude::*;

pub fn tile(z: u8, x: u32, y: u32) -> TileId {
    TileId::new(z, x, y).unwrap()
}

/// `height_m` sampled at the pixel centres of `tile`.
pub fn grid_of(tile: TileId, side: u32, height_m: impl Fn(DVec2) -> f64) -> Grid {
    let pixel = |i: u32| (DVec2::new((i % side).into(), (i / side).into()) + 0.5) / f64::from(side);
    let heights_m = (0..side * side).map(|i| height_m(tile.rect().min + pixel(i) * tile.width()));
    Grid::new(side, heights_m.map(|height_m| height_m as f32).collect()).unwrap()
}

pub fn store_of(tiles: &[(TileId, u32)], height_m: impl Fn(DVec2) -> f64) -> Store {
    let store = Store::new(Coverage::world(64, 0..=20));
    for &(tile, side) in tiles {
        store.insert(DemTile::new(tile), grid_of(tile, side, &height_m));
    }
    store
}

/// The point on the antimeridian round which random terrain is built.
pub const HUB: DVec2 = DVec2::new(1.0, 0.375);

/// The width of a zoom 10 tile, which is how far that terrain reaches from the hub.
pub const REACH: f64 = 1.0 / 1024.0;

/// Hills from below sea level to 2,000 m, with relief finer than any grid's pixels.
pub fn rough_m(world: DVec2) -> f64 {
    let at = world * 1024.0 * std::f64::consts::TAU;
    700.0 + 900.0 * at.x.sin() * (1.3 * at.y).cos() + 400.0 * (29.0 * at.x + 37.0 * at.y).sin()
}

/// A point near the hub, `closeness` levels nearer than the reach.
pub fn near_hub(closeness: u8) -> impl Strategy<Value = DVec2> {
    let scale = REACH / f64::from(1 << closeness);
    (-1.0..1.0, -1.0..1.0).prop_map(move |(x, y)| HUB + DVec2::new(x, y) * scale)
}

/// Rough terrain from tiles of any mix of levels and sizes, with gaps.
pub fn patchwork() -> impl Strategy<Value = Store> {
    let piece = (near_hub(0), 9..13_u8, 0..7_u32)
        .prop_map(|(at, z, size)| (TileId::at(at, z).unwrap(), 1 << size));
    prop::collection::vec(piece, 1..14).prop_map(|tiles| store_of(&tiles, rough_m))
}

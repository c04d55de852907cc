//! Loads just the tiles that a question needs: is there a hill between two masts?

use hypso_elevation::tilecover::{DemTile, LonLat, Ray};
use hypso_elevation::{Coverage, Grid, GridError, Store, TileState};

/// Stands in for a download and `Grid::decode`: a ridge 900 m high along longitude 10.05.
fn load(tile: DemTile) -> Result<Grid, GridError> {
    let heights_m = (0..64 * 64).map(|i| {
        let lon_deg =
            LonLat::from_world(tile.id().to_world([(f64::from(i % 64) + 0.5) / 64.0, 0.5].into()))
                .lon_deg;
        (900.0 - 20_000.0 * (lon_deg - 10.05).abs()).max(400.0) as f32
    });
    Grid::new(64, heights_m.collect())
}

fn main() -> Result<(), GridError> {
    let store = Store::new(Coverage::world(64, 0..=12));
    let [west, east] = [10.0, 10.1].map(|lon_deg| LonLat::new(lon_deg, 46.0).to_world());

    let (snapshot, mut wanted) = (store.snapshot(), Vec::new());
    for step in 0..=10 {
        snapshot.true_height_at_zoom_m(west.lerp(east, f64::from(step) / 10.0), 12, |tile, _| {
            wanted.push(tile)
        });
    }
    wanted.dedup();
    for tile in wanted.into_iter().filter(|&tile| snapshot.state(tile) == TileState::Pending) {
        store.insert(tile, load(tile)?);
    }

    let is_blocked = [600.0, 1_000.0].map(|altitude_m| {
        let hit = store
            .snapshot()
            .cast_ray(Ray::through(west.extend(altitude_m), east.extend(altitude_m)), 1.0);
        println!(
            "at {altitude_m} m: {}",
            hit.map_or("clear".into(), |t| format!("blocked {:.0}% of the way", 100.0 * t))
        );
        hit.is_some()
    });
    assert_eq!(is_blocked, [true, false]);
    Ok(())
}

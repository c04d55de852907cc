//! Files, pixels and heights as DEM tiles, and then every kind of query on them.
#![no_main]

use hypso_render::elevation::{Borders, Coverage, Encoding, Grid, Store};
use hypso_render::tilecover::{DemTile, Ray, TileId};

libfuzzer_sys::fuzz_target!(|input: (u8, u8, [f32; 4], [f64; 6], &[u8])| {
    let (encoding, side, [red, green, blue, base_shift_m], numbers, bytes) = input;
    let custom = Encoding::Custom { factors_m: [red, green, blue], base_shift_m };
    let encoding =
        [Encoding::Mapbox, Encoding::Terrarium, Encoding::Gsi, custom][usize::from(encoding % 4)];
    let side = u32::from(side % 20);
    let heights_m = bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four));
    let grids = [
        Grid::decode(bytes, encoding),
        Grid::from_pixels(&bytes[..bytes.len().min(4 * side.pow(2) as usize)], side, encoding),
        Grid::new(side, heights_m.take(side.pow(2) as usize).collect()),
    ];
    let (store, mut tiles) =
        (Store::new(Coverage::world(16, 0..=2)), TileId::ROOT.children().unwrap().into_iter());
    grids
        .into_iter()
        .flatten()
        .for_each(|grid| store.insert(DemTile::new(tiles.next().unwrap()), grid));

    let (snapshot, [x, y, z, east, south, up]) = (store.snapshot(), numbers);
    snapshot.true_height_m([x, y].into()).inspect(|height_m| assert!(!height_m.is_nan()));
    snapshot.cast_ray(Ray { origin: [x, y, z].into(), direction: [east, south, up].into() }, 1e6);
    let leaf = TileId::new(3, 3, 3).unwrap();
    let leaf_data =
        snapshot.leaf_data(leaf, DemTile::new(leaf.ancestor_at(1)), Borders::Neighbours, |_, _| {});
    leaf_data.height_range();
    leaf_data.window().map(|window| (window.heights_m(8), window.slopes(8)));
});

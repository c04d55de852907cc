//! Long flights, small budgets, large pictures and lost devices.

mod common;

use std::sync::Arc;
use std::time::Duration;

use common::*;
use fast_mvt::{MvtGeometry, MvtLayerBuilder, MvtPolygon};
use hypso_map::render::tilecover::TileId;
use hypso_map::source::{TileJson, TileSet};
use hypso_map::*;
use serde_json::json;

/// Two hundred houses.
fn houses(_: TileId) -> Result<Option<Vec<u8>>, source::Error> {
    let square = |index: i32| {
        let (x, y) = (100 + index % 14 * 280, 100 + index / 14 * 260);
        MvtPolygon::new(vec![(x, y), (x + 90, y), (x + 90, y + 90), (x, y + 90)].into(), Vec::new())
    };
    let all = MvtGeometry::MultiPolygon((0..200).map(square).collect());
    Ok(Some(MvtLayerBuilder::new("houses").unwrap().feature(&all).unwrap().end().encode()))
}

/// Hills with houses, their outlines and their names, everywhere.
fn endless_town(device: Device) -> Bench {
    let layer = |kind: &str, more: (&str, serde_json::Value)| json!({"id": kind, "type": kind, "source": "tiles", "source-layer": "houses", more.0: more.1});
    let mut style = style(json!([
        background("white"),
        {"id": "shade", "type": "hillshade", "source": "dem"},
        layer("line", ("paint", json!({"line-color": "red"}))),
        layer("fill-extrusion", ("paint", json!({"fill-extrusion-height": 20, "fill-extrusion-color": "tan"}))),
        layer("symbol", ("layout", json!({"text-field": "House", "text-padding": 30}))),
    ]));
    (style["sources"]["tiles"], style["sky"]) =
        (json!({"type": "vector", "url": "test://tiles"}), json!({}));
    let hills = Synthetic(|at| 900.0 + 300.0 * (at.x / 900.0).sin() * (at.y / 700.0).cos());
    let tiles =
        TileSet::from_fn("houses", TileJson { maxzoom: Some(14), ..TileJson::default() }, houses);
    Bench::on(
        device,
        style,
        Providers::default()
            .with_dem("test://dem", Arc::new(hills))
            .with_tiles("test://tiles", tiles),
    )
}

/// With a software rasteriser, this counts the GPU's memory too.
fn resident_mb() -> Option<usize> {
    Some(
        std::fs::read_to_string("/proc/self/statm")
            .ok()?
            .split(' ')
            .nth(1)?
            .parse::<usize>()
            .ok()?
            / 256,
    )
}

/// `HYPSO_FRAMES=20000` makes it a soak with the default budgets. Run it alone then.
#[test]
fn over_ever_new_ground_memory_levels_off() {
    let soak = std::env::var("HYPSO_FRAMES").ok().map(|count| count.parse().unwrap());
    let (frames, mut bench) = (soak.unwrap_or(200), endless_town(DEVICE.clone()));
    bench.map.memory_share = if soak.is_some() { 1.0 } else { 0.05 };
    // The DEM's 192 grids, the shapes and the labels.
    let budget_bytes = bench.map.memory_share * f64::from((52 + 96 + 32) << 20);
    let mut quarters_mb = Vec::new();
    for frame in 1..=frames {
        let center = LonLat::new(10.0 + 0.005 * f64::from(frame), 46.0);
        bench.map.jump_to(Orbit { center, bearing_deg: 90.0, ..orbit(14.0, 55.0) }).unwrap();
        bench.map.load(|_| {}).unwrap();
        bench.offscreen.frame(&mut bench.map, Duration::from_millis(16) * frame).unwrap();
        assert!(
            bench.map.cache_bytes() as f64 <= budget_bytes,
            "{} bytes",
            bench.map.cache_bytes()
        );
        if frame % (frames / 4) == 0 {
            println!(
                "frame {frame}: caches {} MiB, resident {:?} MiB",
                bench.map.cache_bytes() >> 20,
                resident_mb()
            );
            quarters_mb.extend(resident_mb().filter(|_| soak.is_some()));
        }
    }
    assert!(
        bench.map.cache_bytes() as f64 > 0.3 * budget_bytes,
        "the flight does not fill the caches"
    );
    assert!(quarters_mb.is_empty() || quarters_mb[3] < quarters_mb[1] * 21 / 20, "{quarters_mb:?}");
}

#[test]
fn a_tenth_of_the_memory_gives_a_coarser_picture_of_the_same_things() {
    let [(whole, fine), (tenth, coarse)] = [1.0, 0.1].map(|share| {
        let mut bench = endless_town(DEVICE.clone());
        bench.map.memory_share = share;
        bench.map.set_viewport(Viewport::new(640, 480, 1.0).unwrap());
        let is_tan = |pixel: &&image::Rgba<u8>| {
            pixel[0] > pixel[1] && pixel[1] > pixel[2].saturating_add(10)
        };
        let houses_px = bench.settled(orbit(14.0, 70.0)).pixels().filter(is_tan).count();
        assert!(bench.map.is_settled() && bench.map.stats().holes == 0);
        (houses_px, bench.map.stats().leaves as u32 * bench.map.plan().page_px().pow(2))
    });
    assert!(
        coarse < fine && whole > 10_000 && tenth > whole / 2,
        "{coarse} {fine} {whole} {tenth}"
    );
}

#[test]
fn a_picture_drawn_in_parts_is_the_whole_one() {
    let mut bench = endless_town(DEVICE.clone());
    bench.offscreen.set_captions(&[Caption::attribution(
        "Credits across two parts",
        bench.map.camera().viewport(),
    )]);
    let whole = bench.settled(Orbit { roll_deg: 10.0, ..orbit(14.0, 80.0) });
    bench.offscreen.max_part_px = 100;
    let parts = bench.settled(Orbit { roll_deg: 10.0, ..orbit(14.0, 80.0) });
    // An edge that passes through a pixel's very centre can fall on either side.
    let differing = whole
        .pixels()
        .zip(parts.pixels())
        .filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 24))
        .count();
    assert!(differing < 256 * 256 / 200, "{differing}");
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_draws_the_same() {
    let mut bench = endless_town(Device::headless().unwrap());
    let before = bench.settled(orbit(14.0, 50.0));
    bench.offscreen.device().device.destroy();
    let error = bench.offscreen.frame(&mut bench.map, Duration::ZERO).unwrap_err();
    assert!(error.to_string().contains("lost"), "{error}");
    bench.offscreen = Offscreen::new(Device::headless().unwrap(), Quality::Interactive);
    assert!(bench.settled(orbit(14.0, 50.0)) == before);
}

#[test]
fn a_panic_on_a_loader_is_an_error_and_no_hang() {
    let mut bench =
        Bench::new(style(json!([background("white")])), |_| panic!("a fault in a source"));
    assert!(bench.map.load(|_| {}).unwrap_err().to_string().contains("crashed"));
}

//! Single operations, on the tiles and at the camera that MapLibre's are timed on.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hypso_benches::{label_view, scatter};
use hypso_elevation::{Borders, Encoding, Grid};
use hypso_map::source::Location;
use hypso_map::{LonLat, Map, Orbit, Style, Viewport};
use hypso_render::Detail;
use hypso_render::labels::{Label, Placer, Terrain};
use hypso_render::tilecover::{Cover, HeightRange, Lod, TileId};
use hypso_style::{Fonts, Recipe, SymbolRecipe};
use serde_json::Value;

use crate::{number, print_row, report_of};

const BATCHES: usize = 15;

pub fn open_map(style: &Path) -> Result<Map> {
    Ok(Map::new(Style::load(&Location::from(style))?, Viewport::new(1280, 720, 1.0)?)?)
}

pub fn orbits(flight: &Path) -> Result<Vec<Orbit>> {
    let flight: Value = serde_json::from_slice(&std::fs::read(flight)?)?;
    let orbit = |frame: &Value| {
        Ok(Orbit {
            center: LonLat::new(number(frame, "/center/0")?, number(frame, "/center/1")?),
            zoom: number(frame, "/zoom")?,
            pitch_deg: number(frame, "/pitch")?,
            bearing_deg: number(frame, "/bearing")?,
            ..Orbit::default()
        })
    };
    flight["frames"].as_array().context("a flight has frames")?.iter().map(orbit).collect()
}

/// At a flight's first camera: how many DEM tiles are decoded, and how many lie under the leaves.
pub fn cold_dem_counts(style: &Path, flight: &Path) -> Result<[usize; 2]> {
    let mut map = open_map(style)?;
    map.detail = Detail::SOFTWARE;
    map.jump_to(orbits(flight)?[0])?;
    map.load(|_| {})?;
    let (dem, plan) = (&map.dems()[0], map.plan());
    let snapshot = dem.store().snapshot();
    let rule = snapshot.coverage().rule(plan.page_px());
    let drawn = plan.surface().patches().filter_map(|patch| {
        let leaf = patch.tile().id;
        snapshot.leaf_data(leaf, rule.tile_for(leaf), Borders::Extrapolated, |_, _| {}).tile()
    });
    Ok([dem.decodes().0, BTreeSet::from_iter(drawn).len()])
}

/// The microseconds of one call, over a batch of 40 ms.
fn batch_us<T>(mut work: impl FnMut() -> T) -> f64 {
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(40) {
        // Ever longer runs, so that reading the clock does not count.
        (0..=calls).for_each(|_| drop(black_box(work())));
        calls = 2 * calls + 1;
    }
    start.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
}

fn median(mut values: [f64; BATCHES]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[BATCHES / 2]
}

fn time_us<T>(mut work: impl FnMut() -> T) -> f64 {
    median([(); BATCHES].map(|()| batch_us(&mut work)))
}

pub fn compare(peer: &Path) -> Result<()> {
    let report = report_of(Command::new(peer.join("run")).arg("kernels"))?;
    let theirs_us = |name: &str| number(&report, &format!("/kernels/{name}/median_us"));
    let mut map = open_map(&peer.join("scenes/streets.style.json"))?;
    let orbit = orbits(&peer.join("scenes/streets.flight.json"))?[0];
    map.jump_to(orbit)?;
    map.load(|_| {})?;
    map.update_at_rest(usize::MAX);
    let (snapshot, surface, view) =
        (map.dems()[0].store().snapshot(), map.plan().surface(), map.camera().view());

    let places = Vec::from_iter(scatter().take(4096).map(|uv| {
        LonLat::new(
            orbit.center.lon_deg + (uv.x - 0.5) * 0.06,
            orbit.center.lat_deg + (uv.y - 0.5) * 0.04,
        )
    }));
    let mut places = places.iter().cycle();
    let query_us = time_us(|| snapshot.true_height_m(places.next()?.to_world()));
    print_row("height at a place, µs", query_us, theirs_us("query_terrain_elevation")?, 10.0);

    let pixels = Vec::from_iter(scatter().take(4096).map(|uv| uv * view.pinhole().size_px));
    let mut pixels = pixels.iter().cycle();
    let pick_us = time_us(|| surface.cast_ray(view.ray(*pixels.next()?), view.pinhole().far_m));
    print_row("pick, µs", pick_us, theirs_us("unproject")?, 50.0);

    for count in [5_000, 50_000] {
        let (mut labels, mut placer) =
            (label_view(map.camera(), surface, count), Placer::default());
        let mut terrain = Terrain {
            ground_m: |world, _: &Label| surface.drawn_height_m(world),
            is_hidden: |_, _: &Label| false,
        };
        let all_us = time_us(|| {
            // Any change of the view makes it place everything again.
            labels.focus_depth_m = labels.focus_depth_m.next_up();
            placer.settle(&labels, &mut terrain);
        });
        let theirs_us = theirs_us(&format!("label_placement_{count}"))?;
        print_row(
            &format!("place one of {count} labels, µs"),
            all_us / count as f64,
            theirs_us,
            10.0,
        );
    }

    let mut cover = Cover::default();
    let cover_us =
        time_us(|| cover.walk(&view, &Lod::default(), |_| HeightRange::new(570.0, 2_600.0)));
    let their_leaves = number(&report, "/kernels/covering_tiles_terrain/tiles")?;
    print_row(
        "cover, µs a leaf",
        cover_us / cover.leaves().len() as f64,
        theirs_us("covering_tiles_terrain")? / their_leaves,
        5.0,
    );

    compare_tiles(&peer.join("../data/innsbruck"), map.style(), theirs_us)
}

fn compare_tiles(
    data: &Path,
    style: &Style,
    theirs_us: impl Fn(&str) -> Result<f64>,
) -> Result<()> {
    let tile = TileId::new(14, 8710, 5744).context("it is a tile")?;
    let bytes = std::fs::read(data.join(format!("vector/{tile}.pbf")))?;
    let (fonts, source) = (Arc::new(Fonts::open(style.fonts())?), "openmaptiles");
    let shapes = Recipe::new(style, source);
    let symbols = SymbolRecipe::new(style, source, &fonts, &Arc::default())
        .context("the style has labels")?;
    let build = || {
        shapes
            .build_mvt(tile, &bytes)
            .and_then(|shapes| Ok((shapes, symbols.build_mvt(tile, tile, &bytes)?)))
    };
    build().map_err(anyhow::Error::msg)?;
    print_row(
        "dense vector tile to meshes and labels, µs",
        time_us(build),
        theirs_us("vector_tile_parse")?,
        5.0,
    );

    let png = std::fs::read(data.join("dem/12/2177/1436.png"))?;
    Grid::decode(&png, Encoding::Mapbox)?;
    // In turns, as these two differ by less than the machine drifts.
    let turns = [(); BATCHES].map(|()| {
        [
            batch_us(|| Grid::decode(&png, Encoding::Mapbox)),
            batch_us(|| image::load_from_memory(&png)),
        ]
    });
    let [decode_us, bare_us] = [0, 1].map(|which| median(turns.map(|turn| turn[which])));
    print_row("DEM tile to grid, µs", decode_us, theirs_us("dem_decode")?, 3.0);
    print_row(
        "the same, beside the `image` crate's bare decode, µs",
        decode_us,
        bare_us,
        1.0 / 1.2,
    );
    Ok(())
}

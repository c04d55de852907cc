//! A file, read as GeoJSON, GPX and TileJSON, and its text as a URL.
#![no_main]

mod common;

use hypso_render::tilecover::TileId;
use hypso_source::{Location, SourceSpec, TileSet, read_geojson};
use hypso_style::GeoData;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = std::env::temp_dir().join(format!("hypso-fuzz-{}.json", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    if let Ok(Ok(data)) = read_geojson(&path.as_path().into()).map(GeoData::new) {
        common::use_geojson(&common::STYLE, &data);
    }
    // With its last zoom given, no folder is searched. No tile is read, so no URL is fetched.
    let mut spec = SourceSpec::new(path.to_str().unwrap());
    spec.defaults.maxzoom = Some(9);
    _ = TileSet::open(&spec).map(|tiles| {
        (
            tiles.name_of(TileId::new(9, 1, 2).unwrap()),
            tiles.coverage(),
            tiles.keys().dem_encoding(),
        )
    });
    let on_the_web = Location::parse("https://localhost/style.json").unwrap();
    assert!(
        on_the_web
            .join(&String::from_utf8_lossy(bytes))
            .ok()
            .is_none_or(|location| location.path().is_none())
    );
});

//! Styles, compiled and then used on a few features.
#![no_main]

mod common;

use hypso_style::{GeoData, Style};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Ok(mut style)) = serde_json::from_slice(bytes).map(Style::from_json) else { return };
    let ring = json!([[0.001, 0.001], [0.01, 0.002], [0.005, 0.01], [0.001, 0.001]]);
    let shapes = json!([{"type": "Polygon", "coordinates": [ring]}, {"type": "LineString", "coordinates": ring}, {"type": "Point", "coordinates": ring[1]}]);
    let feature = json!({"type": "Feature", "properties": {"name": "Name", "height": 9}, "geometry": {"type": "GeometryCollection", "geometries": shapes}});
    common::use_geojson(&style, &GeoData::new(feature).unwrap());
    _ = (
        style.sky(3.0),
        style.light(3.0, 0.0),
        style.add_bridges(),
        style.add_daylight(),
        style.set_dem("dem"),
        style.add_contours(10.0),
    );
});

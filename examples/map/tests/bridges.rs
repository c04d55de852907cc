//! Bridges, tunnels and the features under a pixel, on synthetic terrain.

mod common;

use common::*;
use hypso_map::render::tilecover::glam::DVec2;
use serde_json::{Value, json};

const RED: [f64; 3] = [255.0, 0.0, 0.0];
const WHITE: [f64; 3] = [255.0; 3];

/// 80 m deep, from north to south.
fn gorge(at: DVec2) -> f64 {
    500.0 - (80.0 - 0.5 * at.x.abs()).max(0.0)
}

/// A red road from west to east, `reach_m` to each side, with its name.
fn road(brunnel: &str, reach_m: f64) -> Value {
    let (line, paint) = (
        json!({"type": "LineString", "coordinates": [at(-reach_m, 0.0), at(reach_m, 0.0)]}),
        json!({"line-color": "red", "line-width": 12}),
    );
    let mut style = style(json!([
        background("white"),
        {"id": "road", "type": "line", "source": "road", "paint": paint, "metadata": {"hypso:spans": "brunnel"}},
        {"id": "name", "type": "symbol", "source": "road", "layout": {"text-field": ".", "symbol-placement": "line-center"}},
    ]));
    style["sources"]["road"] = json!({"type": "geojson", "data": {"type": "Feature", "id": 7, "properties": {"brunnel": brunnel}, "geometry": line}});
    style
}

#[test]
fn a_bridge_and_its_name_cross_a_gorge_and_nothing_is_painted_on_its_floor() {
    let mut bench = Bench::new(road("bridge", 200.0), gorge);
    let picture = bench.settled(orbit(14.0, 50.0));
    let [deck, floor] = [60.0, 0.0].map(|above_m| bench.pixel(DVec2::new(40.0, 0.0), above_m));
    assert_near(picture[deck], RED, 2.0);
    assert_near(picture[floor], WHITE, 2.0);
    assert!((bench.map.labels().next().unwrap().pixel[1] - deck.1 as f32).abs() < 2.0);
    assert_eq!([deck, floor].map(|pixel| bench.features(pixel)), ["road 7", ""]);
}

#[test]
fn portals_that_are_tiles_away_off_screen_hold_the_deck_up() {
    let mut bench =
        Bench::new(road("bridge", 4_000.0), |at| 500.0 - (60.0 - 0.015 * at.x.abs()).max(0.0));
    let picture = bench.settled(orbit(14.5, 30.0));
    assert_near(picture[bench.pixel(DVec2::new(40.0, 0.0), 59.4)], RED, 2.0);
}

#[test]
fn a_tunnel_goes_in_at_its_portal_and_does_not_climb_over_its_mountain() {
    let mut bench = Bench::new(road("tunnel", 200.0), |at| 1_000.0 - gorge(at));
    let picture = bench.settled(orbit(13.5, 30.0));
    assert_near(picture[bench.pixel(DVec2::new(185.0, 0.0), 0.0)], RED, 2.0);
    assert!((0..256).all(|y| picture[(128, y)][1] == 255));
}

#[test]
fn the_features_under_a_pixel_come_topmost_first() {
    let feature = |id: u32, geometry: Value| json!({"type": "Feature", "id": id, "properties": {"name": "Ölberg"}, "geometry": geometry});
    let mut field = house([0.0, 0.0], 150.0, 0.0);
    field["id"] = 1.into();
    let features = vec![
        field,
        feature(
            2,
            json!({"type": "LineString", "coordinates": [at(-200.0, 60.0), at(200.0, 60.0)]}),
        ),
        feature(3, json!({"type": "Point", "coordinates": at(0.0, 60.0)})),
        house([0.0, -40.0], 30.0, 60.0),
    ];
    let mut style = town(features, 1.0);
    style["layers"][1]["filter"] = json!([">", "height", 0]);
    for (kind, shape) in
        [("fill", "Polygon"), ("line", "LineString"), ("circle", "Point"), ("symbol", "Point")]
    {
        let layout = if kind == "symbol" { json!({"text-field": "{name}"}) } else { json!({}) };
        style["layers"].as_array_mut().unwrap().push(json!({"id": kind, "type": kind, "source": "town", "filter": ["==", "$type", shape], "layout": layout}));
    }
    let mut bench = Bench::new(style, |at| 500.0 + 0.2 * at.x);
    bench.settled(orbit(14.5, 40.0));
    let at = |east_m, south_m, above_m| {
        bench.features(bench.pixel(DVec2::new(east_m, south_m), above_m))
    };
    assert_eq!(at(0.0, 60.0, 0.0), "symbol 3, circle 3, line 2, fill 1");
    assert_eq!(
        [at(100.0, 100.0, 0.0), at(0.0, -10.0, 30.0), at(175.0, 0.0, 0.0)],
        ["fill 1", "houses null", ""]
    );
    let [x, y] = <[u32; 2]>::from(bench.pixel(DVec2::new(0.0, -10.0), 30.0)).map(f64::from);
    assert_eq!(bench.map.features_at([x, y]).unwrap()[0].properties["height"], 60);
}

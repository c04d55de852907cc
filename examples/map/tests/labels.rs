//! Symbols and circles on synthetic terrain.

mod common;

use std::time::Duration;

use common::*;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::*;
use image::RgbaImage;
use serde_json::{Value, json};

fn level(_: DVec2) -> f64 {
    500.0
}

fn point(name: &str, east_m: f64, south_m: f64) -> Value {
    json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Point", "coordinates": at(east_m, south_m)}})
}

fn names(more_layout: Value) -> Value {
    let mut layer =
        json!({"id": "names", "type": "symbol", "source": "places", "layout": more_layout});
    layer["layout"]["text-field"] = json!("{name}");
    layer
}

fn with_places(layer: Value, features: Vec<Value>) -> Value {
    let mut style = style(json!([background("white"), layer]));
    style["sources"]["places"] =
        json!({"type": "geojson", "data": {"type": "FeatureCollection", "features": features}});
    style
}

fn texts(map: &Map) -> Vec<&str> {
    map.labels().map(|label| label.text).collect()
}

/// The left, top, right and bottom of what is dark in some channel.
fn inked(picture: &RgbaImage) -> [u32; 4] {
    let dark = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[3] == 255 && pixel.0.iter().any(|&byte| byte < 128));
    dark.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}

fn place(east_m: f64, south_m: f64) -> LonLat {
    let [lon, lat] = serde_json::from_value(at(east_m, south_m)).unwrap();
    LonLat::new(lon, lat)
}

#[test]
fn text_with_no_glyph_source_is_drawn_round_its_anchor() {
    let mut bench = Bench::new(
        with_places(names(json!({"text-size": 24})), vec![point("HHH", 0.0, 0.0)]),
        level,
    );
    let [left, top, right, bottom] = inked(&bench.settled(orbit(14.0, 50.0)));
    assert!(
        (left + right).abs_diff(255) <= 1 && (top + bottom).abs_diff(255) <= 3,
        "{left} {top} {right} {bottom}"
    );
    // Noto Sans has capitals 0.714 em tall.
    assert_eq!(bottom - top + 1, 17);
    assert!(bench.map.warnings().is_empty() && bench.map.stats().draws <= 8);
}

#[test]
fn a_ridge_hides_what_is_behind_it_but_not_its_own_top() {
    let places = vec![
        point("before", 0.0, 0.0),
        point("top", 300.0, -500.0),
        point("behind", -700.0, -800.0),
    ];
    let mut bench = Bench::new(with_places(names(json!({})), places), ridge);
    bench.settled(orbit(12.5, 75.0));
    assert_eq!(texts(&bench.map), ["before", "top"]);
    let is_hidden =
        |south_m, above_m| bench.map.project(place(-300.0, south_m), above_m).unwrap().is_hidden;
    assert_eq!(
        [
            is_hidden(0.0, 0.0),
            is_hidden(-500.0, 0.0),
            is_hidden(-800.0, 0.0),
            is_hidden(-800.0, 500.0)
        ],
        [false, false, true, false]
    );
    let pixel = bench.map.project(CENTER, 0.0).unwrap().pixel;
    assert!(DVec2::from(pixel).distance(DVec2::splat(128.0)) < 0.1);

    bench
        .map
        .edit_style(|style| style.set_property("names", "symbol-height-offset", 500.into()))
        .unwrap();
    bench.settled(orbit(12.5, 75.0));
    assert_eq!(texts(&bench.map), ["before", "top", "behind"]);
}

#[test]
fn the_lower_sort_key_wins_and_variable_anchors_make_room() {
    let places = || vec![point("longer name", 0.0, 0.0), point("short", 20.0, 0.0)];
    let shown = |layout: Value| {
        let mut bench = Bench::new(with_places(names(layout), places()), level);
        bench.settled(orbit(14.0, 0.0));
        texts(&bench.map).join("+")
    };
    assert_eq!(shown(json!({})), "longer name");
    assert_eq!(shown(json!({"symbol-sort-key": ["length", ["get", "name"]]})), "short");
    assert_eq!(
        shown(json!({"text-variable-anchor": ["top", "bottom"], "text-radial-offset": 0.5})),
        "longer name+short"
    );
}

#[test]
fn a_name_follows_its_line_and_keeps_its_height_at_any_pitch() {
    let street = |ends: Value| json!({"type": "Feature", "properties": {"name": "HHHH"}, "geometry": {"type": "LineString", "coordinates": ends}});
    let size = |ends: Value, pitch_deg| {
        let layer = names(json!({"symbol-placement": "line-center", "text-size": 24}));
        let [left, top, right, bottom] = inked(
            &Bench::new(with_places(layer, vec![street(ends)]), level)
                .settled(orbit(14.0, pitch_deg)),
        );
        [right - left + 1, bottom - top + 1]
    };
    let [width, height] = size(json!([at(300.0, 0.0), at(-300.0, 0.0)]), 75.0);
    assert!(width > 60 && height.abs_diff(17) <= 1, "{width}x{height}");
    let [width, height] = size(json!([at(0.0, 300.0), at(0.0, -300.0)]), 0.0);
    assert!(height > 60 && width.abs_diff(17) <= 1, "{width}x{height}");
}

#[test]
fn a_shield_fits_its_text_and_what_is_missing_is_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    RgbaImage::from_pixel(4, 4, [255, 0, 0, 255].into())
        .save(folder.path().join("sprite.png"))
        .unwrap();
    std::fs::write(
        folder.path().join("sprite.json"),
        r#"{"plate": {"x": 0, "y": 0, "width": 4, "height": 4}}"#,
    )
    .unwrap();
    let icon = json!(["match", ["get", "name"], "A12", "plate", "absent"]);
    let layer = names(
        json!({"icon-image": icon, "icon-text-fit": "both", "icon-text-fit-padding": [5, 5, 5, 5], "text-size": 20}),
    );
    let mut style = with_places(
        layer,
        vec![point("A12", 0.0, 0.0), point("B", 600.0, 0.0), point("C", -600.0, 0.0)],
    );
    (style["sprite"], style["glyphs"]) =
        (json!(folder.path().join("sprite")), json!(folder.path().join("{fontstack}/{range}.pbf")));
    let mut bench = Bench::new(style, level);
    let [left, top, right, bottom] = inked(&bench.settled(orbit(14.0, 0.0)));
    assert!(
        (right - left + 1).abs_diff(46) <= 1 && bottom - top + 1 == 34,
        "{left} {top} {right} {bottom}"
    );
    let warnings = bench.map.warnings();
    assert!(
        warnings.len() == 2
            && warnings[0].contains("`absent`")
            && warnings[1].contains("0-255.pbf"),
        "{warnings:?}"
    );
}

#[test]
fn a_circle_stands_whole_on_the_ground_and_a_ridge_hides_it() {
    let paint = json!({"circle-radius": 8, "circle-color": "red", "circle-stroke-width": 4, "circle-stroke-color": "blue"});
    let layer = json!({"id": "dots", "type": "circle", "source": "places", "paint": paint});
    let mut bench =
        Bench::new(with_places(layer, vec![point("", 0.0, 0.0), point("", -300.0, -750.0)]), ridge);
    let picture = bench.settled(orbit(13.0, 70.0));
    assert_eq!(inked(&picture), [116, 116, 139, 139]);
    assert_near(picture[(128, 128)], [255.0, 0.0, 0.0], 1.0);
    assert_near(picture[(128, 137)], [0.0, 0.0, 255.0], 1.0);
}

#[test]
fn contour_labels_lie_on_their_levels() {
    let mut bench = Bench::new(style(json!([background("white")])), |at| 2_000.0 - 0.3 * at.y);
    bench.map.edit_style(|style| style.add_contours(20.0)).unwrap();
    bench.settled(orbit(13.0, 0.0));
    assert!(bench.map.labels().count() >= 2);
    for label in bench.map.labels() {
        let height_m = bench
            .map
            .pick(label.pixel.map(f64::from))
            .map_or(f64::NAN, |ground| ground.height_m.unwrap());
        let level_m: f64 = label.text.parse().unwrap();
        assert!(
            level_m % 100.0 == 0.0 && (height_m.is_nan() || (height_m - level_m).abs() < 0.5),
            "{label:?} is at {height_m}"
        );
    }
}

#[test]
fn frames_under_a_budget_come_to_the_settled_picture_and_then_stop() {
    let places = (0..400).map(|i| {
        point(&format!("P{i}"), f64::from(i % 20 - 10) * 70.0, f64::from(i / 20 - 10) * 90.0)
    });
    let style = with_places(names(json!({})), places.collect());
    let (mut settled, mut live) = (Bench::new(style.clone(), ridge), Bench::new(style, ridge));
    let expected = settled.settled(orbit(13.5, 60.0));
    live.map.jump_to(orbit(13.5, 60.0)).unwrap();
    live.map.load(|_| {}).unwrap();
    let is_idle = (0..200).map(|frame| Duration::from_millis(30) * frame).any(|now| {
        live.offscreen.frame(&mut live.map, now).unwrap();
        live.map.next_frame(now).is_none()
    });
    assert!(is_idle && texts(&live.map).len() > 10 && texts(&live.map) == texts(&settled.map));
    assert!(difference(&live.offscreen.picture().unwrap(), &expected) <= 2);
}

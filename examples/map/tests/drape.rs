//! Pictures of draped layers.

mod common;

use std::sync::Arc;
use std::time::Duration;

use common::*;
use hypso_map::render::elevation::{Coverage, Grid};
use hypso_map::render::tilecover::TileId;
use hypso_map::source::{DemSource, Error, TileJson, TileSet};
use hypso_map::*;
use image::RgbaImage;
use serde_json::{Value, json};

/// At zoom 14 and latitude 46°.
const METRES_PER_PX: f64 = 3.314_898;

const RED: [f64; 3] = [255.0, 0.0, 0.0];
const WHITE: [f64; 3] = [255.0; 3];

/// The places at these pixels of the view from above at zoom 14.
fn path(pixels: &[[f64; 2]]) -> Value {
    pixels
        .iter()
        .map(|[x, y]| at((x - 128.0) * METRES_PER_PX, (y - 128.0) * METRES_PER_PX))
        .collect()
}

fn line(pixels: &[[f64; 2]]) -> Value {
    json!({"type": "LineString", "coordinates": path(pixels)})
}

fn square(low: f64, high: f64) -> Value {
    path(&[[low, low], [high, low], [high, high], [low, high], [low, low]])
}

/// A white map with `layers`, each a type, its GeoJSON, and the rest of its members.
fn map_of(layers: &[(&str, Value, Value)]) -> Value {
    let mut style = style(json!([background("white")]));
    for (index, (kind, data, members)) in layers.iter().enumerate() {
        let (name, mut layer) = (format!("layer {index}"), members.clone());
        style["sources"][&name] = json!({"type": "geojson", "data": data});
        (layer["id"], layer["type"], layer["source"]) = (json!(name), json!(kind), json!(name));
        style["layers"].as_array_mut().unwrap().push(layer);
    }
    style
}

fn from_above(style: Value) -> RgbaImage {
    Bench::new(style, |_| 1_000.0).settled(orbit(14.0, 0.0))
}

fn red_line(pixels: &[[f64; 2]], mut paint: Value, layout: Value) -> RgbaImage {
    paint["line-color"] = "red".into();
    from_above(map_of(&[("line", line(pixels), json!({"paint": paint, "layout": layout}))]))
}

/// How many pixels' worth of red ink a column holds.
fn ink(picture: &RgbaImage, x: u32) -> f64 {
    (0..256).map(|y| 1.0 - f64::from(picture[(x, y)][1]) / 255.0).sum()
}

const ACROSS: [[f64; 2]; 2] = [[-50.0, 100.0], [300.0, 100.0]];

#[test]
fn a_translucent_fill_blends_once_and_keeps_its_hole() {
    let polygon =
        json!({"type": "Polygon", "coordinates": [square(40.0, 220.0), square(100.0, 150.0)]});
    let paint = json!({"fill-color": "rgba(200, 100, 0, 0.5)", "fill-outline-color": "blue"});
    let picture = from_above(map_of(&[("fill", polygon, json!({"paint": paint}))]));
    assert_near(picture[(70, 70)], [227.5, 177.5, 127.5], 1.5);
    assert_near(picture[(125, 125)], WHITE, 0.0);
    assert!(picture[(39, 70)][0] < 200 || picture[(40, 70)][0] < 200);
}

#[test]
fn a_line_keeps_its_weight_across_every_page() {
    for width in [0.4, 3.0, 11.0] {
        let picture = red_line(&ACROSS, json!({"line-width": width}), json!({}));
        assert!((0..256).all(|x| (ink(&picture, x) - width).abs() < 0.1), "{width}");
    }
}

#[test]
fn a_line_has_its_gap_offset_and_blur() {
    let gapped = red_line(
        &ACROSS,
        json!({"line-width": 6, "line-gap-width": 10, "line-offset": 20}),
        json!({}),
    );
    [(111, RED), (120, WHITE), (128, RED), (100, WHITE)]
        .into_iter()
        .for_each(|(y, color)| assert_near(gapped[(60, y)], color, 1.0));
    let blurred = red_line(&ACROSS, json!({"line-width": 20, "line-blur": 9}), json!({}));
    assert_near(blurred[(60, 105)], [255.0, 127.5, 127.5], 8.0);
}

#[test]
fn caps_and_joins_have_their_shapes() {
    let bend = |layout| {
        red_line(&[[60.0, 60.0], [180.0, 60.0], [180.0, 200.0]], json!({"line-width": 40}), layout)
    };
    let inked =
        |picture: RgbaImage, pixels: [(u32, u32); 2]| pixels.map(|pixel| picture[pixel][1] < 128);
    let caps = ["butt", "round", "square"]
        .map(|cap| inked(bend(json!({"line-cap": cap})), [(45, 60), (43, 43)]));
    let joins = ["bevel", "round", "miter"]
        .map(|join| inked(bend(json!({"line-join": join})), [(192, 47), (197, 42)]));
    assert_eq!([caps, joins], [[[false, false], [true, false], [true, true]]; 2]);
}

#[test]
fn dashes_count_in_line_widths() {
    let picture = red_line(&ACROSS, json!({"line-width": 10, "line-dasharray": [3, 2]}), json!({}));
    let inked = [15, 40, 65, 90, 215, 240].map(|x| ink(&picture, x).round());
    assert_eq!(inked, [10.0, 0.0, 10.0, 0.0, 10.0, 0.0]);
}

#[test]
fn a_gradient_runs_along_the_whole_line() {
    let gradient = json!(["interpolate", ["linear"], ["line-progress"], 0, "black", 1, "red"]);
    let picture = red_line(
        &[[-2000.0, 100.0], [2256.0, 100.0]],
        json!({"line-width": 8, "line-gradient": gradient}),
        json!({}),
    );
    assert_near(picture[(128, 100)], [127.5, 0.0, 0.0], 2.0);
}

#[test]
fn patterns_repeat_at_their_size_and_a_missing_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    RgbaImage::from_fn(16, 16, |x, _| if x < 8 { [255, 0, 0, 255] } else { [255; 4] }.into())
        .save(folder.path().join("s.png"))
        .unwrap();
    std::fs::write(
        folder.path().join("s.json"),
        r#"{"bars": {"x": 0, "y": 0, "width": 16, "height": 16}}"#,
    )
    .unwrap();
    let polygon = json!({"type": "Polygon", "coordinates": [square(130.0, 400.0)]});
    let mut style = map_of(&[
        ("fill", polygon.clone(), json!({"paint": {"fill-pattern": "bars"}})),
        ("fill", polygon, json!({"paint": {"fill-pattern": "dots"}})),
        ("line", line(&ACROSS), json!({"paint": {"line-pattern": "bars", "line-width": 32}})),
    ]);
    style["sprite"] = json!(folder.path().join("s"));
    let mut bench = Bench::new(style, |_| 0.0);
    let picture = bench.settled(orbit(14.0, 0.0));
    let changes = |y: u32| {
        (160..224).filter(|&x| (picture[(x, y)][1] < 128) != (picture[(x + 1, y)][1] < 128)).count()
    };
    assert_eq!([changes(200), changes(100)], [8, 4]);
    assert_eq!(bench.map.warnings(), ["the sprite has no image `dots`"]);
}

#[test]
fn filters_functions_and_zoom_ranges_choose_what_is_drawn() {
    let feature = |y: f64, rank: u32| json!({"type": "Feature", "properties": {"rank": rank}, "geometry": line(&[[0.0, y], [256.0, y]])});
    let data = json!({"type": "FeatureCollection", "features": [feature(40.0, 1), feature(80.0, 2), feature(120.0, 3)]});
    let color =
        json!({"property": "rank", "type": "categorical", "stops": [[1, "red"], [2, "blue"]]});
    let paint = json!({"line-color": color, "line-width": {"stops": [[12, 2], [16, 18]]}});
    let picture = from_above(map_of(&[
        ("line", data.clone(), json!({"filter": ["<", "rank", 3], "paint": paint})),
        ("line", data.clone(), json!({"minzoom": 14.1, "paint": {"line-width": 30}})),
        ("line", data, json!({"filter": [">", ["zoom"], 14], "paint": {"line-width": 30}})),
    ]));
    [(40, RED), (80, [0.0, 0.0, 255.0]), (120, WHITE)]
        .into_iter()
        .for_each(|(y, color)| assert_near(picture[(99, y)], color, 1.0));
    assert!((ink(&picture, 99) - 20.0).abs() < 0.2);
}

#[test]
fn a_heatmap_has_maplibres_kernel() {
    let color = json!(["interpolate", ["linear"], ["heatmap-density"], 0, "white", 1, "red"]);
    let point = json!({"type": "Point", "coordinates": path(&[[128.5, 128.5]])[0]});
    let picture = from_above(map_of(&[(
        "heatmap",
        point,
        json!({"paint": {"heatmap-radius": 90, "heatmap-weight": 2, "heatmap-color": color}}),
    )]));
    for (x, y) in [(128, 128), (158, 128), (128, 68), (90, 170)] {
        let sigmas = (f64::from(x) - 128.0).hypot(f64::from(y) - 128.0) / 30.0;
        let paleness = 255.0 * (1.0 - 2.0 * 0.398_94 * (-0.5 * sigmas * sigmas).exp());
        assert_near(picture[(x, y)], [255.0, paleness, paleness], 4.0);
    }
}

#[test]
fn a_live_line_lies_over_the_land_cover_and_under_a_road_as_on_the_flat_map() {
    let cover = json!({"type": "Polygon", "coordinates": [square(-99.0, 400.0)]});
    let style = |is_live: bool, has_hillshade: bool| {
        let mut style = map_of(&[
            ("fill", cover.clone(), json!({"paint": {"fill-color": "lime"}})),
            (
                "line",
                line(&ACROSS),
                json!({"paint": {"line-color": "red", "line-width": 8}, "metadata": {"hypso:live": is_live}}),
            ),
            (
                "line",
                line(&[[90.0, -50.0], [90.0, 300.0]]),
                json!({"paint": {"line-color": "blue", "line-width": 16}}),
            ),
        ]);
        // A hillshade takes the mask in the pages' alpha, and leaves the line the second one.
        let hillshade =
            has_hillshade.then(|| json!({"id": "shade", "type": "hillshade", "source": "dem"}));
        style["layers"].as_array_mut().unwrap().splice(1..1, hillshade);
        style
    };
    let mut flat = style(false, false);
    flat["terrain"] = Value::Null;
    let flat = from_above(flat);
    for picture in [from_above(style(true, false)), from_above(style(true, true))] {
        for (pixel, color) in
            [((40, 100), RED), ((90, 100), [0.0, 0.0, 255.0]), ((40, 40), [0.0, 255.0, 0.0])]
        {
            assert_near(flat[pixel], color, 1.0);
            assert_near(picture[pixel], color, 1.0);
        }
    }
}

#[test]
fn a_live_line_neither_sinks_into_a_crest_nor_shows_through_a_ridge() {
    let draw = |from: Value, to: Value, metadata: Value| {
        let members =
            json!({"paint": {"line-color": "red", "line-width": 3}, "metadata": metadata});
        let style =
            map_of(&[("line", json!({"type": "LineString", "coordinates": [from, to]}), members)]);
        Bench::new(style, |at| (300.0 - at.y.abs()).max(0.0) + 25.0 * (at.x / 40.0).sin())
            .settled(orbit(14.0, 70.0))
    };
    let on_the_face = draw(at(-900.0, 60.0), at(900.0, 60.0), json!({"hypso:live": true}));
    assert!((0..256).all(|x| (0..256).any(|y| on_the_face[(x, y)].0 == [255, 0, 0, 255])));
    let behind = draw(at(-900.0, -150.0), at(900.0, -150.0), json!({"hypso:live": true}));
    assert!(behind.pixels().all(|pixel| pixel[0] == pixel[1]));

    // 150 m over the focus is 150 sin 70° / (1273 - 150 cos 70°) * 384 = 44.3 px over the middle.
    let flying = |east_m| json!([at(east_m, 0.0)[0], at(east_m, 0.0)[1], 450]);
    assert_near(
        draw(flying(-900.0), flying(900.0), json!({"hypso:altitude": true}))[(128, 83)],
        RED,
        1.0,
    );
}

#[test]
fn contours_keep_their_width_and_slopes_their_class() {
    let mut bench = Bench::new(style(json!([background("white")])), |at| 1_010.0 - 0.75 * at.y);
    bench
        .map
        .edit_style(|style| {
            style.add_contours(50.0).and_then(|()| style.remove_layer("hypso-contour-labels"))
        })
        .unwrap();
    for zoom in [14.0, 16.0] {
        let picture = bench.settled(orbit(zoom, 0.0));
        // The 1,050 m line is 53.3 m north of the middle, and 40 m nearer the eye.
        let px_per_m = (zoom - 14.0_f64).exp2() / METRES_PER_PX;
        let row = (128.0 - 53.33 * px_per_m / (1.0 - 40.0 * px_per_m / 384.0)) as u32;
        let ink: f64 =
            (row - 3..row + 4).map(|y| f64::from(255 - picture[(128, y)][2]) / 225.0).sum();
        assert!((ink - 0.7 * 0.7).abs() < 0.05, "{ink} at zoom {zoom}");
    }
    // The slope is 36.9°.
    bench
        .map
        .edit_style(|style| style.remove_layer("hypso-contours").and(style.add_slope_angles()))
        .unwrap();
    assert_near(bench.settled(orbit(14.0, 0.0))[(128, 128)], [249.5, 183.0, 145.5], 1.5);
}

#[test]
fn edits_while_running_end_in_the_picture_of_a_fresh_map() {
    let mut bench =
        Bench::new(map_of(&[("line", line(&ACROSS), json!({"paint": {"line-width": 9}}))]), |at| {
            0.2 * at.x
        });
    let before = bench.settled(orbit(14.0, 40.0));
    type Edit = fn(&mut Style) -> Result<(), Error>;
    let edits: [Edit; 6] = [
        |style| style.set_property("layer 0", "line-opacity", 0.3.into()),
        |style| {
            style.add_layer(json!({"id": "more", "type": "line", "source": "layer 0", "paint": {"line-offset": 30}}), None)
        },
        |style| style.set_terrain(None),
        |style| {
            style.set_source(
                "layer 0",
                json!({"type": "geojson", "data": line(&[[0.0, 0.0], [256.0, 256.0]])}),
            )
        },
        |style| style.set_property("layer 0", "visibility", "none".into()),
        |style| style.remove_layer("more").and(style.set_terrain(Some("dem"))),
    ];
    edits.into_iter().fold(before, |before, edit| {
        bench.map.edit_style(edit).unwrap();
        let after = bench.settled(orbit(14.0, 40.0));
        let fresh = Bench::new(bench.map.style().json().clone(), |at| 0.2 * at.x)
            .settled(orbit(14.0, 40.0));
        assert!(difference(&after, &before) > 20 && difference(&after, &fresh) == 0);
        after
    });
}

#[test]
fn a_growing_line_bakes_only_the_pages_that_it_touches_and_never_flickers() {
    let walk = |steps: usize| {
        line(&Vec::from_iter(
            (0..steps).map(|i| [20.0 + i as f64, 200.0 + 5.0 * (i as f64 / 9.0).sin()]),
        ))
    };
    let mut bench = Bench::new(
        map_of(&[("line", walk(100), json!({"paint": {"line-color": "red", "line-width": 6}}))]),
        |_| 0.0,
    );
    bench.map.set_viewport(Viewport::new(1024, 1024, 1.0).unwrap());
    bench.settled(orbit(14.0, 0.0));
    assert!(bench.map.stats().leaves >= 16);
    assert_eq!(bench.offscreen.frame(&mut bench.map, Duration::ZERO).unwrap().stats.bakes, 0);
    for steps in [103, 106, 109] {
        bench.map.set_geojson("layer 0", walk(steps)).unwrap();
        let mut bakes = 0;
        while bakes == 0 || !bench.map.is_settled() {
            bakes += bench.offscreen.frame(&mut bench.map, Duration::ZERO).unwrap().stats.bakes;
            assert_near(bench.offscreen.picture().unwrap()[(404 + 28, 584)], RED, 1.0);
        }
        assert!(bakes <= 2, "{bakes}");
    }
}

/// Holds a tile back for up to 30 ms, by a rule that scrambles their order.
fn delay(tile: TileId) {
    std::thread::sleep(Duration::from_millis(
        (u64::from(tile.x() * 7 + tile.y() * 13) + u64::from(tile.z())) % 30,
    ));
}

struct SlowDem;

impl DemSource for SlowDem {
    fn name(&self) -> &str {
        "slow"
    }

    fn coverage(&self) -> Coverage {
        Coverage::world(256, 0..=15)
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        delay(tile);
        Synthetic(|at| 900.0 + 200.0 * (at.x / 500.0).sin()).grid(tile)
    }
}

/// A vector tile that is all land.
fn land() -> Vec<u8> {
    let ring = [(-9, -9), (4200, -9), (4200, 4200), (-9, 4200)].to_vec();
    let polygon =
        fast_mvt::MvtGeometry::Polygon(fast_mvt::MvtPolygon::new(ring.into(), Vec::new()));
    fast_mvt::MvtLayerBuilder::new("land").unwrap().feature(&polygon).unwrap().end().encode()
}

/// Magenta under green land, which `read` gives.
fn land_map(read: fn(TileId) -> Result<Option<Vec<u8>>, Error>) -> Bench {
    let fill = json!({"id": "land", "type": "fill", "source": "tiles", "source-layer": "land", "paint": {"fill-color": "green"}});
    let mut style = style(
        json!([background("magenta"), fill, {"id": "shade", "type": "hillshade", "source": "dem"}]),
    );
    style["sources"]["tiles"] = json!({"type": "vector", "url": "test://tiles"});
    let tiles = TileSet::from_fn("land", TileJson::default(), read);
    Bench::on(
        DEVICE.clone(),
        style,
        Providers::default()
            .with_dem("test://dem", Arc::new(SlowDem))
            .with_tiles("test://tiles", tiles),
    )
}

#[test]
fn with_late_tiles_a_zoom_out_and_in_never_blanks_the_ground_that_was_shown() {
    let late = |tile| Ok(Some(land())).inspect(|_| delay(tile));
    let mut bench = land_map(late);
    bench.map.load_mode = render::drape::LoadMode::Performance;
    bench.settled(orbit(14.0, 30.0));
    for (frame, step) in (0..=30).chain((0..30).rev()).enumerate() {
        let levels_out = f64::from(step) / 10.0;
        bench.map.jump_to(orbit(14.0 - levels_out, 30.0)).unwrap();
        let report = bench
            .offscreen
            .frame(&mut bench.map, Duration::from_millis(16 * frame as u64))
            .unwrap();
        let (picture, reach) =
            (bench.offscreen.picture().unwrap(), (100.0 / levels_out.exp2()) as u32);
        let shown_before = (128 - reach..128 + reach)
            .flat_map(|y| (128 - reach..128 + reach).map(move |x| (x, y)));
        assert!(
            shown_before.map(|at| picture[at]).all(|pixel| pixel[1] > pixel[0]),
            "frame {frame}"
        );
        assert!(report.stats.holes == 0 && report.stats.bakes <= 4);
    }
    assert_eq!(
        difference(&bench.settled(orbit(13.3, 30.0)), &land_map(late).settled(orbit(13.3, 30.0))),
        0
    );
}

#[test]
fn a_corrupt_tile_is_reported_and_its_parent_stands_in() {
    let mut bench = land_map(|tile| {
        Ok(Some(if TileId::at(CENTER.to_world(), 14) == Some(tile) {
            b"<html>".into()
        } else {
            land()
        }))
    });
    assert!(bench.settled(orbit(14.0, 0.0)).pixels().all(|pixel| pixel[1] > pixel[0]));
    let failures = Vec::from_iter(bench.map.failures().iter().map(ToString::to_string));
    assert!(
        failures.len() == 1
            && failures[0].starts_with("tile 14/8647/5828 of land: it is not a valid vector tile"),
        "{failures:?}"
    );
}

#[test]
fn a_raster_is_enlarged_past_its_last_zoom_and_adjusted() {
    for (format, paint, expected) in [
        (image::ImageFormat::Png, json!({"raster-opacity": 0.5}), [227.5, 177.5, 127.5]),
        (image::ImageFormat::Jpeg, json!({"raster-saturation": -1}), [100.0; 3]),
        (
            image::ImageFormat::WebP,
            json!({"raster-hue-rotate": 120, "raster-brightness-max": 0.5}),
            [0.0, 100.0, 50.0],
        ),
    ] {
        let mut file = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_pixel(8, 8, [200, 100, 0].into())
            .write_to(&mut file, format)
            .unwrap();
        let tiles = TileSet::from_fn(
            "photo",
            TileJson { maxzoom: Some(3), ..TileJson::default() },
            move |_| Ok(Some(file.get_ref().clone())),
        );
        let layers = json!([background("white"), {"id": "photo", "type": "raster", "source": "photo", "paint": paint}]);
        let style = json!({"version": 8, "sources": {"photo": {"type": "raster", "url": "test://photo"}}, "layers": layers});
        let mut bench = Bench::on(
            DEVICE.clone(),
            style,
            Providers::default().with_tiles("test://photo", tiles),
        );
        assert_near(bench.settled(orbit(14.0, 0.0))[(128, 128)], expected, 2.0);
    }
}

#[test]
fn a_hillshade_on_another_dem_reads_that_dem() {
    let mut style = style(
        json!([background("white"), {"id": "shade", "type": "hillshade", "source": "other"}]),
    );
    style["sources"]["other"] = json!({"type": "raster-dem", "url": "test://other"});
    let providers = Providers::default()
        .with_dem("test://dem", Arc::new(Synthetic(|_| 500.0)))
        .with_dem("test://other", Arc::new(Synthetic(|at| -at.y)));
    let mut bench = Bench::on(DEVICE.clone(), style, providers);
    assert!(
        bench.settled(orbit(14.0, 0.0))[(128, 128)][0] < 150
            && bench.map.camera().focus().z == 500.0
    );
}

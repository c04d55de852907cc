//! Buildings on synthetic terrain.

mod common;

use std::time::Duration;

use common::*;

use hypso_map::*;
use serde_json::json;

#[test]
fn roofs_and_walls_are_lit_as_in_maplibre_and_only_the_nearest_surface_shows() {
    let color = [128.0, 64.0, 32.0].map(|byte| byte / 255.0);
    let luminance = 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2];
    let lit = |facing: f64, opacity: f64| {
        color.map(|channel| {
            255.0
                * (1.0 - opacity + opacity * (channel + 0.03) * (0.5 + facing * (1.0 - luminance)))
        })
    };
    // The default light is 1.15 long, 30° from straight up, and 30° west of south.
    let [roof, south_wall] = [1.15 * 0.866, 1.15 * 0.5 * 0.866];
    for opacity in [1.0, 0.5] {
        let mut bench = Bench::new(
            town(vec![house([0.0, 0.0], 40.0, 60.0), house([0.0, -70.0], 20.0, 30.0)], opacity),
            |_| 500.0,
        );
        let picture = bench.settled(orbit(15.5, 50.0));
        let pixel = |south_m, above_m| picture[bench.pixel([0.0, south_m].into(), above_m)];
        assert_near(pixel(0.0, 60.0), lit(roof, opacity), 2.0);
        assert_near(pixel(40.0, 20.0), lit(south_wall, opacity), 2.0);
    }
}

#[test]
fn a_building_behind_a_ridge_changes_no_pixel() {
    let picture = |height_m| {
        Bench::new(
            town(vec![house([0.0, -750.0], 40.0, height_m), house([0.0, 0.0], 40.0, 50.0)], 1.0),
            ridge,
        )
        .settled(orbit(13.0, 70.0))
    };
    let without = picture(f64::MAX);
    assert!(picture(60.0) == without && picture(600.0) != without);
}

#[test]
fn a_tower_hides_a_street_name_but_not_a_district_name() {
    let street = json!({"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [at(-200.0, -60.0), at(200.0, -60.0)]}});
    let district = json!({"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": at(0.0, -260.0)}});
    let shown = |height_m| {
        let mut style =
            town(vec![house([0.0, 0.0], 45.0, height_m), street.clone(), district.clone()], 1.0);
        for (text, geometry, placement) in
            [("street", "LineString", "line-center"), ("district", "Point", "point")]
        {
            let layout = json!({"text-field": text, "symbol-placement": placement});
            let layer = json!({"id": text, "type": "symbol", "source": "town", "filter": ["==", "$type", geometry], "layout": layout});
            style["layers"].as_array_mut().unwrap().push(layer);
        }
        let mut bench = Bench::new(style, |_| 500.0);
        bench.settled(orbit(15.0, 50.0));
        Vec::from_iter(bench.map.labels().map(|label| label.text)).join("+")
    };
    assert_eq!([shown(3.0), shown(250.0)], ["district+street", "district"]);
}

#[test]
fn a_warm_pan_samples_no_ground_again() {
    let mut bench =
        Bench::new(town(vec![house([0.0, 0.0], 40.0, 50.0)], 1.0), |at| 500.0 + 0.2 * at.x);
    bench.settled(orbit(15.0, 40.0));
    let samplings = bench.map.plan().building_samplings();
    for step in 0..10 {
        bench
            .map
            .jump_to(Orbit {
                center: LonLat::new(10.0 + 1e-5 * f64::from(step), 46.0),
                ..orbit(15.0, 40.0)
            })
            .unwrap();
        bench.offscreen.frame(&mut bench.map, Duration::from_millis(16) * step).unwrap();
    }
    assert!(samplings > 0 && bench.map.plan().building_samplings() == samplings);
}

//! `profile`, `viewshed` and `render --jobs`, on the built-in sample.

mod common;

use common::*;
use hypso_map::source::sample::lake_center;
use serde_json::json;

#[test]
fn a_profile_runs_from_the_lake_up_a_mountain_and_off_the_data() {
    let (folder, lake) = (tempfile::tempdir().unwrap(), lake_center());
    let line = json!({"type": "LineString", "coordinates": [[lake.lon_deg, lake.lat_deg], [lake.lon_deg + 0.08, lake.lat_deg]]});
    let track = json!({"type": "GeometryCollection", "geometries": [line, {"type": "LineString", "coordinates": [[0, 0], [0, 0.001]]}]});
    std::fs::write(folder.path().join("a.geojson"), track.to_string()).unwrap();
    let run = hypso(folder.path(), "profile a.geojson --out a.png");
    assert!(
        run.err.contains("ascent at least") && run.err.contains("resolution 13."),
        "{}",
        run.err
    );
    let csv = run.ok();
    let rows = Vec::from_iter(csv.lines().skip(1).map(numbers));
    assert!(csv.starts_with("distance_m,lon,lat,height_m\n0.00,") && csv.ends_with(",unknown\n"));
    assert!(rows[0][3] == 600.0 && rows.iter().any(|row| row.get(3) > Some(&1_500.0)));
    let plot = image::open(folder.path().join("a.png")).unwrap().into_rgb8();
    assert!(plot.pixels().filter(|pixel| pixel[1] > pixel[2].saturating_add(20)).count() > 50_000);
}

#[test]
fn from_the_lake_its_water_is_seen_and_the_next_valley_is_not() {
    let (folder, lake) = (tempfile::tempdir().unwrap(), lake_center());
    let east = |degrees: f64| format!("{},{}", lake.lon_deg + degrees, lake.lat_deg);
    let answers = hypso(
        folder.path(),
        &format!(
            "viewshed --from {} --to {} {} 0,0 --radius 3000 --out a.tif",
            east(0.0),
            east(0.003),
            east(0.15)
        ),
    );
    assert_eq!(answers.ok(), "visible\nhidden\nunknown\n");
    // The viewshed is a GeoTIFF, so it can be asked for heights.
    let cells =
        hypso(folder.path(), &format!("height --dem a.tif {} {}", east(0.003), east(0.05))).ok();
    assert_eq!(cells, "255.00\nunknown\n");
}

#[test]
fn jobs_go_on_past_a_failure_and_do_not_affect_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let jobs = [
        json!({"out": "a.png"}),
        json!({"out": "b.png", "zoom": "near"}),
        json!({"out": "c.png", "size": [64, 48], "bearing": -90, "fov": 60, "contours": 50}),
        json!({"out": "d.png"}),
    ];
    std::fs::write(folder.path().join("jobs.jsonl"), jobs.map(|job| job.to_string()).join("\n"))
        .unwrap();
    let run = hypso(folder.path(), "render --jobs jobs.jsonl --size 96x64 --stats");
    assert_eq!(run.out.lines().count(), 3);
    run.fails(1, &["jobs.jsonl:2", "--zoom", "1 of 4"]);
    let picture = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8();
    assert!(picture("a.png") == picture("d.png") && picture("c.png").dimensions() == (64, 48));
}

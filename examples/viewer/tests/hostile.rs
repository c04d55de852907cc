//! Input past the limits, files as people save them, and writes that fail.

mod common;

use std::path::Path;
use std::process::Command;

use common::*;
use serde_json::{Value, json};

/// `hypso` after a line of shell that limits it.
fn limited(folder: &Path, limits: &str, line: &str) -> Run {
    let mut command = Command::new("sh");
    command.current_dir(folder).args([
        "-c",
        &format!("{limits}; exec \"$0\" {line}"),
        env!("CARGO_BIN_EXE_hypso"),
    ]);
    run(command)
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number > 127 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

/// A protobuf field that has a length.
fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2], &varint(bytes.len())[..], bytes].concat()
}

/// A vector tile of `lines` zigzags of `points` each.
fn zigzags(lines: usize, points: usize) -> Vec<u8> {
    let geometry = [
        vec![9, 2, 2],
        varint((points - 1) << 3 | 2),
        [2, 2, 1, 2].repeat(points / 2)[..2 * (points - 1)].to_vec(),
    ]
    .concat();
    let feature = field(2, &[vec![0x18, 2], field(4, &geometry)].concat());
    field(3, &[vec![0x78, 2], field(1, b"a"), feature.repeat(lines)].concat())
}

fn write_style(folder: &Path, source: Value, layer: Value) {
    let mut style = json!({"version": 8, "glyphs": "fonts/{fontstack}/{range}.pbf", "sources": {"a": source}, "layers": [layer]});
    style["layers"][0]["id"] = "a".into();
    (style["layers"][0]["source"], style["layers"][0]["source-layer"]) = ("a".into(), "a".into());
    std::fs::write(folder.join("style.json"), style.to_string()).unwrap();
}

#[test]
#[cfg(unix)]
fn what_is_past_a_limit_is_refused_within_2_gb() {
    let folder = tempfile::tempdir().unwrap();
    let refuses = |line: &str, words: &[&str]| {
        limited(folder.path(), "ulimit -d 2000000", line).fails(1, words)
    };
    let (tiles, pick) = (
        json!({"type": "vector", "tiles": ["tile.pbf"], "maxzoom": 0}),
        "pick style.json --at 1,1 --size 64x64 --features",
    );

    write_style(folder.path(), tiles.clone(), json!({"type": "line"}));
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut bomb, &vec![0; 70 << 20]).unwrap();
    for (tile, cause) in [
        (zigzags(300_001, 2), "300000 features"),
        (zigzags(1, 2_100_000), "2000000 points"),
        (bomb.finish().unwrap(), "64 MiB"),
    ] {
        std::fs::write(folder.path().join("tile.pbf"), tile).unwrap();
        refuses(pick, &["tile.pbf", cause]);
    }

    let nested =
        |depth: usize, wrap: fn(Value) -> Value| (0..depth).fold(json!(1), |inner, _| wrap(inner));
    for (width, cause) in [
        (nested(70, |inner| json!(["+", 1, inner])), "64 deep"),
        (nested(13, |inner| json!(["let", "a", 1, inner])), "12 `let`s"),
        (nested(200, |inner| json!([inner])), "recursion limit"),
    ] {
        write_style(
            folder.path(),
            tiles.clone(),
            json!({"type": "line", "paint": {"line-width": width}}),
        );
        refuses(pick, &["style.json", cause]);
    }

    std::fs::File::create(folder.path().join("huge.gpx")).unwrap().set_len(3 << 30).unwrap();
    refuses("profile huge.gpx", &["huge.gpx", "256 MiB"]);
    std::fs::create_dir_all(folder.path().join("dem/0/0")).unwrap();
    image::GrayImage::new(8_192, 1).save(folder.path().join("dem/0/0/0.png")).unwrap();
    refuses("height --dem dem 1,1", &["0.png", "8192x1"]);
}

#[test]
fn a_font_that_the_data_names_cannot_leave_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let point = json!({"type": "Feature", "properties": {"fonts": ["../private"]}, "geometry": {"type": "Point", "coordinates": [0, 0]}});
    let layout = json!({"text-field": "a", "text-font": ["array", "string", ["get", "fonts"]]});
    write_style(
        folder.path(),
        json!({"type": "geojson", "data": point}),
        json!({"type": "symbol", "layout": layout}),
    );
    let run = hypso(folder.path(), "render style.json --size 64x64 --out a.png");
    assert!(run.err.contains("not a font's name") && !run.err.contains(".pbf"), "{run:?}");
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_in_a_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.json"),
        r#"{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}"#,
    )
    .unwrap();
    std::fs::write(folder.path().join("a.png"), "old").unwrap();
    // Past the limit on a file's size, a write fails if this signal is ignored, and kills if it is not.
    limited(folder.path(), "ulimit -f 1; trap '' XFSZ", "profile a.json --step 5000 --out a.png")
        .fails(1, &["a.png"]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_eq!(
        limited(
            folder.path(),
            "ulimit -f 1; ulimit -c 0",
            "profile a.json --step 5000 --out a.png"
        )
        .code,
        None
    );
    assert_eq!(std::fs::read(folder.path().join("a.png")).unwrap(), b"old");
}

#[test]
fn files_as_people_save_them_give_the_result_of_clean_ones() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("Mes cartes é");
    std::fs::create_dir_all(folder.join("0/0")).unwrap();
    image::RgbImage::from_pixel(4, 4, [1, 173, 176].into())
        .save_with_format(folder.join("0/0/0.PNG"), image::ImageFormat::Png)
        .unwrap();
    let save = |name: &str, text: &str| {
        std::fs::write(folder.join(name), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")))
            .unwrap()
    };
    save(
        "Höhe n.JSON",
        "{\"tiles\": [\"{z}/{x}/{y}.PNG\"],\n\"maxzoom\": \"0\", \"bounds\": \"everywhere\"}",
    );
    save(
        "Style é.JSON",
        "{\"version\": 8, \"layers\": [], \"terrain\": {\"source\": \"a\"},\n\"sources\": {\"a\": {\"type\": \"raster-dem\", \"url\": \"Höhe n.JSON\"}}}",
    );
    let run_with = |line: &str, names: &[&str]| {
        let mut command = command(root.path(), line);
        command.args(
            names
                .iter()
                .map(|name| if name.starts_with('-') { name.into() } else { folder.join(name) }),
        );
        run(command).ok()
    };
    assert!(run_with("pick --at 640,360", &["Style é.JSON"]).ends_with(",1000.00\n"));

    let points = |tag: &str| {
        format!("<{tag} lat=\"1\" lon=\"2\"/>\n<{tag} lat=\"1\" lon=\"2.01\"><ele>5</ele></{tag}>")
    };
    let gpx = |version: &str, body: String| {
        format!("<?xml version=\"1.0\"?>\n<gpx version=\"{version}\" creator=\"a\">{body}</gpx>")
    };
    let profiles = [
        ("a.GeoJSON", "{\"type\": \"LineString\",\n\"coordinates\": [[2, 1], [2.01, 1]]}".into()),
        (
            "b.GPX",
            gpx("1.0", format!("<time>2020-01-01T00:00:00Z</time><rte>{}</rte>", points("rtept"))),
        ),
        ("c.gpx", gpx("1.1", format!("<trk><trkseg/><trkseg>{}</trkseg></trk>", points("trkpt")))),
    ]
    .map(|(name, text)| {
        save(name, &text);
        run_with("profile --step 500", &[name, "--dem", "Höhe n.JSON"])
    });
    assert!(
        profiles[0].ends_with("1113.03,2.0100000,1.0000000,1000.00\n")
            && profiles.iter().all(|other| *other == profiles[0]),
        "{profiles:?}"
    );
}

//! The commands, on small files that the tests write.

mod common;

use std::fs;

use common::*;
use tempfile::TempDir;

const VIEW: &str = "--dem dem --encoding terrarium --center -100,45 --zoom 2 --size 96x64";

/// A folder `dem` of Terrarium tiles: the world at 100 m, and its north-west at 300.5 m.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (z, pixel) in [(0, [128, 100, 0]), (1, [129, 44, 128])] {
        let column = folder.path().join(format!("dem/{z}/0"));
        fs::create_dir_all(&column).unwrap();
        image::RgbImage::from_pixel(256, 256, pixel.into()).save(column.join("0.png")).unwrap();
    }
    folder
}

#[test]
fn the_sample_is_a_lake_among_mountains_under_a_sky() {
    let folder = tempfile::tempdir().unwrap();
    let stats = hypso(folder.path(), "render --out sample.png --size 320x180 --stats").json();
    assert!(stats["draws"].as_u64() <= Some(12) && stats["dem_loads"] == stats["dem_distinct"]);
    let picture = image::open(folder.path().join("sample.png")).unwrap().into_rgb8();
    let share = |rows: std::ops::Range<u32>, channel: usize| {
        let pixels = picture.enumerate_pixels().filter(|(_, y, _)| rows.contains(y));
        pixels.filter(|(.., pixel)| pixel.0.iter().max() == Some(&pixel[channel])).count() as f64
            / (320 * rows.len()) as f64
    };
    assert!(share(0..8, 2) > 0.5 && share(80..140, 2) > 0.05 && share(80..180, 1) > 0.2);
}

#[test]
fn height_uses_the_finest_tile_and_says_which_is_missing() {
    let folder = folder();
    let run = hypso(
        folder.path(),
        "height -100,45 100,45 0,89 --dem dem/{z}/{x}/{y}.png --encoding terrarium",
    );
    assert!(run.err.contains("dem/1/1/0.png is missing"), "{run:?}");
    assert_eq!(run.ok(), "300.50\n100.00\nunknown\n");
}

#[test]
fn pick_prints_the_ground_or_sky() {
    let out = hypso(folder().path(), &format!("pick {VIEW} --pitch 85 --at 48,32 --at -5,0")).ok();
    let (ground, sky) = out.trim().split_once('\n').unwrap();
    assert!(
        numbers(ground).iter().zip([-100.0, 45.0, 300.5]).all(|(a, b)| (a - b).abs() < 0.01),
        "{out}"
    );
    assert_eq!(sky, "sky");
}

#[test]
fn render_writes_each_format_at_the_pixel_ratio() {
    let folder = folder();
    for name in ["a.png", "b.JPG", "c.webp"] {
        hypso(folder.path(), &format!("render {VIEW} --pixel-ratio 2 --out {name}")).ok();
        assert_eq!(image::image_dimensions(folder.path().join(name)).unwrap(), (192, 128));
    }
}

#[test]
fn fly_reports_every_figure_and_saves_every_frame() {
    let folder = folder();
    let frames =
        [2, 3].map(|zoom| serde_json::json!({"center": [-100, 45], "zoom": zoom, "pitch": 50}));
    fs::write(
        folder.path().join("f.json"),
        format!("\u{feff}{}", serde_json::json!({"frames": frames})),
    )
    .unwrap();
    for mode in ["", "--cold", "--settle"] {
        let report = hypso(folder.path(), &format!("fly --dem dem --encoding terrarium --size 96x64 --path f.json --frames-out out{mode} {mode}")).json();
        let figures = [
            &report["frame_ms"]["p99"],
            &report["cpu_ms"]["mean"],
            &report["triangles"]["max"],
            &report["min_clearance_m"],
            &report["first_settled_ms"],
        ];
        assert!(
            figures.iter().all(|figure| figure.as_f64() > Some(0.0)) && report["hole_frames"] == 0,
            "{report}"
        );
        assert!(folder.path().join(format!("out{mode}/0001.png")).is_file());
    }
}

#[test]
fn a_bad_tile_is_named_with_its_cause_and_the_old_picture_is_kept() {
    let folder = folder();
    let (tile, out) = (folder.path().join("dem/1/0/0.png"), folder.path().join("old.png"));
    let whole = fs::read(&tile).unwrap();
    fs::write(&out, "old").unwrap();
    for (bytes, cause) in
        [(&whole[..whole.len() / 2], "truncated"), (b"<html>", "not a PNG"), (b"", "empty")]
    {
        fs::write(&tile, bytes).unwrap();
        hypso(folder.path(), &format!("render {VIEW} --out old.png"))
            .fails(1, &["dem/1/0/0.png", cause]);
        hypso(folder.path(), "height --dem dem --encoding terrarium -100,45")
            .fails(1, &["dem/1/0/0.png", cause]);
    }
    assert_eq!(fs::read(out).unwrap(), b"old");
}

#[test]
fn bad_sources_and_styles_are_named() {
    let folder = folder();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let render = |arguments: &str| {
        hypso(folder.path(), &format!("render {arguments} --size 64x64 --out x.png"))
    };
    render("--dem nowhere.json").fails(1, &["nowhere.json", "no such file"]);
    render("--dem dem").fails(1, &["0.png", "wrong encoding"]);
    write("empty.json", r#"{"tiles": ["none/{z}/{x}/{y}.png"], "maxzoom": 3}"#);
    render("--dem empty.json")
        .fails(1, &["none/0/0/0.png is missing", "no elevation in this view"]);
    write(
        "style.json",
        r#"{"version": 8, "sources": {}, "layers": [], "terrain": {"source": "hills"}}"#,
    );
    render("style.json").fails(1, &["style.json", "`terrain`", "no source `hills`"]);
    write("style.json", "{");
    render("style.json").fails(1, &["style.json", "not a style", "line 1"]);
    assert!(!folder.path().join("x.png").exists());
}

#[test]
fn a_bad_argument_is_named_and_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    for (argument, word) in [
        ("--zoom nan", "--zoom"),
        ("--zoom 99", "zoom must be"),
        ("--pitch -3", "pitch must be"),
        ("--center 47,111", "latitude"),
        ("--size 0x5", "--size"),
    ] {
        hypso(folder.path(), &format!("render --out x.png {argument}")).fails(2, &[word]);
    }
    hypso(folder.path(), "render --out x.gif").fails(2, &["x.gif", ".png"]);
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let folder = folder();
    let mut command = command(folder.path(), &format!("render {VIEW} --out x.png"));
    command.env("WGPU_BACKEND", "webgpu");
    run(command).fails(1, &["no graphics adapter", "mesa-vulkan-drivers"]);
}

#[test]
fn a_pose_may_look_up_and_is_lifted_only_out_of_the_ground() {
    let folder = folder();
    let render = |eye_m| {
        let pose = format!("--eye -100,45,{eye_m} --look-at -100,45.01,500");
        hypso(
            folder.path(),
            &format!(
                "render --dem dem --encoding terrarium --size 96x64 {pose} --stats --out x.png"
            ),
        )
        .json()
    };
    for (given_m, drawn_m) in [(301.0, 301.0), (-50.0, 302.2)] {
        let stats = render(given_m);
        assert!(
            (stats["eye"]["altitude_m"].as_f64().unwrap() - drawn_m).abs() < 0.01
                && stats["pitch"].as_f64() > Some(99.0),
            "{stats}"
        );
    }
    hypso(folder.path(), "render --eye 1,2 --look-at 1,3 --out x.png")
        .fails(2, &["--eye needs an altitude"]);
}

#[test]
fn a_gpx_track_is_drawn_and_flown_over() {
    let folder = folder();
    let points =
        [-100.0, -99.99, -99.98].map(|lon| format!(r#"<trkpt lon="{lon}" lat="45"/>"#)).concat();
    let gpx = format!(
        r#"<?xml version="1.0"?><gpx version="1.1" creator="test"><trk><trkseg>{points}</trkseg></trk></gpx>"#
    );
    fs::write(folder.path().join("walk.gpx"), gpx).unwrap();
    let map = "--dem dem --encoding terrarium --size 200x120 --track walk.gpx";
    hypso(folder.path(), &format!("render {map} --out walk.png")).ok();
    let report =
        hypso(folder.path(), &format!("fly {map} --settle --frames 5 --frames-out film")).json();
    assert!(report["frames"] == 5 && report["min_clearance_m"].as_f64() > Some(20.0), "{report}");
    for name in ["walk.png", "film/0002.png"] {
        let picture = image::open(folder.path().join(name)).unwrap().into_rgb8();
        assert!(
            picture.pixels().filter(|pixel| pixel[0] > 200 && pixel[1] < 70).count() > 80,
            "{name}"
        );
    }
    hypso(folder.path(), &format!("render {map} --track-altitude --out x.png"))
        .fails(1, &["walk.gpx", "no altitudes"]);
}

#[test]
fn completions_know_every_option() {
    assert!(
        hypso(std::path::Path::new("."), "completions bash").ok().contains("--surface-parameters")
    );
}

#[test]
fn a_surface_shader_that_does_not_compile_is_reported_and_the_default_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bad.wgsl"), "\n\nfn surface() { oops }").unwrap();
    let snow = concat!(env!("CARGO_MANIFEST_DIR"), "/../surfaces/snow_line.wgsl");
    std::fs::copy(snow, folder.path().join("snow.wgsl")).unwrap();
    let [(plain, _), (bad, message), (snowy, _)] =
        ["", "--surface bad.wgsl", "--surface snow.wgsl --surface-parameters 700"].map(|options| {
            let run = hypso(folder.path(), &format!("render --size 96x54 --out a.png {options}"));
            assert_eq!(run.code, Some(0));
            (
                image::open(folder.path().join("a.png"))
                    .unwrap()
                    .into_luma8()
                    .iter()
                    .map(|&grey| u32::from(grey))
                    .sum::<u32>(),
                run.err,
            )
        });
    assert!(
        message.contains("bad.wgsl: line 3") && bad == plain && snowy > plain * 5 / 4,
        "{message} {plain} {snowy}"
    );
}

//! Checks on real tiles and against MapLibre's own results, which are not part of this repository.
//!
//! `HYPSO_TEST_DATA=FOLDER cargo test --test real_data -- --ignored`

mod common;

use common::*;
use hypso_map::{Camera, LonLat, Orbit, Viewport};
use image::RgbImage;

const RELIEF: &str = "peer/scenes/relief.style.json --center 11.4,47.265 --zoom 12 --pitch 78";

fn read_json(path: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(test_data().join(path)).unwrap()).unwrap()
}

fn render(arguments: &str) -> (RgbImage, serde_json::Value) {
    let folder = tempfile::tempdir().unwrap();
    let (mut command, path) = (
        command(&test_data(), &format!("render {arguments} --stats --out")),
        folder.path().join("out.png"),
    );
    command.arg(&path);
    let stats = run(command).json();
    (image::open(path).unwrap().into_rgb8(), stats)
}

fn reference(path: &str) -> RgbImage {
    image::open(test_data().join(path)).unwrap().into_rgb8()
}

/// The mean difference of a channel, with `a` moved right and down by `shift`.
fn difference(a: &RgbImage, b: &RgbImage, shift: [i32; 2]) -> f64 {
    let inner = b
        .enumerate_pixels()
        .filter(|(x, y, _)| (4..b.width() - 4).contains(x) && (4..b.height() - 4).contains(y));
    let differences = inner.flat_map(|(x, y, pixel)| {
        let other = a[(x.wrapping_add_signed(-shift[0]), y.wrapping_add_signed(-shift[1]))];
        (0..3).map(move |i| f64::from(pixel[i].abs_diff(other[i])))
    });
    differences.sum::<f64>() / f64::from(3 * (b.width() - 8) * (b.height() - 8))
}

/// The mean square of the steps between neighbouring pixels, in the lower half. Blur lowers it.
fn sharpness(picture: &RgbImage) -> f64 {
    let (width, height) = picture.dimensions();
    let step = |a: (u32, u32), b: (u32, u32)| {
        (0..3).map(|i| f64::from(picture[a][i].abs_diff(picture[b][i])).powi(2)).sum::<f64>()
    };
    let pixels = (height / 2..height).flat_map(|y| (1..width).map(move |x| (x, y)));
    pixels.map(|(x, y)| step((x, y), (x - 1, y)) + step((x, y), (x, y - 1))).sum::<f64>()
        / f64::from(width * height / 2)
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn heights_are_those_in_the_files() {
    for (dem, place, expected_m) in [
        ("innsbruck/dem/tiles.json", "11.46061,47.20884", 2241.9),
        ("innsbruck/dem/tiles.json", "11.38632,47.31285", 2315.8),
        ("innsbruck/dem", "11.38134,47.12397", 2695.4),
        ("innsbruck/dem/{z}/{x}/{y}.png", "11.344,47.2602", 580.0),
        ("san-francisco/dem/tiles.json", "-122.4543,37.7383", 278.9),
        ("san-francisco/sf-elevation.tif", "-122.4543,37.7383", 279.2),
        (
            "formats/pmtiles/mapterhorn-bad-schandau-z10-11.pmtiles --encoding terrarium",
            "14.204129,50.905488",
            118.2,
        ),
        (
            "formats/pmtiles/mapterhorn-bad-schandau-z10-11.pmtiles --encoding terrarium",
            "14.2076,50.912142",
            397.5,
        ),
        ("formats/srtm/S29W072.hgt.zip", "-71.16666667,-28.5", 243.0),
        ("formats/srtm", "-71.03833333,-28.83166667", 1899.0),
        ("formats/gsi/{z}-{x}-{y}.png --encoding gsi", "142.68218994,42.72078596", 1944.25),
    ] {
        let height_m =
            numbers(&hypso(&test_data(), &format!("height --dem data/{dem} {place}")).ok())[0];
        assert!((height_m - expected_m).abs() <= 0.1, "{place} in {dem} is at {height_m}");
    }
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn the_camera_and_the_picks_agree_with_maplibre() {
    let (oracle, (_, stats)) = (read_json("peer/reference/relief.oracle.json"), render(RELIEF));
    let gap = |ours: &serde_json::Value, theirs: &serde_json::Value| {
        (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs()
    };
    assert!(gap(&stats["eye"]["lat"], &oracle["eye"]["lat"]) < 1e-9);
    assert!(gap(&stats["eye"]["altitude_m"], &oracle["eye"]["altitude"]) < 1.0);

    let orbit = Orbit {
        center: LonLat::new(11.4, 47.265),
        zoom: 12.0,
        pitch_deg: 78.0,
        ..Orbit::default()
    };
    let mut camera = Camera::new(orbit, Viewport::new(1280, 720, 1.0).unwrap()).unwrap();
    camera.set_focus_height_m(stats["center_elevation_m"].as_f64().unwrap()).unwrap();
    let grid = oracle["grid"].as_array().unwrap();
    let pixels: String = grid
        .iter()
        .map(|point| format!(" --at {},{}", point["pixel"][0], point["pixel"][1]))
        .collect();
    let mut gaps_m = Vec::new();
    for (point, line) in
        grid.iter().zip(hypso(&test_data(), &format!("pick {RELIEF}{pixels}")).ok().lines())
    {
        assert_eq!(line == "sky", point["unproject"].is_null(), "{point}");
        if let [lon, lat, height_m] = numbers(line)[..] {
            let pixel =
                camera.view().project(LonLat::new(lon, lat).to_world().extend(height_m)).unwrap();
            assert!(
                gap(&pixel.x.into(), &point["pixel"][0])
                    .hypot(gap(&pixel.y.into(), &point["pixel"][1]))
                    < 0.05
            );
            gaps_m.push(gap(&height_m.into(), &point["unproject"][2]));
        }
    }
    // MapLibre meshes a DEM two levels coarser.
    gaps_m.sort_by(f64::total_cmp);
    assert!(gaps_m.len() > 30 && gaps_m[gaps_m.len() / 2] < 3.0, "{gaps_m:?}");
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn relief_lines_up_with_maplibres_and_is_as_sharp() {
    let ((ours, stats), theirs) = (render(RELIEF), reference("peer/reference/relief.png"));
    let aligned = difference(&ours, &theirs, [0, 0]);
    assert!(aligned < 3.0, "{aligned}");
    assert!(
        [[1, 0], [-1, 0], [0, 1], [0, -1]]
            .iter()
            .all(|&shift| difference(&ours, &theirs, shift) > aligned)
    );
    assert!(sharpness(&ours) >= sharpness(&theirs), "{} {}", sharpness(&ours), sharpness(&theirs));
    assert!(stats["draws"].as_u64() <= Some(8) && stats["dem_loads"] == stats["dem_distinct"]);
}

/// Our picture of one of MapLibre's render tests, and the expected one.
fn render_test(name: &str) -> [RgbImage; 2] {
    let expected = reference(&format!("data/render-tests/{name}/expected.png"));
    let size = format!("{}x{}", expected.width(), expected.height());
    [render(&format!("data/render-tests/{name}/style.json --size {size}")).0, expected]
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn maplibres_sky_and_fog_tests_match() {
    for name in ["fog-sky-blend", "fog-sky-blend-roll", "fog-no-sky-blend", "fog-no-sky-blend-roll"]
    {
        let [ours, expected] = render_test(name);
        let difference = difference(&ours, &expected, [0, 0]);
        assert!(difference < 2.0, "{name} differs by {difference}");
    }
}

/// The share of pixels whose colours are far apart.
fn share_differing(a: &RgbImage, b: &RgbImage) -> f64 {
    let differing =
        a.pixels().zip(b.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 48));
    differing.count() as f64 / f64::from(a.width() * a.height())
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn maplibres_raster_tests_match() {
    // What differs is the outline of ridges, which MapLibre takes from a coarser DEM.
    for name in ["default", "tile-stiching"] {
        let [ours, expected] = render_test(name);
        assert!(
            share_differing(&ours, &expected) < 0.06,
            "{name}: {}",
            share_differing(&ours, &expected)
        );
    }
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn maplibres_extrusions_stand_where_its_test_has_them() {
    // They alone are a pure grey. The third, on the right, is left out: the slope buries
    // MapLibre's, and ours is lifted clear of it.
    let [ours, expected] = render_test("fill-extrusion-multipolygon").map(|picture| {
        Vec::from_iter(picture.enumerate_pixels().map(|(x, _, &image::Rgb([red, green, blue]))| {
            x < 400 && red == green && green == blue && red < 190
        }))
    });
    let count = |both: fn(bool, bool) -> bool| {
        ours.iter().zip(&expected).filter(|(a, b)| both(**a, **b)).count() as f64
    };
    let shared = count(|a, b| a && b) / count(|a, b| a || b);
    assert!(shared > 0.75, "{shared}");
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn maplibres_shading_test_matches_but_for_its_strength() {
    // The expected picture is lighter than MapLibre 6.23 itself draws this style.
    let [ours, expected] = render_test("terrain-shading").map(|picture| {
        let greens = Vec::from_iter(
            image::imageops::blur(&picture, 2.0).pixels().map(|pixel| f64::from(pixel[1])),
        );
        let mean = greens.iter().sum::<f64>() / greens.len() as f64;
        Vec::from_iter(greens.iter().map(|green| green - mean))
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let correlation =
        dot(&ours, &expected) / (dot(&ours, &ours) * dot(&expected, &expected)).sqrt();
    assert!(correlation > 0.85, "{correlation}");
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn streets_line_up_with_maplibres_and_are_sharper() {
    let (ours, _) =
        render("peer/scenes/streets.style.json --center 11.3945,47.2685 --zoom 13.5 --pitch 70");
    let theirs = reference("peer/reference/streets.png");
    assert!(share_differing(&ours, &theirs) < 0.05, "{}", share_differing(&ours, &theirs));
    // Under the town, where MapLibre has no label.
    let [ours, theirs] = [ours, theirs]
        .map(|picture| image::imageops::crop_imm(&picture, 120, 500, 380, 220).to_image());
    assert!(
        sharpness(&ours) > 1.1 * sharpness(&theirs),
        "{} {}",
        sharpness(&ours),
        sharpness(&theirs)
    );
}

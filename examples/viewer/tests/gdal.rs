//! Checks against GDAL's commands, on real heights.
//!
//! `HYPSO_TEST_DATA=FOLDER cargo test --test gdal -- --ignored`

mod common;

use std::path::Path;
use std::process::Command;

use common::*;

fn gdal(folder: &Path, line: &str) -> String {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.current_dir(folder).args(words).env("PROJ_NETWORK", "OFF");
    run(command).ok()
}

/// A folder with San Francisco's heights as `sf.tif`.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(
        test_data().join("data/san-francisco/sf-elevation.tif"),
        folder.path().join("sf.tif"),
    )
    .unwrap();
    folder
}

/// Each pixel of a raster as x, y and its value.
fn pixels(folder: &Path, name: &str) -> Vec<Vec<f64>> {
    gdal(folder, &format!("gdal_translate -q -of XYZ -co COLUMN_SEPARATOR=, {name} /vsistdout/"))
        .lines()
        .map(numbers)
        .collect()
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA and GDAL"]
fn heights_agree_in_every_system_and_form() {
    let folder = folder();
    // The system, a corner in it, a place just inside that, and a way to store the file.
    for (code, [left, top], [lon, lat], form) in [
        (
            32632,
            [675_000, 5_245_000],
            [11.39, 47.28],
            "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3",
        ),
        (
            27700,
            [210_000, 778_000],
            [-5.03, 56.80],
            "-ot Int16 -co TILED=YES -co COMPRESS=LZW -co PREDICTOR=2",
        ),
        (2056, [2_630_000, 1_165_000], [7.91, 46.58], "-ot Float64 -mo AREA_OR_POINT=Point"),
        (2154, [990_000, 6_540_000], [6.82, 45.84], "-of COG -co BLOCKSIZE=128 -co COMPRESS=ZSTD"),
        (31254, [73_000, 244_000], [11.38, 47.28], "-ot Int32 -co BIGTIFF=YES -co ENDIANNESS=BIG"),
        (2263, [980_000, 210_000], [-73.99, 40.725], "-ot UInt16 -co COMPRESS=PACKBITS"),
    ] {
        let corners = format!("{left} {top} {} {}", left + 15_000, top - 15_000);
        gdal(
            folder.path(),
            &format!("gdal_translate -q -a_srs EPSG:{code} -a_ullr {corners} {form} sf.tif in.tif"),
        );
        let window = format!("{lon} {lat} {} {}", lon + 0.000_5, lat + 0.000_5);
        gdal(
            folder.path(),
            &format!(
                "gdalwarp -q -overwrite -et 0 -r bilinear -ot Float32 -t_srs EPSG:4326 -te {window} -ts 30 30 in.tif out.tif"
            ),
        );
        let expected = pixels(folder.path(), "out.tif");
        let places =
            String::from_iter(expected.iter().map(|pixel| format!(" {},{}", pixel[0], pixel[1])));
        let found_m = numbers(&hypso(folder.path(), &format!("height --dem in.tif{places}")).ok());
        let worst_m = expected
            .iter()
            .zip(&found_m)
            .map(|(pixel, found_m)| (pixel[2] - found_m).abs())
            .fold(0.0, f64::max);
        println!("EPSG:{code} is within {worst_m:.3} m");
        assert!(
            found_m.len() == 900 && found_m[0] != found_m[899] && worst_m < 0.25,
            "EPSG:{code}: {worst_m}"
        );
    }
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA and GDAL"]
fn a_viewshed_agrees_on_nearly_every_cell() {
    let folder = folder();
    gdal(
        folder.path(),
        "gdalwarp -q -r bilinear -ot Float32 -t_srs EPSG:32610 -tr 10 10 sf.tif utm.tif",
    );
    gdal(
        folder.path(),
        "gdal_viewshed -q -ox 548085 -oy 4176915 -oz 30 -md 4000 -ov 127 -a_nodata 127 utm.tif theirs.tif",
    );
    // That is the middle of the cell on Mount Davidson.
    gdal(
        folder.path(),
        "gdalwarp -q -t_srs EPSG:4326 -te_srs EPSG:32610 -te 548080 4176910 548090 4176920 -ts 2 2 utm.tif eye.tif",
    );
    let eye = pixels(folder.path(), "eye.tif");
    let [lon, lat] = [0, 1].map(|axis| eye[0][axis].midpoint(eye[3][axis]));
    hypso(
        folder.path(),
        &format!(
            "viewshed --dem utm.tif --from {lon},{lat} --above 30 --radius 4000 --out ours.tif"
        ),
    )
    .ok();

    for name in ["ours", "theirs"] {
        gdal(
            folder.path(),
            &format!(
                "gdalwarp -q -t_srs EPSG:32610 -te 544000 4173000 552000 4181000 -tr 10 10 {name}.tif same-{name}.tif"
            ),
        );
    }
    let both = pixels(folder.path(), "same-ours.tif")
        .into_iter()
        .zip(pixels(folder.path(), "same-theirs.tif"));
    let answers = Vec::from_iter(
        both.map(|(ours, theirs)| [ours[2], theirs[2]]).filter(|answers| !answers.contains(&127.0)),
    );
    let agreement = answers.iter().filter(|[ours, theirs]| ours == theirs).count() as f64
        / answers.len() as f64;
    println!("{agreement:.4} of {} cells agree", answers.len());
    assert!(answers.len() > 400_000 && agreement >= 0.98, "{agreement}");
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA and GDAL"]
fn every_way_of_marking_voids_gives_no_height() {
    let folder = folder();
    let (folder, wide) =
        (folder.path(), "-q -t_srs EPSG:4326 -te -123.5 37.6 -122.3 37.9 -ts 1024 256");
    gdal(folder, &format!("gdalwarp {wide} -ot UInt16 -dstnodata None -dstalpha sf.tif alpha.tif"));
    gdal(
        folder,
        "gdal_translate -q -b 1 -mask 2 --config GDAL_TIFF_INTERNAL_MASK YES alpha.tif mask.tif",
    );
    gdal(
        folder,
        "gdal_translate -q -b 1 -mask none -co TILED=YES -co SPARSE_OK=YES alpha.tif sparse.tif",
    );
    for name in ["alpha", "mask", "sparse"] {
        let height = |place| hypso(folder, &format!("height --dem {name}.tif {place}"));
        assert!(
            numbers(height("-122.4543,37.7383").ok().trim()).last().unwrap() > &200.0,
            "{name}"
        );
        let void = height("-123.4,37.7").out;
        assert!(void.trim().parse::<f64>().is_err(), "{name}: {void}");
    }
}

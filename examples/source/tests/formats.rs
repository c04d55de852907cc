//! One terrain, written in every form, gives the same heights.

use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

use hypso_source::{Dem, DemReader, Signal, SourceSpec, open_dem};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{LonLat, Rect, TileId};
use image::{ImageFormat, RgbImage};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;

const PLACE: LonLat = LonLat::new(11.39, 47.27);

/// A plane, which bilinear sampling keeps.
fn height_m(place: LonLat) -> f64 {
    1_000.0 + 900.0 * (place.lon_deg - 11.0) + 2_000.0 * (place.lat_deg - 47.0)
}

fn tile() -> TileId {
    TileId::at(PLACE.to_world(), 11).unwrap()
}

/// Terrarium, or else Terrain-RGB.
fn encoded(side: u32, border: u32, is_terrarium: bool, format: ImageFormat) -> Vec<u8> {
    let picture = RgbImage::from_fn(side + 2 * border, side + 2 * border, |x, y| {
        let uv = (DVec2::new(x.into(), y.into()) + 0.5 - f64::from(border)) / f64::from(side);
        let height_m = height_m(LonLat::from_world(tile().rect().min + uv * tile().width()));
        let steps =
            if is_terrarium { (height_m + 32_768.0) * 256.0 } else { (height_m + 1e4) * 10.0 };
        let [_, red, green, blue] = (steps.round() as u32).to_be_bytes();
        [red, green, blue].into()
    });
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// 100 pixels squared in degrees, each `step` wide.
fn write_geotiff(
    path: &Path,
    [west, north]: [f64; 2],
    step: f64,
    is_point: bool,
    height_m: impl Fn(LonLat) -> f64,
) {
    let half = if is_point { 0.0 } else { 0.5 };
    let place = |i: i32| {
        LonLat::new(
            west + (f64::from(i % 100) + half) * step,
            north - (f64::from(i / 100) + half) * step,
        )
    };
    let mut encoder = TiffEncoder::new(File::create(path).unwrap()).unwrap();
    let mut image = encoder.new_image::<Gray32Float>(100, 100).unwrap();
    let keys =
        [1_u16, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1 + u16::from(is_point), 2048, 0, 1, 4326];
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[step, step, 0.0][..]).unwrap();
    image
        .encoder()
        .write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..])
        .unwrap();
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &keys[..]).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "-1").unwrap();
    image.write_data(&Vec::from_iter((0..10_000).map(|i| height_m(place(i)) as f32))).unwrap();
}

fn open(paths: &[&Path]) -> Dem {
    let mut spec = SourceSpec::new(paths[0].to_str().unwrap());
    spec.overrides.under = Some(paths[1..].iter().map(|path| path.display().to_string()).collect());
    Dem::new(open_dem(&spec).unwrap(), &Signal::default())
}

/// Both the answer to a query, and the tiles that are drawn.
#[track_caller]
fn assert_height(path: &Path, place: LonLat, tolerance_m: f64) {
    let (dem, world) = (open(&[path]), place.to_world());
    let tiled_m = DemReader::new(dem.source().clone())
        .raster_m(Rect { min: world - 1e-9, max: world + 1e-9 }, 1)
        .unwrap()[0];
    for found_m in [dem.true_heights_m(&[place]).unwrap()[0].unwrap(), tiled_m] {
        assert!(
            (f64::from(found_m) - height_m(place)).abs() <= tolerance_m,
            "{path:?}: {found_m}, not {}",
            height_m(place)
        );
    }
    assert_eq!(dem.true_heights_m(&[LonLat::new(13.0, 47.0)]).unwrap(), [None]);
}

#[test]
fn tiles_of_any_size_and_border() {
    for (side, border, format) in [
        (256, 0, ImageFormat::Png),
        (256, 2, ImageFormat::Png),
        (512, 1, ImageFormat::WebP),
        (1024, 0, ImageFormat::Png),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(format!("{}.{}", tile(), format.extensions_str()[0]));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, encoded(side, border, false, format)).unwrap();
        assert_height(folder.path(), PLACE, 0.051);
    }
}

#[test]
fn archives_whose_metadata_gives_the_encoding() {
    let (folder, file) = (tempfile::tempdir().unwrap(), encoded(256, 0, true, ImageFormat::Png));
    let [mbtiles, pmtiles] = ["a.mbtiles", "a.pmtiles"].map(|name| folder.path().join(name));
    let database = rusqlite::Connection::open(&mbtiles).unwrap();
    let schema = "CREATE TABLE metadata (name, value); CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);
        INSERT INTO metadata VALUES ('encoding', 'terrarium'), ('bounds', '11,47,12,48'), ('maxzoom', 'many'), ('scheme', 'tms')";
    database.execute_batch(schema).unwrap();
    database
        .execute("INSERT INTO tiles VALUES (11, ?, ?, ?)", (tile().x(), 2047 - tile().y(), &file))
        .unwrap();
    assert_height(&mbtiles, PLACE, 0.005);

    let writer = pmtiles::PmTilesWriter::new(pmtiles::TileType::Png)
        .min_zoom(11)
        .max_zoom(11)
        .metadata(r#"{"encoding": "terrarium"}"#);
    let mut writer = writer.create(File::create(&pmtiles).unwrap()).unwrap();
    writer.add_tile(pmtiles::TileCoord::new(11, tile().x(), tile().y()).unwrap(), &file).unwrap();
    writer.finalize().unwrap();
    assert_height(&pmtiles, PLACE, 0.005);
}

#[test]
fn hgt_zipped_or_not() {
    let sample = |i: i32| {
        height_m(LonLat::new(
            11.0 + f64::from(i % 1201) / 1200.0,
            48.0 - f64::from(i / 1201) / 1200.0,
        ))
    };
    let bytes = Vec::from_iter((0..1201 * 1201).flat_map(|i| {
        if i == 600 * 1201 + 600 { i16::MIN } else { sample(i).round() as i16 }.to_be_bytes()
    }));
    let folder = tempfile::tempdir().unwrap();
    let [plain, zipped] =
        ["n47e011.HGT", "N47E011.SRTMGL3.hgt.zip"].map(|name| folder.path().join(name));
    std::fs::write(&plain, &bytes).unwrap();
    let mut archive = zip::ZipWriter::new(File::create(&zipped).unwrap());
    archive.start_file("N47E011.hgt", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&bytes).unwrap();
    archive.finish().unwrap();
    for path in [plain, zipped] {
        assert_height(&path, PLACE, 0.5);
        assert_eq!(open(&[&path]).true_heights_m(&[LonLat::new(11.5, 47.5)]).unwrap(), [None]);
    }
}

#[test]
fn a_folder_of_geotiffs_has_no_seam() {
    for is_point in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        for i in 0..25 {
            let corner = [11.0 + 0.1 * f64::from(i % 5), 47.5 - 0.1 * f64::from(i / 5)];
            write_geotiff(
                &folder.path().join(format!("{i}.tif")),
                corner,
                0.001,
                is_point,
                height_m,
            );
        }
        for place in [PLACE, LonLat::new(11.3, 47.27), LonLat::new(11.2997, 47.2003)] {
            assert_height(folder.path(), place, 0.01);
        }
    }
}

#[test]
fn a_stack_keeps_the_upper_heights_and_has_no_cliff() {
    let folder = tempfile::tempdir().unwrap();
    let [lidar, global] = ["lidar.tif", "global.tif"].map(|name| folder.path().join(name));
    write_geotiff(&lidar, [11.39, 47.28], 0.000_05, false, |_| 530.0);
    write_geotiff(&global, [11.35, 47.32], 0.001, false, |_| 500.0);
    // Eastwards over the lidar's edge at 11.395, in steps of 4 m.
    let places = Vec::from_iter(
        (0..200).map(|step| LonLat::new(11.394 + 0.000_05 * f64::from(step), 47.2775)),
    );
    let heights_m = Vec::from_iter(
        open(&[&lidar, &global]).true_heights_m(&places).unwrap().into_iter().flatten(),
    );
    assert!(
        heights_m[..20].iter().all(|height_m| (height_m - 530.0).abs() < 0.01)
            && heights_m[199] == 500.0
    );
    assert!(heights_m.array_windows().all(|[a, b]| (a - b).abs() < 2.0), "{heights_m:?}");
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for (name, cause) in [
        ("a.tif", "GeoTIFF"),
        ("N47E011.hgt", "1201"),
        ("a.pmtiles", "PMTiles"),
        ("a.mbtiles", "MBTiles"),
    ] {
        std::fs::write(folder.path().join(name), [7; 999]).unwrap();
        let error = open_dem(&SourceSpec::new(folder.path().join(name).to_str().unwrap()))
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
    write_geotiff(&folder.path().join("b.tif"), [11.0, 47.0], 0.001, false, height_m);
    let mut spec = SourceSpec::new(folder.path().join("b.tif").to_str().unwrap());
    spec.defaults.crs = Some("EPSG:1".into());
    assert!(open_dem(&spec).err().unwrap().to_string().contains("`EPSG:1` is not known"));
}

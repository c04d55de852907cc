//! Pixels and image files to metres.

use hypso_elevation::tilecover::HeightRange;
use hypso_elevation::{Encoding, Grid};
use proptest::prelude::*;

fn height_m(pixel: &[u8], encoding: Encoding) -> Option<f32> {
    Grid::from_pixels(pixel, 1, encoding).unwrap().height_m([0.5, 0.5])
}

#[test]
fn each_encoding_gives_its_published_values() {
    assert_eq!(height_m(&[1, 134, 160], Encoding::Mapbox), Some(0.0));
    assert_eq!(height_m(&[1, 173, 176, 255], Encoding::Mapbox), Some(1000.0));
    assert_eq!(height_m(&[137, 219, 68], Encoding::Terrarium), Some(2523.0 + 68.0 / 256.0));
    assert_eq!(height_m(&[0, 39, 16], Encoding::Gsi), Some(100.0));
    assert_eq!(height_m(&[255, 255, 156], Encoding::Gsi), Some(-1.0));
    let lidar = Encoding::Custom { factors_m: [655.36, 2.56, 0.01], base_shift_m: 100.0 };
    assert!((height_m(&[0, 39, 17], lidar).unwrap() - 0.01).abs() < 1e-5);
}

#[test]
fn no_data_is_unknown_and_not_an_abyss() {
    assert_eq!(height_m(&[1, 173, 176, 0], Encoding::Mapbox), None);
    assert_eq!(height_m(&[0, 0, 0], Encoding::Mapbox), None);
    assert_eq!(height_m(&[0, 0, 0], Encoding::Terrarium), None);
    assert_eq!(height_m(&[128, 0, 0], Encoding::Gsi), None);

    let holed = Grid::new(2, vec![500.0, f32::NAN, 500.0, f32::INFINITY]).unwrap();
    assert_eq!(holed.height_range(), Some(HeightRange::new(500.0, 500.0)));
    assert_eq!([0.49, 0.51].map(|u| holed.height_m([u, 0.5])), [Some(500.0), None]);
}

#[test]
fn a_border_is_left_out() {
    for border in [1, 2] {
        let side = 8 + 2 * border;
        let pixels: Vec<_> = (0..side * side).flat_map(|i| [128, (i % side) as u8, 0]).collect();
        let grid = Grid::from_pixels(&pixels, side, Encoding::Terrarium).unwrap();
        assert_eq!((grid.side(), grid.heights_m()[0]), (8, border as f32));
    }
}

#[test]
fn bad_shapes_and_encodings_are_named() {
    let error = |result: Result<Grid, _>| format!("{}", result.unwrap_err());
    assert_eq!(error(Grid::new(2, vec![0.0; 3])), "a grid of side 2 cannot be made of 3 values");
    assert!(error(Grid::from_pixels(&[0; 147], 7, Encoding::Mapbox)).ends_with("this is 7x7"));
    assert!(error(Grid::from_pixels(&[], 0, Encoding::Mapbox)).ends_with("this is 0x0"));
    assert!(error(Grid::from_pixels(&[130, 0, 0], 1, Encoding::Mapbox)).contains("wrong encoding"));
    assert!(error(Grid::from_pixels(&[1, 173, 0], 1, Encoding::Terrarium)).contains("`terrarium`"));
}

#[cfg(all(feature = "png", feature = "webp"))]
mod files {
    use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

    use super::*;

    fn save(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut file = std::io::Cursor::new(Vec::new());
        image.into().write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    fn ramp() -> DynamicImage {
        RgbImage::from_fn(16, 16, |x, y| Rgb([128, (16 * y + x) as u8, 128])).into()
    }

    #[test]
    fn png_and_webp_with_or_without_alpha_give_the_same_heights() {
        let expected_m: Vec<_> = (0..256).map(|i| i as f32 + 0.5).collect();
        for format in [ImageFormat::Png, ImageFormat::WebP] {
            for file in [save(ramp(), format), save(ramp().into_rgba8(), format)] {
                assert_eq!(
                    Grid::decode(&file, Encoding::Terrarium).unwrap().heights_m(),
                    expected_m
                );
            }
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let error = |file: &[u8]| Grid::decode(file, Encoding::Terrarium).unwrap_err().to_string();
        assert_eq!(error(b""), "it is empty");
        assert_eq!(error(b"<html>Not found</html>"), "it is not a PNG or WebP image");
        assert!(error(b"\xff\xd8\xff\xe0").contains("JPEG"));
        assert!(error(b"RIFF\0\0\0\0WEBPICCP\x01\0\0\0a\0VP8 \0\0\0\0").contains("lossy"));
        assert!(error(&save(ramp().into_luma16(), ImageFormat::Png)).contains("16 bits"));
        assert!(error(&save(RgbImage::new(16, 8), ImageFormat::Png)).contains("16x8"));
        for format in [ImageFormat::Png, ImageFormat::WebP] {
            let file = save(ramp(), format);
            assert!(error(&file[..file.len() / 2]).contains("truncated"));
        }
    }
}

proptest! {
    #[test]
    fn simd_agrees_with_the_formula(
        side in prop::sample::select(vec![1, 2, 4, 8, 16_u32]), channels in 3..=4_usize,
        bytes in prop::collection::vec(any::<u8>(), 1024),
    ) {
        let mut pixels = bytes[..side.pow(2) as usize * channels].to_vec();
        pixels[0] = 2;
        pixels[channels - 1] |= 1;
        let grid = Grid::from_pixels(&pixels, side, Encoding::Mapbox).unwrap();
        for (pixel, &height_m) in pixels.chunks(channels).zip(grid.heights_m()) {
            let code = u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]);
            if code == 0 || pixel.get(3) == Some(&0) {
                prop_assert!(height_m.is_nan());
            } else {
                prop_assert_eq!(height_m, ((f64::from(code) - 100_000.0) / 10.0) as f32);
            }
        }
    }
}

#[test]
fn a_plane_has_one_height_whether_its_tile_is_plain_padded_or_sampled_at_corners() {
    for (side, cells, first) in [
        (256_u32, 256.0, 0.5),
        (257, 256.0, 0.0),
        (258, 256.0, -0.5),
        (512, 512.0, 0.5),
        (514, 512.0, -0.5),
    ] {
        let pixels = (0..side * side).flat_map(|i| {
            let [u, v] = [i % side, i / side].map(|index| (f64::from(index) + first) / cells);
            (((33_000.0 + 1_024.0 * u + 512.0 * v) * 256.0) as u32)
                .to_be_bytes()
                .into_iter()
                .skip(1)
        });
        let grid = Grid::from_pixels(&Vec::from_iter(pixels), side, Encoding::Terrarium).unwrap();
        assert_eq!(grid.height_m([0.25, 0.75]), Some(232.0 + 256.0 + 384.0), "{side}");
    }
}

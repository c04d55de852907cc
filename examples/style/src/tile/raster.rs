use std::io::Cursor;

use hypso_render::tilecover::TileId;
use image::{ImageReader, Limits, RgbaImage};

/// The widest image: what every adapter can hold.
pub(crate) const MAX_IMAGE_PX: u32 = 4096;

/// A picture of one tile.
#[derive(Debug)]
pub struct RasterTile {
    /// The ground that it shows.
    pub id: TileId,
    /// Tells it from every other tile.
    pub serial: u64,
    /// With premultiplied alpha.
    pub image: RgbaImage,
}

impl RasterTile {
    /// Decodes a PNG, JPEG or WebP file.
    pub fn decode(id: TileId, file: &[u8]) -> Result<Self, String> {
        Ok(Self::new(id, decode_image(file)?))
    }

    pub(crate) fn new(id: TileId, image: RgbaImage) -> Self {
        Self { id, serial: super::next_serial(), image }
    }
}

/// An image file's pixels, with premultiplied alpha.
pub(crate) fn decode_image(file: &[u8]) -> Result<RgbaImage, String> {
    let format = image::guess_format(file).map_err(|_| "it is not a PNG, JPEG or WebP image")?;
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(file), format), Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_IMAGE_PX), Some(MAX_IMAGE_PX));
    reader.limits(limits);
    let mut image = reader
        .decode()
        .map_err(|cause| format!("the image cannot be read ({cause})"))?
        .into_rgba8();
    for pixel in image.pixels_mut().filter(|pixel| pixel[3] < u8::MAX) {
        let alpha = u16::from(pixel[3]);
        pixel.0[..3]
            .iter_mut()
            .for_each(|byte| *byte = ((u16::from(*byte) * alpha + 127) / 255) as u8);
    }
    Ok(image)
}

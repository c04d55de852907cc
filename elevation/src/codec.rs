use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::grid::border_px;
use crate::{Encoding, Grid, GridError};

impl Grid {
    /// Decodes a PNG or WebP file. Gamma and colour profiles are ignored, as they must be.
    pub fn decode(file: &[u8], encoding: Encoding) -> Result<Self, GridError> {
        let format = match image::guess_format(file) {
            Ok(ImageFormat::WebP) if is_lossy_webp(file) => {
                return Err(refusal("it is a lossy WebP, which garbles heights"));
            }
            Ok(format @ (ImageFormat::Png | ImageFormat::WebP)) => format,
            Ok(ImageFormat::Jpeg) => return Err(refusal("it is a JPEG, which garbles heights")),
            _ if file.is_empty() => return Err(refusal("it is empty")),
            _ => return Err(refusal("it is not a PNG or WebP image")),
        };
        let damaged = |error: ImageError| match error {
            ImageError::Unsupported(cause) => GridError::Image(cause.to_string()),
            cause => GridError::Image(format!("the image is truncated or damaged ({cause})")),
        };
        let reader = ImageReader::with_format(Cursor::new(file), format);
        let decoder = reader.into_decoder().map_err(damaged)?;

        // Checked before decoding, so that a huge image is refused at once.
        let (width, height) = decoder.dimensions();
        border_px(width, height)?;
        let color = decoder.color_type();
        if color.bytes_per_pixel() != color.channel_count() {
            return Err(refusal("it has 16 bits a channel, but DEM encodings use 8"));
        }
        let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
        let pixels = match color {
            ColorType::Rgb8 => image.into_bytes(),
            _ => image.into_rgba8().into_raw(),
        };
        Self::from_pixels(&pixels, width, encoding)
    }
}

/// Whether any of its chunks is a lossy picture.
fn is_lossy_webp(file: &[u8]) -> bool {
    fn after(chunk: &[u8]) -> Option<&[u8]> {
        let length = u32::from_le_bytes(*chunk.get(4..)?.first_chunk()?) as usize;
        chunk.get(8..)?.get(length..)?.get(length % 2..)
    }
    std::iter::successors(file.get(12..), |chunk| after(chunk))
        .any(|chunk| chunk.starts_with(b"VP8 "))
}

fn refusal(cause: &str) -> GridError {
    GridError::Image(cause.to_owned())
}

//! Writing files, whole or not at all.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, RgbImage, RgbaImage};

use crate::args::usage;

/// The format that a picture's extension asks for.
pub fn picture_format(path: &Path) -> Result<ImageFormat> {
    match ImageFormat::from_path(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => Ok(format),
        _ => Err(usage(format!(
            "{}: a picture's name must end in .png, .jpg or .webp",
            path.display()
        ))),
    }
}

pub fn save_picture(picture: RgbaImage, path: &Path) -> Result<()> {
    let format = picture_format(path)?;
    let is_opaque = picture.pixels().all(|pixel| pixel[3] == u8::MAX);
    let picture = if is_opaque || format == ImageFormat::Jpeg {
        DynamicImage::from(on_white(&picture))
    } else {
        picture.into()
    };
    write_whole(path, |file| match format {
        ImageFormat::Jpeg => {
            Ok(picture.write_with_encoder(JpegEncoder::new_with_quality(file, 92))?)
        }
        _ => Ok(picture.write_to(file, format)?),
    })
}

fn on_white(picture: &RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(u32::from);
        [red, green, blue].map(|byte| (255 - (255 - byte) * alpha / 255) as u8).into()
    })
}

/// Writes beside `path` and then renames, so that a failure leaves any old file as it was.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&std::fs::File>) -> Result<()>,
) -> Result<()> {
    let attempt = || {
        // Replacing a link would leave the file that it points to out of date.
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let folder = path.parent().unwrap_or(Path::new("."));
        // Unlike a private temporary file, this gets the usual permissions.
        let draft =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut writer = BufWriter::new(draft.as_file());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        // A full disk can show itself only now.
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|error| anyhow::Error::from(error.error))
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

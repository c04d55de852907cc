use std::collections::BTreeMap;

use hypso_render::Color;
use hypso_source::{Error, Location};
use image::{GenericImageView, RgbaImage};
use serde::Deserialize;

use crate::tile::{MAX_IMAGE_PX, decode_image};

/// A style's icons and patterns, on one sheet.
#[derive(Clone, Debug, Default)]
pub struct Sprite {
    /// With premultiplied alpha.
    pub(crate) sheet: RgbaImage,
    pub(crate) images: BTreeMap<String, SpriteImage>,
}

/// Where one image lies on the sheet.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SpriteImage {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) width: u32,
    pub(crate) height: u32,
    #[serde(default = "crate::style::one")]
    pub(crate) pixel_ratio: f32,
    /// Whether its alpha is a distance field, to be coloured by the style.
    #[serde(default)]
    pub(crate) sdf: bool,
}

/// One of a style's sprites.
#[derive(Clone, Debug, PartialEq)]
pub struct SpriteSpec {
    pub(crate) base: Location,
    pub(crate) url: String,
    /// What the names of its images start with.
    pub(crate) prefix: String,
}

impl Sprite {
    /// Adds a sprite under those that it has. It takes the one of double density if there is one,
    /// because near ground enlarges patterns.
    pub fn add(&mut self, spec: &SpriteSpec) -> Result<(), Error> {
        let (path, query) = spec.url.split_at(spec.url.find('?').unwrap_or(spec.url.len()));
        let file = |suffix: &str| spec.base.join(&format!("{path}{suffix}{query}"));
        let (suffix, bytes) = match file("@2x.png")?.read_if_present() {
            Ok(Some(bytes)) => ("@2x", bytes),
            _ => ("", file(".png")?.read()?),
        };
        let (png, index) = (file(&format!("{suffix}.png"))?, file(&format!("{suffix}.json"))?);
        let images: BTreeMap<String, SpriteImage> = index.read_json("a sprite's index")?;
        let added = decode_image(&bytes).map_err(|cause| Error::new(&png, cause))?;

        let top = self.sheet.height();
        if top + added.height() > MAX_IMAGE_PX {
            return Err(Error::new(
                &png,
                format_args!("the style's sprites are over {MAX_IMAGE_PX} px tall together"),
            ));
        }
        let fits = |start: u32, len: u32, most: u32| len > 0 && start.saturating_add(len) <= most;
        for (name, image) in images {
            if fits(image.x, image.width, added.width())
                && fits(image.y, image.height, added.height())
                && image.pixel_ratio > 0.0
            {
                self.images.insert(
                    format!("{}{name}", spec.prefix),
                    SpriteImage { y: top + image.y, ..image },
                );
            }
        }
        let mut sheet = RgbaImage::new(self.sheet.width().max(added.width()), top + added.height());
        image::imageops::replace(&mut sheet, &self.sheet, 0, 0);
        image::imageops::replace(&mut sheet, &added, 0, top.into());
        self.sheet = sheet;
        Ok(())
    }

    /// Every image, with premultiplied alpha.
    pub fn sheet(&self) -> &RgbaImage {
        &self.sheet
    }

    /// What an image looks like from far away.
    pub(crate) fn mean_color(&self, image: &SpriteImage) -> Color {
        let view = self.sheet.view(image.x, image.y, image.width, image.height);
        let sums = view.pixels().fold([0.0; 4], |sums, (.., pixel)| {
            std::array::from_fn(|i| sums[i] + f32::from(pixel[i]))
        });
        Color(sums).faded(1.0 / (255.0 * (image.width * image.height) as f32))
    }
}

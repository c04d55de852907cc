use hypso_tilecover::glam::DVec2;

use crate::CameraError;
use crate::error::check;

/// The size of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    size_px: [u32; 2],
    pixel_ratio: f64,
}

impl Viewport {
    /// A picture of this many physical pixels, `pixel_ratio` of which make one logical pixel.
    pub fn new(width_px: u32, height_px: u32, pixel_ratio: f64) -> Result<Self, CameraError> {
        check("width", width_px.into(), 1.0..=32_768.0)?;
        check("height", height_px.into(), 1.0..=32_768.0)?;
        check("pixel ratio", pixel_ratio, 0.1..=16.0)?;
        Ok(Self { size_px: [width_px, height_px], pixel_ratio })
    }

    /// The width and height in physical pixels, which every pixel position counts in.
    pub fn size_px(&self) -> [u32; 2] {
        self.size_px
    }

    /// The physical pixels in a logical one. The zoom sets the world's size in logical pixels.
    pub fn pixel_ratio(&self) -> f64 {
        self.pixel_ratio
    }

    /// The middle of the picture.
    pub fn center_px(&self) -> DVec2 {
        0.5 * DVec2::from(self.size_px.map(f64::from))
    }
}

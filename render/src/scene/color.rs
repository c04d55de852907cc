/// Red, green, blue and alpha from 0 to 1, with alpha premultiplied.
///
/// The values are sRGB and blend as they are, as in MapLibre and CSS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// No colour.
    pub const TRANSPARENT: Self = Self([0.0; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0x000000);
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xffffff);

    /// The opaque colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
    }

    /// The alpha.
    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    /// This colour at `opacity` times its own.
    pub fn faded(self, opacity: f32) -> Self {
        Self(self.0.map(|channel| channel * opacity))
    }

    /// This colour laid over `below`.
    pub fn over(self, below: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + below.0[i] * (1.0 - self.alpha())))
    }

    /// The channels as bytes, still premultiplied.
    #[inline]
    pub fn to_bytes(self) -> [u8; 4] {
        self.0.map(|channel| (channel * 255.0 + 0.5) as u8)
    }
}

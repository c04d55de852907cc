/// The size and number of pages that fit a budget in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageBudget {
    /// The texels along a page's side.
    pub side_px: u32,
    /// How many pages there are.
    pub slots: usize,
}

impl PageBudget {
    /// The most pages: the layers that WebGPU promises a texture array.
    pub const MAX_SLOTS: usize = 256;

    /// The default budget for a picture of `size_px` physical pixels: 64 bytes for each, and from
    /// 96 MB to 1.5 GB.
    pub fn default_bytes([width, height]: [u32; 2]) -> u64 {
        (u64::from(width) * u64::from(height)).saturating_mul(64).clamp(96_000_000, 1_500_000_000)
    }

    /// Divides `budget_bytes` among pages of `texel_bytes`, masks included, and their mipmaps.
    ///
    /// Small pages follow the screen's density most closely, so pages grow only once a picture of
    /// `size_px` would run out of slots. They shrink once the budget holds too few to cover a view.
    pub fn new(budget_bytes: u64, texel_bytes: u32, size_px: [u32; 2]) -> Self {
        const TOO_FEW_SLOTS: u64 = 64;
        // A pitched view holds about four texels for each pixel, hidden and off-screen ones counted.
        let texels_wanted = 4 * u64::from(size_px[0]) * u64::from(size_px[1]);
        let texels = |side_px: u32| u64::from(side_px).pow(2);
        let slots =
            |side_px| budget_bytes / (texels(side_px) * u64::from(texel_bytes.max(1)) * 4 / 3);

        let mut side_px = 256;
        while side_px < 2048 && texels(side_px) * (Self::MAX_SLOTS as u64 * 3 / 4) < texels_wanted {
            side_px *= 2;
        }
        while side_px > 16 && slots(side_px) < TOO_FEW_SLOTS {
            side_px /= 2;
        }
        Self { side_px, slots: slots(side_px).clamp(2, Self::MAX_SLOTS as u64) as usize }
    }

    /// The most leaves that a cover may have. The other quarter of the slots keeps the previous
    /// generation, which stands in while a new one bakes.
    pub fn max_leaves(&self) -> usize {
        self.slots * 3 / 4
    }
}

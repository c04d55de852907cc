/// The distance fields of the glyphs in use, on shelves. It only ever grows.
#[derive(Debug, Default)]
pub struct GlyphAtlas {
    texels: Vec<u8>,
    /// Where the next glyph goes, on the last shelf.
    next: [usize; 2],
    glyphs: usize,
}

impl GlyphAtlas {
    /// The texels in a row.
    pub const WIDTH: usize = 2048;

    /// Room for about 9,000 ideographs.
    const MAX_ROWS: usize = 4096;

    /// Its rows, a byte to a texel.
    pub fn texels(&self) -> &[u8] {
        &self.texels
    }

    /// How many glyphs it holds: the cue to upload it again.
    pub fn glyph_count(&self) -> usize {
        self.glyphs
    }

    /// Returns the glyph's corner and size, or `None` if there is no room.
    pub(super) fn add(&mut self, bitmap: &[u8], width: usize) -> Option<[u16; 4]> {
        let height = bitmap.len().checked_div(width).filter(|_| width <= Self::WIDTH)?;
        if self.next[0] + width > Self::WIDTH {
            self.next = [0, self.texels.len() / Self::WIDTH];
        }
        let [left, top] = Some(self.next).filter(|[_, top]| top + height <= Self::MAX_ROWS)?;
        self.texels.resize(self.texels.len().max((top + height) * Self::WIDTH), 0);
        for (row, texels) in (top..).zip(bitmap.chunks_exact(width)) {
            self.texels[row * Self::WIDTH + left..][..width].copy_from_slice(texels);
        }
        (self.next[0], self.glyphs) = (left + width, self.glyphs + 1);
        Some([left, top, width, height].map(|texels| texels as u16))
    }
}

use std::sync::Arc;

use image::RgbaImage;

use crate::Sprite;

/// The texels in a strip.
pub(super) const STRIP_PX: usize = 256;

/// How many strips there is room for.
const STRIPS: u32 = 512;

pub(super) type Strip = [[u8; 4]; STRIP_PX];

/// The one texture that fills and lines read: strips for dashes and gradients, and under those the
/// sprite.
#[derive(Clone, Debug, Default)]
pub struct Atlas {
    pub(crate) sprite: Arc<Sprite>,
    strips: Vec<Strip>,
    /// How many times it has been emptied or given a sprite.
    generation: u64,
}

impl Atlas {
    /// The row at which the sprite starts.
    pub const SPRITE_ROW: u32 = STRIPS;

    /// The texture's width and height.
    pub fn size_px(&self) -> [u32; 2] {
        [self.sprite.sheet.width().max(STRIP_PX as u32), STRIPS + self.sprite.sheet.height()]
    }

    /// The sprite's sheet, with premultiplied alpha.
    pub fn sheet(&self) -> &RgbaImage {
        &self.sprite.sheet
    }

    /// The rows of 256 texels at the top. Within a generation, they are only added to.
    pub fn strips(&self) -> &[Strip] {
        &self.strips
    }

    /// Changes when the whole texture must be uploaded again.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub(super) fn set_sprite(&mut self, sprite: Arc<Sprite>) {
        (self.sprite, self.generation) = (sprite, self.generation + 1);
    }

    /// Empties the strips if half are taken. Call it only when no paint refers to any.
    pub(super) fn make_room(&mut self) {
        if self.strips.len() > STRIPS as usize / 2 {
            self.strips.clear();
            self.generation += 1;
        }
    }

    /// The row of `strip`, or `None` if there is no room for it.
    pub(super) fn row_of(&mut self, strip: &Strip) -> Option<usize> {
        let row = self.strips.iter().position(|other| other == strip).unwrap_or(self.strips.len());
        if row == self.strips.len() && row < STRIPS as usize {
            self.strips.push(*strip);
        }
        (row < self.strips.len()).then_some(row)
    }
}

/// One period of a dash pattern: the distance into the nearest dash, from -4 to 4 line widths.
pub(super) fn dash_strip(lengths: &[f32]) -> Strip {
    let period: f32 = lengths.iter().sum();
    let mut start = 0.0;
    let dashes = Vec::from_iter(lengths.chunks(2).map(|pair| {
        let dash = (start, start + pair[0]);
        start += pair.iter().sum::<f32>();
        dash
    }));
    std::array::from_fn(|texel| {
        let at = period * texel as f32 / (STRIP_PX - 1) as f32;
        let places = [at - period, at, at + period].into_iter();
        let depths =
            places.flat_map(|at| dashes.iter().map(move |(start, end)| (at - start).min(end - at)));
        [(depths.fold(f32::MIN, f32::max) * 32.0 + 128.5) as u8; 4]
    })
}

use ab_glyph::{Font, FontRef, PxScale, ScaleFont, point};
use hypso_render::Color;
use image::RgbaImage;

use crate::Viewport;

/// Some lines of text on a panel in a corner of the picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Caption {
    /// What it says. A tab starts a second column.
    pub text: String,
    /// Where it is.
    pub corner: Corner,
    /// The height of a line, in physical pixels.
    pub line_px: f32,
    /// The text's colour.
    pub ink: Color,
    /// The panel's colour.
    pub paper: Color,
}

/// A corner of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

/// The widest and tallest panel.
const MAX_SIDE_PX: f32 = 4096.0;

fn font() -> FontRef<'static> {
    hypso_style::bundled_font("Regular")
}

impl Caption {
    /// Dark text on a pale panel, wrapped to the picture's width.
    pub fn new(text: &str, corner: Corner, viewport: Viewport) -> Self {
        Self::wrapped(text, corner, 17.0 * viewport.pixel_ratio() as f32, viewport)
    }

    /// Credits in small print, at the bottom right. They take two lines at most, and get smaller if
    /// they must.
    pub fn attribution(text: &str, viewport: Viewport) -> Self {
        let sized = |line_px: f32| {
            Self::wrapped(
                text,
                Corner::BottomRight,
                line_px * viewport.pixel_ratio() as f32,
                viewport,
            )
        };
        let fits = |caption: &Self| {
            caption.text.lines().count() as f32 * caption.line_px
                <= (30.0 * viewport.pixel_ratio() as f32).min(39.0).max(caption.line_px)
        };
        let mut caption =
            [14.0, 12.0, 10.0].into_iter().map(sized).find(fits).unwrap_or_else(|| sized(10.0));
        caption.text = caption.text.lines().take(3).collect::<Vec<_>>().join("\n");
        caption
    }

    fn wrapped(text: &str, corner: Corner, line_px: f32, viewport: Viewport) -> Self {
        let mut caption = Self {
            text: String::new(),
            corner,
            line_px,
            ink: Color::hex(0x202428),
            paper: Color::WHITE.faded(0.72),
        };
        let (most_px, mut lines) = (viewport.size_px()[0] as f32 - line_px, Vec::new());
        for paragraph in text.lines() {
            lines.push(String::new());
            for word in paragraph.split_inclusive(' ') {
                match lines.last_mut() {
                    Some(line)
                        if line.is_empty()
                            || caption.width_px(line) + caption.width_px(word) <= most_px =>
                    {
                        *line += word
                    }
                    _ => lines.push(word.to_owned()),
                }
            }
        }
        caption.text = lines.join("\n");
        caption
    }

    fn width_px(&self, text: &str) -> f32 {
        let font = font().into_scaled(PxScale::from(self.line_px));
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// The panel, with premultiplied alpha.
    pub fn picture(&self) -> RgbaImage {
        let (font, margin_px) =
            (font().into_scaled(PxScale::from(self.line_px)), (0.35 * self.line_px).round());
        let columns = self.text.lines().filter_map(|line| line.split_once('\t'));
        let tab_px =
            columns.map(|(first, _)| self.width_px(first)).fold(0.0, f32::max) + self.line_px;
        let (mut glyphs, mut size_px) = (Vec::new(), [0.0_f32; 2]);
        for line in self.text.lines() {
            let mut pen_px = margin_px;
            for letter in line.trim_end().chars() {
                if letter == '\t' {
                    pen_px = margin_px + tab_px;
                    continue;
                }
                let id = font.glyph_id(letter);
                glyphs.extend(font.outline_glyph(id.with_scale_and_position(
                    font.scale,
                    point(pen_px, (size_px[1] + font.ascent()).round()),
                )));
                pen_px += font.h_advance(id);
            }
            size_px = [size_px[0].max(pen_px + margin_px), size_px[1] + self.line_px];
        }

        let [width, height] = size_px.map(|side| side.ceil().clamp(1.0, MAX_SIDE_PX) as u32);
        let mut picture = RgbaImage::from_pixel(width, height, self.paper.to_bytes().into());
        for glyph in glyphs {
            let corner = glyph.px_bounds().min;
            glyph.draw(|x, y, coverage| {
                if let Some(pixel) = picture.get_pixel_mut_checked(
                    x.wrapping_add_signed(corner.x as i32),
                    y.wrapping_add_signed(corner.y as i32),
                ) {
                    let below = Color(pixel.0.map(|byte| f32::from(byte) / 255.0));
                    *pixel = self.ink.faded(coverage.min(1.0)).over(below).to_bytes().into();
                }
            });
        }
        picture
    }
}

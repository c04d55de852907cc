use std::borrow::Cow;

use hypso_render::Color;
use hypso_render::tilecover::glam::Vec2;
use maplibre_expr::Value;
use unicode_bidi::ParagraphBidiInfo;

use super::fonts::Glyph;
use super::wrap::wrap;
use super::{EM_PX, Fonts};
use crate::Values;
use crate::values::color_of;

/// Longer texts are cut here. No map label comes near it.
const MAX_LETTERS: usize = 512;

/// A glyph or an icon, in its part's own pixels from the anchor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) corner_px: Vec2,
    pub(super) size_px: Vec2,
    pub(super) texels: [u16; 4],
    /// Replaces the layer's.
    pub(super) color: Option<[u8; 4]>,
}

/// A text, laid out round its own middle.
#[derive(Debug, Default)]
pub(super) struct Text {
    /// In the order of writing.
    pub(super) plain: String,
    pub(super) pieces: Vec<Piece>,
    pub(super) size_px: Vec2,
}

#[derive(Clone, Copy)]
struct Letter {
    letter: char,
    glyph: Option<Glyph>,
    scale: f32,
    color: Option<Color>,
}

impl Text {
    /// Lays out `text-field`. `justify` is 0 for left and 1 for right.
    pub(super) fn new(values: &Values<'_>, fonts: &Fonts, wraps: bool, justify: f32) -> Self {
        let (plain, letters) = letters(values, fonts);
        let spacing_px = values.number("text-letter-spacing") * EM_PX;
        // Spacing would part letters that are joined.
        let spacing_px = if plain.chars().any(is_arabic) { 0.0 } else { spacing_px };
        let advance_px = |letter: &Letter| {
            letter.glyph.map_or(0.0, |glyph| glyph.advance_px * letter.scale + spacing_px)
        };
        let max_px = Some(values.number("text-max-width") * EM_PX)
            .filter(|&px| wraps && px > 0.0)
            .unwrap_or(f32::MAX);

        let (mut text, mut lines) = (Self { plain, ..Self::default() }, Vec::new());
        for paragraph in letters.split(|letter| wraps && letter.letter == '\n') {
            let advances =
                Vec::from_iter(paragraph.iter().map(|letter| (letter.letter, advance_px(letter))));
            for line in wrap(&advances, max_px) {
                let line = &paragraph[line];
                let line = &line[..line
                    .iter()
                    .rposition(|letter| letter.letter != ' ')
                    .map_or(0, |last| last + 1)];
                let tallest =
                    line.iter().map(|letter| letter.scale).reduce(f32::max).unwrap_or(1.0);
                let (height_px, first) =
                    (values.number("text-line-height") * EM_PX * tallest, text.pieces.len());
                let mut pen_px = Vec2::new(0.0, text.size_px.y + 0.5 * height_px);
                for letter in left_to_right(line, fonts, || values.fonts()).iter() {
                    text.pieces.extend(letter.piece(pen_px, tallest));
                    pen_px.x += advance_px(letter);
                }
                lines.push((first..text.pieces.len(), pen_px.x - spacing_px));
                text.size_px = Vec2::new(
                    text.size_px.x.max(pen_px.x - spacing_px),
                    text.size_px.y + height_px,
                );
            }
        }
        for (pieces, width_px) in lines {
            let shift_px = Vec2::X * justify * (text.size_px.x - width_px) - 0.5 * text.size_px;
            text.pieces[pieces].iter_mut().for_each(|piece| piece.corner_px += shift_px);
        }
        text
    }
}

impl Letter {
    fn piece(&self, pen_px: Vec2, tallest: f32) -> Option<Piece> {
        const BASELINE_PX: f32 = 9.0;
        let Glyph { corner_px, texels, .. } = self.glyph.filter(|glyph| glyph.texels[2] > 0)?;
        Some(Piece {
            corner_px: pen_px
                + corner_px * self.scale
                + Vec2::Y * BASELINE_PX * (tallest - self.scale),
            size_px: Vec2::new(texels[2].into(), texels[3].into()) * self.scale,
            texels,
            color: self.color.map(Color::to_bytes),
        })
    }
}

/// The text as it is written, and its letters with Arabic ones in their joined forms.
fn letters(values: &Values<'_>, fonts: &Fonts) -> (String, Vec<Letter>) {
    let Value::Formatted(sections) = values.get("text-field") else { return Default::default() };
    let (mut plain, mut letters) = (String::new(), Vec::new());
    for section in sections.into_iter().filter(|section| !section.text.is_empty()) {
        let text = String::from_iter(
            section.text.chars().take(MAX_LETTERS - letters.len().min(MAX_LETTERS)),
        );
        let text = match &*values.text("text-transform") {
            "uppercase" => text.to_uppercase(),
            "lowercase" => text.to_lowercase(),
            _ => text,
        };
        plain += &text;
        let joined =
            if text.chars().any(is_arabic) { ar_reshaper::reshape_line(&text) } else { text };
        let stack = section.font_stack.unwrap_or_else(|| values.fonts());
        let (scale, color) = (
            section.scale.unwrap_or(1.0) as f32,
            section.text_color.map(|color| color_of(&Value::Color(color))),
        );
        let glyph =
            |letter: char| fonts.glyph(&stack, if letter.is_whitespace() { ' ' } else { letter });
        letters.extend(joined.chars().map(|letter| Letter {
            letter,
            glyph: glyph(letter),
            scale,
            color,
        }));
    }
    let is_ink = |letter: &Letter| !letter.letter.is_whitespace();
    letters.truncate(letters.iter().rposition(is_ink).map_or(0, |last| last + 1));
    letters.drain(..letters.iter().position(is_ink).unwrap_or(0));
    (plain.trim().to_owned(), letters)
}

fn is_arabic(letter: char) -> bool {
    matches!(letter, '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}')
}

/// One line's letters in the order in which they stand, by Unicode's bidirectional algorithm.
fn left_to_right<'a>(
    line: &'a [Letter],
    fonts: &Fonts,
    stack: impl Fn() -> String,
) -> Cow<'a, [Letter]> {
    const FIRST_RIGHT_TO_LEFT: char = '\u{590}';
    if line.iter().all(|letter| letter.letter < FIRST_RIGHT_TO_LEFT) {
        return line.into();
    }
    let text = String::from_iter(line.iter().map(|letter| letter.letter));
    let levels = ParagraphBidiInfo::new(&text, None).reordered_levels_per_char(0..text.len());
    let placed = |index: usize| {
        let mirror = "()[]{}<>".find(line[index].letter).filter(|_| levels[index].is_rtl());
        let mirrored = mirror.and_then(|at| fonts.glyph(&stack(), b")(][}{><"[at].into()));
        Letter { glyph: mirrored.or(line[index].glyph), ..line[index] }
    };
    ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(placed).collect()
}

#[test]
fn arabic_is_joined_and_reads_from_the_right() {
    let style = crate::Style::from_json(serde_json::json!({
        "version": 8,
        "sources": {"places": {"type": "geojson", "data": "unread"}},
        "layers": [{"id": "names", "type": "symbol", "source": "places", "layout": {"text-field": "باب 12"}}],
    }))
    .unwrap();
    let fonts = Fonts::open(style.fonts()).unwrap();
    let (_, written) = letters(&style.layers()[0].at_zoom(0.0), &fonts);
    let standing = String::from_iter(
        left_to_right(&written, &fonts, String::new).iter().map(|letter| letter.letter),
    );
    // From the right: an initial beh, a final alef and a lone beh.
    assert_eq!(standing, "12 \u{fe8f}\u{fe8e}\u{fe91}");
}

use std::collections::BTreeSet;

use ab_glyph::{Font, FontRef, FontVec, ScaleFont};
use hypso_render::tilecover::glam::Vec2;
use hypso_source::{Error, Location};
use parking_lot::{Mutex, MutexGuard};
use prost::Message;
use rustc_hash::FxHashMap;
use sdf_glyph_renderer::{BitmapGlyph, clamp_to_u8};

use super::{EM_PX, GlyphAtlas};

/// The texels of distance field round each glyph.
const BUFFER: u32 = 3;

/// Font stacks whose names start with this never come from a style's `glyphs`.
const OWN_PREFIX: &str = "hypso ";

/// Where a style's letters come from.
#[derive(Clone, Debug, PartialEq)]
pub struct FontSpec {
    pub(crate) base: Location,
    /// The style's `glyphs`.
    pub(crate) template: Option<String>,
    /// A TrueType or OpenType file.
    pub(crate) file: Option<Location>,
}

/// Gives each letter from the style's `glyphs`, or else the user's font, or else the bundled one.
#[derive(Debug)]
pub struct Fonts {
    spec: FontSpec,
    users_font: Option<FontVec>,
    /// Held while a range is read, so the render thread never takes it.
    stacks: Mutex<FxHashMap<String, Stack>>,
    atlas: Mutex<GlyphAtlas>,
    faults: Mutex<(BTreeSet<String>, BTreeSet<char>)>,
}

#[derive(Debug, Default)]
struct Stack {
    glyphs: FxHashMap<char, Option<Glyph>>,
    /// `None` for one that cannot be read.
    ranges: FxHashMap<u32, Option<Vec<GlyphMessage>>>,
}

/// A letter in the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub(super) advance_px: f32,
    /// Its top left corner from the pen, which is in the middle of the line's height.
    pub(super) corner_px: Vec2,
    pub(super) texels: [u16; 4],
}

#[derive(Message)]
struct RangeMessage {
    #[prost(message, repeated, tag = "1")]
    stacks: Vec<StackMessage>,
}

#[derive(Message)]
struct StackMessage {
    #[prost(message, repeated, tag = "3")]
    glyphs: Vec<GlyphMessage>,
}

#[derive(Clone, Message)]
struct GlyphMessage {
    #[prost(uint32, tag = "1")]
    id: u32,
    #[prost(bytes = "vec", tag = "2")]
    bitmap: Vec<u8>,
    /// Without the buffer.
    #[prost(uint32, tag = "3")]
    width: u32,
    #[prost(sint32, tag = "5")]
    left: i32,
    /// Up from a line 26 px over the baseline.
    #[prost(sint32, tag = "6")]
    top: i32,
    #[prost(uint32, tag = "7")]
    advance: u32,
}

/// Noto Sans, bold or italic if `name` says so.
pub fn bundled_font(name: &str) -> FontRef<'static> {
    let file = match (name.contains("Bold"), name.contains("Italic")) {
        (true, _) => notosans::BOLD_TTF,
        (_, true) => notosans::ITALIC_TTF,
        _ => notosans::REGULAR_TTF,
    };
    FontRef::try_from_slice(file).expect("the bundled font is valid")
}

impl Fonts {
    /// Reads the user's font, if there is one. Ranges of glyphs are read when they are needed.
    pub fn open(spec: FontSpec) -> Result<Self, Error> {
        let read = |file: &Location| {
            FontVec::try_from_vec(file.read()?)
                .map_err(|_| Error::new(file, "it is not a TrueType or OpenType font"))
        };
        let (stacks, atlas, faults) = Default::default();
        Ok(Self {
            users_font: spec.file.as_ref().map(read).transpose()?,
            spec,
            stacks,
            atlas,
            faults,
        })
    }

    /// What it was opened from.
    pub fn spec(&self) -> &FontSpec {
        &self.spec
    }

    /// The glyphs that have been used so far.
    pub fn atlas(&self) -> MutexGuard<'_, GlyphAtlas> {
        self.atlas.lock()
    }

    /// One line for each range that could not be read, and one for all the letters that no font has.
    pub fn warnings(&self) -> Vec<String> {
        let (faults, letters) = &*self.faults.lock();
        let some = String::from_iter(letters.iter().take(8));
        let lacking = (!letters.is_empty()).then(|| {
            format!(
                "{} letters are left out because no font has them, such as {some:?}",
                letters.len()
            )
        });
        faults.iter().cloned().chain(lacking).collect()
    }

    /// `stack` is font names with commas between them.
    pub(super) fn glyph(&self, stack: &str, letter: char) -> Option<Glyph> {
        let mut stacks = self.stacks.lock();
        if let Some(glyph) = stacks.get(stack).and_then(|known| known.glyphs.get(&letter)) {
            return *glyph;
        }
        let (known, first) =
            (stacks.entry(stack.to_owned()).or_default(), u32::from(letter) & !255);
        let range = known.ranges.entry(first).or_insert_with(|| self.read_range(stack, first));
        let served = range.iter().flatten().find(|glyph| glyph.id == u32::from(letter));
        let message = served.map(|glyph| (glyph.clone(), glyph.advance as f32));
        let message = message
            .or_else(|| rasterise(self.users_font.as_ref()?, letter))
            .or_else(|| rasterise(&bundled_font(stack), letter));
        let glyph = message.and_then(|(message, advance_px)| self.add(&message, advance_px));
        if glyph.is_none() && range.is_some() && letter.is_alphanumeric() {
            self.faults.lock().1.insert(letter);
        }
        *known.glyphs.entry(letter).or_insert(glyph)
    }

    fn add(&self, glyph: &GlyphMessage, advance_px: f32) -> Option<Glyph> {
        /// From the line that `top` counts from, down to the middle of the text's line.
        const TO_MIDDLE_PX: f32 = 17.0;
        let width = glyph.width.saturating_add(2 * BUFFER) as usize;
        let texels = if glyph.bitmap.is_empty() {
            [0; 4]
        } else {
            self.atlas().add(&glyph.bitmap, width)?
        };
        let corner_px =
            Vec2::new(glyph.left as f32, -(glyph.top as f32) - TO_MIDDLE_PX) - BUFFER as f32;
        Some(Glyph { advance_px, corner_px, texels })
    }

    /// A server joins a stack's fonts, but a folder has each by itself.
    fn read_range(&self, stack: &str, first: u32) -> Option<Vec<GlyphMessage>> {
        let Some(template) = self.spec.template.as_ref().filter(|_| !stack.starts_with(OWN_PREFIX))
        else {
            return Some(Vec::new());
        };
        let read = |name: &str| {
            // A tile's data can name a font, so a name must stay one part of a path.
            if name.contains(['/', '\\', ':', '?', '#', '%', '{'])
                || name.trim_matches(['.', ' ']).is_empty()
            {
                return Err(Error::new(format_args!("{name:?}"), "it is not a font's name"));
            }
            let url = template
                .replace("{fontstack}", name)
                .replace("{range}", &format!("{first}-{}", first + 255));
            let file = self.spec.base.join(&url)?;
            let range = RangeMessage::decode(&file.read()?[..])
                .map_err(|_| Error::new(&file, "it is not a range of glyphs"))?;
            Ok::<_, Error>(Vec::from_iter(range.stacks.into_iter().flat_map(|stack| stack.glyphs)))
        };
        let whole = read(stack).or_else(|fault| {
            let each =
                stack.split(',').filter(|name| *name != stack).filter_map(|name| read(name).ok());
            each.reduce(|all, more| [all, more].concat()).ok_or(fault)
        });
        whole.inspect_err(|fault| _ = self.faults.lock().0.insert(format!("glyphs: {fault}"))).ok()
    }
}

/// A letter as a glyph server would give it, and its unrounded advance.
fn rasterise(font: &impl Font, letter: char) -> Option<(GlyphMessage, f32)> {
    let id = Some(font.glyph_id(letter)).filter(|id| id.0 != 0)?;
    let font = font.as_scaled(EM_PX * font.height_unscaled() / font.units_per_em()?);
    let mut message = GlyphMessage::default();
    if let Some(outline) = font.outline_glyph(id.with_scale(font.scale)) {
        let bounds = Some(outline.px_bounds())
            .filter(|bounds| bounds.width().max(bounds.height()) < 20.0 * EM_PX)?;
        let (width, height) = (bounds.width() as usize, bounds.height() as usize);
        let mut alphas = vec![0; width * height];
        outline.draw(|x, y, coverage| {
            alphas[y as usize * width + x as usize] = (255.0 * coverage) as u8
        });
        let field = BitmapGlyph::from_unbuffered(&alphas, width, height, BUFFER as usize)
            .ok()?
            .render_sdf(8);
        (message.bitmap, message.width) = (clamp_to_u8(&field, 0.25).ok()?, width as u32);
        (message.left, message.top) = (bounds.min.x as i32, -bounds.min.y as i32 - 26);
    }
    Some((message, font.h_advance(id)))
}

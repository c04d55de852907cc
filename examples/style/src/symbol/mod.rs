//! Symbol layers: shaped on loader threads, placed by `hypso-labels`, and drawn as quads.

mod anchors;
mod fonts;
mod glyph_atlas;
mod look;
mod quads;
mod recipe;
mod template;
mod text;
mod wrap;

pub use fonts::{FontSpec, Fonts, bundled_font};
pub use glyph_atlas::GlyphAtlas;
pub use look::Looks;
pub use quads::SymbolQuad;
pub use recipe::{SymbolRecipe, SymbolTile};
pub use template::Symbol;

/// The size that glyphs are made at. Text is laid out in these pixels, and scaled when it is drawn.
const EM_PX: f32 = 24.0;

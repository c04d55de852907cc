//! MapLibre styles for the example engine: read, checked, edited and evaluated. It needs no GPU.
//!
//! ```
//! use hypso_style::Style;
//!
//! let mut style = Style::from_json(serde_json::json!({
//!     "version": 8,
//!     "sources": {},
//!     "layers": [{"id": "land", "type": "background"}],
//! }))?;
//! style.set_property("land", "background-color", "red".into())?;
//! assert_eq!(style.layers()[0].at_zoom(10.0).color("background-color").0, [1.0, 0.0, 0.0, 1.0]);
//!
//! let error = style.set_property("land", "background-color", 7.into()).unwrap_err();
//! assert!(error.to_string().contains("layer `land`: `background-color`"));
//! # Ok::<(), hypso_source::Error>(())
//! ```

mod builtin;
#[cfg(test)]
mod conformance;
mod drape;
mod edit;
mod extrusion;
mod layer;
mod layer_kind;
mod property;
mod relief;
mod source;
mod sprite;
mod style;
mod symbol;
mod tile;
mod values;

pub use builtin::TrackLook;
pub use drape::{
    Atlas, DeckMesh, Heatmap, LayerPaint, LiveSegment, PageFrame, Paint, PaintedTile, Palette,
    Triangles, Vertex, own_altitude_segments,
};

pub use layer::Layer;
pub use layer_kind::LayerKind;
pub use source::{GeoSpec, Source};
pub use sprite::{Sprite, SpriteSpec};
pub use style::{Style, Terrain};
pub use symbol::{
    FontSpec, Fonts, GlyphAtlas, Looks, Symbol, SymbolQuad, SymbolRecipe, SymbolTile, bundled_font,
};
pub use tile::{GeoData, PickedFeature, RasterTile, Recipe, TileFeatures, VectorTile};
pub use values::Values;

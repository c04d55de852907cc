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
mod edit;
mod layer;
mod property;
mod relief;
mod source;
mod style;
mod values;

pub use layer::{Layer, LayerKind};
pub use source::Source;
pub use style::{Style, Terrain};
pub use values::Values;

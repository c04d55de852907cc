//! Fills, lines and heatmaps: their triangles, their paint, and their share of each page.

mod atlas;
mod circle;
mod deck;
mod heatmap;
mod live;
mod mesh;
mod page;
mod paint;
mod palette;
mod stroke;

pub use atlas::Atlas;
pub use deck::DeckMesh;
pub(crate) use deck::SpanLine;
pub use heatmap::Heatmap;
pub use live::{LiveSegment, own_altitude_segments};
pub(crate) use mesh::{Chunks, Mesh};
pub use mesh::{Triangles, Vertex};
pub use page::{LayerPaint, PageFrame, PaintedTile};
pub use paint::Paint;
pub use palette::Palette;
pub(crate) use stroke::Stroke;

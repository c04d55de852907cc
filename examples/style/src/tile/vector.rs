use std::ops::Range;
use std::sync::Arc;

use hypso_render::extrusion::Buildings;
use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::Vec2;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::drape::{Chunks, SpanLine, Triangles};

/// What a style draws of one tile of a vector or GeoJSON source. It holds no colours or widths, so
/// it serves every zoom.
#[derive(Debug)]
pub struct VectorTile {
    /// The ground that it describes.
    pub id: TileId,
    /// Tells it from every other tile.
    pub serial: u64,
    triangles: Mutex<Option<Triangles>>,
    triangle_bytes: usize,
    pub(crate) chunks: Chunks,
    pub(crate) classes: Vec<Class>,
    pub(crate) layers: FxHashMap<Arc<str>, LayerShapes>,
    pub(crate) spans: Vec<SpanLine>,
}

/// Shapes of one layer that are always painted alike.
#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) layer: Arc<str>,
    /// What the layer's paint reads of their features. `None` if it reads nothing.
    pub(crate) feature: Option<Box<maplibre_expr::Feature>>,
    pub(crate) is_outline: bool,
}

/// One layer's share of a tile.
#[derive(Debug, Default)]
pub(crate) struct LayerShapes {
    /// Of the tile: its fills or lines, and then its outlines. Other layers can have the same.
    pub(crate) chunks: [Range<usize>; 2],
    /// Of the tile.
    pub(crate) classes: Range<usize>,
    /// The greatest of its chunks.
    pub(crate) spread: f32,
    /// A live layer's lines, or the points of a heatmap or of circles, each with its class.
    pub(crate) paths: Vec<(u32, Vec<Vec2>)>,
    /// With the classes that their tags name. Those are many, and no page paints them.
    pub(crate) buildings: Option<(Arc<Buildings>, Vec<Class>)>,
}

impl VectorTile {
    pub(super) fn new(id: TileId) -> Self {
        let (triangles, triangle_bytes, chunks, classes, layers, spans) = Default::default();
        Self {
            id,
            serial: super::next_serial(),
            triangles,
            triangle_bytes,
            chunks,
            classes,
            layers,
            spans,
        }
    }

    pub(super) fn with_mesh(self, triangles: Triangles, chunks: Chunks) -> Self {
        let triangle_bytes =
            size_of_val(&triangles.vertices[..]) + size_of_val(&triangles.indices[..]);
        Self { triangles: Some(triangles).into(), triangle_bytes, chunks, ..self }
    }

    /// The triangles of every draped layer, to upload. It gives them once, and keeps no copy.
    pub fn take_triangles(&self) -> Option<Triangles> {
        self.triangles.lock().take()
    }

    /// Whether those are still to be taken.
    pub fn has_triangles(&self) -> bool {
        self.triangles.lock().is_some()
    }

    /// About how much memory it holds, here or on the GPU.
    pub fn bytes(&self) -> usize {
        let paths = self.layers.values().flat_map(|shapes| &shapes.paths);
        let buildings = self.layers.values().flat_map(|shapes| &shapes.buildings);
        let classes = self.classes.iter().chain(buildings.clone().flat_map(|(_, classes)| classes));
        self.triangle_bytes
            + size_of_val(&self.chunks.all[..])
            // Their triangles are in both places.
            + buildings.map(|(buildings, _)| 2 * buildings.bytes()).sum::<usize>()
            + 512 * classes.filter(|class| class.feature.is_some()).count()
            + self.spans.iter().map(|line| 128 + size_of_val(&line.points[..])).sum::<usize>()
            + paths.map(|(_, points)| 32 + size_of_val(&points[..])).sum::<usize>()
    }
}

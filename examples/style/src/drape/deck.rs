use std::sync::Arc;

use hypso_render::extrusion::{Decks, Piece, SpanKind};
use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Mesh, Paint, Palette, Stroke, Vertex};
use crate::tile::features::Part;
use crate::{Style, VectorTile};

/// A bridge or a tunnel in a tile, and each way in which the style's layers draw it.
#[derive(Debug)]
pub(crate) struct SpanLine {
    pub(crate) kind: SpanKind,
    /// World positions.
    pub(crate) points: Vec<DVec2>,
    /// Each with its class.
    pub(crate) strokes: Vec<(u32, Stroke)>,
}

/// The roads on all the decks of a frame, in the order of their layers.
#[derive(Debug, Default)]
pub struct DeckMesh {
    mesh: Mesh,
    /// For each vertex: its true height, and 1 on a bridge.
    pub lifts: Vec<[f32; 2]>,
    /// The world position that its vertices count from, in steps of [`UNIT`](Self::UNIT).
    pub origin: DVec2,
    /// For each of its own classes: a tile's index, and the class there.
    classes: Vec<(usize, u32)>,
}

impl VectorTile {
    /// The pieces of its bridges and tunnels in `part` of it. `index` is its place among the tiles
    /// that [`DeckMesh::new`] will be given.
    pub fn span_pieces(&self, part: TileId, index: u32) -> impl Iterator<Item = Piece> {
        let tags = (u64::from(index) << 32)..;
        self.spans.iter().zip(tags).flat_map(move |(line, tag)| {
            Piece::cut(line.kind, &line.points, part, self.id.z(), tag)
        })
    }
}

impl DeckMesh {
    /// What stands for a tile's width, in world units.
    pub const UNIT: f64 = 1.0 / 16_384.0;

    /// Strokes `decks`, whose pieces are of `tiles`.
    pub fn new(style: &Style, decks: &Decks, tiles: &[Arc<VectorTile>], origin: DVec2) -> Self {
        let ranks = FxHashMap::from_iter(style.layers().iter().map(|layer| &layer.id).zip(0..));
        let mut jobs = Vec::new();
        for (piece, line) in decks.iter() {
            let index = (piece.tag() >> 32) as usize;
            for &(class, stroke) in &tiles[index].spans[piece.tag() as u32 as usize].strokes {
                let rank = ranks.get(&tiles[index].classes[class as usize].layer);
                jobs.extend(rank.map(|rank| (rank, (index, class), stroke, piece.kind(), line)));
            }
        }
        jobs.sort_by_key(|job| job.0);

        let (mut deck, mut class_of) = (Self { origin, ..Self::default() }, FxHashMap::default());
        for (_, class, stroke, kind, line) in jobs {
            let class = *class_of.entry(class).or_insert_with(|| {
                deck.classes.push(class);
                deck.classes.len() as u32 - 1
            });
            let shift = hypso_render::tilecover::nearest_copy(line[0].truncate(), origin)
                - line[0].truncate()
                - origin;
            let points =
                line.iter().map(|point| ((point.truncate() + shift) / Self::UNIT).as_vec2());
            let part = Part { points: points.collect(), ..Part::default() };
            deck.mesh.add_line(&part, false, stroke, class);
            // Vertices come in the order of their points.
            let mut index = 0;
            for vertex in &deck.mesh.triangles.vertices[deck.lifts.len()..] {
                index += part.points[index..]
                    .iter()
                    .position(|point| point.to_array() == vertex.position)
                    .unwrap_or(0);
                deck.lifts.push([line[index].z as f32, f32::from(kind == SpanKind::Bridge)]);
            }
        }
        deck
    }

    /// Its vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.mesh.triangles.vertices
    }

    /// Three to a triangle.
    pub fn indices(&self) -> &[u32] {
        &self.mesh.triangles.indices
    }

    /// The paint of each of its classes.
    pub fn paints(
        &self,
        style: &Style,
        tiles: &[Arc<VectorTile>],
        palette: &mut Palette,
    ) -> Vec<Paint> {
        self.classes
            .iter()
            .map(|&(tile, class)| palette.paint(style, &tiles[tile]).paints[class as usize])
            .collect()
    }
}

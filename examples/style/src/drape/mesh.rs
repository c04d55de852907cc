use std::hash::Hasher;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_render::extrusion::Triangulator;
use hypso_render::tilecover::glam::Vec2;
use rustc_hash::FxHasher;

use crate::tile::features::Part;

/// Neighbouring shapes share a chunk while it stays under this many tile widths.
const CHUNK_WIDTH: f32 = 1.0 / 14.0;

/// A corner of a fill or of a line. Lines get their width in the vertex shader.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// With the tile's corners at `[0, 0]` and `[1, 1]`.
    pub position: [f32; 2],
    /// To the line's right, longer at a mitre. One half width is 4096.
    pub normal: [i16; 2],
    /// How far along its line it is, in tile widths, or as a share for a gradient.
    pub along: f32,
    /// From the lowest bits: 2 for the side plus 1, 3 for the cap plus 2, and then the class, counted
    /// from its layer's first. A cap is ±1 if square and ±2 if round.
    pub packed: u32,
}

/// Triangles, as the GPU takes them.
#[derive(Debug, Default)]
pub struct Triangles {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three to a triangle.
    pub indices: Vec<u32>,
}

/// Where in a tile its triangles are, so that a page draws only those that touch it.
#[derive(Debug, Default)]
pub(crate) struct Chunks {
    pub(crate) all: Vec<Chunk>,
    /// For each, the [`cells`] that its bounds touch. They lie apart so that a page scans them fast.
    pub(crate) cells: Vec<u32>,
}

/// Some triangles that are close together.
#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
    /// How many half widths a line's triangles reach past those bounds.
    pub(crate) spread: f32,
    /// Counted from its layer's first.
    pub(crate) class: u32,
    pub(crate) indices: Range<u32>,
    /// Of its shape, wherever in the mesh it lies.
    pub(crate) fingerprint: u64,
}

/// The triangles of all of a tile's draped layers, in the making.
#[derive(Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) triangles: Triangles,
    pub(crate) chunks: Vec<Chunk>,
    /// How many of those can grow no more.
    closed: usize,
    triangulator: Triangulator,
}

/// One bit for each of a tile's 16 columns that a box touches, and then one for each row.
pub(crate) fn cells(min: Vec2, max: Vec2) -> u32 {
    let bits = |min: f32, max: f32| {
        let (first, last) = (((16.0 * min) as u32).min(15), ((16.0 * max) as u32).min(15));
        (2_u32 << last).wrapping_sub(1 << first) & 0xffff
    };
    bits(min.x, max.x) | bits(min.y, max.y) << 16
}

impl Vertex {
    #[inline]
    pub(super) fn new(
        position: Vec2,
        normal: Vec2,
        along: f32,
        [side, cap]: [i32; 2],
        class: u32,
    ) -> Self {
        Self {
            position: position.into(),
            normal: [(normal.x * 4096.0) as i16, (normal.y * 4096.0) as i16],
            along,
            packed: (side + 1) as u32 | ((cap + 2) as u32) << 2 | class << 5,
        }
    }
}

impl Mesh {
    pub(crate) fn finish(mut self) -> (Triangles, Chunks) {
        self.triangles.vertices.shrink_to_fit();
        self.triangles.indices.shrink_to_fit();
        self.chunks.shrink_to_fit();
        let cells = self.chunks.iter().map(|chunk| cells(chunk.min, chunk.max)).collect();
        (self.triangles, Chunks { all: self.chunks, cells })
    }

    /// The chunks since the last call. Later triangles join none of them.
    pub(crate) fn close_chunks(&mut self) -> Range<usize> {
        std::mem::replace(&mut self.closed, self.chunks.len())..self.closed
    }

    /// Adds an outer ring with its holes.
    pub(crate) fn add_polygon(&mut self, rings: &[Part], class: u32) {
        let Triangles { vertices, indices } = &mut self.triangles;
        let corners = || rings.iter().map(|ring| ring.points.get(1..).unwrap_or_default());
        for ring in corners() {
            self.triangulator.add_ring(ring.iter().copied().zip(vertices.len() as u32..));
            vertices.extend(ring.iter().map(|&at| Vertex::new(at, Vec2::ZERO, 0.0, [0, 0], class)));
        }
        self.triangulator.fill(indices);
        self.end_shape(corners().flatten(), 0.0, class, 0);
    }

    /// Puts the newest triangles, which are round `points`, in a chunk. `manner` is a hash of all else
    /// that shapes them.
    pub(super) fn end_shape<'a>(
        &mut self,
        points: impl Iterator<Item = &'a Vec2>,
        spread: f32,
        class: u32,
        manner: u64,
    ) {
        let indices = self.chunks.last().map_or(0, |chunk| chunk.indices.end)
            ..self.triangles.indices.len() as u32;
        if indices.is_empty() {
            return;
        }
        let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let mut hasher = FxHasher::with_seed(manner as usize);
        points.for_each(|&point| {
            (min, max) = (min.min(point), max.max(point));
            hasher.write_u64(bytemuck::cast(point.to_array()));
        });
        match self.chunks[self.closed..].last_mut() {
            Some(last)
                if last.class == class
                    && (last.max.max(max) - last.min.min(min)).max_element() < CHUNK_WIDTH =>
            {
                hasher.write_u64(last.fingerprint);
                (last.min, last.max, last.spread) =
                    (last.min.min(min), last.max.max(max), last.spread.max(spread));
                (last.indices.end, last.fingerprint) = (indices.end, hasher.finish());
            }
            _ => self.chunks.push(Chunk {
                min,
                max,
                spread,
                class,
                indices,
                fingerprint: hasher.finish(),
            }),
        }
    }
}

#[test]
fn holes_that_share_a_repeated_corner_are_filled_round() {
    let part = |points: &[[f32; 2]]| Part {
        points: points.iter().map(|&point| point.into()).collect(),
        ..Part::default()
    };
    let mut rings = vec![part(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]])];
    rings.extend((0..60).map(|i| {
        let (corner, y) = ([0.1, 0.5], 0.1 + (i * 37 % 60) as f32 / 80.0);
        let mut points = vec![[0.9, y], corner, [0.9, y + 0.01], [0.9, y]];
        points.splice(1..1, vec![corner; 2 * (i % 2)]);
        part(&points)
    }));
    let mut mesh = Mesh::default();
    mesh.add_polygon(&rings, 0);
    let mut used = mesh.triangles.indices;
    used.sort_unstable();
    used.dedup();

    assert_eq!(used.len(), 4 + 60 * 3);
}

use std::hash::Hasher;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_render::tilecover::glam::Vec2;
use rustc_hash::FxHasher;

use crate::tile::features::Part;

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
    /// From the lowest bits: 2 for the side plus 1, 3 for the cap plus 2, and then the class. A cap
    /// is ±1 if square and ±2 if round.
    pub packed: u32,
}

/// The triangles of all of a tile's draped layers, so that a page takes one draw.
#[derive(Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) chunks: Vec<Chunk>,
    /// For each chunk, the [`cells`] that its bounds touch. They lie apart so that a page scans them fast.
    pub(crate) cells: Vec<u32>,
}

/// One bit for each of a tile's 16 columns that a box touches, and then one for each row.
pub(crate) fn cells(min: Vec2, max: Vec2) -> u32 {
    let bits = |axis: usize| {
        let [first, last] = [min, max].map(|corner| ((16.0 * corner[axis]) as u32).min(15));
        (2_u32 << last).wrapping_sub(1 << first) & 0xffff
    };
    bits(0) | bits(1) << 16
}

/// Some triangles that are close together. A page draws only the chunks that touch it.
#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub(crate) min: Vec2,
    pub(crate) max: Vec2,
    /// How many half widths a line's triangles reach past those bounds.
    pub(crate) spread: f32,
    pub(crate) class: u32,
    pub(crate) indices: Range<u32>,
    /// Of its shape, wherever in the mesh it lies.
    pub(crate) fingerprint: u64,
}

impl Vertex {
    pub(super) fn new(
        position: Vec2,
        normal: Vec2,
        along: f32,
        [side, cap]: [i32; 2],
        class: u32,
    ) -> Self {
        let normal = [(normal.x * 4096.0) as i16, (normal.y * 4096.0) as i16];
        Self {
            position: position.into(),
            normal,
            along,
            packed: (side + 1) as u32 | ((cap + 2) as u32) << 2 | class << 5,
        }
    }
}

impl Mesh {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.vertices[..])
            + size_of_val(&self.indices[..])
            + size_of_val(&self.chunks[..])
            + size_of_val(&self.cells[..])
    }

    /// Adds an outer ring with its holes.
    pub(crate) fn add_polygon(&mut self, rings: &[Part], class: u32) {
        thread_local!(static EARCUT: std::cell::RefCell<(earcut::Earcut<f32>, Vec<u32>)> = (earcut::Earcut::new(), Vec::new()).into());
        if rings[0].distinct_points().len() < 4 {
            return;
        }
        let (first, mut holes) = (self.vertices.len(), Vec::new());
        // Earcut sorts holes by the slopes of their edges, and panics on an edge of no length.
        let rings = rings.iter().map(Part::distinct_points).filter(|ring| ring.len() >= 4);
        for (index, ring) in rings.enumerate() {
            holes.extend((index > 0).then_some((self.vertices.len() - first) as u32));
            self.vertices.extend(
                ring[1..].iter().map(|&point| Vertex::new(point, Vec2::ZERO, 0.0, [0, 0], class)),
            );
        }
        EARCUT.with_borrow_mut(|(earcut, triangles)| {
            earcut.earcut(
                self.vertices[first..].iter().map(|vertex| vertex.position),
                &holes,
                triangles,
            );
            self.indices.extend(triangles.iter().map(|index| first as u32 + index));
        });
        self.end_chunk(first, 0.0, class);
    }

    /// Makes a chunk of the triangles added since the last, whose vertices start at `first_vertex`.
    pub(super) fn end_chunk(&mut self, first_vertex: usize, spread: f32, class: u32) {
        let indices =
            self.chunks.last().map_or(0, |chunk| chunk.indices.end)..self.indices.len() as u32;
        let (mut min, mut max, mut hasher) =
            (Vec2::INFINITY, Vec2::NEG_INFINITY, FxHasher::default());
        for vertex in &self.vertices[first_vertex..] {
            (min, max) = (min.min(vertex.position.into()), max.max(vertex.position.into()));
            hasher.write_u64(bytemuck::cast(vertex.position));
            hasher.write_u64(bytemuck::cast([
                bytemuck::cast(vertex.normal),
                vertex.along.to_bits() ^ vertex.packed & 31,
            ]));
        }
        if !indices.is_empty() {
            self.cells.push(cells(min, max));
            self.chunks.push(Chunk {
                min,
                max,
                spread,
                class,
                indices,
                fingerprint: hasher.finish(),
            });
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
    assert_eq!(mesh.vertices.len(), 4 + 60 * 3);
    assert!(!mesh.indices.is_empty());
}

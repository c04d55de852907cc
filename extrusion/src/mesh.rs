use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use earcut::Earcut;
use hypso_tilecover::glam::Vec2;

/// The chunks along a tile's side.
pub(crate) const CHUNKS: usize = 8;

/// Walls and roofs with no heights. Seen from outside, each triangle runs clockwise.
#[derive(Debug, Default)]
pub struct Mesh {
    /// For each corner of each ring, its foot and then its top. A ring ends with its first again.
    pub vertices: Vec<Vertex>,
    /// Three to a triangle.
    pub indices: Vec<u32>,
    /// Neighbourhoods, so that those out of view need not be drawn.
    pub chunks: Vec<Chunk>,
    /// Where each ring's vertices end.
    pub(crate) ring_ends: Vec<u32>,
    /// Where each part's rings end.
    pub(crate) part_ends: Vec<u32>,
}

/// The foot or the top of a corner. Its height is in its part's [`Stance`](crate::Stance).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// With the tile's corners at `[0, 0]` and `[1, 1]`.
    pub position: [f32; 2],
    /// Twice its part's index, plus 1 at the top.
    pub part_and_top: u32,
}

impl Vertex {
    /// The index of its part.
    pub fn part(&self) -> usize {
        self.part_and_top as usize / 2
    }
}

/// Some parts that are near each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// Which parts.
    pub parts: Range<usize>,
    /// Their share of the mesh's indices.
    pub indices: Range<u32>,
    /// The corners of their box, within the tile.
    pub bounds: [Vec2; 2],
}

impl Mesh {
    pub(crate) fn add(
        &mut self,
        rings: &[Vec<Vec2>],
        starts_chunk: bool,
        earcut: &mut Earcut<f32>,
    ) {
        let (part, first, first_index) =
            (self.part_ends.len(), self.vertices.len(), self.indices.len() as u32);
        let mut holes = Vec::new();
        for (index, ring) in
            rings.iter().enumerate().filter(|(_, ring)| ring.len() > 3 && rings[0].len() > 3)
        {
            holes.extend((index > 0).then_some((self.vertices.len() - first) as u32 / 2));
            for (foot, [from, to]) in
                (self.vertices.len() as u32..).step_by(2).zip(ring.array_windows())
            {
                let is_cut = (0..2).any(|axis| from[axis] == to[axis] && from[axis].fract() == 0.0);
                self.indices.extend(
                    [foot, foot + 2, foot + 1, foot + 1, foot + 2, foot + 3]
                        .iter()
                        .filter(|_| !is_cut),
                );
            }
            self.vertices.extend(ring.iter().flat_map(|point| {
                [0, 1].map(|top| Vertex {
                    position: point.to_array(),
                    part_and_top: 2 * part as u32 + top,
                })
            }));
            self.ring_ends.push(self.vertices.len() as u32);
        }
        self.part_ends.push(self.ring_ends.len() as u32);

        let (corners, mut roof) = (&self.vertices[first..], Vec::<u32>::new());
        earcut.earcut(corners.iter().step_by(2).map(|corner| corner.position), &holes, &mut roof);
        for &[a, b, c] in roof.as_chunks().0 {
            let [at_a, at_b, at_c] =
                [a, b, c].map(|corner| Vec2::from(corners[2 * corner as usize].position));
            let clockwise =
                if (at_b - at_a).perp_dot(at_c - at_a) > 0.0 { [a, b, c] } else { [a, c, b] };
            self.indices.extend(clockwise.map(|corner| first as u32 + 2 * corner + 1));
        }

        self.chunks.extend(starts_chunk.then_some(Chunk {
            parts: part..part,
            indices: first_index..first_index,
            bounds: [Vec2::ONE, Vec2::ZERO],
        }));
        if let Some(chunk) = self.chunks.last_mut() {
            (chunk.parts.end, chunk.indices.end) = (part + 1, self.indices.len() as u32);
            chunk.bounds = corners.iter().fold(chunk.bounds, |[min, max], corner| {
                [min.min(corner.position.into()), max.max(corner.position.into())]
            });
        }
    }

    /// The edges of a part's rings.
    pub(crate) fn edges(&self, part: usize) -> impl Iterator<Item = [Vec2; 2]> {
        let span = |ends: &[u32], index: usize| {
            index.checked_sub(1).map_or(0, |last| ends[last] as usize)..ends[index] as usize
        };
        let rings = span(&self.part_ends, part)
            .map(move |ring| &self.vertices[span(&self.ring_ends, ring)]);
        rings.flat_map(|ring| {
            ring.as_chunks::<2>()
                .0
                .array_windows()
                .map(|[from, to]| [from[0].position.into(), to[0].position.into()])
        })
    }
}

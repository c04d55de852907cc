use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_tilecover::glam::Vec2;

use crate::Triangulator;
use crate::simplify::Simplifier;

/// The chunks along a tile's side.
pub(crate) const CHUNKS: usize = 8;

/// Walls and roofs with no heights. Seen from outside, each triangle runs clockwise.
#[derive(Debug, Default)]
pub struct Mesh {
    /// For each corner of each ring, its foot and then its top. A ring ends with its first again.
    pub vertices: Vec<Vertex>,
    /// Three to a triangle: every chunk at the first of the [`TOLERANCES`](Self::TOLERANCES), then at the next.
    pub indices: Vec<u32>,
    /// Neighbourhoods, so that those out of view need not be drawn. They go quarter by quarter.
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
    /// Whether it is at the roof, and not at the foot.
    pub fn is_top(&self) -> bool {
        self.part_and_top % 2 == 1
    }

    /// The index of its part.
    pub fn part(&self) -> usize {
        self.part_and_top as usize / 2
    }
}

/// Some parts that are near each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    /// The quarter of the tile that it is in, in reading order.
    pub quarter: u8,
    /// Which parts.
    pub parts: Range<usize>,
    /// Their share of the mesh's indices, for each of its tolerances.
    pub indices: [Range<u32>; 3],
    /// The corners of their box, within the tile.
    pub bounds: [Vec2; 2],
}

/// Makes a [`Mesh`], part by part.
#[derive(Default)]
pub(crate) struct Builder {
    mesh: Mesh,
    levels: [Vec<u32>; 3],
    triangulator: Triangulator,
    simplifier: Simplifier,
    /// For each corner of the part in hand.
    significances: Vec<f32>,
}

impl Builder {
    /// With room for rings of so many `corners` in all.
    pub(crate) fn new(corners: usize) -> Self {
        // A corner has two vertices, and at most three triangles. The first level takes in the others.
        let mesh = Mesh { vertices: Vec::with_capacity(2 * corners), ..Mesh::default() };
        Self {
            mesh,
            levels: [3, 1, 1].map(|levels| Vec::with_capacity(levels * 9 * corners)),
            ..Self::default()
        }
    }

    /// A part that starts a chunk comes with its quarter.
    pub(crate) fn add(&mut self, rings: &[Vec<Vec2>], new_chunk: Option<u8>) {
        let (part, mesh) = (self.mesh.part_ends.len(), &mut self.mesh);
        let (first, first_ring) = (mesh.vertices.len(), mesh.ring_ends.len());
        self.significances.clear();
        for ring in rings.iter().filter(|ring| ring.len() > 3 && rings[0].len() > 3) {
            self.simplifier.add_significances(ring, &mut self.significances);
            for point in ring {
                let foot = Vertex { position: point.to_array(), part_and_top: 2 * part as u32 };
                mesh.vertices
                    .extend([foot, Vertex { part_and_top: foot.part_and_top + 1, ..foot }]);
            }
            mesh.ring_ends.push(mesh.vertices.len() as u32);
        }
        mesh.part_ends.push(mesh.ring_ends.len() as u32);

        let starts = self.levels.each_ref().map(|level| level.len() as u32);
        mesh.chunks.extend(new_chunk.map(|quarter| Chunk {
            quarter,
            parts: part..part,
            indices: starts.map(|start| start..start),
            bounds: [Vec2::ONE, Vec2::ZERO],
        }));
        let corners =
            mesh.vertices[first..].iter().step_by(2).map(|corner| Vec2::from(corner.position));
        let [min, max] = corners
            .fold([Vec2::ONE, Vec2::ZERO], |[min, max], corner| [min.min(corner), max.max(corner)]);
        let mut finer = 0;
        for (level, tolerance) in Mesh::TOLERANCES
            .into_iter()
            .enumerate()
            .filter(|&(_, tolerance)| (max - min).max_element() > tolerance)
        {
            let count = self
                .significances
                .iter()
                .filter(|&&significance| significance >= tolerance)
                .count();
            if std::mem::replace(&mut finer, count) == count {
                let [.., finer, own] = &mut self.levels[..=level] else { continue };
                own.extend_from_slice(&finer[starts[level - 1] as usize..]);
            } else {
                self.add_level(level, first as u32, first_ring);
            }
        }
        if let Some(chunk) = self.mesh.chunks.last_mut() {
            (chunk.parts.end, chunk.bounds) =
                (part + 1, [chunk.bounds[0].min(min), chunk.bounds[1].max(max)]);
            chunk
                .indices
                .iter_mut()
                .zip(&self.levels)
                .for_each(|(indices, level)| indices.end = level.len() as u32);
        }
    }

    /// Adds the walls and the roof of the last part, whose vertices and rings start at these.
    fn add_level(&mut self, level: usize, first: u32, first_ring: usize) {
        let (indices, mut start) = (&mut self.levels[level], first);
        for &end in &self.mesh.ring_ends[first_ring..] {
            let tops = (std::mem::replace(&mut start, end) + 1..end).step_by(2);
            let kept = tops.filter(|top| {
                self.significances[(top - first) as usize / 2] >= Mesh::TOLERANCES[level]
            });
            let mut last = None;
            self.triangulator.add_ring(kept.map(|to| {
                let at = Vec2::from(self.mesh.vertices[to as usize].position);
                let is_cut = |own: f32, other: f32| own == other && (own == 0.0 || own == 1.0);
                if let Some((other, from)) = last.replace((at, to))
                    && !(is_cut(at.x, other.x) || is_cut(at.y, other.y))
                {
                    indices.extend([from - 1, to - 1, from, from, to - 1, to]);
                }
                (at, to)
            }));
        }
        self.triangulator.fill(indices);
    }

    pub(crate) fn finish(mut self) -> Mesh {
        let starts = [0, self.levels[0].len(), self.levels[0].len() + self.levels[1].len()];
        for (indices, start) in
            self.mesh.chunks.iter_mut().flat_map(|chunk| chunk.indices.iter_mut().zip(starts))
        {
            *indices = indices.start + start as u32..indices.end + start as u32;
        }
        self.mesh.vertices.shrink_to_fit();
        let [mut indices, coarser @ ..] = self.levels;
        coarser.iter().for_each(|level| indices.extend_from_slice(level));
        indices.shrink_to_fit();
        Mesh { indices, ..self.mesh }
    }
}

impl Mesh {
    /// How far, in tile widths, each level of detail strays from the footprints.
    pub const TOLERANCES: [f32; 3] = [0.0, 1.0 / 1_500.0, 1.0 / 450.0];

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

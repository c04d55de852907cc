use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use earcut::Earcut;
use hypso_tilecover::glam::Vec2;

use crate::simplify::significances;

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
    earcut: Earcut<f32>,
    /// For each corner of the part in hand.
    significances: Vec<f32>,
    /// The feet of the corners that a level keeps, and where its holes start among them.
    kept: Vec<u32>,
    holes: Vec<u32>,
    roof: Vec<u32>,
}

impl Builder {
    /// A part that starts a chunk comes with its quarter.
    pub(crate) fn add(&mut self, rings: &[Vec<Vec2>], new_chunk: Option<u8>) {
        let (part, mesh) = (self.mesh.part_ends.len(), &mut self.mesh);
        let (first, first_ring) = (mesh.vertices.len(), mesh.ring_ends.len());
        self.significances.clear();
        for ring in rings.iter().filter(|ring| ring.len() > 3 && rings[0].len() > 3) {
            significances(ring, &mut self.significances);
            mesh.vertices.extend(ring.iter().flat_map(|point| {
                [0, 1].map(|top| Vertex {
                    position: point.to_array(),
                    part_and_top: 2 * part as u32 + top,
                })
            }));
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
        let (indices, at) = (&mut self.levels[level], |foot: u32| {
            Vec2::from(self.mesh.vertices[foot as usize].position)
        });
        let mut start = first;
        self.kept.clear();
        self.holes.clear();
        for &end in &self.mesh.ring_ends[first_ring..] {
            let before = self.kept.len();
            let feet = (std::mem::replace(&mut start, end)..end).step_by(2);
            self.kept.extend(feet.filter(|foot| {
                self.significances[(foot - first) as usize / 2] >= Mesh::TOLERANCES[level]
            }));
            for &[from, to] in self.kept[before..].array_windows() {
                let is_cut = (0..2).any(|axis| {
                    at(from)[axis] == at(to)[axis] && [0.0, 1.0].contains(&at(from)[axis])
                });
                if !is_cut {
                    indices.extend([from, to, from + 1, from + 1, to, to + 1]);
                }
            }
            // Earcut sorts holes by the slopes of their edges, and panics on an edge of no length.
            let mut last = self.kept.last().map(|&foot| at(foot));
            let is_repeat = |foot: &mut u32| last.replace(at(*foot)) == Some(at(*foot));
            self.kept.extract_if(before.., is_repeat).for_each(drop);
            if before > 0 && self.kept.len() < before + 3 {
                self.kept.truncate(before);
            } else if before > 0 {
                self.holes.push(before as u32);
            }
        }

        let turn = |[a, b, c]: [u32; 3]| (at(b) - at(a)).perp_dot(at(c) - at(a));
        let count = self.kept.len();
        let is_convex = self.holes.is_empty()
            && count <= 8
            && (0..count).all(|i| turn([0, 1, 2].map(|step| self.kept[(i + step) % count])) >= 0.0);
        if is_convex {
            self.roof.clear();
            self.roof.extend((2..count as u32).flat_map(|corner| [0, corner - 1, corner]));
        } else {
            self.earcut.earcut(
                self.kept.iter().map(|&foot| at(foot).to_array()),
                &self.holes,
                &mut self.roof,
            );
        }
        for corners in self.roof.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| self.kept[corner as usize]);
            indices.extend(
                if turn([a, b, c]) > 0.0 { [a, b, c] } else { [a, c, b] }.map(|foot| foot + 1),
            );
        }
    }

    pub(crate) fn finish(mut self) -> Mesh {
        let starts = [0, self.levels[0].len(), self.levels[0].len() + self.levels[1].len()];
        for (indices, start) in
            self.mesh.chunks.iter_mut().flat_map(|chunk| chunk.indices.iter_mut().zip(starts))
        {
            *indices = indices.start + start as u32..indices.end + start as u32;
        }
        self.mesh.vertices.shrink_to_fit();
        Mesh { indices: self.levels.concat(), ..self.mesh }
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

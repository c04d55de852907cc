use hypso_tilecover::glam::{DVec2, Vec2};
use hypso_tilecover::{Rect, TileId, clip_ring, z_order};

use crate::anchor::{Outline, groups};
use crate::mesh::{Builder, CHUNKS};
use crate::ray::Cells;
use crate::{Footprint, Mesh};

/// The buildings of one source tile. Make them off the render thread: it is linear in their corners.
#[derive(Debug)]
pub struct Buildings {
    pub(crate) tile: TileId,
    pub(crate) parts: Vec<Part>,
    /// Each building's anchor.
    pub(crate) anchors: Vec<Vec2>,
    pub(crate) mesh: Mesh,
    pub(crate) cells: Cells,
}

/// A footprint that has some area in the tile.
#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) tag: u32,
    pub(crate) building: usize,
    /// The anchor that it would have by itself.
    pub(crate) anchor: Vec2,
    pub(crate) supports: [Vec2; 8],
}

impl Part {
    /// The corners of its box.
    pub(crate) fn bounds(&self) -> [Vec2; 2] {
        let [east, _, south, _, west, _, north, _] = self.supports;
        [Vec2::new(west.x, north.y), Vec2::new(east.x, south.y)]
    }
}

impl Buildings {
    /// Joins, anchors and meshes `footprints`. One that is degenerate is left out.
    pub fn new(tile: TileId, footprints: impl IntoIterator<Item = Footprint>) -> Self {
        let footprints = Vec::from_iter(footprints.into_iter().filter_map(Footprint::tidied));
        let (firsts, mut outlines, mut building_of) =
            (groups(&footprints), Vec::new(), vec![0; footprints.len()]);
        let mut members = Vec::with_capacity(footprints.len());
        for (index, footprint) in footprints.iter().enumerate() {
            building_of[index] =
                if firsts[index] == index { outlines.len() } else { building_of[firsts[index]] };
            outlines.extend((firsts[index] == index).then_some(Outline::EMPTY));
            let mut own = Outline::EMPTY;
            own.add(&footprint.rings[0]);
            outlines[building_of[index]].add(&footprint.rings[0]);
            let part = Part {
                tag: footprint.tag,
                building: building_of[index],
                anchor: own.anchor(),
                supports: footprint.supports(),
            };
            let [min, max] = part.bounds();
            let cell =
                (min.midpoint(max) * CHUNKS as f32).as_uvec2().min([CHUNKS as u32 - 1; 2].into());
            if min.max_element() < 1.0 && max.min_element() > 0.0 {
                members.push((z_order(cell.into()) as usize, part, footprint));
            }
        }
        // Parts are large, so it pays to move each only once.
        members.sort_by_cached_key(|(chunk, ..)| *chunk);

        let corners =
            members.iter().flat_map(|(.., footprint)| &footprint.rings).map(Vec::len).sum();
        let (mut mesh, mut parts) = (Builder::new(corners), Vec::with_capacity(members.len()));
        let mut last_chunk = None;
        for (chunk, part, footprint) in members {
            let [min, max] = part.bounds();
            let clipped = (min.min_element() < 0.0 || max.max_element() > 1.0)
                .then(|| Vec::from_iter(footprint.rings.iter().map(|ring| in_tile(ring))));
            mesh.add(
                clipped.as_ref().unwrap_or(&footprint.rings),
                (last_chunk.replace(chunk) != Some(chunk))
                    .then_some((4 * chunk / CHUNKS.pow(2)) as u8),
            );
            parts.push(part);
        }
        Self {
            tile,
            cells: Cells::new(&parts),
            anchors: outlines.iter().map(Outline::anchor).collect(),
            parts,
            mesh: mesh.finish(),
        }
    }

    /// Their source tile.
    pub fn tile(&self) -> TileId {
        self.tile
    }

    /// Their triangles, cut at the tile's edges.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The tag of a part. Parts count as in [`stances`](Self::stances) and [`Vertex::part`](crate::Vertex::part).
    pub fn tag(&self, part: usize) -> Option<u32> {
        Some(self.parts.get(part)?.tag)
    }

    /// The middle of a part's box, in the tile.
    pub fn center(&self, part: usize) -> Option<Vec2> {
        self.parts.get(part).map(Part::bounds).map(|[min, max]| min.midpoint(max))
    }

    /// About how much memory they hold.
    pub fn bytes(&self) -> usize {
        self.parts.len() * (size_of::<Part>() + 32)
            + size_of_val(&self.mesh.vertices[..])
            + size_of_val(&self.mesh.indices[..])
    }

    pub(crate) fn world(&self, point: Vec2) -> DVec2 {
        self.tile.to_world(point.as_dvec2())
    }
}

fn in_tile(ring: &[Vec2]) -> Vec<Vec2> {
    let clipped = clip_ring(ring.iter().map(|point| point.as_dvec2()).collect(), &Rect::WORLD);
    // Rounding must not leave a cut a hair off the edge, where it would get a wall.
    clipped
        .iter()
        .map(|point| ((point + 1.0).as_vec2() - 1.0).clamp(Vec2::ZERO, Vec2::ONE))
        .collect()
}

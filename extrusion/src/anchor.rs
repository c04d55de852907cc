//! Where a building reads its ground. Every rule is local to one tile, and gives the tile next to it
//! the same answer.

use hypso_tilecover::glam::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Footprint;

/// For each footprint, the first of those that it is joined to by corners or by ids.
pub(crate) fn groups(footprints: &[Footprint]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }
    let corners = footprints.iter().flat_map(|footprint| &footprint.rings).map(Vec::len).sum();
    let mut with_corner = FxHashMap::<u64, u32>::with_capacity_and_hasher(corners, FxBuildHasher);
    let (mut parents, mut with_id) = (Vec::from_iter(0..footprints.len()), FxHashMap::default());
    for (index, footprint) in footprints.iter().enumerate() {
        let corners = footprint.rings.iter().flat_map(|ring| &ring[1..]);
        let by_corners = corners.map(|corner| {
            *with_corner.entry(bytemuck::cast(corner.to_array())).or_insert(index as u32) as usize
        });
        let by_id = footprint.building_id.map(|id| *with_id.entry(id).or_insert(index));
        for first in by_corners.chain(by_id).filter(|&first| first != index) {
            let (own, other) = (root(&mut parents, index), root(&mut parents, first));
            parents[own.max(other)] = own.min(other);
        }
    }
    (0..footprints.len()).map(|index| root(&mut parents, index)).collect()
}

/// What decides the anchor of some outer rings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    sum: Vec2,
    corners: f32,
    /// For the west, east, north and south edges: the first and last place where a ring crosses.
    crossings: [[f32; 2]; 4],
}

impl Outline {
    pub(crate) const EMPTY: Self =
        Self { sum: Vec2::ZERO, corners: 0.0, crossings: [[f32::MAX, f32::MIN]; 4] };

    pub(crate) fn add(&mut self, ring: &[Vec2]) {
        for &[from, to] in ring.array_windows() {
            (self.sum, self.corners) = (self.sum + from, self.corners + 1.0);
            let is_inside = from.min(to).min_element() >= 0.0 && from.max(to).max_element() < 1.0;
            if is_inside {
                continue;
            }
            for (edge, [first, last]) in self.crossings.iter_mut().enumerate() {
                let (axis, limit) = (edge / 2, (edge % 2) as f32);
                if (from[axis] < limit) != (to[axis] < limit) {
                    let along =
                        from.lerp(to, (limit - from[axis]) / (to[axis] - from[axis]))[1 - axis];
                    (*first, *last) = (first.min(along), last.max(along));
                }
            }
        }
    }

    /// The middle of a crossing of one edge, or a tile's corner, or else the mean of the corners.
    pub(crate) fn anchor(&self) -> Vec2 {
        let middle = |edge: usize| self.crossings[edge][0].midpoint(self.crossings[edge][1]);
        match self.crossings.map(|[first, last]| first <= last) {
            [west, east, false, false] if west != east => {
                Vec2::new(east.into(), middle(east.into()))
            }
            [false, false, north, south] if north != south => {
                Vec2::new(middle(2 + usize::from(south)), south.into())
            }
            [west, east, north, south] if west != east && north != south => {
                Vec2::new(east.into(), south.into())
            }
            _ => self.sum / self.corners,
        }
    }
}

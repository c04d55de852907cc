use crate::{Cover, MAX_LEVEL_STEP};

/// The most cells along the side of a leaf's grid.
pub const MAX_CELLS: u32 = 1 << MAX_LEVEL_STEP;

/// How one leaf's regular grid meets its neighbours' with no crack and no skirt.
///
/// Of the leaves that touch a node, the one with the largest cells *owns* its height. Owners are
/// indices into [`Cover::leaves`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stitch {
    /// The cells along the leaf's side: a power of two up to [`MAX_CELLS`].
    pub cells: u32,
    /// For the west, north, east and south edges, how many cells one of the owner's spans.
    ///
    /// A vertex between two of the owner's nodes must move onto the one to its west or north.
    /// Left on the edge at an interpolated height, it would still let pixels through.
    pub edge_steps: [u32; 4],
    /// The owners of the west, north, east and south edges, but for their ends.
    pub edge_owners: [usize; 4],
    /// The owners of the corners, in reading order.
    pub corner_owners: [usize; 4],
}

impl Cover {
    /// Fills `stitches`, one for each leaf, given the cells that each leaf index would like.
    ///
    /// Resolutions only rise: until no cell is wider than a leaf that it touches, and no leaf has
    /// wider cells than a larger leaf along its edge. So each edge has a single step.
    pub fn stitch(&self, mut wanted_cells: impl FnMut(usize) -> u32, stitches: &mut Vec<Stitch>) {
        let leaves = self.leaves();
        let zoom = |index: usize| u32::from(leaves[index].id.z());
        stitches.clear();
        stitches.extend((0..leaves.len()).map(|index| Stitch {
            cells: wanted_cells(index).clamp(1, MAX_CELLS).next_power_of_two(),
            ..Stitch::default()
        }));

        for index in 0..leaves.len() {
            for other in self.touching(index).as_flattened().iter().flatten().map(|&i| i as usize) {
                let needed = 1 << zoom(index).saturating_sub(zoom(other));
                stitches[other].cells = stitches[other].cells.max(needed);
            }
        }

        // Each pass carries a resolution at least one level down, and few passes change anything.
        let mut raised = true;
        while std::mem::take(&mut raised) {
            for index in 0..leaves.len() {
                for larger in self.across_edges(index).into_iter().flatten() {
                    let levels = zoom(index).saturating_sub(zoom(larger));
                    let needed = stitches[larger].cells >> levels;
                    if levels > 0 && stitches[index].cells < needed {
                        (stitches[index].cells, raised) = (needed, true);
                    }
                }
            }
        }

        for index in 0..leaves.len() {
            let cell_zoom = |leaf: usize| zoom(leaf) + stitches[leaf].cells.ilog2();
            let senior = |a: usize, b: usize| {
                std::cmp::min_by_key(a, b, |&leaf| (cell_zoom(leaf), zoom(leaf), leaf))
            };
            let edge_owners =
                self.across_edges(index).map(|other| other.into_iter().fold(index, senior));
            let corner_owners = self
                .touching(index)
                .map(|beside| beside.into_iter().flatten().map(|i| i as usize).fold(index, senior));
            let edge_steps = edge_owners.map(|owner| 1 << (cell_zoom(index) - cell_zoom(owner)));
            stitches[index] = Stitch { edge_steps, edge_owners, corner_owners, ..stitches[index] };
        }
    }

    /// A leaf across each of the west, north, east and south edges. Only smaller ones are several.
    fn across_edges(&self, index: usize) -> [Option<usize>; 4] {
        let [north_west, _, _, south_east] = self.touching(index);
        [north_west[0], north_west[1], south_east[0], south_east[1]].map(|i| Some(i? as usize))
    }
}

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_drape::Page;
use hypso_elevation::{BLOCK_CELLS, Horizon, Patch, Surface};
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{MAX_CELLS, View};

/// One leaf as the shaders read it. It mirrors `HypsoLeaf` in `prelude.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LeafInstance {
    origin: [i32; 2],
    cell: i32,
    cells: i32,
    edge_steps: u32,
    node_layer: u32,
    /// The first cell of the block that an instance draws.
    first_cell: [u32; 2],
    page_origin: [f32; 2],
    page_scale: f32,
    page_layer: f32,
}

/// Blocks of one size, which take one draw.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub(crate) cells: u32,
    /// The corner that faces the eye, in reading order. Each grid is drawn from there.
    pub(crate) first_corner: u32,
    pub(crate) blocks: Range<u32>,
}

/// The integer grid that holds every node of a frame, with its origin beside the eye.
///
/// Leaves that share a node compute the same integers, and from them the same floats.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lattice {
    pub(crate) steps_per_unit: f64,
    /// A world position.
    pub(crate) origin: DVec2,
}

/// The leaves as the GPU takes them.
#[derive(Debug, Default)]
pub(crate) struct Leaves {
    pub(crate) lattice: Lattice,
    /// The blocks that show, in the order of drawing.
    pub(crate) instances: Vec<LeafInstance>,
    /// By their patches' slots, with zeros in the gaps.
    pub(crate) by_slot: Vec<LeafInstance>,
    pub(crate) batches: Vec<Batch>,
    /// How many have ground.
    pub(crate) count: usize,
    /// Each one's distance, and its place in the cover.
    sorted: Vec<(u64, usize)>,
    /// By the log of their cells, the blocks that are smaller than most.
    small: [Vec<LeafInstance>; BLOCK_CELLS.ilog2() as usize],
}

impl Leaves {
    /// Lists the blocks of ground that show, near to far, so that what they hide is not shaded.
    pub(crate) fn update(
        &mut self,
        surface: &Surface,
        pages: &[Option<Page>],
        view: &View,
        is_solid: bool,
    ) {
        let finest_zoom = surface.patches().map(|patch| patch.tile().id.z()).max().unwrap_or(0);
        let steps_per_unit = f64::from(finest_zoom).exp2() * f64::from(MAX_CELLS);
        let eye = view.eye().truncate();
        self.lattice =
            Lattice { steps_per_unit, origin: (eye * steps_per_unit).floor() / steps_per_unit };

        self.sorted.clear();
        self.by_slot.clear();
        for (index, (patch, &page)) in surface
            .patches()
            .zip(pages)
            .enumerate()
            .filter(|(_, (patch, _))| !patch.height_range().is_empty())
        {
            let rect = patch.tile().rect();
            // The bits of positive floats sort as the floats do.
            self.sorted
                .push((eye.clamp(rect.min, rect.max).distance_squared(eye).to_bits(), index));
            self.by_slot.resize(self.by_slot.len().max(patch.slot() + 1), LeafInstance::zeroed());
            self.by_slot[patch.slot()] = self.lattice.instance(patch, page);
        }
        self.sorted.sort_unstable();
        self.count = self.sorted.len();

        self.instances.clear();
        let mut horizon = Horizon::new(view, surface.exaggeration(), is_solid);
        for patch in self.sorted.iter().filter_map(|&(_, index)| surface.patch(index)) {
            let (leaf, batch) = (
                self.by_slot[patch.slot()],
                self.small.get_mut(patch.cells().ilog2() as usize).unwrap_or(&mut self.instances),
            );
            horizon.look_at(patch, |first_cell| batch.push(LeafInstance { first_cell, ..leaf }));
        }

        let [_, _, forward] = view.axes();
        let first_corner = u32::from(forward.x < 0.0) + 2 * u32::from(forward.y < 0.0);
        self.batches.clear();
        // The nearest blocks fill many pixels with few triangles, which suits a `HeadStart`.
        let (near, all) = (self.instances.len() as u32 / 4, self.instances.len() as u32);
        self.batches.extend([0..near, near..all].map(|blocks| Batch {
            cells: BLOCK_CELLS,
            first_corner,
            blocks,
        }));
        for (log, small) in self.small.iter_mut().enumerate() {
            let start = self.instances.len() as u32;
            self.instances.append(small);
            self.batches.push(Batch {
                cells: 1 << log,
                first_corner,
                blocks: start..self.instances.len() as u32,
            });
        }
        self.batches.retain(|batch| !batch.blocks.is_empty());
    }
}

impl Lattice {
    fn instance(&self, patch: &Patch, page: Option<Page>) -> LeafInstance {
        let tile = patch.tile();
        let in_page = tile.id.rect_in(page.map_or(tile.id, |page| page.tile));
        let origin = (tile.rect().min - self.origin) * self.steps_per_unit;
        LeafInstance {
            origin: origin.to_array().map(|steps| steps as i32),
            cell: (tile.id.width() * self.steps_per_unit / f64::from(patch.cells())) as i32,
            cells: patch.cells() as i32,
            edge_steps: u32::from_le_bytes(patch.edge_steps().map(|step| step as u8)),
            node_layer: patch.slot() as u32,
            first_cell: [0; 2],
            page_origin: in_page.min.as_vec2().to_array(),
            page_scale: (in_page.max.x - in_page.min.x) as f32,
            page_layer: page.map_or(-1.0, |page| page.slot as f32),
        }
    }
}

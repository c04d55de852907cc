use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use hypso_drape::Page;
use hypso_elevation::{Patch, Surface};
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
    unused: [u32; 2],
    page_origin: [f32; 2],
    page_scale: f32,
    page_layer: f32,
}

/// Leaves of one resolution, which take one draw.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub(crate) cells: u32,
    /// The corner that faces the eye, in reading order. Each grid is drawn from there.
    pub(crate) first_corner: u32,
    pub(crate) leaves: Range<u32>,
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

/// The leaves in the order of drawing.
#[derive(Debug, Default)]
pub(crate) struct Leaves {
    pub(crate) lattice: Lattice,
    pub(crate) instances: Vec<LeafInstance>,
    /// The same by their patches' slots, with zeros in the gaps.
    pub(crate) by_slot: Vec<LeafInstance>,
    pub(crate) batches: Vec<Batch>,
    sorted: Vec<(u64, LeafInstance)>,
}

impl Leaves {
    /// Batches the patches by resolution, near to far, so that hidden ground is not shaded.
    pub(crate) fn update(&mut self, surface: &Surface, pages: &[Option<Page>], view: &View) {
        let finest_zoom = surface.patches().map(|patch| patch.tile().id.z()).max().unwrap_or(0);
        let steps_per_unit = f64::from(finest_zoom).exp2() * f64::from(MAX_CELLS);
        let eye = view.eye().truncate();
        self.lattice =
            Lattice { steps_per_unit, origin: (eye * steps_per_unit).floor() / steps_per_unit };

        self.sorted.clear();
        let mut nearest = [u64::MAX; MAX_CELLS.ilog2() as usize + 1];
        for (patch, &page) in
            surface.patches().zip(pages).filter(|(patch, _)| !patch.range().is_empty())
        {
            let rect = patch.tile().rect();
            // The bits of positive floats sort as the floats do.
            let distance = eye.clamp(rect.min, rect.max).distance_squared(eye).to_bits();
            let of_batch = &mut nearest[patch.cells().ilog2() as usize];
            *of_batch = distance.min(*of_batch);
            self.sorted.push((distance, self.lattice.instance(patch, page)));
        }
        self.sorted.sort_unstable_by_key(|(distance, leaf)| {
            (nearest[leaf.cells.ilog2() as usize], leaf.cells, *distance, leaf.origin)
        });

        self.by_slot.clear();
        for &(_, leaf) in &self.sorted {
            let slot = leaf.node_layer as usize;
            self.by_slot.resize(self.by_slot.len().max(slot + 1), LeafInstance::zeroed());
            self.by_slot[slot] = leaf;
        }
        self.instances.clear();
        self.batches.clear();
        let [_, _, forward] = view.axes();
        let first_corner = u32::from(forward.x < 0.0) + 2 * u32::from(forward.y < 0.0);
        for batch in self.sorted.chunk_by(|a, b| a.1.cells == b.1.cells) {
            let start = self.instances.len() as u32;
            self.instances.extend(batch.iter().map(|&(_, leaf)| leaf));
            let leaves = start..self.instances.len() as u32;
            self.batches.push(Batch { cells: batch[0].1.cells as u32, first_corner, leaves });
        }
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
            unused: [0; 2],
            page_origin: in_page.min.as_vec2().to_array(),
            page_scale: (in_page.max.x - in_page.min.x) as f32,
            page_layer: page.map_or(-1.0, |page| page.slot as f32),
        }
    }
}

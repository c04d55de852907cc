mod horizon;
mod node_field;
mod patch;

use std::hash::BuildHasher;
use std::num::NonZeroUsize;
use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Cover, HeightRange, Ray, Rect, Stitch, TileId, View, WorldTile};
use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::LeafData;
pub use horizon::{BLOCK_CELLS, Horizon};
use node_field::NodeField;
pub use patch::Patch;

/// How many leaves keep their node heights after leaving the view. Each takes 23 kB.
const CACHED_FIELDS: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// How a [`Surface`] is built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceOptions {
    /// A leaf gets the fewest cells that keep its height error under about this many pixels:
    /// half of it where its cells look large, and twice it where they look tiny.
    pub max_error_px: f64,
    /// The vertical scale. A new one rebuilds only the leaves whose resolution it changes.
    pub exaggeration: f32,
    /// The height at which to draw ground that no DEM describes. With `None` it is left out.
    pub fill_m: Option<f32>,
}

impl Default for SurfaceOptions {
    fn default() -> Self {
        Self { max_error_px: 2.0, exaggeration: 1.0, fill_m: None }
    }
}

/// The triangles on screen: one [`Patch`] for each leaf of a cover, stitched with no skirts.
///
/// The GPU draws these same node heights, so picks and anchors cannot disagree with the picture.
#[derive(Debug)]
pub struct Surface {
    /// By slot. Those of leaves that have gone keep their allocations.
    patches: Vec<Patch>,
    slot_of: FxHashMap<WorldTile, usize>,
    free_slots: Vec<usize>,
    /// One bit for each zoom that has a leaf.
    zooms: u32,
    exaggeration: f32,
    cached_fields: LruCache<TileId, Arc<NodeField>, FxBuildHasher>,
    /// Of all the patches.
    heights: HeightRange,
    /// These four are in the cover's order.
    slots: Vec<usize>,
    rects: Vec<Rect>,
    fields: Vec<Arc<NodeField>>,
    stitches: Vec<Stitch>,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            patches: Vec::new(),
            slot_of: FxHashMap::default(),
            free_slots: Vec::new(),
            zooms: 0,
            exaggeration: 1.0,
            cached_fields: LruCache::with_hasher(CACHED_FIELDS, FxBuildHasher),
            heights: HeightRange::EMPTY,
            slots: Vec::new(),
            rects: Vec::new(),
            fields: Vec::new(),
            stitches: Vec::new(),
        }
    }
}

impl Surface {
    /// Brings the patches up to date with `cover`, rebuilding only those whose nodes changed.
    ///
    /// `leaf_data` gives the data under each leaf, in the cover's order. Leaves beyond its end
    /// have none.
    pub fn update(
        &mut self,
        cover: &Cover,
        leaf_data: &[LeafData],
        view: &View,
        options: SurfaceOptions,
    ) {
        let leaves = cover.leaves();
        self.exaggeration = options.exaggeration;
        self.zooms = leaves.iter().fold(0, |zooms, leaf| zooms | 1 << leaf.id.z());
        self.assign_slots(leaves);

        self.fields.clear();
        for (index, leaf) in leaves.iter().enumerate() {
            let none = LeafData::none(leaf.id);
            let field = self.field(leaf.id, leaf_data.get(index).unwrap_or(&none), options.fill_m);
            self.fields.push(field);
        }
        let wanted = |index: usize| wanted_cells(leaves[index], &self.fields[index], view, options);
        cover.stitch(wanted, &mut self.stitches);
        (0..leaves.len()).for_each(|index| self.stitch_patch(index, leaves));
        self.heights =
            self.patches().map(Patch::height_range).fold(HeightRange::EMPTY, HeightRange::union);
        self.rects.clear();
        self.rects.extend(leaves.iter().map(|leaf| leaf.rect()));
    }

    /// The patches, in the cover's order.
    pub fn patches(&self) -> impl ExactSizeIterator<Item = &Patch> {
        self.slots.iter().map(|&slot| &self.patches[slot])
    }

    /// The patch at this place in the cover's order.
    pub fn patch(&self, index: usize) -> Option<&Patch> {
        self.slots.get(index).map(|&slot| &self.patches[slot])
    }

    /// The patch over `world`.
    pub fn patch_at(&self, world: DVec2) -> Option<&Patch> {
        let finest = WorldTile::at(world, self.zooms.checked_ilog2()? as u8)?;
        let ids = finest.id.lineage().filter(|id| self.zooms >> id.z() & 1 == 1);
        let mut slots = ids.filter_map(|id| self.slot_of.get(&finest.with_id(id)));
        slots.next().map(|&slot| &self.patches[slot])
    }

    /// The vertical scale that the drawn heights include.
    pub fn exaggeration(&self) -> f32 {
        self.exaggeration
    }

    /// The height of the triangle over `world`, exaggeration included. `None` if none is drawn.
    pub fn drawn_height_m(&self, world: DVec2) -> Option<f32> {
        let patch = self.patch_at(world)?;
        Some(
            patch.height_m((world - patch.tile.rect().min) / patch.tile.id.width())?
                * self.exaggeration,
        )
    }

    /// The first parameter in `0..=max_t` at which `ray` meets a drawn triangle.
    pub fn cast_ray(&self, ray: Ray, max_t: f64) -> Option<f64> {
        if !(ray.origin.is_finite() && ray.direction.is_finite() && max_t >= 0.0) {
            return None;
        }
        let span = ray.clip_heights(
            self.heights.scaled(self.exaggeration).padded(1.0),
            [0.0, max_t.min(1e30)],
        )?;
        let [from, to] = span.map(|t| ray.at(t).truncate());
        let (min, max) = (from.min(to) - 1e-12, from.max(to) + 1e-12);
        let near = self
            .rects
            .iter()
            .zip(&self.slots)
            .filter(|(rect, _)| (rect.min.cmple(max) & rect.max.cmpge(min)).all());
        let crossed = near
            .map(|(_, &slot)| &self.patches[slot])
            .filter_map(|patch| Some((patch.crossing(ray, max_t, self.exaggeration)?, patch)));
        let mut crossed = smallvec::SmallVec::<[_; 16]>::from_iter(crossed);
        // Patches do not overlap, so the first that is met is met nearest.
        crossed.sort_unstable_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]));
        crossed.iter().find_map(|(over, patch)| patch.cast_ray(ray, *over, self.exaggeration))
    }

    fn assign_slots(&mut self, leaves: &[WorldTile]) {
        const NEW: usize = usize::MAX;
        self.slots.clear();
        self.slots.extend(leaves.iter().map(|leaf| self.slot_of.remove(leaf).unwrap_or(NEW)));
        self.free_slots.extend(self.slot_of.drain().map(|(_, slot)| slot));
        for (&tile, slot) in leaves.iter().zip(&mut self.slots) {
            if *slot == NEW {
                *slot = self.free_slots.pop().unwrap_or(self.patches.len());
            }
            if *slot == self.patches.len() {
                let (heights_m, range, blocks) = Default::default();
                let (slot, cells, edge_steps, fingerprint) = (*slot, 0, [1; 4], 0);
                self.patches.push(Patch {
                    tile,
                    slot,
                    cells,
                    edge_steps,
                    heights_m,
                    range,
                    blocks,
                    fingerprint,
                });
            }
            self.slot_of.insert(tile, *slot);
        }
    }

    fn field(&mut self, leaf: TileId, leaf_data: &LeafData, fill_m: Option<f32>) -> Arc<NodeField> {
        let fingerprint =
            FxBuildHasher.hash_one((leaf, leaf_data.fingerprint(), fill_m.map(f32::to_bits)));
        if let Some(field) = self.cached_fields.get(&leaf)
            && field.fingerprint == fingerprint
        {
            return field.clone();
        }
        let field = Arc::new(NodeField::new(leaf, leaf_data, fill_m, fingerprint));
        self.cached_fields.put(leaf, field.clone());
        field
    }

    /// Copies a leaf's own nodes into its patch, and those of its outline from their owners.
    fn stitch_patch(&mut self, index: usize, leaves: &[WorldTile]) {
        let Stitch { cells, edge_steps, edge_owners, corner_owners } = self.stitches[index];
        let (tile, patch) = (leaves[index], &mut self.patches[self.slots[index]]);
        let identity = |leaf: usize| (self.fields[leaf].fingerprint, self.stitches[leaf].cells);
        let owners = (edge_owners.map(identity), corner_owners.map(identity));
        let fingerprint = FxBuildHasher.hash_one((identity(index), owners));
        patch.tile = tile;
        if patch.fingerprint == fingerprint {
            return;
        }
        (patch.cells, patch.edge_steps, patch.fingerprint) = (cells, edge_steps, fingerprint);
        patch.heights_m.clear();
        patch.heights_m.extend_from_slice(self.fields[index].nodes_m(cells));

        let cell_zoom =
            |leaf: usize| u32::from(leaves[leaf].id.z()) + self.stitches[leaf].cells.ilog2();
        let mut adopt = |node @ [x, y]: [u32; 2], owner: usize| {
            let (owner_cells, levels) =
                (self.stitches[owner].cells, cell_zoom(index) - cell_zoom(owner));
            let [column, row] = [0, 1].map(|axis| {
                let in_world = tile.index()[axis] * i64::from(cells) + i64::from(node[axis]);
                ((in_world >> levels) - leaves[owner].index()[axis] * i64::from(owner_cells)) as u32
            });
            patch.heights_m[(y * (cells + 1) + x) as usize] = self.fields[owner]
                .nodes_m(owner_cells)[(row * (owner_cells + 1) + column) as usize];
        };
        for (edge, &step) in edge_steps.iter().enumerate() {
            for along in 0..cells {
                // The vertices before an edge's second node collapse onto its first corner.
                let owner = if along < step {
                    corner_owners[[0, 0, 1, 2][edge]]
                } else {
                    edge_owners[edge]
                };
                adopt([[0, along], [along, 0], [cells, along], [along, cells]][edge], owner);
            }
        }
        adopt([cells, cells], corner_owners[3]);
        patch.measure();
    }
}

fn wanted_cells(leaf: WorldTile, field: &NodeField, view: &View, options: SurfaceOptions) -> u32 {
    /// From straight above, a height error still shows as parallax towards the picture's edge.
    const LEAST_SIDE_VIEW: f64 = 0.4;
    const USUAL_CELL_PX: f64 = 10.0;

    let heights =
        if field.rough_heights.is_empty() { HeightRange::default() } else { field.rough_heights };
    let (rect, heights) = (leaf.rect(), heights.scaled(options.exaggeration));
    let (low, high) =
        (rect.min.extend(heights.min_m.into()), rect.max.extend(heights.max_m.into()));
    let towards = view.to_local(view.eye().clamp(low, high).midpoint(low.midpoint(high)));

    let px_per_m = view.focal_px() / towards.length();
    let side_view = (towards.truncate().length() / towards.length()).max(LEAST_SIDE_VIEW);
    let width_m = leaf.id.width() * view.pinhole().metres_per_unit;
    let tall_m = width_m * towards.z.abs() / towards.length()
        + f64::from(heights.max_m - heights.min_m) * side_view;
    let leaf_px = (width_m * tall_m).sqrt() * px_per_m;
    field.cells_for(|level| {
        // Splitting a cell costs the same whatever its size, and mends more pixels the larger it is.
        let leniency = (USUAL_CELL_PX * f64::from(level.cells) / leaf_px).clamp(0.5, 2.0);
        let error_m = f64::from(level.error_m * options.exaggeration) * side_view;
        error_m.max(level.outline_error_m.into()) * px_per_m <= options.max_error_px * leniency
    })
}

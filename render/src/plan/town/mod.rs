//! The buildings of a frame: stood on the ground, joined across tiles, and culled.

mod shadow_map;
mod stand;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use hypso_extrusion::join_across_tiles;
use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{HeightRange, Ray, Rect, View};

use super::Frame;
use super::page_shadows::PageShadows;
use super::wants::Wants;
use crate::{BuildingTile, Layer, Want};
pub(crate) use shadow_map::{SHADOW_PX, ShadowMaps};
pub(crate) use stand::{Row, Stand};

/// Where a ray meets a building.
#[derive(Clone, Copy, Debug)]
pub struct BuildingHit<'a> {
    /// The ray's parameter.
    pub t: f64,
    /// The block that the building is in.
    pub block: &'a BuildingTile,
    /// The tag of the part that is met.
    pub tag: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Town {
    /// From the bottom layer up.
    pub(crate) stands: Vec<Stand>,
    /// Those that are out of view and that the host still has, the longest out of view first.
    parked: Vec<Stand>,
    pub(crate) draws: Vec<Draw>,
    /// For each shadow map, what to draw into it, unless it is up to date.
    pub(crate) shadow_draws: [Option<Vec<Draw>>; 2],
    pub(crate) placements: Vec<Placement>,
    pub(crate) shadow_maps: ShadowMaps,
    /// How many times the ground under a block has been sampled.
    pub(crate) samplings: usize,
    /// Changes when any building does.
    pub(crate) version: u64,
    next_serial: u64,
}

/// How many blocks out of view are kept.
const MAX_PARKED: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub(crate) layer: usize,
    /// If not, it only writes depth.
    pub(crate) paints: bool,
    pub(crate) serial: u64,
    pub(crate) indices: Range<u32>,
    pub(crate) placement: u32,
}

/// What one draw knows of its tile. `buildings.wgsl` and `building_shadows.wgsl` say what.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement([[f32; 4]; 3]);

impl Town {
    pub(crate) fn clear_draws(&mut self) {
        self.draws.clear();
        self.placements.clear();
        self.shadow_draws = [None, None];
    }

    pub(crate) fn holds(&self, serial: u64) -> bool {
        self.stands.iter().chain(&self.parked).any(|stand| stand.serial == serial)
    }

    /// Stands `blocks` on the ground.
    pub(crate) fn stand(
        &mut self,
        frame: &Frame<'_>,
        blocks: &[BuildingTile],
        shadows: &PageShadows,
        (wants, listed): (&mut Wants, &mut Vec<Want>),
    ) {
        let (serials, mut has_changed) = (self.serials(), false);
        self.parked.append(&mut self.stands);
        for block in blocks.iter().filter(|block| {
            matches!(frame.scene.layers.get(block.layer), Some(Layer::Buildings(_)))
        }) {
            let is_it = |stand: &Stand| {
                stand.block.layer == block.layer
                    && Arc::ptr_eq(&stand.block.buildings, &block.buildings)
            };
            if self.stands.iter().any(is_it) || !BuildingTile::fits(&block.buildings) {
                continue;
            }
            let mut stand = self
                .parked
                .iter()
                .rposition(is_it)
                .map(|index| self.parked.remove(index))
                .unwrap_or_else(|| {
                    self.next_serial += 1;
                    Stand::new(block.clone(), self.next_serial)
                });
            stand.want_ground(frame, wants);
            has_changed |= stand.take_shadows(frame, shadows, wants);
            stand.take_looks(block);
            self.stands.push(stand);
        }
        if !self.stands.is_empty() {
            wants.list(frame.dems, listed);
        }
        for stand in &mut self.stands {
            self.samplings += usize::from(stand.sample_ground(frame, listed));
            has_changed |= stand.take_stances(frame.exaggeration());
        }
        self.parked.retain(|stand| Arc::strong_count(&stand.block.buildings) > 1);
        self.parked.drain(..self.parked.len().saturating_sub(MAX_PARKED));
        self.stands.sort_by_key(|stand| (stand.block.layer, stand.block.buildings.tile()));
        if has_changed || self.serials() != serials {
            self.version += 1;
            self.join();
        }
    }

    fn serials(&self) -> u64 {
        self.stands.iter().fold(0, |hash: u64, stand| {
            (hash.rotate_left(5) ^ stand.serial).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    }

    fn join(&mut self) {
        for layer in self.stands.chunk_by_mut(|a, b| a.block.layer == b.block.layer) {
            let mut cut = Vec::from_iter(layer.iter().map(Stand::unjoined));
            let by_tile = layer
                .iter()
                .zip(&mut cut)
                .map(|(stand, cut)| (stand.block.buildings.tile(), &mut cut[..]));
            join_across_tiles(&mut Vec::from_iter(by_tile));
            let tiles = Vec::from_iter(layer.iter().filter_map(Stand::standing_tile));
            for (stand, joined) in layer.iter_mut().zip(cut) {
                stand.take_joined(joined, &tiles, self.version);
            }
        }
    }

    /// Lists the draws of what is in view, and of the shadow maps that are out of date.
    pub(crate) fn cull(&mut self, frame: &Frame<'_>, view: &View) {
        self.clear_draws();
        let tolerance = |rect: &Rect, heights: HeightRange| {
            let nearest = view
                .eye()
                .max(rect.min.extend(heights.min_m.into()))
                .min(rect.max.extend(heights.max_m.into()));
            0.3 * frame.detail.max_error_px * view.to_local(nearest).length()
                / view.focal_px()
                / view.pinhole().metres_per_unit
        };
        for stands in self.stands.chunk_by(|a, b| a.block.layer == b.block.layer) {
            let (layer, first) = (stands[0].block.layer, self.draws.len());
            let Layer::Buildings(extrusion) = frame.scene.layers[layer] else { continue };
            let shown = stands.iter().filter(|_| extrusion.opacity > 0.0);
            for (stand, shift) in shown.flat_map(|stand| {
                stand.shifts_into(view.ground_rect()).map(move |shift| (stand, shift))
            }) {
                let (tile, placement) =
                    (stand.block.buildings.tile(), self.placements.len() as u32);
                let corner = view.to_local((tile.rect().min + shift).extend(0.0)).as_vec3();
                let width_m = (tile.width() * view.pinhole().metres_per_unit) as f32;
                let gradient = f32::from(extrusion.has_gradient);
                self.placements.push(Placement([
                    [corner.x, corner.y, width_m, extrusion.opacity.min(1.0)],
                    [gradient; 4],
                    [0.0; 4],
                ]));
                let draw = |indices| Draw {
                    layer,
                    paints: extrusion.opacity >= 1.0,
                    serial: stand.serial,
                    indices,
                    placement,
                };
                self.draws.extend(
                    stand
                        .runs(shift, |rect, heights| view.sees(rect, heights), tolerance)
                        .map(draw),
                );
            }
            // Near to far, so that what is hidden is not shaded.
            let distance = |draw: &Draw| {
                let [x, y, width_m, _] = self.placements[draw.placement as usize].0[0];
                (x + 0.5 * width_m).hypot(y + 0.5 * width_m).to_bits()
            };
            self.draws[first..]
                .sort_unstable_by_key(|draw| (distance(draw), draw.placement, draw.indices.start));
            if extrusion.opacity < 1.0 {
                let second = self.draws.len();
                self.draws.extend_from_within(first..);
                self.draws[second..].iter_mut().for_each(|draw| draw.paints = true);
            }
        }
        let is_seen = |stand: &&Stand| matches!(frame.scene.layers[stand.block.layer], Layer::Buildings(extrusion) if extrusion.opacity > 0.0);
        let casters = self.stands.iter().filter(is_seen);
        self.shadow_draws = self.shadow_maps.update(frame, casters, &mut self.placements);
    }

    /// The first building on `ray` up to `max_t`, of those in the layers that are `wanted`.
    pub(crate) fn cast_ray(
        &self,
        ray: Ray,
        max_t: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<BuildingHit<'_>> {
        self.stands.iter().filter(|stand| wanted(stand.block.layer)).fold(
            None,
            |first: Option<BuildingHit<'_>>, stand| {
                let shift: DVec2 = stand.shift_towards(ray.origin.truncate());
                let ray = Ray { origin: ray.origin - shift.extend(0.0), ..ray };
                let hit = stand.cast_ray(ray, first.map_or(max_t, |hit| hit.t));
                hit.map(|(t, tag)| BuildingHit { t, block: &stand.block, tag }).or(first)
            },
        )
    }
}

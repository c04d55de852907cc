use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hypso_render::camera::Camera;
use hypso_render::drape::StackCuts;
use hypso_render::elevation::Surface;
use hypso_render::labels::{Duty, Label, Part, Placer, Scene, SceneSet, Shape, Terrain};
use hypso_render::tilecover::WorldTile;
use hypso_style::{Layer, LayerKind, Looks, Style, Symbol, SymbolQuad, SymbolTile};
use rustc_hash::FxHashMap;

use super::buildings::Town;
use super::draped::Finder;

/// Sizes and colours follow the zoom in this many steps to a level, which no eye can tell apart.
const ZOOM_STEPS: f64 = 32.0;

/// The labels of a map: which tiles they come from, where they are, and their quads.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    pub(crate) placer: Placer<Symbol>,
    /// From the bottom layer up.
    pub(crate) quads: Vec<SymbolQuad>,
    pub(crate) missing_images: BTreeSet<String>,
    duty: Duty,
    looks: Looks,
    /// The zoom of `looks`. `None` when the style has changed.
    zoom: Option<f64>,
    tiles: Vec<InView>,
    /// Each leaf's fingerprint, and the vertical scale, when anchors were last sampled.
    ground: FxHashMap<WorldTile, (u64, u32)>,
    /// Changes when the buildings do.
    buildings: u64,
}

#[derive(Debug)]
struct InView {
    tile: Arc<SymbolTile>,
    copy: i8,
    scales: Option<Arc<[[f32; 2]]>>,
}

/// How much time placing may take.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    Budgeted { now: Duration, is_moving: bool },
    Whole,
}

impl Labels {
    pub(crate) fn forget_style(&mut self) {
        self.zoom = None;
    }

    /// Whether more frames are needed before they are at rest.
    pub(crate) fn is_busy(&self) -> bool {
        !(self.tiles.is_empty() && self.placer.shown().next().is_none()) && self.placer.is_busy()
    }

    /// Finds the tiles over `surface`. Those that are missing get loaded.
    pub(crate) fn find_tiles(&mut self, surface: &Surface, finder: &mut Finder<'_>) {
        let leaves = surface
            .patches()
            .map(|patch| patch.tile())
            .filter(|_| !finder.sources.symbols.is_empty());
        let mut wanted =
            Vec::from_iter(leaves.map(|leaf| (finder.rule.vector_tile(leaf.id), leaf.copy)));
        wanted.sort_unstable();
        wanted.dedup();
        let mut old = std::mem::take(&mut self.tiles);
        for symbols in finder.sources.symbols.values_mut() {
            for &(id, copy) in &wanted {
                let found = symbols.cache.find(id);
                if found.pending {
                    // Zooming out, its descendants stand in for it.
                    self.tiles.extend(old.extract_if(.., |other| {
                        other.copy == copy && other.tile.id != id && id.contains(other.tile.id)
                    }));
                }
                let Some(tile) = found.tile else { continue };
                let is_it = |other: &InView| Arc::ptr_eq(&other.tile, &tile) && other.copy == copy;
                if let Some(index) = old.iter().position(is_it) {
                    self.tiles.push(old.swap_remove(index));
                } else if !self.tiles.iter().any(is_it) {
                    self.missing_images.extend(tile.missing_images.iter().cloned());
                    self.tiles.push(InView { tile, copy, scales: None });
                }
            }
        }
    }

    /// Places the labels of those tiles, and makes the frame's quads.
    pub(crate) fn place(
        &mut self,
        style: &Style,
        camera: &Camera,
        (surface, town): (&Surface, &Town),
        cuts: StackCuts,
        effort: Effort,
    ) {
        if self.tiles.is_empty() && self.quads.is_empty() {
            return;
        }
        self.note_ground(surface);
        let buildings = town.blocks.iter().map(|block| block.version).sum();
        if std::mem::replace(&mut self.buildings, buildings) != buildings {
            self.placer.occluders_changed();
        }
        let scene = self.scene(style, camera, cuts);
        // The top layer has rank 0.
        let layers = style
            .layers()
            .iter()
            .rev()
            .filter(|layer| layer.kind == LayerKind::Symbol && !town.blocks.is_empty());
        let wishes = Vec::from_iter(layers.map(Layer::hides_behind_buildings));
        let is_behind_buildings = |label: &Label| {
            let follows_line =
                || matches!(label.parts[0], Some(Part { shape: Shape::Path(_), .. }));
            wishes.get(label.rank as usize).copied().flatten().unwrap_or_else(follows_line)
        };
        let mut terrain = Terrain {
            ground_m: |world| surface.drawn_height_m(world),
            is_hidden: |ray, label: &Label| {
                surface.cast_ray(ray, 1.0).is_some()
                    || is_behind_buildings(label) && town.blocks_ray(ray)
            },
        };
        match effort {
            Effort::Whole => self.placer.settle(&scene, &mut terrain),
            Effort::Budgeted { now, is_moving } => {
                let (start, allowance, mut spent) =
                    (Instant::now(), self.duty.allowance(now), Duration::ZERO);
                self.placer.update(&scene, &mut terrain, now, is_moving, || {
                    spent = start.elapsed();
                    spent >= allowance
                });
                self.duty.spend(spent);
            }
        }
        self.quads.clear();
        for shown in self.placer.shown().rev() {
            self.looks.add_quads(style, shown, (&scene.view, scene.pixel_ratio), &mut self.quads);
        }
    }

    fn scene(&mut self, style: &Style, camera: &Camera, cuts: StackCuts) -> Scene<Symbol> {
        let zoom = (camera.orbit().zoom * ZOOM_STEPS + 1e-6).floor() / ZOOM_STEPS;
        if self.zoom.replace(zoom) != Some(zoom) {
            self.looks.reset(zoom, cuts);
            self.tiles.iter_mut().for_each(|in_view| in_view.scales = None);
        }
        let sets = self.tiles.iter_mut().map(|InView { tile, copy, scales }| SceneSet {
            labels: tile.labels.clone(),
            copy: *copy,
            scales: scales.get_or_insert_with(|| self.looks.scales(style, tile)).clone(),
        });
        Scene {
            pixel_ratio: camera.viewport().pixel_ratio() as f32,
            ..Scene::new(camera.view(), camera.distance_m(), sets.collect())
        }
    }

    fn note_ground(&mut self, surface: &Surface) {
        let patches = surface
            .patches()
            .map(|patch| (patch.tile(), (patch.fingerprint(), surface.exaggeration().to_bits())));
        let old = std::mem::replace(&mut self.ground, patches.collect());
        let changed = self
            .ground
            .keys()
            .chain(old.keys())
            .filter(|leaf| self.ground.get(leaf) != old.get(leaf));
        changed.for_each(|leaf| self.placer.ground_changed(&leaf.rect()));
    }
}

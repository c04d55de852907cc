use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hypso_render::FramePlan;
use hypso_render::camera::Camera;
use hypso_render::drape::StackCuts;
use hypso_render::elevation::Surface;
use hypso_render::labels::{
    Duty, Label, LabelView, Path, Placer, Shape, Shown, Terrain, ViewedSet,
};
use hypso_render::tilecover::glam::{DVec2, Mat2, Vec2};
use hypso_render::tilecover::{TileId, WorldTile};
use hypso_style::{LayerKind, Looks, Style, Symbol, SymbolQuad, SymbolTile};
use rustc_hash::FxHashMap;

use super::draped::Finder;
use super::spans::Crossings;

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
    /// The versions of the buildings and of the decks that they were last placed among.
    buildings: u64,
    decks: u64,
    /// By rank, of which the top symbol layer has 0.
    habits: Vec<Habits>,
    /// Where each shown label's quads end.
    quad_ends: Vec<usize>,
}

/// How the labels of one layer get on with what stands on the ground.
#[derive(Clone, Copy, Debug, Default)]
struct Habits {
    hides_behind_buildings: Option<bool>,
    follows_lines: bool,
}

/// A road's name has a line of its own, which is this near the road's.
const DECK_REACH_M: f64 = 12.0;

fn path_of(label: &Label) -> Option<&Path> {
    match &label.parts[0].as_ref()?.shape {
        Shape::Path(path) => Some(path),
        Shape::Box { .. } => None,
    }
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
        let wanted = if finder.sources.symbols.is_empty() {
            Arc::default()
        } else {
            finder.vector_tiles(surface)
        };
        let mut old = std::mem::take(&mut self.tiles);
        for symbols in finder.sources.symbols.values_mut() {
            for &WorldTile { id, copy } in &*wanted {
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
        (plan, crossings): (&FramePlan, &Crossings),
        cuts: StackCuts,
        effort: Effort,
    ) {
        if self.tiles.is_empty() && self.quads.is_empty() {
            return;
        }
        let surface = plan.surface();
        self.note_ground(surface);
        if std::mem::replace(&mut self.buildings, plan.buildings_version())
            != plan.buildings_version()
        {
            self.placer.occluders_changed();
        }
        if std::mem::replace(&mut self.decks, crossings.versions[0]) != crossings.versions[0] {
            self.ground.keys().for_each(|leaf| self.placer.ground_changed(&leaf.rect()));
        }
        let (scene, habits) = (self.scene(style, camera, cuts), &self.habits);
        let habits = |label: &Label| habits.get(label.rank as usize).copied().unwrap_or_default();
        let deck_reach = DECK_REACH_M / scene.view.pinhole().metres_per_unit;
        let deck_m = |world: DVec2, label: &Label| {
            let direction = path_of(label).and_then(|path| {
                let &[from, to] = path.points.get(path.segment as usize..)?.first_chunk()?;
                Some(to - from)
            });
            let in_first_copy = world.with_x(world.x.rem_euclid(1.0));
            habits(label)
                .follows_lines
                .then(|| crossings.decks.height_m(in_first_copy, direction, deck_reach))?
        };
        let mut terrain = Terrain {
            ground_m: |world, label: &Label| {
                let ground_m = surface.drawn_height_m(world)?;
                Some(
                    deck_m(world, label).map_or(ground_m, |deck_m| deck_m * surface.exaggeration()),
                )
            },
            is_hidden: |ray, label: &Label| {
                surface.cast_ray(ray, 1.0).is_some()
                    || habits(label).hides_behind_buildings.unwrap_or(habits(label).follows_lines)
                        && plan.cast_ray_at_buildings(ray, 1.0, |_| true).is_some()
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
        self.quad_ends.clear();
        for shown in self.placer.shown().rev() {
            self.looks.add_quads(style, shown, (&scene.view, scene.pixel_ratio), &mut self.quads);
            self.quad_ends.push(self.quads.len());
        }
    }

    /// The labels whose letters or icons are at `pixel`, topmost first, each with its tile.
    pub(crate) fn at(&self, pixel: Vec2) -> Vec<(&Shown<Symbol>, TileId)> {
        let covers = |quad: &SymbolQuad| {
            let [corner, across, down] = quad.on_screen.map(Vec2::from);
            let within = Mat2::from_cols(across, down).inverse() * (pixel - corner);
            within.saturate() == within
        };
        let tile_of = |anchor| {
            let tiles = self.tiles.iter().map(|in_view| in_view.tile.id);
            tiles.filter(|id| id.rect().contains_wrapped(anchor)).max()
        };
        let spans = [0].iter().chain(&self.quad_ends).zip(&self.quad_ends);
        let under = self
            .placer
            .shown()
            .rev()
            .zip(spans)
            .filter(|(_, (start, end))| self.quads[**start..**end].iter().any(covers));
        let mut found = Vec::from_iter(
            under.filter_map(|(shown, _)| Some((shown, tile_of(shown.label().anchor)?))),
        );
        found.reverse();
        found
    }

    fn scene(&mut self, style: &Style, camera: &Camera, cuts: StackCuts) -> LabelView<Symbol> {
        let zoom = (camera.orbit().zoom * ZOOM_STEPS + 1e-6).floor() / ZOOM_STEPS;
        if self.zoom.replace(zoom) != Some(zoom) {
            self.looks.reset(zoom, cuts);
            let layers =
                style.layers().iter().rev().filter(|layer| layer.kind == LayerKind::Symbol);
            self.habits = layers
                .map(|layer| Habits {
                    hides_behind_buildings: layer.hides_behind_buildings(),
                    follows_lines: layer.labels_lines(zoom),
                })
                .collect();
            self.tiles.iter_mut().for_each(|in_view| in_view.scales = None);
        }
        let sets = self.tiles.iter_mut().map(|InView { tile, copy, scales }| ViewedSet {
            labels: tile.labels.clone(),
            copy: *copy,
            scales: scales.get_or_insert_with(|| self.looks.scales(style, tile)).clone(),
        });
        LabelView {
            pixel_ratio: camera.viewport().pixel_ratio() as f32,
            ..LabelView::new(camera.view(), camera.distance_m(), sets.collect())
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

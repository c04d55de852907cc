use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use hypso_render::elevation::{Snapshot, Surface, TileState};
use hypso_render::extrusion::{Buildings, Ground, Stance, join_across_tiles};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{HeightRange, Ray, Rect, View};
use hypso_render::{Scene, Want};
use hypso_style::{BuildingLook, Style, VectorTile};

use super::draped::Finder;

/// Buildings come from no finer tile, so that few edges cut those of a GeoJSON source.
const LAST_ZOOM: u8 = 16;

/// The buildings of a frame.
#[derive(Debug, Default)]
pub(crate) struct Town {
    /// From the bottom layer up.
    pub(crate) blocks: Vec<Block>,
    /// The DEM tiles that they stand on.
    pub(crate) wants: Vec<Want>,
    /// How many times a tile's ground has been sampled.
    pub(crate) samplings: usize,
    next_version: u64,
}

/// The buildings of one layer in one tile.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) layer: usize,
    pub(crate) buildings: Arc<Buildings>,
    pub(crate) serial: u64,
    /// By part.
    pub(crate) rows: Vec<Row>,
    /// Changes when `rows` do.
    pub(crate) version: u64,
    /// The indices in view, in each copy of the world.
    pub(crate) draws: Vec<(i8, Range<u32>)>,
    copies: Vec<i8>,
    tile: Arc<VectorTile>,
    /// With the DEM that it was sampled from. `None` until that has loaded.
    ground: Option<(Ground, Option<Snapshot>)>,
    /// The stack's revision and the exaggeration that `stances` are for.
    made_for: Option<(u64, u32)>,
    looks: Vec<Option<BuildingLook>>,
    /// Before and after they are joined to those of other tiles.
    stances: [Vec<Option<Stance>>; 2],
    chunk_heights: Vec<HeightRange>,
    heights: HeightRange,
}

/// One part, as `buildings.wgsl` reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    foot_m: f32,
    roof_m: f32,
    floor_m: f32,
    /// 24 bits of colour as a whole number, which a float holds exactly. Negative if it is not drawn.
    color: f32,
}

impl Town {
    /// Finds the buildings over `surface`, stands them on the ground, and culls them.
    pub(crate) fn update(
        &mut self,
        scene: &Scene,
        dems: &[Snapshot],
        surface: &Surface,
        view: &View,
        finder: &mut Finder<'_>,
    ) {
        let mut has_changed = self.find_blocks(surface, finder);
        self.wants.clear();
        let (terrain, made_for) = (
            scene.terrain.map(|dem| (dem, &dems[dem])),
            Some((finder.revision, surface.exaggeration().to_bits())),
        );
        for block in &mut self.blocks {
            if block.sample(terrain, scene.fill_m, &mut self.wants) {
                (self.samplings, block.made_for) = (self.samplings + 1, None);
            }
            let Some((ground, _)) = block.ground.as_ref().filter(|_| block.made_for != made_for)
            else {
                continue;
            };
            let (layer, old) = (
                &finder.style.layers()[block.layer],
                std::mem::replace(&mut block.made_for, made_for),
            );
            let looks = block.tile.building_looks(layer, finder.palette.zoom());
            if looks != block.looks
                || old.map(|(_, scale)| scale) != made_for.map(|(_, scale)| scale)
            {
                block.stances[0] = block.buildings.stances(ground, surface.exaggeration(), |tag| {
                    Some(looks[tag as usize]?.heights_m)
                });
                (block.looks, has_changed) = (looks, true);
            }
        }
        if has_changed {
            self.join();
        }
        for index in 0..self.blocks.len() {
            self.blocks[index].draws = self.blocks[index].in_view(view, &self.blocks);
        }
    }

    /// The new style's terrain may be another, and its layers have other places.
    pub(crate) fn forget_style(&mut self) {
        self.blocks.clear();
    }

    /// The draws and the triangles of the frame. A translucent layer is drawn twice.
    pub(crate) fn counts(&self, style: &Style, zoom: f64) -> (usize, usize) {
        self.blocks.iter().fold((0, 0), |(draws, triangles), block| {
            let opacity = style.layers()[block.layer].at_zoom(zoom).share("fill-extrusion-opacity");
            let passes = usize::from(opacity > 0.0) * (1 + usize::from(opacity < 1.0));
            (
                draws + passes * block.draws.len(),
                triangles
                    + passes
                        * block.draws.iter().map(|(_, indices)| indices.len() / 3).sum::<usize>(),
            )
        })
    }

    /// Says whether they are other blocks than before.
    fn find_blocks(&mut self, surface: &Surface, finder: &mut Finder<'_>) -> bool {
        let (mut old, mut is_new) = (std::mem::take(&mut self.blocks), false);
        old.iter_mut().for_each(|block| block.copies.clear());
        for (shown, leaf) in finder
            .extruded_layers
            .iter()
            .flat_map(|shown| surface.patches().map(move |patch| (shown, patch.tile())))
        {
            let (layer, id) =
                (&finder.style.layers()[shown.index], finder.rule.vector_tile(leaf.id));
            // As in MapLibre, a far tile lacks the layers of nearer zooms.
            let found = layer
                .is_in_tiles_of(id.z())
                .then(|| finder.sources.shapes[shown.source].cache.find(id.ancestor_at(LAST_ZOOM)));
            let Some((tile, buildings)) = found
                .and_then(|found| found.tile)
                .and_then(|tile| Some((tile.clone(), tile.buildings(layer)?.clone())))
            else {
                continue;
            };
            let is_it = |block: &Block| {
                Arc::ptr_eq(&block.buildings, &buildings) && block.layer == shown.index
            };
            let index = self.blocks.iter().position(is_it).unwrap_or_else(|| {
                let kept = old.iter().position(is_it).map(|index| old.swap_remove(index));
                is_new |= kept.is_none();
                self.blocks
                    .push(kept.unwrap_or_else(|| Block::new(shown.index, tile, buildings.clone())));
                self.blocks.len() - 1
            });
            let copies = &mut self.blocks[index].copies;
            copies.extend(Some(leaf.copy).filter(|copy| !copies.contains(copy)));
        }
        is_new || !old.is_empty()
    }

    fn join(&mut self) {
        for layer in self.blocks.chunk_by_mut(|a, b| a.layer == b.layer) {
            let tiles =
                layer.iter_mut().map(|Block { buildings, stances: [own, joined], .. }| {
                    joined.clone_from(own);
                    (buildings.tile(), &mut joined[..])
                });
            join_across_tiles(&mut Vec::from_iter(tiles));
        }
        for block in &mut self.blocks {
            let row = |(tag, stance): (u32, &Option<Stance>)| match stance
                .zip(block.looks[tag as usize])
            {
                Some((Stance { foot_m, roof_m, floor_m, .. }, look)) => Row {
                    foot_m,
                    roof_m,
                    floor_m,
                    color: (u32::from_le_bytes(look.color) & 0xff_ffff) as f32,
                },
                None => Row { color: -1.0, ..Row::default() },
            };
            let rows = Vec::from_iter(block.buildings.tags().zip(&block.stances[1]).map(row));
            if rows != block.rows {
                self.next_version += 1;
                let heights = |parts: Range<usize>| {
                    let stances = block.stances[1][parts].iter().flatten();
                    stances.fold(HeightRange::EMPTY, |all, stance| {
                        all.union(HeightRange::new(stance.foot_m, stance.roof_m))
                    })
                };
                block.chunk_heights = block
                    .buildings
                    .mesh()
                    .chunks
                    .iter()
                    .map(|chunk| heights(chunk.parts.clone()))
                    .collect();
                (block.heights, block.rows, block.version) =
                    (heights(0..rows.len()), rows, self.next_version);
            }
        }
    }

    /// Whether a building lies on `ray`, between its parameters 0 and 1.
    pub(crate) fn blocks_ray(&self, ray: Ray) -> bool {
        self.blocks.iter().any(|block| {
            let in_copy =
                |copy: i8| Ray { origin: ray.origin.with_x(ray.origin.x - f64::from(copy)), ..ray };
            block.copies.iter().any(|&copy| {
                block
                    .buildings
                    .cast_ray(in_copy(copy), 1.0, &block.stances[1], block.heights)
                    .is_some()
            })
        })
    }
}

impl Block {
    fn new(layer: usize, tile: Arc<VectorTile>, buildings: Arc<Buildings>) -> Self {
        let (rows, version, draws, copies, ground, made_for, looks, stances, chunk_heights) =
            Default::default();
        let serial = tile.serial << 16 | layer as u64 & 0xffff;
        Self {
            layer,
            serial,
            buildings,
            rows,
            version,
            draws,
            copies,
            tile,
            ground,
            made_for,
            looks,
            stances,
            chunk_heights,
            heights: HeightRange::EMPTY,
        }
    }

    /// Samples the ground if all of it has loaded and any has changed, and says whether it did.
    fn sample(
        &mut self,
        terrain: Option<(usize, &Snapshot)>,
        fill_m: Option<f32>,
        wants: &mut Vec<Want>,
    ) -> bool {
        let Some((dem, snapshot)) = terrain else {
            let is_due = !matches!(self.ground, Some((_, None)));
            if is_due {
                self.ground = Some((self.buildings.ground(|_| Some(0.0), |_| Some(0.0)), None));
            }
            return is_due;
        };
        let (tile, coverage, first) = (self.buildings.tile(), snapshot.coverage(), wants.len());
        let posting_m = tile.width_m() / tile.width() / f64::from(coverage.tile_px);
        let zooms = [
            (posting_m / Buildings::SMOOTH_POSTING_M).log2().round() as u8,
            coverage.rule(256).zoom_for(tile.z()),
        ];
        let [smooth_zoom, zoom] = [zooms[0].min(zooms[1]), zooms[1]]
            .map(|zoom| zoom.max(*coverage.zooms.start()).min(*coverage.zooms.end()));

        // Its buildings reach a little into the tiles round it.
        let probes =
            (0..16).map(|i| tile.to_world(DVec2::new((i % 4).into(), (i / 4).into()) * 0.4 - 0.1));
        for (world, zoom) in probes.flat_map(|world| [(world, smooth_zoom), (world, zoom)]) {
            snapshot.true_height_at_zoom_m(world, zoom, |tile, priority| {
                let is_new = wants[first..].iter().all(|want| want.tile != tile);
                wants.extend(is_new.then(|| Want {
                    dem,
                    tile,
                    priority,
                    missing: snapshot.state(tile) == TileState::Pending,
                }));
            });
        }
        if wants[first..].iter().any(|want| want.missing) {
            return false;
        }
        if let Some((_, Some(last))) = &mut self.ground {
            let changes = snapshot.changes_since(&std::mem::replace(last, snapshot.clone())).tiles;
            if wants[first..].iter().all(|want| !changes.contains(&want.tile)) {
                return false;
            }
        }
        let height_m =
            |world, zoom| snapshot.true_height_at_zoom_m(world, zoom, |_, _| {}).or(fill_m);
        self.ground = Some((
            self.buildings
                .ground(|world| height_m(world, smooth_zoom), |world| height_m(world, zoom)),
            Some(snapshot.clone()),
        ));
        true
    }

    /// Its chunks in view, but for those that a finer tile of `all` has too.
    fn in_view(&self, view: &View, all: &[Self]) -> Vec<(i8, Range<u32>)> {
        let (tile, mut draws) = (self.buildings.tile(), Vec::<(i8, Range<u32>)>::new());
        let finer = Vec::from_iter(
            all.iter()
                .filter(|other| other.layer == self.layer)
                .map(|other| other.buildings.tile())
                .filter(|&other| other != tile && tile.contains(other)),
        );
        for &copy in &self.copies {
            for (chunk, &heights) in self.buildings.mesh().chunks.iter().zip(&self.chunk_heights) {
                let [min, max] = chunk.bounds.map(|corner| tile.to_world(corner.as_dvec2()));
                let shift = DVec2::X * f64::from(copy);
                if finer.iter().all(|other| !other.rect().contains_wrapped(min.midpoint(max)))
                    && view.sees(&Rect { min: min + shift, max: max + shift }, heights)
                {
                    match draws.last_mut() {
                        Some((last_copy, last))
                            if *last_copy == copy && last.end == chunk.indices.start =>
                        {
                            last.end = chunk.indices.end
                        }
                        _ => draws.push((copy, chunk.indices.clone())),
                    }
                }
            }
        }
        draws
    }
}

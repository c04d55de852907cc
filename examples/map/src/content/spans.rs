use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::elevation::{Snapshot, Surface, TileState};
use hypso_render::extrusion::{Decks, Spans};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{Cover, DemTile, Priority, TileId};
use hypso_render::{Scene, Want};
use hypso_style::{DeckMesh, Paint, VectorTile};
use rustc_hash::FxBuildHasher;

use super::draped::Finder;

/// How many tiles a span is followed through off screen, and how many such tiles a source loads.
const MAX_ROUNDS: usize = 8;
const MAX_EXTRA_TILES: usize = 32;
/// Spans come from no finer tile, so that a GeoJSON source's take few.
const LAST_ZOOM: u8 = 14;

/// The bridges and tunnels of a frame.
#[derive(Debug, Default)]
pub(crate) struct Crossings {
    pub(crate) decks: Decks,
    pub(crate) mesh: DeckMesh,
    pub(crate) paints: Vec<Paint>,
    /// The first changes when `decks` and `mesh` do, and the second when `paints` do.
    pub(crate) versions: [u64; 2],
    /// The DEM tiles under them.
    pub(crate) wants: Vec<Want>,
    /// The tiles that the pieces' tags name.
    pub(crate) tiles: Vec<Arc<VectorTile>>,
    spans: Spans,
    /// The tiles that were asked for, each with its source.
    asked: BTreeSet<(usize, TileId)>,
    /// Hashes of what `spans` and `decks` were made from.
    made_from: [u64; 2],
}

impl Crossings {
    /// The new style's layers may lie in another order.
    pub(crate) fn forget_style(&mut self) {
        self.made_from = [0; 2];
    }

    pub(crate) fn update(
        &mut self,
        scene: &Scene,
        dems: &[Snapshot],
        surface: &Surface,
        focus: DVec2,
        finder: &mut Finder<'_>,
    ) {
        let layers =
            finder.layers.iter().filter(|shown| finder.style.layers()[shown.index].has_spans());
        let sources = BTreeSet::from_iter(layers.map(|shown| shown.source));
        if sources.is_empty() && self.asked.is_empty() {
            return;
        }
        let in_view = finder.vector_tiles(surface);
        let in_view = BTreeSet::from_iter(sources.iter().flat_map(|&source| {
            in_view.iter().map(move |tile| (source, tile.id.ancestor_at(LAST_ZOOM)))
        }));
        let key = |asked: &BTreeSet<(usize, TileId)>, finder: &mut Finder<'_>| {
            let found = asked.iter().filter(|(source, _)| sources.contains(source));
            let serials = Vec::from_iter(found.map(|&(source, id)| {
                finder.sources.shapes[source].cache.find(id).tile.map(|tile| tile.serial)
            }));
            FxBuildHasher.hash_one((&in_view, serials))
        };
        if key(&self.asked, finder) != self.made_from[0] {
            self.follow(in_view.clone(), finder);
            self.made_from[0] = key(&self.asked, finder);
        }

        let terrain = scene.terrain.map(|dem| (dem, &dems[dem]));
        let ground = FxBuildHasher
            .hash_one((self.made_from[0], terrain.map(|(_, snapshot)| snapshot.version())));
        if std::mem::replace(&mut self.made_from[1], ground) != ground {
            self.decks = self.lay(terrain, scene.fill_m);
            // Rounded, so that a settled picture does not depend on where the camera was.
            self.mesh = DeckMesh::new(
                finder.style,
                &self.decks,
                &self.tiles,
                self.tiles.last().map_or(focus, |tile| tile.id.rect().min),
            );
            self.versions[0] += 1;
        }
        let paint = FxBuildHasher.hash_one((self.versions[0], finder.revision));
        if std::mem::replace(&mut self.versions[1], paint) != paint {
            self.paints = self.mesh.paints(finder.style, &self.tiles, finder.palette);
        }
    }

    /// Joins the pieces in the `asked` tiles, and asks for more until each span has its portals.
    fn follow(&mut self, mut asked: BTreeSet<(usize, TileId)>, finder: &mut Finder<'_>) {
        let most = asked.len() + MAX_EXTRA_TILES;
        for round in 0..=MAX_ROUNDS {
            let mut found = BTreeMap::new();
            for &(source, id) in &asked {
                found.extend(
                    finder.sources.shapes[source]
                        .cache
                        .find(id)
                        .tile
                        .map(|tile| ((tile.id, source), tile)),
                );
            }
            let (sources, mut pieces) =
                (BTreeSet::from_iter(asked.iter().map(|&(source, _)| source)), Vec::new());
            let index_of = BTreeMap::from_iter(found.keys().copied().zip(0..));
            self.tiles = found.into_values().collect();
            for &source in &sources {
                let own = index_of.keys().filter(|key| key.1 == source).map(|key| key.0.into());
                for part in Cover::from_tiles(own).leaves() {
                    let index = part.id.lineage().find_map(|id| index_of.get(&(id, source)));
                    pieces.extend(
                        index.into_iter().flat_map(|&index| {
                            self.tiles[index as usize].span_pieces(part.id, index)
                        }),
                    );
                }
            }
            self.spans = Spans::new(pieces);
            let before = asked.len();
            for id in self.spans.open_ends().filter(|_| round < MAX_ROUNDS) {
                asked.extend(
                    sources
                        .iter()
                        .map(|&source| (source, id))
                        .take(most.saturating_sub(asked.len())),
                );
            }
            if asked.len() == before {
                break;
            }
        }
        self.asked = asked;
    }

    fn lay(&mut self, terrain: Option<(usize, &Snapshot)>, fill_m: Option<f32>) -> Decks {
        self.wants.clear();
        let Some((dem, snapshot)) = terrain else { return self.spans.decks(|_, _| Some(0.0)) };
        let (coverage, mut tiles) = (snapshot.coverage(), BTreeSet::<DemTile>::new());
        let decks = self.spans.decks(|world, source_zoom| {
            // A vector tile spans two pages, and this is the level that those read.
            let (zoom, mut is_pending) =
                (coverage.rule(256).zoom_for(source_zoom + 1).max(*coverage.zooms.start()), false);
            let height_m = snapshot.true_height_at_zoom_m(world, zoom, |tile, _| {
                is_pending |= snapshot.state(tile) == TileState::Pending;
                tiles.insert(tile);
            });
            height_m.or(fill_m.filter(|_| !is_pending))
        });
        let want = |tile| Want {
            dem,
            tile,
            priority: Priority::Edge,
            missing: snapshot.state(tile) == TileState::Pending,
        };
        self.wants.extend(tiles.into_iter().map(want));
        decks
    }
}

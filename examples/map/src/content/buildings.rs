use std::sync::Arc;

use hypso_render::BuildingTile;
use hypso_render::elevation::Surface;

use super::draped::Finder;

/// Buildings come from no finer tile, so that few edges cut those of a GeoJSON source.
const LAST_ZOOM: u8 = 16;

/// The tiles of buildings in view, with their paint.
#[derive(Debug, Default)]
pub(crate) struct Town {
    pub(crate) blocks: Vec<BuildingTile>,
    old: Vec<BuildingTile>,
    /// The stack's revision that their looks are for.
    revision: u64,
}

impl Town {
    /// Finds those over `surface`. Tiles that are missing get loaded.
    pub(crate) fn update(&mut self, surface: &Surface, finder: &mut Finder<'_>) {
        std::mem::swap(&mut self.blocks, &mut self.old);
        if std::mem::replace(&mut self.revision, finder.revision) != finder.revision {
            self.old.clear();
        }
        for shown in finder.extruded_layers {
            let layer = &finder.style.layers()[shown.index];
            // As in MapLibre, a far tile lacks the layers of nearer zooms.
            for id in finder
                .vector_tiles(surface)
                .iter()
                .map(|tile| tile.id)
                .filter(|id| layer.is_in_tiles_of(id.z()))
            {
                let Some(tile) =
                    finder.sources.shapes[shown.source].cache.find(id.ancestor_at(LAST_ZOOM)).tile
                else {
                    continue;
                };
                let Some(buildings) = tile.buildings(layer) else { continue };
                let is_it = |block: &&BuildingTile| Arc::ptr_eq(&block.buildings, buildings);
                if self.blocks.iter().find(is_it).is_none() {
                    self.blocks.push(self.old.iter().find(is_it).cloned().unwrap_or_else(|| {
                        BuildingTile {
                            layer: shown.index,
                            buildings: buildings.clone(),
                            looks: tile.building_looks(layer, finder.palette.zoom()).into(),
                        }
                    }));
                }
            }
        }
        self.old.clear();
    }
}

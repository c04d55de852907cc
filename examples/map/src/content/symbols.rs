use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::elevation::Coverage;
use hypso_render::tilecover::TileId;
use hypso_source::{DemSource, Error, Signal, TileCache};
use hypso_style::{SymbolRecipe, SymbolTile};
use rustc_hash::FxBuildHasher;

use super::tiled::Origin;

/// The memory for one source's labels, beyond those in view.
pub(super) const BUDGET_BYTES: usize = 32 << 20;

/// About what a label of a dozen letters holds.
const LABEL_BYTES: usize = 768;

/// A source's labels. They have tiles of their own, so that reading fonts delays no page.
#[derive(Debug)]
pub(crate) struct Symbols {
    pub(crate) cache: TileCache<SymbolTile>,
    fingerprint: u64,
}

pub(crate) enum SymbolOrigin {
    Shapes(Origin),
    Dem(Arc<dyn DemSource>),
}

impl Symbols {
    /// Keeps what it can of `old`, whose tiles stand in for any that must be built again.
    pub(crate) fn new(
        old: Option<Self>,
        name: &str,
        origin: SymbolOrigin,
        recipe: SymbolRecipe,
        signal: &Signal,
    ) -> Self {
        let (address, (coverage, is_remote)) = match &origin {
            SymbolOrigin::Shapes(shapes @ Origin::Tiles(tiles)) => {
                (Arc::as_ptr(tiles).addr(), shapes.reach())
            }
            SymbolOrigin::Shapes(shapes @ Origin::GeoJson(data)) => {
                (Arc::as_ptr(data).addr(), shapes.reach())
            }
            SymbolOrigin::Dem(dem) => (Arc::as_ptr(dem).addr(), (dem.coverage(), dem.is_remote())),
        };
        let (fingerprint, last_zoom) =
            (FxBuildHasher.hash_one((address, recipe.fingerprint())), *coverage.zooms.end());
        let coverage = Coverage { zooms: *coverage.zooms.start()..=last_zoom.max(22), ..coverage };
        let make = move |id: TileId| {
            let tile = origin.build(&recipe, id, id.ancestor_at(last_zoom))?;
            Ok(tile.map(|tile| {
                let bytes = tile.labels.len() * LABEL_BYTES;
                (tile, bytes)
            }))
        };
        match old.filter(|old| *old.cache.coverage() == coverage) {
            Some(old) if old.fingerprint == fingerprint => old,
            Some(Self { mut cache, .. }) => {
                cache.remake(make);
                Self { cache, fingerprint }
            }
            None => Self {
                cache: TileCache::new(name, coverage, is_remote, BUDGET_BYTES, signal, make),
                fingerprint,
            },
        }
    }
}

impl SymbolOrigin {
    fn build(
        &self,
        recipe: &SymbolRecipe,
        id: TileId,
        data_id: TileId,
    ) -> Result<Option<SymbolTile>, Error> {
        match self {
            Self::Shapes(Origin::GeoJson(data)) => Ok(Some(recipe.build_geojson(id, data))),
            Self::Shapes(Origin::Tiles(tiles)) => {
                let build = |bytes: Vec<u8>| {
                    recipe
                        .build_mvt(id, data_id, &bytes)
                        .map_err(|cause| Error::new(tiles.name_of(data_id), cause))
                };
                tiles.read(data_id)?.map(build).transpose()
            }
            Self::Dem(dem) => {
                Ok(dem.grid(data_id)?.map(|grid| recipe.build_contours(id, data_id, &grid)))
            }
        }
    }
}

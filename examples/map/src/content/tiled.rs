use std::sync::Arc;

use hypso_render::elevation::Coverage;
use hypso_render::tilecover::TileId;
use hypso_source::{Error, Signal, TileCache, TileSet};
use hypso_style::{GeoData, RasterTile, Recipe, TileFeatures, VectorTile};

/// The memory for one source's tiles, beyond those in view.
pub(super) const BUDGET_BYTES: usize = 96 << 20;

/// A vector or GeoJSON source.
#[derive(Debug)]
pub(crate) struct Shapes {
    pub(crate) cache: TileCache<VectorTile>,
    pub(crate) origin: Origin,
    recipe: Arc<Recipe>,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Tiles(Arc<TileSet>),
    GeoJson(Arc<GeoData>),
}

impl Origin {
    /// All the features of the tile `id`, or of its nearest ancestor that exists.
    pub(crate) fn features(&self, id: TileId) -> Result<Option<TileFeatures>, Error> {
        let tiles = match self {
            Self::GeoJson(data) => return Ok(Some(TileFeatures::of_geojson(id, data))),
            Self::Tiles(tiles) => tiles,
        };
        for id in id.lineage() {
            if let Some(bytes) = tiles.read(id)? {
                return TileFeatures::of_mvt(id, &bytes)
                    .map(Some)
                    .map_err(|cause| Error::new(tiles.name_of(id), cause));
            }
        }
        Ok(None)
    }

    /// Where it has tiles, and whether they come over a network.
    pub(super) fn reach(&self) -> (Coverage, bool) {
        match self {
            Self::Tiles(tiles) => (tiles.coverage(), tiles.is_remote()),
            Self::GeoJson(_) => (Coverage::world(512, 0..=22), false),
        }
    }
}

impl Shapes {
    pub(crate) fn new(name: &str, origin: Origin, recipe: Recipe, signal: &Signal) -> Self {
        let (coverage, is_remote) = origin.reach();
        let recipe = Arc::new(recipe);
        let cache = TileCache::new(
            name,
            coverage,
            is_remote,
            BUDGET_BYTES,
            signal,
            builder(origin.clone(), recipe.clone()),
        );
        Self { cache, origin, recipe }
    }

    /// Builds the tiles again if they would differ.
    pub(crate) fn set_recipe(&mut self, recipe: Recipe) {
        if recipe.fingerprint() != self.recipe.fingerprint() {
            self.recipe = Arc::new(recipe);
            self.set_origin(self.origin.clone());
        }
    }

    pub(crate) fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
        self.cache.remake(builder(self.origin.clone(), self.recipe.clone()));
    }
}

fn builder(
    origin: Origin,
    recipe: Arc<Recipe>,
) -> impl Fn(TileId) -> Result<Option<(VectorTile, usize)>, Error> {
    move |id| {
        let tile = match &origin {
            Origin::GeoJson(data) => recipe
                .build_geojson(id, data)
                .map_err(|cause| Error::new(format_args!("tile {id} of the GeoJSON"), cause))?,
            Origin::Tiles(tiles) => {
                let Some(bytes) = tiles.read(id)? else { return Ok(None) };
                recipe
                    .build_mvt(id, &bytes)
                    .map_err(|cause| Error::new(tiles.name_of(id), cause))?
            }
        };
        let bytes = tile.bytes();
        Ok(Some((tile, bytes)))
    }
}

/// A raster source.
#[derive(Debug)]
pub(crate) struct Pictures {
    pub(crate) cache: TileCache<RasterTile>,
    pub(crate) tiles: Arc<TileSet>,
}

impl Pictures {
    pub(crate) fn new(tiles: Arc<TileSet>, signal: &Signal) -> Self {
        let source = tiles.clone();
        let cache = TileCache::new(
            tiles.name(),
            tiles.coverage(),
            tiles.is_remote(),
            BUDGET_BYTES,
            signal,
            move |id| {
                let Some(bytes) = source.read(id)? else { return Ok(None) };
                let tile = RasterTile::decode(id, &bytes)
                    .map_err(|cause| Error::new(source.name_of(id), cause))?;
                let bytes = 2 * tile.image.len();
                Ok(Some((tile, bytes)))
            },
        );
        Self { cache, tiles }
    }
}

use std::collections::BTreeMap;
use std::sync::Arc;

use hypso_source::{DemSource, Error, SourceSpec, TileSet, open_dem};

/// An application's own sources, which a style names by URLs of the application's choosing.
#[derive(Clone, Default)]
pub struct Providers {
    dems: BTreeMap<String, Arc<dyn DemSource>>,
    tiles: BTreeMap<String, Arc<TileSet>>,
}

impl Providers {
    /// Serves each `raster-dem` source whose `url` is this one.
    pub fn with_dem(mut self, url: &str, source: Arc<dyn DemSource>) -> Self {
        self.dems.insert(url.to_owned(), source);
        self
    }

    /// Serves each `vector` or `raster` source whose `url` is this one.
    pub fn with_tiles(mut self, url: &str, tiles: TileSet) -> Self {
        self.tiles.insert(url.to_owned(), Arc::new(tiles));
        self
    }

    pub(crate) fn open_tiles(&self, spec: &SourceSpec) -> Result<Arc<TileSet>, Error> {
        let own = spec.url.as_ref().and_then(|url| self.tiles.get(url));
        own.map_or_else(|| TileSet::open(spec).map(Arc::new), |tiles| Ok(tiles.clone()))
    }

    pub(crate) fn open_dem(&self, spec: &SourceSpec) -> Result<Arc<dyn DemSource>, Error> {
        let own = spec.url.as_ref().and_then(|url| self.dems.get(url));
        own.map_or_else(|| open_dem(spec), |source| Ok(source.clone()))
    }
}

impl std::fmt::Debug for Providers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.dems.keys().chain(self.tiles.keys())).finish()
    }
}

use std::hash::{Hash, Hasher};

use fast_mvt::MvtReaderRef;
use hypso_render::tilecover::TileId;
use rustc_hash::FxHasher;

use super::{GeoData, VectorTile, mvt};
use crate::{Layer, Style};

/// The layers of a style that read one source: all that is needed to build its tiles.
#[derive(Clone, Debug)]
pub struct Recipe {
    layers: Vec<Layer>,
}

impl Recipe {
    /// The recipe for the source of this name.
    pub fn new(style: &Style, source: &str) -> Self {
        Self {
            layers: style.layers().iter().filter(|layer| layer.source == source).cloned().collect(),
        }
    }

    /// Changes when tiles must be built again. A new colour or width leaves it as it is.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.layers.iter().for_each(|layer| layer.shape_fingerprint.hash(&mut hasher));
        hasher.finish()
    }

    /// Builds a Mapbox Vector Tile. An error says what is wrong with it.
    pub fn build_mvt(&self, id: TileId, bytes: &[u8]) -> Result<VectorTile, String> {
        let corrupt = |cause: String| format!("it is not a valid vector tile ({cause})");
        let reader = MvtReaderRef::new(bytes).map_err(|cause| corrupt(cause.to_string()))?;
        let mut tile = VectorTile::new(id);
        for source_layer in reader.layers() {
            let layers: Vec<_> = self
                .layers
                .iter()
                .filter(|layer| layer.source_layer == source_layer.name())
                .collect();
            if !layers.is_empty() {
                tile.add(&mvt::read_layer(source_layer).map_err(corrupt)?, &layers);
            }
        }
        Ok(tile.shrunk())
    }

    /// Builds a tile of GeoJSON.
    pub fn build_geojson(&self, id: TileId, data: &GeoData) -> VectorTile {
        let (mut tile, features) = (VectorTile::new(id), data.cut(id));
        tile.add(
            &features,
            &Vec::from_iter(self.layers.iter().filter(|layer| !layer.has_own_altitudes())),
        );
        tile.shrunk()
    }
}

use std::hash::{Hash, Hasher};

use hypso_render::tilecover::TileId;
use rustc_hash::FxHasher;

use super::builder::Builder;
use super::{GeoData, VectorTile, mvt};
use crate::property::Inputs;
use crate::{Layer, LayerKind, Style};

/// The layers of a style that read one source, but for symbols: all that its tiles are built by.
#[derive(Clone, Debug)]
pub struct Recipe {
    layers: Vec<Layer>,
}

impl Recipe {
    /// The recipe for the source of this name.
    pub fn new(style: &Style, source: &str) -> Self {
        Self {
            layers: style
                .layers()
                .iter()
                .filter(|layer| layer.source == source && layer.kind != LayerKind::Symbol)
                .cloned()
                .collect(),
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
        let mut tile = Builder::new(id);
        let readers = |name: &str| {
            Vec::from_iter(self.layers.iter().filter(|layer| layer.source_layer == name))
        };
        let inputs = |layers: &[&Layer]| Inputs::of_layers(layers.iter().copied());
        mvt::for_each_layer(bytes, readers, inputs, |set, layers| tile.add(&set, layers))?;
        tile.finish()
    }

    /// Builds a tile of GeoJSON. It is an error if that is too large to draw.
    pub fn build_geojson(&self, id: TileId, data: &GeoData) -> Result<VectorTile, String> {
        let (mut tile, features) = (Builder::new(id), data.cut(id));
        tile.add(
            &features,
            &Vec::from_iter(self.layers.iter().filter(|layer| !layer.has_own_altitudes())),
        );
        tile.finish()
    }
}

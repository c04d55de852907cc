use hypso_elevation::{Coverage, Encoding, Grid};
use hypso_tilecover::{LonLat, TileId};

use super::DemSource;
use crate::{Error, TileSet};

/// A set of PNG or WebP tiles whose colours spell heights.
pub(super) struct EncodedTiles {
    tiles: TileSet,
    encoding: Encoding,
    tile_px: u32,
}

impl EncodedTiles {
    pub(super) fn new(tiles: TileSet) -> Result<Self, Error> {
        let encoding =
            tiles.keys().dem_encoding().map_err(|cause| Error::new(tiles.name(), cause))?;
        let (declared_px, specimen) = (tiles.keys().tile_size, tiles.specimen());
        let mut source = Self { tiles, encoding, tile_px: declared_px.unwrap_or(512) };
        // A bad specimen is reported when, and if, a view needs it.
        if let (None, Some(tile)) = (declared_px, specimen)
            && let Ok(Some(grid)) = source.grid(tile)
        {
            source.tile_px = grid.side();
        }
        Ok(source)
    }
}

impl DemSource for EncodedTiles {
    fn name(&self) -> &str {
        self.tiles.name()
    }

    fn coverage(&self) -> Coverage {
        Coverage { tile_px: self.tile_px, ..self.tiles.coverage() }
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let grid = self.tiles.read(tile)?.map(|file| Grid::decode(&file, self.encoding));
        grid.transpose().map_err(|cause| Error::new(self.name_of(tile), cause))
    }

    fn name_of(&self, tile: TileId) -> String {
        self.tiles.name_of(tile)
    }

    fn suggested_view(&self) -> Option<(LonLat, f64)> {
        match *self.tiles.keys().center.as_deref()? {
            [lon, lat, zoom] => Some((LonLat::new(lon, lat), zoom)),
            _ => None,
        }
    }

    fn attribution(&self) -> Option<String> {
        self.tiles.keys().attribution.clone()
    }

    fn is_remote(&self) -> bool {
        self.tiles.is_remote()
    }
}

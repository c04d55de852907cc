use hypso_tilecover::TileId;
use parking_lot::Mutex;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::{Archive, TileJson};
use crate::{Error, Location};

/// An MBTiles database.
pub(super) struct MbTiles {
    database: Mutex<Connection>,
    location: Location,
}

impl MbTiles {
    pub(super) fn open(location: &Location) -> Result<(Self, TileJson), Error> {
        let path =
            location.path().ok_or_else(|| Error::new(location, "MBTiles must be a local file"))?;
        std::fs::metadata(path).map_err(|cause| Error::new(location, cause))?;
        let attempt = || {
            let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            let row = |row: &rusqlite::Row<'_>| {
                Ok((
                    row.get(0)?,
                    if let Value::Text(text) = row.get(1)? {
                        text.into()
                    } else {
                        serde_json::Value::Null
                    },
                ))
            };
            let metadata = database
                .prepare("SELECT name, CAST(value AS TEXT) FROM metadata")?
                .query_map([], row)?
                .collect::<Result<_, _>>()?;
            // The tiles themselves know their zooms better than the metadata does.
            let zooms =
                "SELECT (SELECT min(zoom_level) FROM tiles), (SELECT max(zoom_level) FROM tiles)";
            let (minzoom, maxzoom) =
                database.query_row(zooms, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let keys = TileJson { minzoom, maxzoom, ..TileJson::from_metadata(metadata) };
            Ok((Self { database: Mutex::new(database), location: location.clone() }, keys))
        };
        attempt().map_err(|cause| fault(location, cause))
    }
}

fn fault(location: &Location, cause: rusqlite::Error) -> Error {
    Error::new(location, format_args!("it cannot be read as MBTiles ({cause})"))
}

impl Archive for MbTiles {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        let query =
            "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?";
        // Its rows count from the south.
        let place = (tile.z(), tile.x(), (1 << tile.z()) - 1 - tile.y());
        self.database
            .lock()
            .query_row(query, place, |row| row.get(0))
            .optional()
            .map_err(|cause| fault(&self.location, cause))
    }
}

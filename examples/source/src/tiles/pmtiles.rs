use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use hypso_tilecover::TileId;
use lru::LruCache;
use parking_lot::Mutex;
use pmtiles::{
    AsyncBackend, AsyncPmTilesReader, BackendResponse, Compression, DirEntry, Directory,
    DirectoryCache, PmtError, PmtResult, TileCoord,
};
use pollster::block_on;

use super::{Archive, TileJson};
use crate::{Error, Location};

/// A PMTiles archive, on disk or on the web.
pub(super) struct PmTiles {
    reader: AsyncPmTilesReader<Backend, Directories>,
    location: Location,
}

struct Backend {
    location: Location,
    /// The ETag of the first range that was read.
    version: OnceLock<Option<String>>,
}

/// The leaf directories that were used last, by offset.
struct Directories(Mutex<LruCache<u64, Arc<Directory>>>);

impl PmTiles {
    pub(super) fn open(location: &Location) -> Result<(Self, TileJson), Error> {
        let directories =
            Directories(Mutex::new(LruCache::new(NonZeroUsize::new(64).expect("it is not zero"))));
        let reader = block_on(AsyncPmTilesReader::try_from_cached_source(
            Backend { location: location.clone(), version: OnceLock::new() },
            directories,
        ))
        .map_err(|cause| fault(location, cause))?;
        let (header, metadata) = (
            reader.get_header(),
            block_on(reader.get_metadata()).map_err(|cause| fault(location, cause))?,
        );
        if matches!(header.tile_compression, Compression::Brotli | Compression::Zstd) {
            return Err(Error::new(
                location,
                "its tiles are compressed with Brotli or Zstandard, and only gzip can be read",
            ));
        }
        let bounds =
            [header.min_longitude, header.min_latitude, header.max_longitude, header.max_latitude];
        let keys = TileJson {
            minzoom: Some(header.min_zoom),
            maxzoom: Some(header.max_zoom),
            bounds: Some(bounds).filter(|[west, _, east, _]| west != east),
            center: None,
            ..TileJson::from_metadata(serde_json::from_str(&metadata).unwrap_or_default())
        };
        Ok((Self { reader, location: location.clone() }, keys))
    }
}

fn fault(location: &Location, cause: PmtError) -> Error {
    let own = match &cause {
        PmtError::Reading(error) => error.get_ref().and_then(|inner| inner.downcast_ref::<Error>()),
        _ => None,
    };
    own.cloned().unwrap_or_else(|| {
        Error::new(location, format_args!("it is not a whole PMTiles archive ({cause})"))
    })
}

impl Archive for PmTiles {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        let read = TileCoord::new(tile.z(), tile.x(), tile.y())
            .and_then(|tile| block_on(self.reader.get_tile(tile)));
        Ok(read.map_err(|cause| fault(&self.location, cause))?.map(Vec::from))
    }

    fn is_remote(&self) -> bool {
        self.location.path().is_none()
    }
}

impl AsyncBackend for Backend {
    async fn read(&self, offset: u64, length: usize) -> PmtResult<BackendResponse> {
        let version = self.version.get().and_then(Option::as_deref);
        let body = self
            .location
            .read_range(offset, length as u64, version)
            .map_err(std::io::Error::other)?;
        self.version.get_or_init(|| body.etag.clone());
        // With a version, the reader refuses pieces of an archive that has been replaced.
        Ok(match body.etag {
            Some(etag) => BackendResponse::new_with_version(body.bytes.into(), etag),
            None => BackendResponse::new(body.bytes.into()),
        })
    }
}

impl DirectoryCache for Directories {
    async fn get_dir_entry_or_insert(
        &self,
        offset: u64,
        tile: pmtiles::TileId,
        fetch: impl Future<Output = PmtResult<Directory>> + Send,
    ) -> PmtResult<Option<DirEntry>> {
        let known = self.0.lock().get(&offset).cloned();
        let directory = match known {
            Some(directory) => directory,
            None => Arc::new(fetch.await?),
        };
        self.0.lock().put(offset, directory.clone());
        Ok(directory.find_tile_id(tile).copied())
    }
}

//! Sets of tiles, as bytes.

mod folder;
mod mbtiles;
mod pmtiles;
mod template;
mod tile_json;

use std::sync::{Arc, OnceLock};

use hypso_elevation::Coverage;
use hypso_tilecover::TileId;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{Error, Location};
use template::Templates;
pub use tile_json::TileJson;

/// The most that a tile may unpack to. Real ones stay under 5 MiB.
const MAX_TILE_BYTES: u64 = 64 << 20;

/// Where a set of tiles is, and what its user says of it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceSpec {
    /// The file that names it, against which relative references resolve.
    pub base: Location,
    /// TileJSON, a template, a folder or an archive. Without it, `overrides` must hold templates.
    pub url: Option<String>,
    /// Keys that win over the source's own.
    pub overrides: TileJson,
    /// Keys for where the source says nothing.
    pub defaults: TileJson,
}

impl SourceSpec {
    /// The source that a user typed.
    pub fn new(url: &str) -> Self {
        let base = Location::from(std::path::Path::new(""));
        Self {
            base,
            url: Some(url.to_owned()),
            overrides: TileJson::default(),
            defaults: TileJson::default(),
        }
    }
}

/// Something that holds tiles.
trait Archive: Send + Sync {
    /// `None` if the tile does not exist.
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error>;

    /// What to call `tile` in a message, if it has a name of its own.
    fn name_of(&self, _tile: TileId) -> Option<String> {
        None
    }

    fn is_remote(&self) -> bool {
        false
    }
}

impl<F: Fn(TileId) -> Result<Option<Vec<u8>>, Error> + Send + Sync> Archive for F {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        self(tile)
    }
}

/// An open set of tiles of any kind.
pub struct TileSet {
    archive: Box<dyn Archive>,
    name: String,
    keys: TileJson,
    /// A tile that is known to exist.
    specimen: Option<TileId>,
    /// A tile's shapes and its labels ask for it at the same time, and share one read.
    under_way: Mutex<FxHashMap<TileId, Reading>>,
}

type Reading = Arc<OnceLock<Result<Option<Vec<u8>>, Error>>>;

impl TileSet {
    /// Opens the source, and reads its description.
    pub fn open(spec: &SourceSpec) -> Result<Self, Error> {
        let (mut base, mut own, mut specimen) = (spec.base.clone(), TileJson::default(), None);
        let mut name = spec.base.to_string();
        if let Some(url) = &spec.url {
            let location = spec.base.join(url)?;
            if location.ends_with(&[".pmtiles"]) {
                return Self::of_archive(spec, &location, pmtiles::PmTiles::open(&location)?);
            } else if location.ends_with(&[".mbtiles"]) {
                return Self::of_archive(spec, &location, mbtiles::MbTiles::open(&location)?);
            }
            name = location.to_string();
            let folder = location.path().filter(|path| path.is_dir());
            let described =
                folder.map(|folder| folder.join("tiles.json")).filter(|path| path.is_file());
            if let Some(path) = described {
                base = Location::from(path.as_path());
                own = TileJson::from_document(base.read_json("TileJSON")?);
            } else if let Some(folder) = folder {
                let template = folder::template_of(folder).ok_or_else(|| {
                    Error::new(&name, "the folder holds no z/x/y tiles, GeoTIFF or HGT")
                })?;
                (base, own.tiles) = (Location::parse("")?, Some(vec![template]));
            } else if url.contains('{') {
                own.tiles = Some(vec![url.clone()]);
            } else {
                let (document, moved) = location.read_document("TileJSON")?;
                (own, base) = (TileJson::from_document(document), moved);
            }
        }
        if spec.overrides.tiles.is_some() {
            base = spec.base.clone();
        }

        let mut keys = spec.overrides.clone().or(own).or(spec.defaults.clone());
        let templates = keys.tiles.clone().filter(|templates| !templates.is_empty());
        let templates = templates.ok_or_else(|| Error::new(&name, "it names no `tiles`"))?;
        let first = base.join(&templates[0])?;
        if spec.url.is_none() {
            name = first.to_string();
        }
        if let Some(template) = first
            .path()
            .filter(|_| keys.maxzoom.is_none() && !keys.is_tms() && templates[0].contains("{z}"))
        {
            let (found, tile) =
                folder::survey(template).ok_or_else(|| Error::new(&first, "no file matches it"))?;
            (keys, specimen) = (keys.or(found), Some(tile));
        }
        keys.check().map_err(|cause| Error::new(&name, cause))?;
        let archive = Box::new(Templates { base, templates, is_tms: keys.is_tms() });
        Ok(Self { under_way: Mutex::default(), archive, name, keys, specimen })
    }

    fn of_archive(
        spec: &SourceSpec,
        location: &Location,
        (archive, own): (impl Archive + 'static, TileJson),
    ) -> Result<Self, Error> {
        let keys = spec.overrides.clone().or(own).or(spec.defaults.clone());
        keys.check().map_err(|cause| Error::new(location, cause))?;
        let specimen = TileId::at(keys.rect().center(), *keys.zooms().start());
        Ok(Self {
            under_way: Mutex::default(),
            archive: Box::new(archive),
            name: location.to_string(),
            keys,
            specimen,
        })
    }

    /// Tiles that `read` gives, as `keys` describes them. `None` is a tile that does not exist.
    pub fn from_fn(
        name: &str,
        keys: TileJson,
        read: impl Fn(TileId) -> Result<Option<Vec<u8>>, Error> + Send + Sync + 'static,
    ) -> Self {
        Self {
            under_way: Mutex::default(),
            archive: Box::new(read),
            name: name.to_owned(),
            keys,
            specimen: None,
        }
    }

    /// What to call it in a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What to call one of its tiles in a message.
    pub fn name_of(&self, tile: TileId) -> String {
        self.archive.name_of(tile).unwrap_or_else(|| format!("tile {tile} of {}", self.name))
    }

    /// Its description, with the user's overrides.
    pub fn keys(&self) -> &TileJson {
        &self.keys
    }

    /// Where it can have tiles. Unless it says otherwise, they span 512 px.
    pub fn coverage(&self) -> Coverage {
        Coverage {
            tile_px: self.keys.tile_size.unwrap_or(512),
            zooms: self.keys.zooms(),
            bounds: self.keys.rect(),
        }
    }

    /// Whether its tiles come over a network.
    pub fn is_remote(&self) -> bool {
        self.archive.is_remote()
    }

    /// The bytes of `tile`, or `None` if it does not exist.
    pub fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        if !self.coverage().includes(tile) {
            return Ok(None);
        }
        let reading = self.under_way.lock().entry(tile).or_default().clone();
        let read = || {
            let bytes = self.archive.read(tile);
            self.under_way.lock().remove(&tile);
            bytes?.map(gunzip).transpose().map_err(|cause| Error::new(self.name_of(tile), cause))
        };
        reading.get_or_init(read).clone()
    }

    pub(crate) fn specimen(&self) -> Option<TileId> {
        self.specimen
    }
}

impl std::fmt::Debug for TileSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TileSet").field(&self.name).finish()
    }
}

/// Vector tiles are often stored gzipped, with nothing but their first bytes to say so.
fn gunzip(bytes: Vec<u8>) -> std::io::Result<Vec<u8>> {
    use std::io::Read;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(&bytes[..])
        .take(MAX_TILE_BYTES + 1)
        .read_to_end(&mut plain)?;
    if plain.len() as u64 > MAX_TILE_BYTES {
        return Err(std::io::Error::other("it unpacks to more than 64 MiB"));
    }
    Ok(plain)
}

#[test]
fn readers_at_one_time_share_a_read_and_a_later_one_reads_again() {
    use std::sync::atomic::{AtomicU8, Ordering};
    let (reads, gate) = (AtomicU8::new(0), Arc::new(Mutex::new(())));
    let (closed, passage) = (gate.lock(), gate.clone());
    let tiles = TileSet::from_fn("counter", TileJson::default(), move |_| {
        drop(passage.lock());
        Ok(Some(vec![reads.fetch_add(1, Ordering::Relaxed)]))
    });
    let read = || tiles.read(TileId::ROOT).unwrap().unwrap()[0];
    std::thread::scope(|scope| {
        let readers = [scope.spawn(read), scope.spawn(read)];
        while tiles.under_way.lock().get(&TileId::ROOT).map_or(0, Arc::strong_count) < 3 {
            std::thread::yield_now();
        }
        drop(closed);
        assert_eq!(readers.map(|reader| reader.join().unwrap()), [0, 0]);
    });
    assert_eq!(read(), 1);
}

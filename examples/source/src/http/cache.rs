//! Responses on disk, one to a file: a line of JSON, and then the body.
//!
//! A file is renamed into place whole, and one that cannot be read is a miss. So processes can
//! share the folder, and anyone can delete it at any time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use http_cache_semantics::CachePolicy;
use serde::{Deserialize, Serialize};

use super::Body;

const SUFFIX: &str = ".hypso-http";

pub(super) static CACHE: LazyLock<Cache> = LazyLock::new(|| {
    let folder = std::env::var_os("HYPSO_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("hypso")));
    let budget_mb =
        std::env::var("HYPSO_CACHE_MB").ok().and_then(|text| text.parse().ok()).unwrap_or(1024_u64);
    Cache {
        folder: folder.filter(|_| budget_mb > 0),
        budget_bytes: budget_mb.saturating_mul(1 << 20),
        room_bytes: AtomicU64::new(0),
    }
});

pub(super) struct Cache {
    folder: Option<PathBuf>,
    budget_bytes: u64,
    /// How much may be written before the folder is measured again.
    room_bytes: AtomicU64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) policy: CachePolicy,
    pub(super) etag: Option<String>,
    #[serde(default)]
    pub(super) moved_to: Option<String>,
    pub(super) length: usize,
    /// Empty if there is no such resource.
    #[serde(skip)]
    pub(super) bytes: Vec<u8>,
}

impl Entry {
    pub(super) fn into_body(self) -> Option<Body> {
        (!self.bytes.is_empty()).then_some(Body {
            bytes: self.bytes,
            etag: self.etag,
            moved_to: self.moved_to,
        })
    }
}

/// A 128-bit hash. If a later Rust hashes otherwise, old files only age out.
pub(super) fn name_of(request: &impl Hash) -> String {
    let half = |salt: u8| {
        let mut hasher = DefaultHasher::new();
        (salt, request).hash(&mut hasher);
        hasher.finish()
    };
    format!("{:016x}{:016x}{SUFFIX}", half(0), half(1))
}

impl Cache {
    pub(super) fn read(&self, name: &str) -> Option<Entry> {
        let path = self.folder.as_ref()?.join(name);
        let mut head = std::fs::read(&path).ok()?;
        let bytes = head.split_off(head.iter().position(|&byte| byte == b'\n')? + 1);
        let entry = serde_json::from_slice::<Entry>(&head)
            .ok()
            .filter(|entry| entry.length == bytes.len())?;
        // The least recently used go first.
        let _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(Entry { bytes, ..entry })
    }

    /// A cache that cannot be written is only slower.
    pub(super) fn write(&self, name: &str, entry: &Entry) {
        let Some(folder) = &self.folder else { return };
        let attempt = || {
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(folder)?;
            draft.write_all(&[&serde_json::to_vec(entry)?[..], b"\n", &entry.bytes].concat())?;
            draft.persist(folder.join(name))?.metadata()
        };
        let Ok(written) = attempt() else { return };
        if self
            .room_bytes
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| {
                room.checked_sub(written.len())
            })
            .is_err()
        {
            self.room_bytes.store(self.budget_bytes / 10, Ordering::Relaxed);
            trim(folder, self.budget_bytes / 10 * 9);
        }
    }
}

/// Deletes the oldest of the cache's own files, down to `most_bytes`.
fn trim(folder: &Path, most_bytes: u64) {
    let files = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
    let mut files = Vec::from_iter(files.filter_map(|file| {
        file.metadata().ok().map(|about| (about.modified().ok(), about.len(), file.path()))
    }));
    files.sort();
    let mut bytes = 0;
    for (_, length, path) in files.iter().rev() {
        bytes += length;
        if bytes > most_bytes {
            let _ = std::fs::remove_file(path);
        }
    }
}

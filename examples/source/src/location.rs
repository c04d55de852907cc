use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use url::Url;

use crate::{Error, http};

/// A file or a URL. It prints without a URL's query or password, which is where keys are.
#[derive(Clone, PartialEq, Eq)]
pub struct Location(Place);

#[derive(Clone, PartialEq, Eq)]
enum Place {
    File(PathBuf),
    Web(Url),
}

impl Location {
    /// What a user typed.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from(Path::new("")).join(text)
    }

    /// What `reference` means inside this file. One on the web cannot refer to a local file.
    pub fn join(&self, reference: &str) -> Result<Self, Error> {
        let reference = ["pmtiles://", "mbtiles://"]
            .iter()
            .find_map(|prefix| reference.strip_prefix(prefix))
            .unwrap_or(reference);
        let url = match &self.0 {
            Place::Web(base) => base.join(reference),
            Place::File(_) if reference.contains("://") => Url::parse(reference),
            Place::File(base) => {
                return Ok(Self(Place::File(
                    base.parent().unwrap_or(Path::new("")).join(reference),
                )));
            }
        };
        let url = url.map_err(|cause| {
            Error::new(reference, format_args!("it is not a valid URL: {cause}"))
        })?;
        match (url.scheme(), url.to_file_path(), &self.0) {
            ("http" | "https", ..) => Ok(Self(Place::Web(url))),
            ("file", Ok(path), Place::File(_)) => Ok(Self(Place::File(path))),
            (scheme, ..) => Err(Error::new(
                reference.split('?').next().unwrap_or_default(),
                format_args!("a `{scheme}:` URL cannot be read here"),
            )),
        }
    }

    /// The path, if it is a local file.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Place::File(path) => Some(path),
            Place::Web(_) => None,
        }
    }

    /// Whether its name ends in one of these, in either case.
    pub(crate) fn ends_with(&self, suffixes: &[&str]) -> bool {
        let name = self.to_string().to_lowercase();
        suffixes.iter().any(|suffix| name.ends_with(suffix))
    }

    /// The bytes, or `None` if there is no such file.
    pub fn read_if_present(&self) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.fetch()?.map(|body| body.bytes))
    }

    fn fetch(&self) -> Result<Option<http::Body>, Error> {
        match &self.0 {
            Place::Web(url) => http::get(url, None, None).map_err(|fault| fault.of(self)),
            Place::File(path) => match std::fs::metadata(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                Ok(file) if file.len() >= http::MAX_BODY_BYTES => {
                    Err(Error::new(self, "it is larger than 256 MiB"))
                }
                _ => self.read_range(0, http::MAX_BODY_BYTES, None).map(Some),
            },
        }
    }

    /// Up to `length` bytes from `offset`, and on the web the version that they are of.
    pub(crate) fn read_range(
        &self,
        offset: u64,
        length: u64,
        version: Option<&str>,
    ) -> Result<http::Body, Error> {
        use std::io::{Read, Seek, SeekFrom};
        match &self.0 {
            Place::Web(url) => http::get(url, Some(offset..offset + length), version)
                .map_err(|fault| fault.of(self))?
                .ok_or_else(|| self.absent()),
            Place::File(path) => {
                let mut body = http::Body::default();
                let read = std::fs::File::open(path).and_then(|mut file| {
                    // A pipe cannot seek, even to where it is.
                    if offset > 0 {
                        file.seek(SeekFrom::Start(offset))?;
                    }
                    file.take(length).read_to_end(&mut body.bytes)
                });
                read.map(|_| body).map_err(|error| Error::new(self, error))
            }
        }
    }

    /// The bytes.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        self.read_if_present()?.ok_or_else(|| self.absent())
    }

    fn absent(&self) -> Error {
        Error::new(
            self,
            if self.path().is_some() {
                "there is no such file"
            } else {
                "the server has no such file"
            },
        )
    }

    /// The text: UTF-8, unless a byte-order mark says otherwise.
    pub fn read_text(&self) -> Result<String, Error> {
        Ok(encoding_rs::UTF_8.decode(&self.read()?).0.into_owned())
    }

    /// The JSON. An error says that it is not `what`.
    pub fn read_json<T: DeserializeOwned>(&self, what: &str) -> Result<T, Error> {
        self.read_document(what).map(|(json, _)| json)
    }

    /// The same, and the location that its relative URLs resolve against: where any redirect led.
    pub fn read_document<T: DeserializeOwned>(&self, what: &str) -> Result<(T, Self), Error> {
        let body = self.fetch()?.ok_or_else(|| self.absent())?;
        let json = serde_json::from_str(&encoding_rs::UTF_8.decode(&body.bytes).0)
            .map_err(|error| Error::new(self, format_args!("it is not {what}: {error}")))?;
        Ok((json, body.moved_to.map_or(Ok(self.clone()), |url| self.join(&url))?))
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self(Place::File(path.to_owned()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::File(path) => path.display().fmt(f),
            Place::Web(url) => write!(
                f,
                "{}{}",
                url.origin().ascii_serialization(),
                url.path().replace("%7B", "{").replace("%7D", "}")
            ),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

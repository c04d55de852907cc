use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::Error;

/// A file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location(PathBuf);

impl Location {
    /// What a user typed.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self(PathBuf::new()).join(text)
    }

    /// What `reference` means inside this file.
    pub fn join(&self, reference: &str) -> Result<Self, Error> {
        if reference.contains("://") {
            return Err(Error::new(reference, "only local files can be read"));
        }
        Ok(Self(self.0.parent().unwrap_or(Path::new("")).join(reference)))
    }

    /// The path, if it is a local file.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.0)
    }

    /// The bytes, or `None` if there is no such file.
    pub fn read_if_present(&self) -> Result<Option<Vec<u8>>, Error> {
        match std::fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map(Some).map_err(|error| Error::new(self, error)),
        }
    }

    /// The bytes.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        self.read_if_present()?.ok_or_else(|| Error::new(self, "there is no such file"))
    }

    /// The text: UTF-8, unless a byte-order mark says otherwise.
    pub fn read_text(&self) -> Result<String, Error> {
        Ok(encoding_rs::UTF_8.decode(&self.read()?).0.into_owned())
    }

    /// The JSON. An error says that it is not `what`.
    pub fn read_json<T: DeserializeOwned>(&self, what: &str) -> Result<T, Error> {
        serde_json::from_str(&self.read_text()?)
            .map_err(|error| Error::new(self, format_args!("it is not {what}: {error}")))
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self(path.to_owned())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

use std::sync::Arc;

use hypso_source::{Error, Location, SourceSpec, TileJson, read_geojson, sample};
use serde_json::Value as Json;

use crate::GeoData;

/// A source that some layer, or the terrain, reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// `raster-dem`.
    Dem(SourceSpec),
    /// `vector`.
    Vector(SourceSpec),
    /// `raster`.
    Raster(SourceSpec),
    /// `geojson`, whose file may also be GPX.
    GeoJson(GeoSpec),
}

/// Where a `geojson` source's data is.
#[derive(Clone, Debug, PartialEq)]
pub struct GeoSpec {
    base: Location,
    /// A URL, or the GeoJSON itself.
    data: Arc<Json>,
    /// The credit, as HTML.
    pub attribution: Option<String>,
}

impl Source {
    /// `defaults` fills in what neither the style nor the source says.
    pub(crate) fn new(json: &Json, base: &Location, defaults: &TileJson) -> Result<Self, String> {
        let base = base.clone();
        if json["type"] == "geojson" {
            let data = json.get("data").ok_or("it has no `data`")?.clone().into();
            return Ok(Self::GeoJson(GeoSpec {
                base,
                data,
                attribution: json["attribution"].as_str().map(str::to_owned),
            }));
        }
        let overrides: TileJson = crate::style::from_json(json)?;
        let url = json["url"].as_str().map(str::to_owned);
        if url.is_none() && overrides.tiles.is_none() {
            return Err("it has neither a `url` nor `tiles`".into());
        }
        let spec = SourceSpec { base, url, overrides, defaults: defaults.clone() };
        Ok(match json["type"].as_str() {
            Some("vector") => Self::Vector(spec),
            Some("raster") => Self::Raster(spec),
            _ => Self::Dem(spec),
        })
    }
}

impl GeoSpec {
    /// Reads the data. `name` is the source's, for a message about data that is written in place.
    pub fn load(&self, name: &str) -> Result<GeoData, Error> {
        let (json, name) = match self.data.as_str() {
            Some(sample::FEATURES_URL) => (sample::features(), name.to_owned()),
            Some(url) => {
                let location = self.base.join(url)?;
                (read_geojson(&location)?, location.to_string())
            }
            None => (Json::clone(&self.data), format!("source `{name}`")),
        };
        GeoData::new(json).map_err(|cause| Error::new(name, cause))
    }
}

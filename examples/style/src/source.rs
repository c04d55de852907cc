use hypso_source::{Location, SourceSpec, TileJson};
use serde_json::Value as Json;

/// A source that some layer, or the terrain, reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// `raster-dem`.
    Dem(SourceSpec),
}

impl Source {
    /// `defaults` fills in what neither the style nor the source says.
    pub(crate) fn new(json: &Json, base: &Location, defaults: &TileJson) -> Result<Self, String> {
        let overrides: TileJson = crate::style::from_json(json)?;
        let url = json["url"].as_str().map(str::to_owned);
        if url.is_none() && overrides.tiles.is_none() {
            return Err("it has neither a `url` nor `tiles`".into());
        }
        Ok(Self::Dem(SourceSpec { base: base.clone(), url, overrides, defaults: defaults.clone() }))
    }
}

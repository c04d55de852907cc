use hypso_source::Error;
use serde_json::{Value as Json, json};

use crate::Style;
use crate::style::Document;

impl Style {
    /// Changes the JSON in any way.
    pub fn edit(&mut self, change: impl FnOnce(&mut Json)) -> Result<(), Error> {
        self.edit_document(|document| {
            change(&mut document.json);
            Ok(())
        })
    }

    /// Sets a paint or layout property of a layer. `null` gives it back its default.
    pub fn set_property(&mut self, layer_id: &str, name: &str, value: Json) -> Result<(), Error> {
        self.edit_document(|document| {
            let index = document.layer_index(layer_id)?;
            let layer = &mut document.layers()[index];
            // The engine looks in both groups, so only a value that is already there has a place.
            let in_layout = name == "visibility" || layer["layout"].get(name).is_some();
            layer[if in_layout { "layout" } else { "paint" }][name] = value;
            Ok(())
        })
    }

    /// Adds a layer under the layer `before`, or else on top.
    pub fn add_layer(&mut self, layer: Json, before: Option<&str>) -> Result<(), Error> {
        self.edit_document(|document| {
            let index = before.map(|id| document.layer_index(id)).transpose()?;
            let layers = document.layers();
            layers.insert(index.unwrap_or(layers.len()), layer);
            Ok(())
        })
    }

    /// Removes a layer.
    pub fn remove_layer(&mut self, layer_id: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            let index = document.layer_index(layer_id)?;
            document.layers().remove(index);
            Ok(())
        })
    }

    /// Adds or replaces a source. Its relative URLs resolve against the working directory.
    pub fn set_source(&mut self, name: &str, source: Json) -> Result<(), Error> {
        self.edit_document(|document| {
            document.set_source(name, source);
            Ok(())
        })
    }

    /// Removes a source that nothing reads any more.
    pub fn remove_source(&mut self, name: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            let sources = document.json["sources"].as_object_mut();
            let removed = sources.and_then(|sources| sources.remove(name));
            removed.map(drop).ok_or_else(|| format!("there is no source `{name}`"))
        })
    }

    /// Shapes the ground by a `raster-dem` source, or with `None` makes the map flat.
    pub fn set_terrain(&mut self, source: Option<&str>) -> Result<(), Error> {
        self.edit(|json| match source {
            Some(source) => json["terrain"]["source"] = source.into(),
            None => json["terrain"] = Json::Null,
        })
    }

    /// Sets the terrain's vertical scale. A flat map stays as it is.
    pub fn set_exaggeration(&mut self, exaggeration: f32) -> Result<(), Error> {
        self.edit(|json| {
            if let Some(terrain) = json["terrain"].as_object_mut() {
                terrain.insert("exaggeration".into(), json!(exaggeration));
            }
        })
    }

    /// Sets the encoding of each DEM whose source does not give one.
    pub fn set_default_encoding(&mut self, encoding: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            document.source_defaults.encoding = Some(encoding.to_owned());
            Ok(())
        })
    }

    /// Sets the coordinate system of every GeoTIFF whose source does not give one.
    pub fn set_default_crs(&mut self, crs: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            document.source_defaults.crs = Some(crs.to_owned());
            Ok(())
        })
    }

    /// Names the DEMs that fill in where the terrain's has no data, best first.
    pub fn set_dems_under(&mut self, urls: &[String]) -> Result<(), Error> {
        self.edit_document(|document| {
            let name = document.json["terrain"]["source"]
                .as_str()
                .ok_or("it has no `terrain`")?
                .to_owned();
            document.json["sources"][name]["hypso:under"] = urls.into();
            Ok(())
        })
    }

    pub(crate) fn edit_document(
        &mut self,
        change: impl FnOnce(&mut Document) -> Result<(), String>,
    ) -> Result<(), Error> {
        let mut document = self.document.clone();
        change(&mut document).map_err(|cause| Error::new(&document.name, cause))?;
        *self = Self::compile(document)?;
        Ok(())
    }
}

impl Document {
    pub(crate) fn layers(&mut self) -> &mut Vec<Json> {
        self.json["layers"].as_array_mut().expect("a checked style has layers")
    }

    fn layer_index(&mut self, id: &str) -> Result<usize, String> {
        let index = self.layers().iter().position(|layer| layer["id"] == id);
        index.ok_or_else(|| format!("there is no layer `{id}`"))
    }

    pub(crate) fn set_source(&mut self, name: &str, source: Json) {
        if !self.json["sources"].is_object() {
            self.json["sources"] = json!({});
        }
        self.json["sources"][name] = source;
        self.typed_sources.insert(name.to_owned());
    }
}

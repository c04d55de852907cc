//! The built-in styles, and what command-line options add to any style.

mod overlays;

use hypso_source::{Error, sample};
use serde_json::{Value as Json, json};

use crate::Style;
use crate::style::Document;
pub use overlays::TrackLook;

/// The name of the source that [`Style::set_dem`] adds.
const DEM: &str = "hypso-dem";

fn relief_json() -> Json {
    serde_json::from_str(include_str!("relief.json")).expect("the built-in style is JSON")
}

impl Style {
    /// Colour by height, a hillshade and a sky, on the DEM at `url`.
    pub fn relief(url: &str) -> Result<Self, Error> {
        let mut json = relief_json();
        json["sources"]["dem"]["url"] = url.into();
        Self::from_json(json)
    }

    /// The built-in sample landscape.
    pub fn sample() -> Self {
        let mut json = relief_json();
        let layers: Vec<Json> =
            serde_json::from_str(include_str!("sample.json")).expect("the sample's style is JSON");
        let all = json["layers"].as_array_mut().expect("it has layers");
        let hillshade = all[2].take();
        all.splice(1.., layers);
        all.insert(
            all.iter().position(|layer| layer["type"] == "line").unwrap_or(all.len()),
            hillshade,
        );
        json["sources"]["features"] = json!({"type": "geojson", "data": sample::FEATURES_URL});
        let lake = sample::lake_center();
        json["center"] = json!([lake.lon_deg, lake.lat_deg + 0.012]);
        (json["zoom"], json["pitch"], json["bearing"]) = (12.7.into(), 77.into(), 2.into());
        Self::from_json(json).expect("the sample's style is valid")
    }

    /// Makes the DEM at `url` the terrain, also for the layers that shaded the old one.
    ///
    /// A style that had no terrain also gets a hillshade under its roads and a sky, if it lacks them.
    pub fn set_dem(&mut self, url: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            let sources = document.json["sources"].clone();
            let address = |name: &Json| {
                let source = &sources[name.as_str()?];
                Some((&source["url"], &source["tiles"]))
            };
            let old = address(&document.json["terrain"]["source"]);
            document.set_source(DEM, json!({"type": "raster-dem", "url": url}));
            document.json["terrain"]["source"] = DEM.into();
            if old.is_some() {
                let shaded = document.layers().iter_mut().filter(|layer| address(&layer["source"]) == old);
                shaded.for_each(|layer| layer["source"] = DEM.into());
                return Ok(());
            }

            document.add_sky();
            let layers = document.layers();
            if !layers.iter().any(|layer| layer["type"] == "hillshade") {
                let paint = json!({"hillshade-shadow-color": "#4a4f45", "hillshade-accent-color": "#5a5f55", "hillshade-exaggeration": 0.4});
                let hillshade = json!({"id": "hypso-hillshade", "type": "hillshade", "source": DEM, "paint": paint});
                layers.insert(under_the_roads(layers), hillshade);
            }
            Ok(())
        })
    }
}

impl Document {
    fn add_sky(&mut self) {
        if self.json["sky"].is_null() {
            self.json["sky"] = relief_json()["sky"].take();
            self.json["sky"]["fog-ground-blend"] = 0.5.into();
        }
    }
}

/// The index of the first layer that is no ground cover: a road, a building or a label.
fn under_the_roads(layers: &[Json]) -> usize {
    let is_built = |layer: &Json| {
        let names = format!("{} {}", layer["id"], layer["source-layer"]);
        ["transportation", "road", "street", "highway", "aeroway", "building"]
            .iter()
            .any(|word| names.contains(word))
            || ["symbol", "circle", "fill-extrusion"].iter().any(|kind| layer["type"] == *kind)
    };
    let first_line = || layers.iter().position(|layer| layer["type"] == "line");
    layers.iter().position(is_built).or_else(first_line).unwrap_or(layers.len())
}

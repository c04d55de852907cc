use std::collections::{BTreeMap, BTreeSet};

use hypso_render::camera::Orbit;
use hypso_render::tilecover::LonLat;
use hypso_source::{Error, Location, TileJson};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use crate::values::Properties;
use crate::{FontSpec, Layer, Source, SpriteSpec};

/// A MapLibre style that has been checked. An edit that would break it leaves it as it was.
#[derive(Clone, Debug)]
pub struct Style {
    pub(crate) document: Document,
    layers: Vec<Layer>,
    sources: BTreeMap<String, Source>,
    terrain: Option<Terrain>,
    pub(crate) sky: Option<Properties>,
    pub(crate) light: Properties,
    camera: Option<Orbit>,
    sprites: Vec<SpriteSpec>,
    warnings: Vec<String>,
}

/// A style as it was written, and what is needed to read it.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) json: Json,
    pub(crate) name: String,
    pub(crate) base: Location,
    /// The sources that were added from elsewhere, whose URLs are as a user would type them.
    pub(crate) typed_sources: BTreeSet<String>,
    pub(crate) source_defaults: TileJson,
    /// The font that the user has named.
    pub(crate) font: Option<Location>,
}

/// A style's `terrain`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Terrain {
    /// The name of a `raster-dem` source.
    pub source: String,
    /// The vertical scale.
    #[serde(default = "one")]
    pub exaggeration: f32,
    /// The height at which ground with no DEM is drawn. With `null`, the ground ends there.
    #[serde(rename = "hypso:fill-height", default = "sea_level")]
    pub fill_m: Option<f32>,
}

pub(crate) fn one() -> f32 {
    1.0
}

fn sea_level() -> Option<f32> {
    Some(0.0)
}

#[derive(Deserialize)]
struct StyleJson {
    version: f64,
    terrain: Option<Terrain>,
    sky: Option<Map<String, Json>>,
    light: Option<Map<String, Json>>,
    center: Option<Vec<f64>>,
    zoom: Option<f64>,
    pitch: Option<f64>,
    bearing: Option<f64>,
    roll: Option<f64>,
}

/// Reads `json` as a `T`. An error says which member is at fault.
pub(crate) fn from_json<T: DeserializeOwned>(json: &Json) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| match error.path().iter().len() {
        0 => error.inner().to_string(),
        _ => format!("`{}`: {}", error.path(), error.inner()),
    })
}

impl Style {
    /// Reads the style at `location`, against which its relative URLs resolve.
    pub fn load(location: &Location) -> Result<Self, Error> {
        let (json, base) = location.read_document("a style")?;
        Self::named(json, &location.to_string(), base)
    }

    /// A style whose relative URLs resolve against the working directory.
    pub fn from_json(json: Json) -> Result<Self, Error> {
        Self::named(json, "the style", Location::parse("")?)
    }

    fn named(json: Json, name: &str, base: Location) -> Result<Self, Error> {
        let (typed_sources, source_defaults) = Default::default();
        Self::compile(Document {
            json,
            name: name.to_owned(),
            base,
            typed_sources,
            source_defaults,
            font: None,
        })
    }

    pub(crate) fn compile(document: Document) -> Result<Self, Error> {
        let name = document.name.clone();
        let (layers, sources, terrain, sky, light, camera, sprites, warnings) = Default::default();
        let mut style =
            Self { document, layers, sources, terrain, sky, light, camera, sprites, warnings };
        style.read_document().map_err(|cause| Error::new(name, cause))?;
        Ok(style)
    }

    fn read_document(&mut self) -> Result<(), String> {
        let json = &self.document.json;
        let layers =
            json["layers"].as_array().ok_or("it is not a style: it has no list of `layers`")?;
        let raw: StyleJson = from_json(json)?;
        if raw.version != 8.0 {
            return Err(format!("`version` must be 8, but it is {}", raw.version));
        }

        let pattern = json["metadata"]["hypso:live-layers"]
            .as_str()
            .unwrap_or(hypso_render::drape::DEFAULT_LIVE_PATTERN);
        let live_names = regex_lite::Regex::new(pattern)
            .map_err(|cause| format!("`hypso:live-layers`: {cause}"))?;
        let (mut unsupported, mut ids) = (BTreeMap::<String, Vec<&str>>::new(), BTreeSet::new());
        for (index, layer) in layers.iter().enumerate() {
            let id = layer["id"]
                .as_str()
                .ok_or_else(|| format!("layer number {} has no `id`", index + 1))?;
            let in_layer = |cause| format!("layer `{id}`: {cause}");
            if !ids.insert(id) {
                return Err(in_layer("another layer has the same `id`".into()));
            }
            let mut leave_out = |what| unsupported.entry(what).or_default().push(id);
            let Some(layer) =
                Layer::new(id, layer, live_names.is_match(id), &mut leave_out).map_err(in_layer)?
            else {
                continue;
            };
            if let Some(kind @ ("image" | "video" | "canvas")) =
                json["sources"][&layer.source]["type"].as_str()
            {
                leave_out(format!("the source type `{kind}`"));
                continue;
            }
            if !layer.kind.source_types().is_empty() {
                self.document
                    .add_source(&layer.source, layer.kind.source_types(), &mut self.sources)
                    .map_err(in_layer)?;
            }
            if layer.source_layer.is_empty()
                && matches!(self.sources.get(&layer.source), Some(Source::Vector(_)))
            {
                return Err(in_layer("a layer on a vector source needs a `source-layer`".into()));
            }
            if json["sources"][&layer.source]["cluster"] == true {
                leave_out("clustering".into());
            }
            self.layers.push(layer);
        }
        self.warnings =
            unsupported.iter().map(|(what, ids)| warning(&self.document.name, what, ids)).collect();

        if let Some(terrain) = &raw.terrain {
            self.document
                .add_source(&terrain.source, &["raster-dem"], &mut self.sources)
                .map_err(|cause| format!("`terrain`: {cause}"))?;
            if !(0.0..=1000.0).contains(&terrain.exaggeration) {
                return Err(format!(
                    "`terrain`: `exaggeration` must be from 0 to 1000, but it is {}",
                    terrain.exaggeration
                ));
            }
        }
        self.sky = raw.sky.as_ref().map(crate::relief::sky_properties).transpose()?;
        self.light = crate::extrusion::light_properties(&raw.light.clone().unwrap_or_default())?;
        self.sprites = self.document.sprites()?;
        self.camera = raw.camera()?;
        self.terrain = raw.terrain;
        Ok(())
    }

    /// The style as JSON, with any edits.
    pub fn json(&self) -> &Json {
        &self.document.json
    }

    /// The layers that are drawn, from the bottom up.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The layer of this name, if it is drawn.
    pub fn layer(&self, id: &str) -> Option<&Layer> {
        self.layers.iter().find(|layer| *layer.id == *id)
    }

    /// Its sprites.
    pub fn sprites(&self) -> &[SpriteSpec] {
        &self.sprites
    }

    /// Where its letters come from.
    pub fn fonts(&self) -> FontSpec {
        let Document { base, json, font, .. } = &self.document;
        FontSpec {
            base: base.clone(),
            template: json["glyphs"].as_str().map(str::to_owned),
            file: font.clone(),
        }
    }

    /// Names a TrueType or OpenType file, for the letters that the style's `glyphs` do not give.
    pub fn set_font(&mut self, file: Location) {
        self.document.font = Some(file);
    }

    /// The sources that those layers and the terrain read, by name.
    pub fn sources(&self) -> &BTreeMap<String, Source> {
        &self.sources
    }

    /// The terrain. With none, the map is flat.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.terrain.as_ref()
    }

    /// The camera that the style opens with, if it has a `center` or a `zoom`.
    pub fn camera(&self) -> Option<Orbit> {
        self.camera
    }

    /// One line for each layer type or property that the style uses and that is not drawn.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Document {
    fn sprites(&self) -> Result<Vec<SpriteSpec>, String> {
        let spec = |id: &str, url: &Json| {
            let url = url
                .as_str()
                .ok_or("`sprite` is a URL, or a list of objects with an `id` and a `url`")?;
            let prefix = if id == "default" { String::new() } else { format!("{id}:") };
            Ok(SpriteSpec { base: self.base.clone(), url: url.to_owned(), prefix })
        };
        match &self.json["sprite"] {
            Json::Null => Ok(Vec::new()),
            Json::Array(all) => all
                .iter()
                .map(|one| spec(one["id"].as_str().unwrap_or("default"), &one["url"]))
                .collect(),
            url => Ok(vec![spec("default", url)?]),
        }
    }

    /// Adds the source `name` to `sources`, if it is of one of the `types`.
    fn add_source(
        &self,
        name: &str,
        types: &[&str],
        sources: &mut BTreeMap<String, Source>,
    ) -> Result<(), String> {
        let json =
            self.json["sources"].get(name).ok_or_else(|| format!("there is no source `{name}`"))?;
        if !types.iter().any(|kind| json["type"] == *kind) {
            return Err(format!(
                "the source `{name}` is of type {}, and not {}",
                json["type"],
                types.join(" or ")
            ));
        }
        let here = Location::parse("").map_err(|error| error.to_string())?;
        let base = if self.typed_sources.contains(name) { &here } else { &self.base };
        if !sources.contains_key(name) {
            let source = Source::new(json, base, &self.source_defaults);
            sources.insert(
                name.to_owned(),
                source.map_err(|cause| format!("source `{name}`: {cause}"))?,
            );
        }
        Ok(())
    }
}

impl StyleJson {
    fn camera(&self) -> Result<Option<Orbit>, String> {
        let center = match self.center.as_deref() {
            None if self.zoom.is_none() => return Ok(None),
            None => LonLat::default(),
            Some(&[lon, lat, ..]) => LonLat::new(lon, lat),
            Some(_) => return Err("`center` needs a longitude and a latitude".into()),
        };
        let [zoom, pitch_deg, bearing_deg, roll_deg] =
            [self.zoom, self.pitch, self.bearing, self.roll].map(Option::unwrap_or_default);
        let orbit = Orbit { center, zoom, pitch_deg, bearing_deg, roll_deg };
        orbit.check().map(|()| Some(orbit)).map_err(|error| format!("its camera: {error}"))
    }
}

fn warning(style: &str, what: &str, layer_ids: &[&str]) -> String {
    let others = match layer_ids.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("{style}: {what} is not supported, in layer `{}`{others}", layer_ids[0])
}

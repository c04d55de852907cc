use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::property::Property;
use crate::values::{Properties, Values};

/// The types of layer that are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayerKind {
    /// `background`.
    Background,
    /// `color-relief`.
    ColorRelief,
    /// `hillshade`.
    Hillshade,
}

impl LayerKind {
    /// The paint and layout properties that are honoured.
    pub fn properties(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Background => "background-color background-opacity",
            Self::ColorRelief => "color-relief-color color-relief-opacity resampling",
            Self::Hillshade => {
                "hillshade-method hillshade-exaggeration hillshade-accent-color \
                 hillshade-shadow-color hillshade-highlight-color hillshade-illumination-anchor \
                 hillshade-illumination-direction hillshade-illumination-altitude"
            }
        };
        names.split(' ')
    }

    /// The types of source that it can read. Empty if it needs none.
    pub(crate) fn source_types(self) -> &'static [&'static str] {
        match self {
            Self::Background => &[],
            Self::ColorRelief | Self::Hillshade => &["raster-dem"],
        }
    }
}

/// A visible layer of a style, checked and compiled.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its name.
    pub id: String,
    /// Its type.
    pub kind: LayerKind,
    /// The name of its source, or an empty one for a background.
    pub source: String,
    pub(crate) zooms: std::ops::Range<f64>,
    pub(crate) metadata: Json,
    pub(crate) properties: Properties,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct LayerJson {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    source: String,
    minzoom: Option<f64>,
    maxzoom: Option<f64>,
    #[serde(default)]
    metadata: Json,
    #[serde(default)]
    layout: Map<String, Json>,
    #[serde(default)]
    paint: Map<String, Json>,
}

impl Layer {
    /// `None` if the layer is hidden or of a type that is not drawn. `unsupported` hears of each
    /// thing that is left out.
    pub(crate) fn new(
        id: &str,
        json: &Json,
        mut unsupported: impl FnMut(String),
    ) -> Result<Option<Self>, String> {
        let raw: LayerJson = crate::style::from_json(json)?;
        if raw.layout.get("visibility").is_some_and(|visibility| visibility == "none") {
            return Ok(None);
        }
        let Ok(kind) = LayerKind::deserialize(&json["type"]) else {
            unsupported(format!("the layer type `{}`", raw.kind));
            return Ok(None);
        };
        for name in raw.paint.keys().chain(raw.layout.keys()) {
            if !(name == "visibility"
                || name.ends_with("-transition")
                || kind.properties().any(|known| known == name))
            {
                unsupported(format!("the property `{name}`"));
            }
        }
        let compile = |name| {
            let property = Property::of_layer(name, raw.paint.get(name).or(raw.layout.get(name)));
            Ok((name, property.map_err(|cause| format!("`{name}`: {cause}"))?))
        };
        let properties = kind.properties().map(compile).collect::<Result<_, String>>()?;
        let zooms = raw.minzoom.filter(|&zoom| zoom > 0.0).unwrap_or(f64::MIN)
            ..raw.maxzoom.unwrap_or(f64::MAX);
        Ok(Some(Self {
            id: id.to_owned(),
            kind,
            source: raw.source,
            zooms,
            metadata: raw.metadata,
            properties,
        }))
    }

    /// Whether it is drawn at `zoom`.
    pub fn shows_at(&self, zoom: f64) -> bool {
        self.zooms.contains(&zoom)
    }

    /// Whether any of its properties depends on the zoom.
    pub fn varies_with_zoom(&self) -> bool {
        self.properties.values().any(|property| property.inputs.zoom)
    }

    /// Its properties at `zoom`.
    pub fn at_zoom(&self, zoom: f64) -> Values<'_> {
        Values::at_zoom(&self.properties, zoom)
    }
}

use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::extrusion::SpanKind;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::LayerKind;
use crate::extrusion::BUILDING_ID;
use crate::property::{Inputs, Property};
use crate::values::{Properties, Values};

/// A visible layer of a style, checked and compiled.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its name.
    pub id: Arc<str>,
    /// Its type.
    pub kind: LayerKind,
    /// The name of its source, or an empty one for a background.
    pub source: String,
    pub(crate) source_layer: String,
    pub(crate) zooms: std::ops::Range<f64>,
    pub(crate) metadata: Json,
    pub(crate) properties: Properties,
    filter: Option<Property>,
    /// What a feature must meet to pass it. Each reads less than the whole.
    pub(crate) conditions: Vec<Property>,
    /// What its filter and its properties read.
    pub(crate) inputs: Inputs,
    /// Changes when the shapes that a tile holds for it would.
    pub(crate) shape_fingerprint: u64,
    pub(crate) written_fingerprint: u64,
    has_live_name: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct LayerJson {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    source: String,
    #[serde(default)]
    source_layer: String,
    minzoom: Option<f64>,
    maxzoom: Option<f64>,
    filter: Option<Json>,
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
        has_live_name: bool,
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
        for (name, value) in raw.paint.iter().chain(&raw.layout) {
            if !(name == "visibility"
                || name.ends_with("-transition")
                || kind.properties().any(|known| known == name))
            {
                unsupported(format!("the property `{name}`"));
            } else if ["fill-translate-anchor", "line-translate-anchor"].contains(&name.as_str())
                && value == "viewport"
            {
                unsupported(format!("`{name}: viewport`"));
            }
        }
        let written = |name: &str| raw.paint.get(name).or(raw.layout.get(name));
        let compile = |name| {
            Ok((
                name,
                Property::of_layer(name, written(name))
                    .map_err(|cause| format!("`{name}`: {cause}"))?,
            ))
        };
        let filter = raw.filter.as_ref().map(Property::filter).transpose();
        let (filter, conditions) = filter.map_err(|cause| format!("`filter`: {cause}"))?.unzip();
        let mut layer = Self {
            id: id.into(),
            kind,
            zooms: raw.minzoom.filter(|&zoom| zoom > 0.0).unwrap_or(f64::MIN)
                ..raw.maxzoom.unwrap_or(f64::MAX),
            properties: kind.properties().map(compile).collect::<Result<_, String>>()?,
            filter,
            conditions: conditions.unwrap_or_default(),
            source: raw.source.clone(),
            source_layer: raw.source_layer.clone(),
            metadata: raw.metadata.clone(),
            inputs: Inputs::default(),
            shape_fingerprint: 0,
            has_live_name,
            written_fingerprint: FxBuildHasher.hash_one(json),
        };

        let own_keys =
            [layer.span_key(), (kind == LayerKind::FillExtrusion).then_some(BUILDING_ID)];
        let own = Inputs {
            keys: own_keys.into_iter().flatten().map(str::to_owned).collect(),
            ..Inputs::default()
        };
        let read = layer.properties.values().chain(&layer.filter).map(|property| &property.inputs);
        layer.inputs = read.fold(own, Inputs::union);
        let layout = Vec::from_iter(
            kind.properties().filter(|name| LayerKind::is_layout(name)).map(written),
        );
        let switches = [
            has_live_name,
            layer.has_outlines(),
            layer.paints_by_feature(),
            layer.at_zoom(0.0).is_set("line-gradient"),
        ];
        layer.shape_fingerprint = FxBuildHasher.hash_one((
            id,
            kind,
            &raw.source_layer,
            &raw.filter,
            &raw.metadata,
            layout,
            &layer.inputs.keys,
            switches,
        ));
        Ok(Some(layer))
    }

    /// Whether it is drawn at `zoom`.
    pub fn shows_at(&self, zoom: f64) -> bool {
        self.zooms.contains(&zoom)
    }

    /// Whether a tile of this zoom has it. A tile is drawn at up to the next zoom.
    pub fn is_in_tiles_of(&self, zoom: u8) -> bool {
        (self.zooms.start.floor()..self.zooms.end).contains(&zoom.into())
    }

    /// Its `hypso:behind-buildings` metadata. Without that, buildings hide only labels along lines.
    pub fn hides_behind_buildings(&self) -> Option<bool> {
        self.metadata["hypso:behind-buildings"].as_bool()
    }

    /// Whether any of its properties depends on the zoom.
    pub fn varies_with_zoom(&self) -> bool {
        self.properties.values().any(|property| property.inputs.zoom)
    }

    /// Its properties at `zoom`.
    pub fn at_zoom(&self, zoom: f64) -> Values<'_> {
        Values::at_zoom(&self.properties, zoom)
    }

    /// Changes when a raster or heatmap layer would colour the same data differently.
    pub fn paint_fingerprint(&self, zoom: f64) -> u64 {
        let values = self.at_zoom(zoom);
        let numbers =
            Vec::from_iter(self.kind.properties().map(|name| values.number(name).to_bits()));
        FxBuildHasher.hash_one((self.written_fingerprint, numbers))
    }

    /// Whether it is a line layer that is drawn in every frame and not baked: one whose `hypso:live`
    /// metadata says so, or else whose name matches the style's `hypso:live-layers`.
    pub fn is_live(&self) -> bool {
        let live = self.metadata["hypso:live"].as_bool().unwrap_or(self.has_live_name);
        self.kind == LayerKind::Line && (self.has_own_altitudes() || live)
    }

    /// Whether its `hypso:spans` metadata names a property that marks bridges and tunnels.
    pub fn has_spans(&self) -> bool {
        self.span_key().is_some()
    }

    fn span_key(&self) -> Option<&str> {
        self.metadata["hypso:spans"]
            .as_str()
            .filter(|_| matches!(self.kind, LayerKind::Line | LayerKind::Fill) && !self.is_live())
    }

    /// Whether it draws `feature` as a bridge or a tunnel, and not on the ground.
    pub(crate) fn span_kind(&self, feature: &maplibre_expr::Feature) -> Option<SpanKind> {
        match feature.properties.get(self.span_key()?)?.as_str()? {
            "bridge" => Some(SpanKind::Bridge),
            "tunnel" => Some(SpanKind::Tunnel),
            _ => None,
        }
    }

    /// Whether it is a symbol layer whose labels follow lines.
    pub fn labels_lines(&self, zoom: f64) -> bool {
        self.at_zoom(zoom).text("symbol-placement").starts_with("line")
    }

    /// The height between its contours: its `hypso:interval` metadata.
    pub(crate) fn contour_interval_m(&self) -> f64 {
        self.metadata["hypso:interval"].as_f64().unwrap_or(100.0)
    }

    /// Whether its `hypso:altitude` metadata puts its GeoJSON lines at their third coordinates.
    pub fn has_own_altitudes(&self) -> bool {
        self.metadata["hypso:altitude"] == true
    }

    pub(crate) fn has_outlines(&self) -> bool {
        self.properties.get("fill-antialias").is_some_and(|antialias| {
            antialias.inputs.zoom || self.at_zoom(0.0).flag("fill-antialias")
        })
    }

    /// Whether two features that it draws can look different.
    pub(crate) fn paints_by_feature(&self) -> bool {
        self.filter_by_zoom().is_some()
            || self.properties.values().any(|property| property.inputs.reads_features())
    }

    /// Whether the filter lets the feature of `values` in, at some zoom.
    pub(crate) fn may_accept(&self, values: &Values<'_>) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| filter.inputs.zoom || filter.evaluate(&values.context).is_truthy())
    }

    /// Whether the filter lets in, at the zoom of `values`, a feature that it may accept.
    pub(crate) fn accepts_at_zoom(&self, values: &Values<'_>) -> bool {
        self.filter_by_zoom().is_none_or(|filter| {
            let zoom = values.context.zoom.map(f64::floor);
            filter
                .evaluate(&maplibre_expr::EvaluationContext { zoom, ..values.context.clone() })
                .is_truthy()
        })
    }

    fn filter_by_zoom(&self) -> Option<&Property> {
        self.filter.as_ref().filter(|filter| filter.inputs.zoom)
    }
}

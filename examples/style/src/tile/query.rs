use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::DVec2;
use maplibre_expr::Value;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::features::{Feature, FeatureSet, Shape};
use super::{GeoData, mvt};
use crate::property::Inputs;
use crate::{Layer, LayerKind, Values};

/// Nothing that is drawn reaches further from its geometry than this.
const MOST_REACH_PX: f64 = 256.0;

/// A feature as a layer draws it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PickedFeature {
    /// The layer's name.
    pub layer: String,
    /// The feature's id, or `null`.
    pub id: Json,
    /// All its properties.
    pub properties: Map<String, Json>,
}

/// All the features of one tile, to find those at a point.
#[derive(Debug)]
pub struct TileFeatures {
    id: TileId,
    /// By source layer. GeoJSON has one, with no name.
    sets: FxHashMap<String, FeatureSet>,
}

/// A feature near the point, and what a layer makes of it.
struct Candidate<'a> {
    /// From its outline, or 0 for a fill that holds the point.
    distance_px: f64,
    values: Values<'a>,
}

impl TileFeatures {
    /// Reads a Mapbox Vector Tile. An error says what is wrong with it.
    pub fn of_mvt(id: TileId, bytes: &[u8]) -> Result<Self, String> {
        let mut sets = FxHashMap::default();
        mvt::for_each_layer(
            bytes,
            |name| vec![name.to_owned()],
            |_| Inputs { whole_feature: true, ..Inputs::default() },
            |set, names| sets.extend(names.iter().cloned().zip([set])),
        )?;
        Ok(Self { id, sets })
    }

    /// Cuts a tile of GeoJSON.
    pub fn of_geojson(id: TileId, data: &GeoData) -> Self {
        Self { id, sets: FxHashMap::from_iter([(String::new(), data.cut(id))]) }
    }

    /// The fills, lines or circles of `layer` that cover a point, topmost first.
    ///
    /// `offset_px` gives a world position's logical pixels from that point. `on_deck` chooses the
    /// layer's bridges and tunnels, or else the rest.
    pub fn covering(
        &self,
        layer: &Layer,
        zoom: f64,
        on_deck: bool,
        offset_px: impl Fn(DVec2) -> Option<DVec2>,
    ) -> Vec<PickedFeature> {
        let covers = |Candidate { distance_px, values }: &Candidate<'_>| {
            let (opacity, reach_px) = match layer.kind {
                LayerKind::Fill => ("fill-opacity", 0.0),
                LayerKind::Circle => (
                    "circle-opacity",
                    values.number("circle-radius") + values.number("circle-stroke-width"),
                ),
                _ => match [values.number("line-width"), values.number("line-gap-width")] {
                    [..=0.0, _] => return false,
                    [width_px, ..=0.0] => (
                        "line-opacity",
                        (0.5 * width_px).max(1.0) + values.number("line-offset").abs(),
                    ),
                    [width_px, gap_px] => ("line-opacity", 0.5 * gap_px + width_px),
                },
            };
            let is_span = layer.span_kind(&values.context.feature).is_some();
            *distance_px <= reach_px.into() && values.share(opacity) > 0.0 && is_span == on_deck
        };
        self.candidates(layer, zoom, offset_px)
            .filter(covers)
            .rev()
            .map(|candidate| candidate.picked(layer))
            .collect()
    }

    /// The feature of `layer` that is nearest a point. Of those equally near, one that `is_it` wins.
    pub fn nearest(
        &self,
        layer: &Layer,
        zoom: f64,
        offset_px: impl Fn(DVec2) -> Option<DVec2>,
        is_it: impl Fn(&Values<'_>) -> bool,
    ) -> Option<PickedFeature> {
        let rank = |candidate: &Candidate<'_>| {
            candidate.distance_px + if is_it(&candidate.values) { 0.0 } else { 4.0 }
        };
        let ranked =
            self.candidates(layer, zoom, offset_px).map(|candidate| (rank(&candidate), candidate));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate.picked(layer))
    }

    fn candidates<'a>(
        &'a self,
        layer: &'a Layer,
        zoom: f64,
        offset_px: impl Fn(DVec2) -> Option<DVec2>,
    ) -> impl DoubleEndedIterator<Item = Candidate<'a>> {
        let set = self.sets.get(&layer.source_layer).or(self.sets.get(""));
        let features =
            set.into_iter().flat_map(|set| set.features.iter().map(move |feature| (set, feature)));
        features.filter_map(move |(set, feature)| {
            let distance_px = self
                .distance_px(feature, layer.kind, &offset_px)
                .filter(|&px| px <= MOST_REACH_PX)?;
            let mut values = layer.at_zoom(zoom);
            values.context.feature =
                set.specimen(feature, &feature.tags, layer.inputs.geometry.then_some(self.id));
            (layer.may_accept(&values) && layer.accepts_at_zoom(&values))
                .then_some(Candidate { distance_px, values })
        })
    }

    /// `None` for a shape that a layer of this `kind` does not draw.
    fn distance_px(
        &self,
        feature: &Feature,
        kind: LayerKind,
        offset_px: impl Fn(DVec2) -> Option<DVec2>,
    ) -> Option<f64> {
        let is_area = matches!(kind, LayerKind::Fill | LayerKind::FillExtrusion);
        if is_area && feature.shape != Shape::Polygon
            || kind == LayerKind::Line && feature.shape == Shape::Point
        {
            return None;
        }
        let (mut least_px, mut winding) = (f64::INFINITY, 0);
        for rings in feature.parts.chunk_by(|_, next| next.is_hole) {
            let mut is_inside = false;
            for part in rings {
                let points = Vec::from_iter(
                    part.points
                        .iter()
                        .filter_map(|point| offset_px(self.id.to_world(point.as_dvec2()))),
                );
                least_px =
                    points.iter().fold(least_px, |least_px, point| least_px.min(point.length()));
                for &[from, to] in points
                    .array_windows()
                    .filter(|_| kind != LayerKind::Circle && feature.shape != Shape::Point)
                {
                    let share = (-from).dot(to - from) / from.distance_squared(to);
                    least_px = least_px.min(from.lerp(to, share.clamp(0.0, 1.0)).length());
                    is_inside ^= (from.y > 0.0) != (to.y > 0.0)
                        && from.lerp(to, from.y / (from.y - to.y)).x > 0.0;
                }
            }
            winding += u32::from(is_inside);
        }
        Some(
            if winding > 0
                && feature.shape == Shape::Polygon
                && (is_area || kind == LayerKind::Symbol)
            {
                0.0
            } else {
                least_px
            },
        )
    }
}

impl Candidate<'_> {
    fn picked(self, layer: &Layer) -> PickedFeature {
        let feature = self.values.context.feature;
        let properties = feature.properties.iter().map(|(key, value)| (key.clone(), json(value)));
        PickedFeature {
            layer: layer.id.to_string(),
            id: feature.id.as_ref().map_or(Json::Null, json),
            properties: properties.collect(),
        }
    }
}

fn json(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if *number == *number as i64 as f64 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(json).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key.clone(), json(value))).collect()
        }
        _ => Json::Null,
    }
}

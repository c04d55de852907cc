//! `fill-extrusion` layers: their buildings, their paint and their light.

use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::extrusion::{Buildings, Footprint};
use hypso_render::tilecover::glam::Vec3;
use hypso_render::{BuildingLook, Light};
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json, json};

use crate::property::Property;
use crate::tile::features::{Feature, FeatureSet};
use crate::values::Properties;
use crate::{Layer, Style, Values, VectorTile};

/// The property that joins the parts of one building.
pub(crate) const BUILDING_ID: &str = "building_id";

pub(crate) fn light_properties(json: &Map<String, Json>) -> Result<Properties, String> {
    let specs = [
        ("anchor", json!({"type": "enum", "values": ["map", "viewport"], "default": "viewport"})),
        (
            "position",
            json!({"type": "array", "value": "number", "length": 3, "default": [1.15, 210, 30]}),
        ),
        ("color", json!({"type": "color", "default": "white"})),
        ("intensity", json!({"type": "number", "default": 0.5})),
    ];
    let compile = |(name, spec): (&'static str, Json)| {
        Ok((
            name,
            Property::of_root(spec, json.get(name))
                .map_err(|cause| format!("`light`: `{name}`: {cause}"))?,
        ))
    };
    specs.into_iter().map(compile).collect()
}

impl Style {
    /// The light on buildings, for a camera of this zoom and bearing.
    pub fn light(&self, zoom: f64, bearing_deg: f64) -> Light {
        let values = Values::at_zoom(&self.light, zoom);
        let [length, azimuth_deg, polar_deg] =
            values.numbers("position").try_into().unwrap_or_default();
        let turn_deg = if values.text("anchor") == "viewport" { bearing_deg as f32 } else { 0.0 };
        let ((east, north), (level, up)) =
            ((azimuth_deg + turn_deg).to_radians().sin_cos(), f32::to_radians(polar_deg).sin_cos());
        Light {
            position: length * Vec3::new(east * level, -north * level, up),
            color: Vec3::from_slice(&values.color("color").0),
            intensity: values.share("intensity"),
        }
    }
}

/// The footprints of a feature of `set`, tagged with its class.
pub(crate) fn footprints(
    set: &FeatureSet,
    feature: &Feature,
    class: u32,
) -> impl Iterator<Item = Footprint> {
    let id = feature.tags.iter().find(|[key, _]| set.table.keys[*key as usize] == BUILDING_ID);
    let building_id = id.map(|[_, value]| {
        FxBuildHasher.hash_one(format!("{:?}", set.table.values[*value as usize]))
    });
    feature.polygons().map(move |rings| Footprint {
        rings: rings.iter().map(|ring| ring.points.clone()).collect(),
        building_id,
        tag: class,
    })
}

impl VectorTile {
    /// The buildings of a layer. Their tags are indices into its [`building_looks`](Self::building_looks).
    pub fn buildings(&self, layer: &Layer) -> Option<&Arc<Buildings>> {
        Some(&self.layers.get(&layer.id)?.buildings.as_ref()?.0)
    }

    /// By tag, how the buildings of `layer` look at `zoom`. `None` for those that it leaves out.
    pub fn building_looks(&self, layer: &Layer, zoom: f64) -> Vec<Option<BuildingLook>> {
        let mut values = layer.at_zoom(zoom);
        let buildings = self.layers.get(&layer.id).and_then(|shapes| shapes.buildings.as_ref());
        let looks = buildings.iter().flat_map(|(_, classes)| classes).map(|class| {
            values.context.feature = class.feature.as_deref().cloned().unwrap_or_default();
            let color = values.color("fill-extrusion-color");
            let [red, green, blue, _] = color.faded(1.0 / color.alpha().max(1e-6)).to_bytes();
            layer.accepts_at_zoom(&values).then(|| BuildingLook {
                heights_m: ["fill-extrusion-base", "fill-extrusion-height"]
                    .map(|name| values.number(name)),
                color: [red, green, blue],
            })
        });
        looks.collect()
    }
}

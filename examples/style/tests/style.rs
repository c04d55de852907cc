//! Reading and editing styles.

use hypso_style::{GeoData, LayerKind, Style};
use serde_json::{Value, json};

fn style(layers: Value) -> Result<Style, String> {
    let sources = json!({"tiles": {"type": "vector", "url": "tiles.json"}, "points": {"type": "geojson", "data": "a.json"}});
    Style::from_json(json!({"version": 8, "sources": sources, "layers": layers}))
        .map_err(|error| error.to_string())
}

fn road(members: Value) -> Value {
    let mut layer =
        json!({"id": "road", "type": "line", "source": "tiles", "source-layer": "roads"});
    members.as_object().unwrap().iter().for_each(|(name, value)| layer[name] = value.clone());
    layer
}

#[test]
fn a_fault_names_its_layer_and_its_property() {
    for (members, words) in [
        (json!({"paint": {"line-color": "reddish"}}), "`line-color`: Could not parse color"),
        (
            json!({"paint": {"line-width": ["interpolat", 1]}}),
            "`line-width`: Unknown expression \"interpolat\"",
        ),
        (json!({"paint": {"line-width": "wide"}}), "`line-width`"),
        (json!({"paint": {"line-width": {"stops": []}}}), "`line-width`"),
        (json!({"layout": {"line-cap": "pointy"}}), "`line-cap`: `pointy` is not one of"),
        (json!({"filter": ["==", ["gett", "a"], 1]}), "`filter`"),
        (json!({"minzoom": "5"}), "`minzoom`"),
        (json!({"source": "nowhere"}), "there is no source `nowhere`"),
        (json!({"source-layer": ""}), "a layer on a vector source needs a `source-layer`"),
    ] {
        let error = style(json!([road(members)])).unwrap_err();
        assert!(error.starts_with(&format!("the style: layer `road`: {words}")), "{error}");
    }
}

#[test]
fn what_is_not_supported_is_named_once_and_the_rest_is_kept() {
    let odd = |id: &str| road(json!({"id": id, "paint": {"line-glow": 1}}));
    let style = style(json!([odd("a"), odd("b"), {"id": "c", "type": "model"}])).unwrap();
    assert_eq!(style.layers().len(), 2);
    assert_eq!(
        style.warnings(),
        [
            "the style: the layer type `model` is not supported, in layer `c`",
            "the style: the property `line-glow` is not supported, in layer `a` and 1 more",
        ]
    );
}

#[test]
fn a_dem_gives_a_flat_style_terrain_a_sky_and_a_hillshade_under_its_roads() {
    let mut style =
        style(json!([road(json!({"id": "river", "source-layer": "water"})), road(json!({}))]))
            .unwrap();
    style.set_dem("dem.json").unwrap();
    let kinds = Vec::from_iter(style.layers().iter().map(|layer| layer.kind));
    assert_eq!(kinds, [LayerKind::Line, LayerKind::Hillshade, LayerKind::Line]);
    assert!(style.terrain().is_some() && style.sky(10.0).is_some());
    assert!(style.remove_source("tiles").is_err() && style.sources().contains_key("tiles"));
}

#[test]
fn contour_layers_stay_live_unless_they_say_otherwise() {
    let layers = [
        json!({"id": "contour 100"}),
        json!({"id": "contour 10", "metadata": {"hypso:live": false}}),
        json!({}),
    ];
    let mut style = style(layers.map(road).into()).unwrap();
    let live = |style: &Style| Vec::from_iter(style.layers().iter().map(|layer| layer.is_live()));
    assert_eq!(live(&style), [true, false, false]);
    style.edit(|json| json["metadata"] = json!({"hypso:live-layers": "^(road|rail)$"})).unwrap();
    assert_eq!(live(&style), [false, false, true]);
}

#[test]
fn projected_geojson_is_refused() {
    let error =
        GeoData::new(json!({"type": "Point", "coordinates": [681_000, 5_237_000]})).unwrap_err();
    assert_eq!(error, "[681000.0, 5237000.0] is not a longitude and a latitude in degrees");
}

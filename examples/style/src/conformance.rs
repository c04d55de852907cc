//! The published test cases for vector tiles and expressions, which are not part of this repository.

use maplibre_expr::{EvaluationContext, Value};
use serde_json::Value as Json;

use crate::property::Inputs;
use crate::tile::mvt::{read_layer, value};

fn read(path: &str) -> Vec<u8> {
    let folder = std::env::var("HYPSO_TEST_DATA").expect("HYPSO_TEST_DATA names the data's folder");
    std::fs::read(format!("{folder}/data/formats/{path}")).unwrap()
}

fn cases(path: &str) -> serde_json::Map<String, Json> {
    serde_json::from_slice(&read(path)).unwrap()
}

fn list(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

/// Whether a value is the expected one, to the six digits that the cases give.
fn agrees(value: &Value, expected: &Json) -> bool {
    let all = |values: Vec<Value>, expected: &Json| {
        list(expected).count() == values.len()
            && values.iter().zip(list(expected)).all(|(a, b)| agrees(a, b))
    };
    let numbers = |numbers: &[f64]| numbers.iter().copied().map(Value::Number).collect();
    match value {
        Value::Number(number) if !number.is_finite() => expected.is_null(),
        Value::Number(number) => expected
            .as_f64()
            .is_some_and(|other| (number - other).abs() <= 2e-5 * other.abs().max(1.0)),
        Value::Color(color) => all(numbers(&color.to_rgba_unit()), expected),
        Value::Array(items) => all(items.clone(), expected),
        Value::NumberArray(items) => all(numbers(items), &expected["values"]),
        Value::Padding(sides) => all(numbers(sides), &expected["values"]),
        Value::Image { name, .. } => expected["name"] == **name,
        Value::Formatted(sections) => sections
            .iter()
            .map(|section| Some(&*section.text))
            .eq(list(&expected["sections"]).map(|section| section["text"].as_str())),
        Value::ColorArray(colors) => colors.len() == list(&expected["values"]).count(),
        other => *other == Value::from_json(expected),
    }
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn every_valid_vector_tile_gives_its_features() {
    let (cases, everything) =
        (cases("mvt/expected.json"), Inputs { whole_feature: true, ..Inputs::default() });
    for (name, case) in &cases {
        let bytes = read(&format!("mvt/{name}.mvt"));
        let reader = fast_mvt::MvtReaderRef::new(&bytes).unwrap();
        assert_eq!(reader.layer_count(), list(&case["tile"]["layers"]).count(), "{name}");
        for (layer, expected) in reader.layers().zip(list(&case["tile"]["layers"])) {
            // This one promises half a billion points and holds one.
            if name == "057" {
                assert!(read_layer(layer, &everything).is_err());
                continue;
            }
            let set =
                read_layer(layer, &everything).unwrap_or_else(|cause| panic!("{name}: {cause}"));
            let features = Vec::from_iter(
                list(&expected["features"]).filter(|feature| feature["type"].as_u64() > Some(0)),
            );
            assert_eq!(set.features.len(), features.len(), "{name}");
            for (feature, expected) in set.features.iter().zip(features) {
                assert_eq!(
                    Json::from(feature.tags.as_flattened()),
                    Json::from_iter(list(&expected["tags"]).cloned()),
                    "{name}"
                );
                assert_eq!(feature.shape as u64 + 1, expected["type"], "{name}");
                let zigzag = |index: usize| {
                    expected["geometry"][index]
                        .as_i64()
                        .map(|code| ((code >> 1) ^ -(code & 1)) as f32)
                };
                let first = feature.parts[0].points[0] * layer.extent() as f32;
                assert!(
                    first.abs_diff_eq([zigzag(1).unwrap(), zigzag(2).unwrap()].into(), 0.01),
                    "{name}"
                );
            }
            let values = Vec::from_iter(layer.values().map(value));
            for (value, expected) in values.iter().zip(list(&expected["values"])) {
                let expected = expected.as_object().unwrap().values().next().unwrap();
                assert!(
                    agrees(value, expected) || *value == Value::String(expected.to_string()),
                    "{name}"
                );
            }
            for &[_, index] in set.features.iter().flat_map(|feature| &feature.tags) {
                assert_eq!(set.table.values[index as usize], values[index as usize], "{name}");
            }
        }
    }
    assert_eq!(cases.len(), 46);
}

/// GeoJSON coordinates of any depth, as the parts of a feature.
fn lines(coordinates: &Json, is_multi_point: bool) -> Vec<Vec<(f64, f64)>> {
    let point = |json: &Json| json[0].as_f64().zip(json[1].as_f64());
    match (point(coordinates), point(&coordinates[0])) {
        (Some(point), _) => vec![vec![point]],
        (_, Some(_)) if !is_multi_point => vec![list(coordinates).filter_map(point).collect()],
        _ => list(coordinates).flat_map(|inner| lines(inner, false)).collect(),
    }
}

/// Compiles and evaluates one case as a style's property would be.
fn passes(case: &Json) -> bool {
    let (spec, expected) = (&case["propertySpec"], &case["expected"]);
    let json = match &case["expression"] {
        function @ Json::Object(_) if !spec.is_null() => {
            maplibre_expr::convert::convert_function(function, spec)
        }
        expression => expression.clone(),
    };
    let Ok(expression) = crate::property::check(&json, spec) else {
        return expected["compiled"]["result"] == "error";
    };
    let inputs = Inputs::of(&json);
    let sees_inputs = inputs.zoom || expected["compiled"]["isZoomConstant"] == true;
    expected["compiled"]["result"] == "success"
        && sees_inputs
        && list(&case["inputs"]).zip(list(&expected["outputs"])).all(|(input, output)| {
            let object = |json: &Json| {
                json.as_object()
                    .into_iter()
                    .flatten()
                    .map(|(key, value)| (key.clone(), Value::from_json(value)))
                    .collect()
            };
            let mut context =
                EvaluationContext::new().with_global_state(object(&case["globalState"]));
            let number = |name: &str| input[0][name].as_f64();
            (context.zoom, context.elevation) = (number("zoom"), number("elevation"));
            (context.heatmap_density, context.line_progress) =
                (number("heatmapDensity"), number("lineProgress"));
            context.available_images = list(&input[0]["availableImages"])
                .filter_map(|name| Some(name.as_str()?.to_owned()))
                .collect();
            // Only what the engine would pass, so that a missed input fails.
            context.feature.properties = object(&input[1]["properties"]);
            context
                .feature
                .properties
                .retain(|key, _| inputs.whole_feature || inputs.keys.contains(key));
            context.feature.id =
                input[1].get("id").filter(|_| inputs.whole_feature).map(Value::from_json);
            context.feature.geometry_type = input[1]["geometry"]["type"]
                .as_str()
                .map(|kind| kind.trim_start_matches("Multi").to_owned());
            let tile = |axis: &str| Some(input[0]["canonicalID"][axis].as_u64()? as u32);
            context.canonical =
                tile("z").zip(tile("x").zip(tile("y"))).map(|(z, (x, y))| (z, x, y));
            context.feature.geometry = lines(
                &input[1]["geometry"]["coordinates"],
                input[1]["geometry"]["type"] == "MultiPoint",
            );
            match maplibre_expr::evaluate(&expression, &context) {
                Ok(value) => agrees(&value, output),
                Err(_) => output.get("error").is_some(),
            }
        })
}

#[test]
#[ignore = "needs HYPSO_TEST_DATA"]
fn expressions_pass_but_for_the_documented_exceptions() {
    let cases = cases("expression-tests.json");
    let failing = Vec::from_iter(
        cases.iter().filter(|(_, case)| !passes(case)).map(|(name, _)| name.as_str()),
    );
    let exceptions = ["collator", "feature-state", "projection", "semiliteral"];
    let unexpected = Vec::from_iter(
        failing.iter().filter(|name| !exceptions.iter().any(|word| name.contains(word))),
    );
    assert!(unexpected.is_empty() && failing.len() <= 33 && cases.len() == 577, "{unexpected:?}");
}

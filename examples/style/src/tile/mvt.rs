use std::sync::Arc;

use fast_mvt::{MvtCoord, MvtFeatureRef, MvtGeometry, MvtLayerRef, MvtPolygon, MvtValueRef};
use hypso_render::tilecover::glam::Vec2;
use maplibre_expr::Value;

use super::features::{Feature, FeatureSet, Part, Shape, Table};

/// The most features in a tile, and the most numbers in their geometry: two for a point. The
/// densest real tiles have under a tenth of either.
const MAX_FEATURES: usize = 300_000;
const MAX_NUMBERS: usize = 4_000_000;
/// The reader indexes all of a tile before anything can be counted.
const MAX_BYTES: usize = 16 << 20;

/// Decodes one layer of a Mapbox Vector Tile.
pub(crate) fn read_layer(layer: MvtLayerRef<'_>) -> Result<FeatureSet, String> {
    let keys = layer.keys().iter().map(|&key| key.to_owned()).collect();
    let table = Table { keys, values: layer.values().map(value).collect() };
    let scale = 1.0 / layer.extent().max(1) as f32;
    let features =
        layer.features().filter_map(|feature| read_feature(feature, &table, scale).transpose());
    let features = features
        .collect::<Result<_, _>>()
        .map_err(|cause| format!("layer `{}`: {cause}", layer.name()))?;
    Ok(FeatureSet { table: Arc::new(table), features })
}

/// `None` for a feature of unknown type, which the specification says to ignore.
fn read_feature(
    feature: MvtFeatureRef<'_>,
    table: &Table,
    scale: f32,
) -> Result<Option<Feature>, String> {
    if !matches!(feature.geom_type_value(), Some(1..=3)) || feature.geometry_commands().is_empty() {
        return Ok(None);
    }
    let tags = feature.tags().as_chunks().0.to_vec();
    if tags.iter().any(|&[key, value]| {
        key as usize >= table.keys.len() || value as usize >= table.values.len()
    }) {
        return Err("a feature has a property that is not in the layer's table".into());
    }
    let part = |points: &[MvtCoord], is_hole| Part {
        points: points
            .iter()
            .map(|point| Vec2::new(point.x as f32, point.y as f32) * scale)
            .collect(),
        is_hole,
        stretch: None,
    };
    let rings = |polygon: &MvtPolygon| {
        let holes = polygon.interiors().iter().map(|ring| part(&ring.0, true));
        Vec::from_iter(std::iter::once(part(&polygon.exterior().0, false)).chain(holes))
    };
    let (shape, mut parts) = match feature.geometry().map_err(|cause| cause.to_string())? {
        MvtGeometry::Point(point) => (Shape::Point, vec![part(&[point.0], false)]),
        MvtGeometry::MultiPoint(points) => {
            (Shape::Point, points.iter().map(|point| part(&[point.0], false)).collect())
        }
        MvtGeometry::LineString(line) => (Shape::Line, vec![part(&line.0, false)]),
        MvtGeometry::MultiLineString(lines) => {
            (Shape::Line, lines.iter().map(|line| part(&line.0, false)).collect())
        }
        MvtGeometry::Polygon(polygon) => (Shape::Polygon, rings(&polygon)),
        MvtGeometry::MultiPolygon(polygons) => {
            (Shape::Polygon, polygons.iter().flat_map(rings).collect())
        }
        _ => return Ok(None),
    };
    if shape == Shape::Polygon {
        follow_first_winding(&mut parts);
    }
    Ok(Some(Feature { id: feature.id().map(|id| Value::Number(id as f64)), shape, tags, parts }))
}

/// Version 1 of the format fixes no winding, so the first ring says how outer ones turn.
fn follow_first_winding(rings: &mut [Part]) {
    let [first, rest @ ..] = rings else { return };
    let area = || {
        first
            .points
            .array_windows()
            .map(|[from, to]| from.as_dvec2().perp_dot(to.as_dvec2()))
            .sum::<f64>()
    };
    if !rest.is_empty() && area() < 0.0 {
        rest.iter_mut().for_each(|ring| ring.is_hole ^= true);
    }
}

fn value(value: MvtValueRef<'_>) -> Value {
    match value {
        MvtValueRef::String(text) => Value::String(text.to_owned()),
        MvtValueRef::Float(number) => Value::Number(number.into()),
        MvtValueRef::Double(number) => Value::Number(number),
        MvtValueRef::Int(number) | MvtValueRef::SInt(number) => Value::Number(number as f64),
        MvtValueRef::UInt(number) => Value::Number(number as f64),
        MvtValueRef::Bool(flag) => Value::Bool(flag),
        MvtValueRef::Null => Value::Null,
    }
}

/// Reads each layer of a tile that some style layers are `reading`, and gives `visit` both.
pub(crate) fn for_each_layer<T>(
    bytes: &[u8],
    reading: impl Fn(&str) -> Vec<T>,
    mut visit: impl FnMut(FeatureSet, Vec<T>),
) -> Result<(), String> {
    if bytes.len() > MAX_BYTES {
        return Err("it is larger than 16 MiB".into());
    }
    let corrupt = |cause: String| format!("it is not a valid vector tile ({cause})");
    let (tile, mut features, mut numbers) =
        (fast_mvt::MvtReaderRef::new(bytes).map_err(|cause| corrupt(cause.to_string()))?, 0, 0);
    for feature in tile.layers().flat_map(|layer| layer.features()) {
        (features, numbers) = (features + 1, numbers + feature.geometry_commands().len());
        if features > MAX_FEATURES || numbers > MAX_NUMBERS {
            return Err(format!(
                "it has more than {MAX_FEATURES} features or {} points",
                MAX_NUMBERS / 2
            ));
        }
    }
    for layer in tile.layers() {
        let readers = reading(layer.name());
        if !readers.is_empty() {
            visit(read_layer(layer).map_err(corrupt)?, readers);
        }
    }
    Ok(())
}

#[test]
fn outer_rings_may_turn_either_way() {
    let ring = |corners: [[f32; 2]; 4], is_hole| Part {
        points: corners.map(Vec2::from).into(),
        is_hole,
        stretch: None,
    };
    let [right, left] = [
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]],
        [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 0.0]],
    ];
    // As the reader gives them: an outer ring, its hole, and a second outer ring.
    for mut rings in [
        [ring(right, false), ring(left, true), ring(right, false)],
        [ring(left, false), ring(right, false), ring(left, true)],
    ] {
        follow_first_winding(&mut rings);
        assert_eq!(rings.map(|ring| ring.is_hole), [false, true, false]);
    }
}

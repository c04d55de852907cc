use std::sync::Arc;

use fast_mvt::{MvtCoord, MvtFeatureRef, MvtGeometry, MvtLayerRef, MvtPolygon, MvtValueRef};
use hypso_render::tilecover::glam::Vec2;
use maplibre_expr::Value;

use prost::Message;
use prost::bytes::Bytes;
use smallvec::{SmallVec, smallvec};

use super::features::{Feature, FeatureSet, Part, Shape, Table};
use crate::property::Inputs;

/// The most features in a tile, and the most numbers in their geometry: two for a point. The
/// densest real tiles have under a tenth of either.
const MAX_FEATURES: usize = 300_000;
const MAX_NUMBERS: usize = 4_000_000;
/// The reader indexes all of a tile before anything can be counted.
const MAX_BYTES: usize = 16 << 20;

/// A tile's layers, unread. The reader indexes all that it is given, so it gets only those in use.
#[derive(Message)]
struct RawLayers {
    #[prost(bytes = "bytes", repeated, tag = "3")]
    layers: Vec<Bytes>,
}

#[derive(Message)]
struct LayerName {
    #[prost(string, tag = "1")]
    name: String,
}

/// Decodes one layer of a Mapbox Vector Tile, with only the properties that `inputs` read.
pub(crate) fn read_layer(layer: MvtLayerRef<'_>, inputs: &Inputs) -> Result<FeatureSet, String> {
    let is_read = Vec::from_iter(layer.keys().iter().map(|key| inputs.reads_key(key)));
    let (mut is_used, scale) =
        (vec![false; layer.values().len()], 1.0 / layer.extent().max(1) as f32);
    let mut features = Vec::with_capacity(layer.feature_count());
    for feature in layer.features() {
        let feature = read_feature(feature, &is_read, &mut is_used, scale);
        features.extend(feature.map_err(|cause| format!("layer `{}`: {cause}", layer.name()))?);
    }
    let values = layer
        .values()
        .zip(is_used)
        .map(|(own, is_used)| if is_used { value(own) } else { Value::Null });
    let table = Table {
        keys: layer.keys().iter().map(|&key| key.to_owned()).collect(),
        values: values.collect(),
    };
    Ok(FeatureSet { table: Arc::new(table), features })
}

/// `None` for a feature of unknown type, which the specification says to ignore. `is_read` is by key,
/// and `is_used` by value.
fn read_feature(
    feature: MvtFeatureRef<'_>,
    is_read: &[bool],
    is_used: &mut [bool],
    scale: f32,
) -> Result<Option<Feature>, String> {
    if !matches!(feature.geom_type_value(), Some(1..=3)) || feature.geometry_commands().is_empty() {
        return Ok(None);
    }
    let mut tags = SmallVec::new();
    for &[key, value] in feature.tags().as_chunks().0 {
        match is_read.get(key as usize).zip(is_used.get_mut(value as usize)) {
            None => return Err("a feature has a property that is not in the layer's table".into()),
            Some((false, _)) => {}
            Some((true, is_used)) => {
                *is_used = true;
                tags.push([key, value]);
            }
        }
    }
    // Both kinds of point have one size, so collecting reuses the allocation.
    let part = |points: Vec<MvtCoord>, is_hole| Part {
        points: points
            .into_iter()
            .map(|point| Vec2::new(point.x as f32, point.y as f32) * scale)
            .collect(),
        is_hole,
        stretch: None,
    };
    let rings = |polygon: MvtPolygon| {
        let (outer, holes) = polygon.into_inner();
        std::iter::once(part(outer.0, false))
            .chain(holes.into_iter().map(|ring| part(ring.0, true)))
    };
    let (shape, mut parts): (_, SmallVec<_>) =
        match feature.geometry().map_err(|cause| cause.to_string())? {
            MvtGeometry::Point(point) => (Shape::Point, smallvec![part(vec![point.0], false)]),
            MvtGeometry::MultiPoint(points) => {
                (Shape::Point, points.iter().map(|point| part(vec![point.0], false)).collect())
            }
            MvtGeometry::LineString(line) => (Shape::Line, smallvec![part(line.0, false)]),
            MvtGeometry::MultiLineString(lines) => {
                (Shape::Line, lines.into_iter().map(|line| part(line.0, false)).collect())
            }
            MvtGeometry::Polygon(polygon) => (Shape::Polygon, rings(polygon).collect()),
            MvtGeometry::MultiPolygon(polygons) => {
                (Shape::Polygon, polygons.into_iter().flat_map(rings).collect())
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

pub(crate) fn value(value: MvtValueRef<'_>) -> Value {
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

/// Gives `visit` each layer of a tile that has `readers`, with them and only their `inputs`.
pub(crate) fn for_each_layer<T>(
    bytes: &[u8],
    readers: impl Fn(&str) -> Vec<T>,
    inputs: impl Fn(&[T]) -> Inputs,
    mut visit: impl FnMut(FeatureSet, &[T]),
) -> Result<(), String> {
    if bytes.len() > MAX_BYTES {
        return Err("it is larger than 16 MiB".into());
    }
    let corrupt = |cause: String| format!("it is not a valid vector tile ({cause})");
    let mut raw = RawLayers::decode(Bytes::copy_from_slice(bytes))
        .map_err(|cause| corrupt(cause.to_string()))?;
    // One with no name stays, for the reader to refuse.
    raw.layers.retain(|layer| {
        LayerName::decode(&layer[..])
            .ok()
            .filter(|layer| !layer.name.is_empty())
            .is_none_or(|layer| !readers(&layer.name).is_empty())
    });
    let bytes = raw.encode_to_vec();
    let (tile, mut features, mut numbers) =
        (fast_mvt::MvtReaderRef::new(&bytes).map_err(|cause| corrupt(cause.to_string()))?, 0, 0);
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
        let readers = readers(layer.name());
        if !readers.is_empty() {
            visit(read_layer(layer, &inputs(&readers)).map_err(corrupt)?, &readers);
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

use std::sync::Arc;

use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{LonLat, MAX_LATITUDE_DEG, Rect, TileId, clip_line, clip_ring};
use maplibre_expr::Value;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::features::{Feature, FeatureSet, Part, Shape, Table};

/// How far past its edges a tile's geometry reaches, so that wide lines are whole.
const BUFFER: f64 = 0.25;

/// Points nearer than this to the last one kept are dropped: a quarter of a pixel.
const TOLERANCE: f64 = 0.25 / 512.0;

/// GeoJSON, ready to be cut into tiles.
///
/// A tile depends only on the points in it and before it. So a line that grows changes only the
/// tiles at its end, which simplifying the whole line at once would not allow.
#[derive(Debug, Default)]
pub struct GeoData {
    pub(crate) table: Arc<Table>,
    pub(crate) features: Vec<GeoFeature>,
}

#[derive(Debug)]
pub(crate) struct GeoFeature {
    pub(crate) id: Option<Value>,
    pub(crate) shape: Shape,
    pub(crate) tags: Vec<[u32; 2]>,
    pub(crate) parts: Vec<GeoPart>,
}

#[derive(Debug)]
pub(crate) struct GeoPart {
    /// World positions. z is the altitude, or NaN.
    pub(crate) points: Vec<DVec3>,
    is_hole: bool,
    rect: Rect,
}

impl GeoData {
    /// Reads a feature collection, a feature or a bare geometry.
    pub fn new(json: Json) -> Result<Self, String> {
        let features =
            match geojson::GeoJson::from_json_value(json).map_err(|cause| brief(&cause))? {
                geojson::GeoJson::FeatureCollection(collection) => collection.features,
                geojson::GeoJson::Feature(feature) => vec![feature],
                geojson::GeoJson::Geometry(geometry) => vec![geometry.into()],
            };
        let (mut data, mut table) = (Self::default(), Table::default());
        let (mut keys, mut values) = (FxHashMap::default(), FxHashMap::default());
        for feature in features {
            let properties =
                feature.properties.into_iter().flatten().filter(|(_, value)| !value.is_null());
            let tags = Vec::from_iter(properties.map(|(key, value)| {
                let key =
                    *keys.entry(key).or_insert_with_key(|key| push(&mut table.keys, key.clone()));
                [
                    key,
                    *values.entry(value).or_insert_with_key(|value| {
                        push(&mut table.values, Value::from_json(value))
                    }),
                ]
            }));
            let id = feature.id.map(|id| Value::from_json(&serde_json::json!(id)));
            feature.geometry.map(|geometry| data.add(&geometry.value, &id, &tags)).transpose()?;
        }
        Ok(Self { table: Arc::new(table), ..data })
    }

    fn add(
        &mut self,
        geometry: &geojson::Value,
        id: &Option<Value>,
        tags: &[[u32; 2]],
    ) -> Result<(), String> {
        use geojson::Value::*;
        let point = |point| GeoPart::new(std::slice::from_ref(point), false);
        let rings = |polygons: &[Vec<Vec<Vec<f64>>>]| {
            let rings = polygons.iter().flat_map(|rings| rings.iter().enumerate());
            rings.map(|(index, ring)| GeoPart::new(ring, index > 0).map(GeoPart::closed)).collect()
        };
        let (shape, parts): (_, Result<Vec<_>, String>) = match geometry {
            Point(position) => (Shape::Point, [point(position)].into_iter().collect()),
            MultiPoint(positions) => (Shape::Point, positions.iter().map(point).collect()),
            LineString(line) => (Shape::Line, [GeoPart::new(line, false)].into_iter().collect()),
            MultiLineString(lines) => {
                (Shape::Line, lines.iter().map(|line| GeoPart::new(line, false)).collect())
            }
            Polygon(polygon) => (Shape::Polygon, rings(std::slice::from_ref(polygon))),
            MultiPolygon(polygons) => (Shape::Polygon, rings(polygons)),
            GeometryCollection(all) => {
                return all.iter().try_for_each(|one| self.add(&one.value, id, tags));
            }
        };
        self.features.push(GeoFeature {
            id: id.clone(),
            shape,
            tags: tags.to_vec(),
            parts: parts?,
        });
        Ok(())
    }

    /// The world positions of each line, with z the altitude in metres, or NaN where it has none.
    pub fn lines(&self) -> impl Iterator<Item = &[DVec3]> {
        let lines = self.features.iter().filter(|feature| feature.shape == Shape::Line);
        lines.flat_map(|feature| &feature.parts).map(|part| &part.points[..])
    }

    /// The rectangle that holds it all, unless it is empty.
    pub fn rect(&self) -> Option<Rect> {
        let parts = self
            .features
            .iter()
            .flat_map(|feature| &feature.parts)
            .filter(|part| !part.points.is_empty());
        parts.map(|part| part.rect).reduce(Rect::union)
    }

    pub(crate) fn cut(&self, tile: TileId) -> FeatureSet {
        let features = self.features.iter().filter_map(|feature| {
            let mut parts = Vec::new();
            // A longitude past 180 puts a feature in the next copy of the world.
            for copy in [0.0, -1.0, 1.0] {
                let corner = tile.rect().min + DVec2::X * copy;
                feature
                    .parts
                    .iter()
                    .for_each(|part| part.cut(feature.shape, corner, tile.width(), &mut parts));
            }
            (!parts.is_empty()).then(|| Feature {
                id: feature.id.clone(),
                shape: feature.shape,
                tags: feature.tags[..].into(),
                parts: parts.into(),
            })
        });
        FeatureSet { table: self.table.clone(), features: features.collect() }
    }
}

impl GeoPart {
    fn new(positions: &[Vec<f64>], is_hole: bool) -> Result<Self, String> {
        let mut points: Vec<DVec3> = Vec::with_capacity(positions.len());
        for position in positions {
            let (lon, lat) = match position[..] {
                [lon, lat, ..] if lon.abs() <= 540.0 && lat.abs() <= 90.0 => (lon, lat),
                _ => {
                    return Err(format!(
                        "{position:?} is not a longitude and a latitude in degrees"
                    ));
                }
            };
            let world = LonLat::new(lon, lat.clamp(-MAX_LATITUDE_DEG, MAX_LATITUDE_DEG)).to_world();
            points.push(world.extend(position.get(2).copied().unwrap_or(f64::NAN)));
        }
        let rects =
            points.iter().map(|point| Rect { min: point.truncate(), max: point.truncate() });
        Ok(Self { rect: rects.reduce(Rect::union).unwrap_or(Rect::WORLD), points, is_hole })
    }

    fn closed(mut self) -> Self {
        let first = self.points.first().filter(|first| {
            Some(first.truncate()) != self.points.last().map(|last| last.truncate())
        });
        self.points.extend(first.copied());
        self
    }

    fn cut(&self, shape: Shape, corner: DVec2, width: f64, parts: &mut Vec<Part>) {
        let reach = Rect { min: DVec2::splat(-BUFFER), max: DVec2::splat(1.0 + BUFFER) };
        let in_tile = |world: DVec2| (world - corner) / width;
        if in_tile(self.rect.min).cmpgt(reach.max).any()
            || in_tile(self.rect.max).cmplt(reach.min).any()
        {
            return;
        }
        let points = self.points.iter().map(|point| in_tile(point.truncate()));
        let part = |points: &[DVec2], stretch| Part {
            points: thinned(points).map(|point| point.as_vec2()).collect(),
            is_hole: self.is_hole,
            stretch,
        };
        match shape {
            Shape::Point => parts.push(part(&Vec::from_iter(points), None)),
            Shape::Polygon => parts.push(part(&clip_ring(points.collect(), &reach), None)),
            Shape::Line => {
                let first = parts.len();
                let length = clip_line(points, &reach, |points, start| {
                    parts.push(part(points, Some([start as f32, 0.0])))
                });
                parts[first..]
                    .iter_mut()
                    .flat_map(|part| &mut part.stretch)
                    .for_each(|[_, whole]| *whole = length as f32);
            }
        }
    }
}

fn thinned(points: &[DVec2]) -> impl Iterator<Item = DVec2> {
    let mut kept = DVec2::INFINITY;
    points.iter().enumerate().filter_map(move |(index, &point)| {
        let keeps =
            index + 1 == points.len() || point.distance_squared(kept) > TOLERANCE * TOLERANCE;
        kept = if keeps { point } else { kept };
        keeps.then_some(point)
    })
}

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}

/// The parser quotes the value at fault, which can be the whole file.
fn brief(cause: &geojson::Error) -> String {
    format!("it is not valid GeoJSON: {}", cause.to_string().chars().take(160).collect::<String>())
}

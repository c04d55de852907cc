use std::borrow::Cow;
use std::sync::Arc;

use hypso_render::tilecover::glam::Vec2;
use hypso_render::tilecover::{LonLat, TileId};
use maplibre_expr::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Layer;
use crate::property::Inputs;

/// The features of one source layer in one tile.
#[derive(Debug, Default)]
pub(crate) struct FeatureSet {
    pub(crate) table: Arc<Table>,
    pub(crate) features: Vec<Feature>,
}

/// The property names and values that features refer to by index.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) keys: Vec<String>,
    pub(crate) values: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Point,
    Line,
    Polygon,
}

#[derive(Debug)]
pub(crate) struct Feature {
    pub(crate) id: Option<Value>,
    pub(crate) shape: Shape,
    /// Indices of a key and a value, both within the table.
    pub(crate) tags: SmallVec<[[u32; 2]; 4]>,
    pub(crate) parts: SmallVec<[Part; 1]>,
}

/// Some points, a line, or a ring whose last point is its first.
#[derive(Debug, Default)]
pub(crate) struct Part {
    /// With the tile's corners at `[0, 0]` and `[1, 1]`.
    pub(crate) points: Vec<Vec2>,
    /// Whether it is a hole in the last ring that is not.
    pub(crate) is_hole: bool,
    /// For a line that a tile has cut: how far along the whole it starts, and the whole's length.
    pub(crate) stretch: Option<[f32; 2]>,
}

/// Features that some expressions cannot tell apart, so that each is evaluated once for all.
pub(crate) struct Groups {
    /// For each feature, its group.
    pub(crate) of_feature: Vec<u32>,
    /// For each group, what the expressions read of its features.
    pub(crate) specimens: Vec<maplibre_expr::Feature>,
}

impl FeatureSet {
    /// `feature` as expressions read it, with these `tags`, and with its coordinates if given its `tile`.
    pub(crate) fn specimen(
        &self,
        feature: &Feature,
        tags: &[[u32; 2]],
        tile: Option<TileId>,
    ) -> maplibre_expr::Feature {
        let mut specimen = self.table.specimen(feature.id.as_ref(), feature.shape, tags);
        if let Some(tile) = tile {
            let place = |point: &Vec2| LonLat::from_world(tile.to_world(point.as_dvec2()));
            let line = |part: &Part| {
                part.points.iter().map(place).map(|at| (at.lon_deg, at.lat_deg)).collect()
            };
            specimen.geometry = feature.parts.iter().map(line).collect();
        }
        specimen
    }

    /// The indices of the features that `layer` accepts at `zoom`. They are those of `tile`.
    ///
    /// Names tell all features apart, but a condition on a rank or a class needs few evaluations.
    pub(crate) fn accepted(&self, layer: &Layer, tile: TileId, zoom: f64) -> Vec<usize> {
        let (mut indices, mut values) =
            (Vec::from_iter(0..self.features.len()), layer.at_zoom(zoom));
        for condition in &layer.conditions {
            let groups = self.groups_among(indices.iter().copied(), &condition.inputs, tile);
            let meets = Vec::from_iter(groups.specimens.into_iter().map(|specimen| {
                values.context.feature = specimen;
                condition.evaluate(&values.context).is_truthy()
            }));
            let mut of_feature = groups.of_feature.into_iter();
            indices.retain(|_| of_feature.next().is_some_and(|group| meets[group as usize]));
        }
        indices
    }

    /// Groups the features, which are those of `tile`, by `inputs`.
    pub(crate) fn groups(&self, inputs: &Inputs, tile: TileId) -> Groups {
        self.groups_among(0..self.features.len(), inputs, tile)
    }

    /// The same for those at `indices`.
    pub(crate) fn groups_among(
        &self,
        indices: impl Iterator<Item = usize>,
        inputs: &Inputs,
        tile: TileId,
    ) -> Groups {
        let is_read: Vec<_> = self.table.keys.iter().map(|key| inputs.reads_key(key)).collect();
        let (mut group_of, mut signature) =
            (FxHashMap::<SmallVec<[[u32; 2]; 4]>, u32>::default(), Vec::new());
        let mut specimens = Vec::new();
        let of_feature = indices.map(|index| {
            let feature = &self.features[index];
            signature.clear();
            signature
                .push([feature.shape as u32, if inputs.whole_feature { index as u32 } else { 0 }]);
            feature
                .tags
                .iter()
                .filter(|[key, _]| is_read[*key as usize])
                .for_each(|&tag| signature.push(tag));
            group_of.get(&signature[..]).copied().unwrap_or_else(|| {
                let specimen =
                    self.specimen(feature, &signature[1..], inputs.geometry.then_some(tile));
                specimens.push(specimen);
                *group_of.entry(signature[..].into()).or_insert(specimens.len() as u32 - 1)
            })
        });
        Groups { of_feature: of_feature.collect(), specimens }
    }
}

impl Table {
    pub(crate) fn specimen(
        &self,
        id: Option<&Value>,
        shape: Shape,
        tags: &[[u32; 2]],
    ) -> maplibre_expr::Feature {
        let property = |&[key, value]: &[u32; 2]| {
            (self.keys[key as usize].clone(), self.values[value as usize].clone())
        };
        let geometry_type = match shape {
            Shape::Point => "Point",
            Shape::Line => "LineString",
            Shape::Polygon => "Polygon",
        };
        maplibre_expr::Feature {
            id: id.cloned(),
            properties: tags.iter().map(property).collect(),
            geometry_type: Some(geometry_type.to_owned()),
            ..Default::default()
        }
    }
}

impl Feature {
    /// Each outer ring with its holes. None unless the feature is a polygon.
    pub(crate) fn polygons(&self) -> impl Iterator<Item = &[Part]> {
        self.parts.chunk_by(|_, next| next.is_hole).filter(|_| self.shape == Shape::Polygon)
    }
}

impl Part {
    /// The points, with none repeated in a row.
    pub(crate) fn distinct_points(&self) -> Cow<'_, [Vec2]> {
        let mut points = Cow::from(&self.points);
        if self.points.windows(2).any(|pair| pair[0] == pair[1]) {
            points.to_mut().dedup();
        }
        points
    }
}

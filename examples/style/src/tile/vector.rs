use std::ops::Range;
use std::sync::Arc;

use hypso_render::extrusion::{Buildings, SpanKind};
use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::Vec2;
use rustc_hash::FxHashMap;

use super::features::{Feature, FeatureSet, Groups, Shape};
use crate::drape::{Mesh, SpanLine, Stroke, Vertex};
use crate::property::Inputs;
use crate::{Layer, LayerKind};

/// Twice as many would not fit in the largest buffer that WebGPU promises.
const MAX_VERTICES: usize = 6_000_000;

/// What a style draws of one tile of a vector or GeoJSON source. It holds no colours or widths, so
/// it serves every zoom.
#[derive(Debug)]
pub struct VectorTile {
    /// The ground that it describes.
    pub id: TileId,
    /// Tells it from every other tile.
    pub serial: u64,
    pub(crate) mesh: Mesh,
    pub(crate) classes: Vec<Class>,
    pub(crate) layers: FxHashMap<Arc<str>, LayerShapes>,
    pub(crate) spans: Vec<SpanLine>,
}

/// Shapes of one layer that are always painted alike.
#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) layer: Arc<str>,
    /// What the layer's paint reads of their features. `None` if it reads nothing.
    pub(crate) feature: Option<Box<maplibre_expr::Feature>>,
    pub(crate) is_outline: bool,
}

/// One layer's share of a tile.
#[derive(Debug, Default)]
pub(crate) struct LayerShapes {
    /// Of the tile's mesh.
    pub(crate) chunks: Range<usize>,
    /// Of the tile.
    pub(crate) classes: Range<usize>,
    /// The greatest of its chunks.
    pub(crate) spread: f32,
    /// A live layer's lines, or the points of a heatmap or of circles, each with its class.
    pub(crate) paths: Vec<(u32, Vec<Vec2>)>,
    pub(crate) buildings: Option<Arc<Buildings>>,
}

/// A feature that a layer draws.
struct Member<'a> {
    feature: &'a Feature,
    /// Its outline's class is the next one.
    class: u32,
    stroke: Stroke,
    sort_key: f32,
    span: Option<SpanKind>,
}

impl VectorTile {
    pub(super) fn new(id: TileId) -> Self {
        let (mesh, classes, layers, spans) = Default::default();
        Self { id, serial: super::next_serial(), mesh, classes, layers, spans }
    }

    pub(super) fn finish(mut self) -> Result<Self, String> {
        if self.is_too_large() {
            return Err(format!("the style makes more than {MAX_VERTICES} vertices of it"));
        }
        self.mesh.vertices.shrink_to_fit();
        self.mesh.indices.shrink_to_fit();
        self.mesh.chunks.shrink_to_fit();
        Ok(self)
    }

    fn is_too_large(&self) -> bool {
        let buildings = self.layers.values().flat_map(|shapes| &shapes.buildings);
        self.mesh.vertices.len()
            + buildings.map(|buildings| buildings.mesh().vertices.len()).sum::<usize>()
            > MAX_VERTICES
    }

    /// The vertices of every draped layer.
    pub fn vertices(&self) -> &[Vertex] {
        &self.mesh.vertices
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let paths = self.layers.values().flat_map(|shapes| &shapes.paths);
        let features = self.classes.iter().filter(|class| class.feature.is_some());
        let buildings = self.layers.values().flat_map(|shapes| &shapes.buildings);
        // Their triangles are on the GPU too.
        self.mesh.bytes()
            + buildings.map(|buildings| 2 * buildings.bytes()).sum::<usize>()
            + 512 * features.count()
            + self.spans.iter().map(|line| 128 + size_of_val(&line.points[..])).sum::<usize>()
            + paths.map(|(_, points)| 32 + size_of_val(&points[..])).sum::<usize>()
    }

    /// Adds what `layers` draw of `features`.
    pub(super) fn add(&mut self, features: &FeatureSet, layers: &[&Layer]) {
        let groups = features.groups(
            &layers.iter().map(|layer| layer.inputs()).fold(Inputs::default(), Inputs::union),
            self.id,
        );
        let mut span_of = FxHashMap::default();
        for layer in layers {
            if self.is_too_large() {
                return;
            }
            let first_class = self.classes.len();
            let mut members = self.members(layer, features, &groups);
            // A bridge's outline as an area has no portals, so it is left out.
            for member in members.extract_if(.., |member| member.span.is_some()).filter(|member| {
                layer.kind == LayerKind::Line && member.feature.shape == Shape::Line
            }) {
                self.add_span(&member, &mut span_of);
            }
            let (first_chunk, mut paths, mut buildings) =
                (self.mesh.chunks.len(), Vec::new(), None);
            match layer.kind {
                LayerKind::FillExtrusion => {
                    let footprints = members.iter().flat_map(|member| {
                        crate::extrusion::footprints(features, member.feature, member.class)
                    });
                    buildings = Some(Arc::new(Buildings::new(self.id, footprints)));
                }
                LayerKind::Fill => self.add_fills(&members, layer.has_outlines()),
                LayerKind::Line if !layer.is_live() => {
                    for Member { feature, class, stroke, .. } in &members {
                        feature.parts.iter().for_each(|part| {
                            if self.mesh.vertices.len() <= MAX_VERTICES {
                                self.mesh.add_line(
                                    part,
                                    feature.shape == Shape::Polygon,
                                    *stroke,
                                    *class,
                                )
                            }
                        });
                    }
                }
                _ => {
                    let parts = members.iter().flat_map(|member| {
                        member.feature.parts.iter().map(|part| (member.class, part.points.clone()))
                    });
                    paths = parts.collect();
                }
            }
            if !members.is_empty() {
                self.layers.insert(
                    layer.id.clone(),
                    LayerShapes {
                        chunks: first_chunk..self.mesh.chunks.len(),
                        classes: first_class..self.classes.len(),
                        spread: self.mesh.chunks[first_chunk..]
                            .iter()
                            .map(|chunk| chunk.spread)
                            .fold(0.0, f32::max),
                        paths,
                        buildings,
                    },
                );
            }
        }
    }

    /// `span_of` has the lines that lower layers draw too, by the address of their part.
    fn add_span(&mut self, member: &Member<'_>, span_of: &mut FxHashMap<usize, usize>) {
        for (part, kind) in
            member.feature.parts.iter().filter_map(|part| Some((part, member.span?)))
        {
            let index = *span_of.entry(std::ptr::from_ref(part).addr()).or_insert_with(|| {
                let points =
                    part.points.iter().map(|point| self.id.to_world(point.as_dvec2())).collect();
                self.spans.push(SpanLine { kind, points, strokes: Vec::new() });
                self.spans.len() - 1
            });
            self.spans[index].strokes.push((member.class, member.stroke));
        }
    }

    /// Outlines lie over all of a layer's fills, as in MapLibre.
    fn add_fills(&mut self, members: &[Member<'_>], has_outlines: bool) {
        let polygons = || {
            members
                .iter()
                .flat_map(|member| member.feature.polygons().map(|rings| (rings, member.class)))
        };
        polygons().for_each(|(rings, class)| self.mesh.add_polygon(rings, class));
        for (rings, class) in polygons().filter(|_| has_outlines) {
            rings
                .iter()
                .for_each(|ring| self.mesh.add_line(ring, true, Stroke::OUTLINE, class + 1));
        }
    }

    /// The features that pass the layer's filter, in the order of drawing. Their classes are added.
    fn members<'a>(
        &mut self,
        layer: &Layer,
        features: &'a FeatureSet,
        groups: &Groups,
    ) -> Vec<Member<'a>> {
        let (mut values, mut shared_class) = (layer.at_zoom(self.id.z().into()), None);
        let treatments = Vec::from_iter(groups.specimens.iter().map(|specimen| {
            values.context.feature.clone_from(specimen);
            if !layer.may_accept(&values) {
                return None;
            }
            let class = shared_class.unwrap_or_else(|| self.add_classes(layer, specimen));
            shared_class = (!layer.paints_by_feature()).then_some(class);
            let sort_key = ["fill-sort-key", "line-sort-key", "circle-sort-key"]
                .map(|name| values.number(name))
                .iter()
                .sum::<f32>();
            Some((class, Stroke::new(&values), sort_key, layer.span_kind(specimen)))
        }));
        let member = |(feature, &group): (&'a Feature, &u32)| {
            let (class, stroke, sort_key, span) = treatments[group as usize]?;
            let is_drawn = feature.shape != Shape::Point
                || matches!(layer.kind, LayerKind::Heatmap | LayerKind::Circle);
            is_drawn.then_some(Member { feature, class, stroke, sort_key, span })
        };
        let mut members: Vec<_> =
            features.features.iter().zip(&groups.of_feature).filter_map(member).collect();
        members.sort_by(|a, b| a.sort_key.total_cmp(&b.sort_key));
        members
    }

    fn add_classes(&mut self, layer: &Layer, specimen: &maplibre_expr::Feature) -> u32 {
        let first = self.classes.len() as u32;
        for is_outline in [false, true].into_iter().take(1 + usize::from(layer.has_outlines())) {
            let feature = layer.paints_by_feature().then(|| Box::new(specimen.clone()));
            self.classes.push(Class { layer: layer.id.clone(), feature, is_outline });
        }
        first
    }
}

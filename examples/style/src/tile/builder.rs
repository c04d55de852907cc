use std::ops::Range;
use std::sync::Arc;

use hypso_render::extrusion::{Buildings, SpanKind};
use hypso_render::tilecover::glam::Vec2;
use hypso_render::tilecover::{TileId, z_order};
use rustc_hash::FxHashMap;

use super::features::{Feature, FeatureSet, Groups, Part, Shape};
use super::vector::{Class, LayerShapes, VectorTile};
use crate::drape::{Mesh, SpanLine, Stroke};
use crate::property::Inputs;
use crate::{Layer, LayerKind, Values};

/// Twice as many would not fit in the largest buffer that WebGPU promises.
const MAX_VERTICES: usize = 6_000_000;

/// A [`VectorTile`] in the making.
pub(super) struct Builder {
    tile: VectorTile,
    mesh: Mesh,
    building_vertices: usize,
}

/// A feature that a layer draws.
#[derive(Clone, Copy, PartialEq)]
struct Member {
    /// In its set.
    feature: usize,
    /// Counted from the layer's first. Its outline's is the next one.
    class: u32,
    stroke: Stroke,
    sort_key: f32,
    span: Option<SpanKind>,
}

/// What is made of a feature's points.
#[derive(Clone, Copy, PartialEq)]
enum Figure {
    Fill,
    Outline,
    Line,
}

/// The chunks that the layers of one set have made so far. Styles draw most features twice, as a road and
/// its casing, and those share their triangles.
type Made = Vec<(Figure, Vec<Member>, Range<usize>)>;

impl Builder {
    pub(super) fn new(id: TileId) -> Self {
        Self { tile: VectorTile::new(id), mesh: Mesh::default(), building_vertices: 0 }
    }

    pub(super) fn finish(self) -> Result<VectorTile, String> {
        if self.is_too_large() {
            return Err(format!("the style makes more than {MAX_VERTICES} vertices of it"));
        }
        let (triangles, chunks) = self.mesh.finish();
        Ok(self.tile.with_mesh(triangles, chunks))
    }

    fn is_too_large(&self) -> bool {
        self.mesh.triangles.vertices.len() + self.building_vertices > MAX_VERTICES
    }

    /// Adds what `layers` draw of the features in `set`.
    pub(super) fn add(&mut self, set: &FeatureSet, layers: &[&Layer]) {
        let mut groups = set.groups(&Inputs::of_layers(layers.iter().copied()), self.tile.id);
        let (mut span_of, mut made) = (FxHashMap::default(), Made::new());
        for layer in layers {
            if self.is_too_large() {
                return;
            }
            let mut classes = Vec::new();
            let mut members = members(layer, self.tile.id, set, &mut groups, &mut classes);
            let mut shapes = LayerShapes {
                classes: self.tile.classes.len()..self.tile.classes.len(),
                ..LayerShapes::default()
            };
            let first_class = shapes.classes.start as u32;
            for member in members.extract_if(.., |member| member.span.is_some()) {
                // A bridge's outline as an area has no portals, so it is left out.
                let feature = &set.features[member.feature];
                if layer.kind == LayerKind::Line && feature.shape == Shape::Line {
                    self.add_span(
                        feature,
                        Member { class: first_class + member.class, ..member },
                        &mut span_of,
                    );
                }
            }
            let features =
                members.iter().map(|member| (&set.features[member.feature], member.class));
            match layer.kind {
                _ if members.is_empty() => {}
                LayerKind::FillExtrusion => {
                    let footprints = features.flat_map(|(feature, class)| {
                        crate::extrusion::footprints(set, feature, class)
                    });
                    let buildings = Buildings::new(self.tile.id, footprints);
                    self.building_vertices += buildings.mesh().vertices.len();
                    shapes.buildings = Some((Arc::new(buildings), std::mem::take(&mut classes)));
                }
                LayerKind::Fill => {
                    shapes.chunks[0] = self.chunks(Figure::Fill, set, &members, &mut made);
                    // Outlines lie over all of a layer's fills, as in MapLibre.
                    if layer.has_outlines() {
                        shapes.chunks[1] = self.chunks(Figure::Outline, set, &members, &mut made);
                    }
                }
                LayerKind::Line if !layer.is_live() => {
                    shapes.chunks[0] = self.chunks(Figure::Line, set, &members, &mut made)
                }
                _ => {
                    let paths = features.flat_map(|(feature, class)| {
                        feature
                            .parts
                            .iter()
                            .map(move |part| (first_class + class, part.points.clone()))
                    });
                    shapes.paths = paths.collect();
                }
            }
            self.tile.classes.extend(classes);
            shapes.classes.end = self.tile.classes.len();
            let chunks = shapes.chunks.iter().flat_map(|range| &self.mesh.chunks[range.clone()]);
            shapes.spread = chunks.map(|chunk| chunk.spread).fold(0.0, f32::max);
            if !members.is_empty() {
                self.tile.layers.insert(layer.id.clone(), shapes);
            }
        }
    }

    /// The chunks of `members` as a `figure`, which are made unless they have been.
    fn chunks(
        &mut self,
        figure: Figure,
        set: &FeatureSet,
        members: &[Member],
        made: &mut Made,
    ) -> Range<usize> {
        if let Some((.., chunks)) = made.iter().find(|made| made.0 == figure && made.1 == members) {
            return chunks.clone();
        }
        let mut shapes = Vec::<(&[Part], &Member)>::new();
        for member in members {
            let feature = &set.features[member.feature];
            match figure {
                Figure::Line => shapes.extend(feature.parts.chunks(1).map(|line| (line, member))),
                _ => shapes.extend(feature.polygons().map(|rings| (rings, member))),
            }
        }
        // Among shapes of one paint the order does not show, so neighbours can come together.
        for alike in shapes.chunk_by_mut(|a, b| a.1.class == b.1.class) {
            alike.sort_by_cached_key(|(parts, _)| {
                let first = parts[0].points.first().copied().unwrap_or_default();
                z_order((16.0 * first).min(Vec2::splat(15.0)).as_uvec2().into()) as u8
            });
        }
        let points: usize =
            shapes.iter().flat_map(|(parts, _)| *parts).map(|part| part.points.len()).sum();
        let vertices = points.min(MAX_VERTICES) * if figure == Figure::Fill { 1 } else { 2 };
        self.mesh.triangles.vertices.reserve(vertices);
        self.mesh.triangles.indices.reserve(3 * vertices);
        for (parts, &Member { feature, class, stroke, .. }) in shapes {
            let is_ring = set.features[feature].shape == Shape::Polygon;
            match figure {
                _ if self.is_too_large() => break,
                Figure::Fill => self.mesh.add_polygon(parts, class),
                Figure::Outline => parts
                    .iter()
                    .for_each(|ring| self.mesh.add_line(ring, true, Stroke::OUTLINE, class + 1)),
                Figure::Line => self.mesh.add_line(&parts[0], is_ring, stroke, class),
            }
        }
        let chunks = self.mesh.close_chunks();
        made.push((figure, members.to_vec(), chunks.clone()));
        chunks
    }

    /// `span_of` has the lines that lower layers draw too, by the address of their part.
    fn add_span(
        &mut self,
        feature: &Feature,
        member: Member,
        span_of: &mut FxHashMap<usize, usize>,
    ) {
        let VectorTile { id, spans, .. } = &mut self.tile;
        for (part, kind) in feature.parts.iter().filter_map(|part| Some((part, member.span?))) {
            let index = *span_of.entry(std::ptr::from_ref(part).addr()).or_insert_with(|| {
                let points =
                    part.points.iter().map(|point| id.to_world(point.as_dvec2())).collect();
                spans.push(SpanLine { kind, points, strokes: Vec::new() });
                spans.len() - 1
            });
            spans[index].strokes.push((member.class, member.stroke));
        }
    }
}

/// The features that pass the layer's filter, in the order of drawing. Their `classes` are added.
fn members(
    layer: &Layer,
    tile: TileId,
    set: &FeatureSet,
    groups: &mut Groups,
    classes: &mut Vec<Class>,
) -> Vec<Member> {
    let (mut values, mut shared) = (layer.at_zoom(tile.z().into()), None::<Member>);
    let paints_by_feature = layer.paints_by_feature();
    let mut treat = |values: &Values<'_>| {
        let specimen = &values.context.feature;
        let member = shared.unwrap_or_else(|| {
            let class = classes.len() as u32;
            for is_outline in [false, true].into_iter().take(1 + usize::from(layer.has_outlines()))
            {
                let feature = paints_by_feature.then(|| Box::new(specimen.clone()));
                classes.push(Class { layer: layer.id.clone(), feature, is_outline });
            }
            let stroke =
                if layer.kind == LayerKind::Line { Stroke::new(values) } else { Stroke::OUTLINE };
            let sort_keys = ["fill-sort-key", "line-sort-key", "circle-sort-key"];
            Member {
                feature: 0,
                class,
                stroke,
                sort_key: sort_keys.iter().map(|name| values.number(name)).sum(),
                span: None,
            }
        });
        shared = (!paints_by_feature).then_some(member);
        Member { span: layer.span_kind(specimen), ..member }
    };
    let treatments = Vec::from_iter(groups.specimens.iter_mut().map(|specimen| {
        values.with_feature(specimen, |values| layer.may_accept(values).then(|| treat(values)))
    }));
    let draws_points = matches!(layer.kind, LayerKind::Heatmap | LayerKind::Circle);
    let mut members =
        Vec::from_iter(groups.of_feature.iter().enumerate().filter_map(|(feature, &group)| {
            let member = treatments[group as usize]
                .filter(|_| draws_points || set.features[feature].shape != Shape::Point)?;
            Some(Member { feature, ..member })
        }));
    members.sort_by(|a, b| a.sort_key.total_cmp(&b.sort_key));
    members
}

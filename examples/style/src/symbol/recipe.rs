use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::elevation::Grid;
use hypso_render::labels::{Label, LabelSet, Shape as Room, contour_stubs};
use hypso_render::tilecover::glam::{DVec2, Vec2};
use hypso_render::tilecover::{Rect, TileId};
use maplibre_expr::Value;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::look::Class;
use super::template::Template;
use super::{Fonts, Symbol, anchors};
use crate::property::Inputs;
use crate::tile::features::{Feature, FeatureSet, Part, Shape, Table};
use crate::tile::mvt;
use crate::{GeoData, Layer, LayerKind, Sprite, Style};

/// The labels of one tile, shaped and sorted.
#[derive(Debug)]
pub struct SymbolTile {
    /// The ground that its anchors are on.
    pub id: TileId,
    /// The labels.
    pub labels: Arc<LabelSet<Symbol>>,
    /// The icons that it asks for and the sprite lacks.
    pub missing_images: BTreeSet<String>,
    pub(super) classes: Vec<Arc<Class>>,
}

/// The symbol layers of a style that read one source, and what they need to be shaped.
///
/// A tile's data can be an ancestor's, so that layout follows the zoom past a source's last level.
#[derive(Clone, Debug)]
pub struct SymbolRecipe {
    /// Each with its rank: the top layer is placed first.
    layers: Vec<(u32, Layer)>,
    fonts: Arc<Fonts>,
    sprite: Arc<Sprite>,
}

/// A tile in the making.
struct Builder<'a> {
    recipe: &'a SymbolRecipe,
    id: TileId,
    /// The tile whose coordinates the features have.
    data_id: TileId,
    labels: Vec<(Label, Symbol)>,
    classes: Vec<Arc<Class>>,
    missing_images: BTreeSet<String>,
}

impl SymbolRecipe {
    /// The recipe for the source of this name, unless no symbol layer reads it.
    pub fn new(
        style: &Style,
        source: &str,
        fonts: &Arc<Fonts>,
        sprite: &Arc<Sprite>,
    ) -> Option<Self> {
        let symbols = style.layers().iter().rev().filter(|layer| layer.kind == LayerKind::Symbol);
        let layers = Vec::from_iter(
            (0..)
                .zip(symbols)
                .filter(|(_, layer)| layer.source == source)
                .map(|(rank, layer)| (rank, layer.clone())),
        );
        (!layers.is_empty()).then(|| Self { layers, fonts: fonts.clone(), sprite: sprite.clone() })
    }

    /// Differs from that of any living recipe whose tiles would differ.
    pub fn fingerprint(&self) -> u64 {
        let layers = Vec::from_iter(
            self.layers.iter().map(|(rank, layer)| (rank, layer.written_fingerprint)),
        );
        FxBuildHasher.hash_one((layers, Arc::as_ptr(&self.fonts), Arc::as_ptr(&self.sprite)))
    }

    /// Builds `id` from the Mapbox Vector Tile `data_id`. An error says what is wrong with that.
    pub fn build_mvt(
        &self,
        id: TileId,
        data_id: TileId,
        bytes: &[u8],
    ) -> Result<SymbolTile, String> {
        let mut builder = self.builder(id, data_id);
        let readers = |name: &str| {
            Vec::from_iter(self.layers_at(id).filter(|(_, layer)| layer.source_layer == name))
        };
        mvt::for_each_layer(bytes, readers, inputs_of, |set, layers| builder.add(set, layers))?;
        Ok(builder.finish())
    }

    /// Builds a tile of GeoJSON.
    pub fn build_geojson(&self, id: TileId, data: &GeoData) -> SymbolTile {
        let mut builder = self.builder(id, id);
        builder.add(data.cut(id), &Vec::from_iter(self.layers_at(id)));
        builder.finish()
    }

    /// Builds `id` from the heights of `data_id`. Its features are stubs of contours, with `ele`.
    pub fn build_contours(&self, id: TileId, data_id: TileId, grid: &Grid) -> SymbolTile {
        let (mut builder, Rect { min, max }) = (self.builder(id, id), id.rect_in(data_id));
        let height_m = |at: DVec2| {
            Some(min + at * (max - min))
                .filter(|uv| uv.saturate() == *uv)
                .and_then(|uv| grid.height_m(uv))
                .map(f64::from)
        };
        for ranked @ (_, layer) in self.layers_at(id) {
            // Plain lines fade where they crowd, so they are labelled only where index lines are rare.
            let index_stubs = contour_stubs(5.0 * layer.contour_interval_m(), height_m);
            let stubs = if index_stubs.len() < 3 {
                contour_stubs(layer.contour_interval_m(), height_m)
            } else {
                index_stubs
            };
            let values = stubs
                .iter()
                .map(|stub| Value::Number((stub.level_m * 1e3).round() / 1e3))
                .collect();
            let features = (0..).zip(&stubs).map(|(index, stub)| {
                let line = Part {
                    points: stub.points.iter().map(|point| point.as_vec2()).collect(),
                    ..Part::default()
                };
                Feature {
                    id: None,
                    shape: Shape::Line,
                    tags: smallvec![[0, index]],
                    parts: smallvec![line],
                }
            });
            builder.add(
                FeatureSet {
                    table: Arc::new(Table { keys: vec!["ele".into()], values }),
                    features: features.collect(),
                },
                &[ranked],
            );
        }
        builder.finish()
    }

    /// As in MapLibre, a far tile lacks the layers of nearer zooms.
    fn layers_at(&self, id: TileId) -> impl Iterator<Item = &(u32, Layer)> {
        self.layers.iter().filter(move |(_, layer)| layer.is_in_tiles_of(id.z()))
    }

    fn builder(&self, id: TileId, data_id: TileId) -> Builder<'_> {
        let (labels, classes, missing_images) = Default::default();
        Builder { recipe: self, id, data_id, labels, classes, missing_images }
    }
}

fn inputs_of(ranked: &[&(u32, Layer)]) -> Inputs {
    Inputs::of_layers(ranked.iter().map(|(_, layer)| layer))
}

impl Builder<'_> {
    fn finish(self) -> SymbolTile {
        SymbolTile {
            id: self.id,
            labels: Arc::new(LabelSet::new(self.labels)),
            classes: self.classes,
            missing_images: self.missing_images,
        }
    }

    fn add(&mut self, mut set: FeatureSet, layers: &[&(u32, Layer)]) {
        let Rect { min, max } = self.id.rect_in(self.data_id);
        set.features.retain(|feature| {
            let points = feature.parts.iter().flat_map(|part| &part.points);
            let (low, high) = points.fold((Vec2::MAX, Vec2::MIN), |(low, high), &point| {
                (low.min(point), high.max(point))
            });
            low.cmple(max.as_vec2()).all() && high.cmpge(min.as_vec2()).all()
        });
        for (rank, layer) in layers {
            let zoom = f64::from(self.id.z());
            let accepted = set.accepted(layer, self.data_id, zoom);
            if accepted.is_empty() {
                continue;
            }
            let mut groups =
                set.groups_among(accepted.iter().copied(), &layer.inputs, self.data_id);
            let mut members = vec![SmallVec::<[_; 1]>::new(); groups.specimens.len()];
            for (&index, &group) in accepted.iter().zip(&groups.of_feature) {
                members[group as usize].push((index as u32, &set.features[index]));
            }
            let (mut values, look_inputs) = (layer.at_zoom(zoom), Class::inputs(layer));
            values.context.available_images = self.recipe.sprite.images.keys().cloned().collect();
            let mut on_lines = Vec::<(Template, Vec<&Part>)>::new();
            let mut line_of_key = rustc_hash::FxHashMap::default();
            for (specimen, members) in groups.specimens.iter_mut().zip(&members) {
                let on_missing = |name: &str| _ = self.missing_images.insert(name.to_owned());
                let SymbolRecipe { fonts, sprite, .. } = self.recipe;
                let template = values.with_feature(specimen, |values| {
                    Template::new(&layer.id, values, fonts, sprite, on_missing)
                });
                let Some(mut template) = template else { continue };
                (template.label.rank, template.label.class) =
                    (*rank, self.class_index(Class::new(layer, &look_inputs, specimen)));
                if template.spacing_px.is_none() {
                    members
                        .iter()
                        .for_each(|&(order, feature)| self.add_points(&template, order, feature));
                    continue;
                }
                let index = *line_of_key
                    .entry((template.label.key, template.label.class))
                    .or_insert_with(|| {
                        on_lines.push((template, Vec::new()));
                        on_lines.len() - 1
                    });
                let lines = members.iter().filter(|(_, feature)| feature.shape != Shape::Point);
                on_lines[index].1.extend(lines.flat_map(|(_, feature)| &feature.parts));
            }
            for (order, (template, lines)) in (0..).zip(&on_lines) {
                anchors::joined(lines)
                    .iter()
                    .for_each(|line| self.add_on_line(template, order, line));
            }
        }
    }

    fn class_index(&mut self, class: Class) -> u32 {
        let known = self.classes.iter().rev().take(64).position(|other| other.key == class.key);
        self.classes.extend(known.is_none().then(|| Arc::new(class)));
        (self.classes.len() - 1 - known.unwrap_or(0)) as u32
    }

    fn add_points(&mut self, template: &Template, order: u32, feature: &Feature) {
        let points: Vec<Vec2> = match feature.shape {
            Shape::Point => feature.parts.iter().flat_map(|part| &part.points).copied().collect(),
            Shape::Line => {
                feature.parts.iter().filter_map(|part| part.points.first().copied()).collect()
            }
            Shape::Polygon => feature.polygons().filter_map(anchors::inside).collect(),
        };
        points.into_iter().for_each(|at| _ = self.push(template, order, at, Vec2::X));
    }

    fn add_on_line(&mut self, template: &Template, order: u32, line: &Part) {
        /// A tile is drawn at up to twice its size, so a line that is rather short may yet do.
        const LEAST_ROOM: f32 = 0.33;
        let per_px = (self.id.width() / self.data_id.width()) as f32 / 512.0;
        // Text gets twice the places that it needs, as ridges and bends rule many out.
        let step_px = template.spacing_px.unwrap_or(f32::MAX)
            * if template.length_px > 0.0 { 0.5 } else { 1.0 };
        let mut points = None::<Arc<[DVec2]>>;
        for anchor in anchors::along(
            line,
            step_px.max(template.length_px).max(4.0) * per_px,
            LEAST_ROOM * template.length_px * per_px,
        ) {
            let (order, data_id) = (order | (anchor.steps % 2) << 31, self.data_id);
            let text = self
                .push(template, order, anchor.at, anchor.direction)
                .and_then(|label| label.parts[0].as_mut());
            if let Some(Room::Path(path)) = text.map(|text| &mut text.shape) {
                let whole = || {
                    line.points.iter().map(|&point| data_id.to_world(point.as_dvec2())).collect()
                };
                (path.points, path.segment) =
                    (points.get_or_insert_with(whole).clone(), anchor.segment);
            }
        }
    }

    /// Adds a label, unless its anchor is another tile's.
    fn push(
        &mut self,
        template: &Template,
        order: u32,
        at: Vec2,
        direction: Vec2,
    ) -> Option<&mut Label> {
        let Rect { min, max } = self.id.rect();
        let anchor = Some(self.data_id.to_world(at.as_dvec2()))
            .filter(|anchor| anchor.cmpge(min).all() && anchor.cmplt(max).all())?;
        let symbol = Symbol {
            content: template.content.clone(),
            class: self.classes[template.label.class as usize].clone(),
            direction,
        };
        self.labels.push((
            Label {
                anchor,
                order: template.label.order | u64::from(order),
                ..template.label.clone()
            },
            symbol,
        ));
        self.labels.last_mut().map(|(label, _)| label)
    }
}

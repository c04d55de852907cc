use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::tilecover::glam::Vec2;
use hypso_render::{Color, drape::StackCuts};
use maplibre_expr::Feature;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{EM_PX, SymbolTile};
use crate::property::Inputs;
use crate::{Layer, Style};

/// For the text and the icon, the properties that follow the camera's zoom and not the tile's.
const NAMES: [[&str; 7]; 2] = [
    [
        "text-size",
        "text-color",
        "text-opacity",
        "text-halo-color",
        "text-halo-width",
        "text-halo-blur",
        "text-translate",
    ],
    [
        "icon-size",
        "icon-color",
        "icon-opacity",
        "icon-halo-color",
        "icon-halo-width",
        "icon-halo-blur",
        "icon-translate",
    ],
];

/// Symbols of one layer that always look alike.
#[derive(Debug)]
pub(super) struct Class {
    /// The same in every tile.
    pub(super) key: u64,
    pub(super) layer: Arc<str>,
    feature: Feature,
}

impl Class {
    /// What a layer's looks read of a feature.
    pub(super) fn inputs(layer: &Layer) -> Inputs {
        NAMES
            .as_flattened()
            .iter()
            .map(|name| &layer.properties[name].inputs)
            .fold(Inputs::default(), Inputs::union)
    }

    pub(super) fn new(layer: &Layer, inputs: &Inputs, specimen: &Feature) -> Self {
        let mut feature =
            if inputs.reads_features() { specimen.clone() } else { Feature::default() };
        if !inputs.whole_feature {
            feature.id = None;
            feature.properties.retain(|key, _| inputs.keys.contains(key));
        }
        let read = inputs.reads_features().then(|| format!("{feature:?}"));
        Self { key: FxBuildHasher.hash_one((&layer.id, read)), layer: layer.id.clone(), feature }
    }
}

/// How a text or an icon looks at one zoom. Pixels are logical.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    /// 0 if its layer does not show.
    scale: f32,
    pub(super) color: Color,
    pub(super) opacity: f32,
    pub(super) halo_color: Color,
    pub(super) halo_px: f32,
    pub(super) halo_blur_px: f32,
    pub(super) translate_px: Vec2,
    pub(super) mask: Option<usize>,
}

/// Evaluates the sizes and paints of symbols at one zoom, once for each class.
#[derive(Debug, Default)]
pub struct Looks {
    zoom: f64,
    cuts: StackCuts,
    by_class: FxHashMap<u64, [Look; 2]>,
}

impl Looks {
    /// Forgets every look, because the style or the zoom has changed.
    pub fn reset(&mut self, zoom: f64, cuts: StackCuts) {
        (self.zoom, self.cuts) = (zoom, cuts);
        self.by_class.clear();
    }

    /// The scales of `tile`'s classes, for the placer.
    pub fn scales(&mut self, style: &Style, tile: &SymbolTile) -> Arc<[[f32; 2]]> {
        tile.classes.iter().map(|class| self.of(style, class).map(|look| look.scale)).collect()
    }

    pub(super) fn of(&mut self, style: &Style, class: &Class) -> [Look; 2] {
        *self.by_class.entry(class.key).or_insert_with(|| {
            // A tile that was built for an earlier style stands in until it is built again.
            let Some(index) = style.layers().iter().position(|layer| layer.id == class.layer)
            else {
                return Default::default();
            };
            let layer = &style.layers()[index];
            let mut values = layer.at_zoom(self.zoom);
            values.context.feature.clone_from(&class.feature);
            let [mut text, mut icon] = NAMES.map(
                |[size, color, opacity, halo_color, halo_width, halo_blur, translate]| Look {
                    scale: if layer.shows_at(self.zoom) {
                        values.number(size).clamp(0.0, 255.0)
                    } else {
                        0.0
                    },
                    color: values.color(color),
                    opacity: values.share(opacity),
                    halo_color: values.color(halo_color),
                    halo_px: values.number(halo_width),
                    halo_blur_px: values.number(halo_blur),
                    translate_px: values.pair(translate),
                    mask: self.cuts.mask_over(index),
                },
            );
            text.scale /= EM_PX;
            if values.text("icon-text-fit") != "none" {
                icon.scale = text.scale;
            }
            [text, icon]
        })
    }
}

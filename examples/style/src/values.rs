use hypso_render::Color;
use hypso_render::tilecover::glam::Vec2;
use maplibre_expr::{EvaluationContext, Value};
use rustc_hash::FxHashMap;

use crate::property::Property;

/// Properties by their names in the style specification.
pub(crate) type Properties = FxHashMap<&'static str, Property>;

/// A layer's properties at one zoom, and perhaps for one feature.
///
/// A property that is not set, or whose expression fails, has its default. One with no default, or
/// that the layer does not have, is zero, transparent or empty.
#[derive(Debug)]
pub struct Values<'a> {
    pub(crate) properties: &'a Properties,
    pub(crate) context: EvaluationContext,
}

impl<'a> Values<'a> {
    pub(crate) fn at_zoom(properties: &'a Properties, zoom: f64) -> Self {
        Self { properties, context: Self::context(zoom) }
    }

    /// `within` and `distance` round coordinates to a tile's grid. At zoom 18 that is 2 cm.
    pub(crate) fn context(zoom: f64) -> EvaluationContext {
        EvaluationContext {
            canonical: Some((18, 0, 0)),
            ..EvaluationContext::new().with_zoom(zoom)
        }
    }

    /// Runs `read` with `feature` as its own, which is lent and not copied.
    pub(crate) fn with_feature<T>(
        &mut self,
        feature: &mut maplibre_expr::Feature,
        read: impl FnOnce(&Self) -> T,
    ) -> T {
        std::mem::swap(&mut self.context.feature, feature);
        let result = read(self);
        std::mem::swap(&mut self.context.feature, feature);
        result
    }

    pub(crate) fn get(&self, name: &str) -> Value {
        self.properties.get(name).map_or(Value::Null, |property| property.evaluate(&self.context))
    }

    /// Whether the style sets the property.
    pub fn is_set(&self, name: &str) -> bool {
        self.properties.get(name).is_some_and(|property| property.is_set)
    }

    /// A number.
    pub fn number(&self, name: &str) -> f32 {
        finite(self.get(name).as_number().unwrap_or(0.0))
    }

    /// An opacity, held from 0 to 1.
    pub fn share(&self, name: &str) -> f32 {
        self.number(name).clamp(0.0, 1.0)
    }

    /// A list of numbers.
    pub fn numbers(&self, name: &str) -> Vec<f32> {
        match self.get(name) {
            Value::NumberArray(numbers) => numbers.into_iter().map(finite).collect(),
            Value::Padding(sides) => sides.map(finite).into(),
            Value::Array(items) => items.iter().filter_map(Value::as_number).map(finite).collect(),
            other => other.as_number().map(finite).into_iter().collect(),
        }
    }

    /// Two numbers.
    pub fn pair(&self, name: &str) -> Vec2 {
        <[f32; 2]>::try_from(self.numbers(name)).unwrap_or_default().into()
    }

    /// A list of words.
    pub fn words(&self, name: &str) -> Vec<String> {
        let Value::Array(items) = self.get(name) else { return Vec::new() };
        items.iter().filter_map(|item| item.as_str().map(str::to_owned)).collect()
    }

    /// The names in `text-font`, with commas between them.
    pub(crate) fn fonts(&self) -> String {
        self.words("text-font").join(",")
    }

    /// A colour.
    pub fn color(&self, name: &str) -> Color {
        color_of(&self.get(name))
    }

    /// A list of colours.
    pub fn colors(&self, name: &str) -> Vec<Color> {
        match self.get(name) {
            Value::ColorArray(colors) => {
                colors.into_iter().map(|color| color_of(&Value::Color(color))).collect()
            }
            other => vec![color_of(&other)],
        }
    }

    /// A word, a text or an image's name.
    pub fn text(&self, name: &str) -> String {
        match self.get(name) {
            Value::String(text) | Value::Image { name: text, .. } => text,
            Value::Formatted(sections) => {
                sections.into_iter().map(|section| section.text).collect()
            }
            _ => String::new(),
        }
    }

    /// A colour at 256 even steps from 0 to 1 of some input, which `set` puts in the context.
    pub(crate) fn ramp(
        &mut self,
        name: &str,
        set: fn(&mut EvaluationContext, f64),
    ) -> [[u8; 4]; 256] {
        std::array::from_fn(|step| {
            set(&mut self.context, step as f64 / 255.0);
            self.color(name).to_bytes()
        })
    }

    /// A switch.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).as_bool().unwrap_or(false)
    }
}

fn finite(number: f64) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or(0.0)
}

pub(crate) fn color_of(value: &Value) -> Color {
    let Value::Color(color) = value else { return Color::TRANSPARENT };
    Color(color.to_rgba_unit().map(|channel| finite(channel).clamp(0.0, 1.0)))
}

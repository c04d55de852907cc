//! The parts of a style that `hypso-render` draws itself.

use hypso_render as render;
use hypso_render::{
    Contours, Hillshade, HillshadeLight, HillshadeMethod, Measure, Ramp, Sky, Tint,
};
use maplibre_expr::Expr;
use serde_json::{Map, Value as Json, json};

use crate::property::Property;
use crate::values::{Properties, Values};
use crate::{Layer, LayerKind, Style};

const SKY_PROPERTIES: [&str; 6] = [
    "sky-color",
    "horizon-color",
    "fog-color",
    "sky-horizon-blend",
    "horizon-fog-blend",
    "fog-ground-blend",
];

pub(crate) fn sky_properties(json: &Map<String, Json>) -> Result<Properties, String> {
    let compile = |name: &'static str| {
        let kind = if name.ends_with("color") { "color" } else { "number" };
        let spec = json!({"type": kind});

        Ok((
            name,
            Property::of_root(spec, json.get(name))
                .map_err(|cause| format!("`sky`: `{name}`: {cause}"))?,
        ))
    };
    SKY_PROPERTIES.into_iter().map(compile).collect()
}

impl Style {
    /// The sky and fog at `zoom`.
    pub fn sky(&self, zoom: f64) -> Option<Sky> {
        let (values, default) = (Values::at_zoom(self.sky.as_ref()?, zoom), Sky::default());
        let color = |name, default| if values.is_set(name) { values.color(name) } else { default };
        let blend = |name, default| if values.is_set(name) { values.share(name) } else { default };
        Some(Sky {
            sky_color: color("sky-color", default.sky_color),
            horizon_color: color("horizon-color", default.horizon_color),
            fog_color: color("fog-color", default.fog_color),
            sky_horizon_blend: blend("sky-horizon-blend", default.sky_horizon_blend),
            horizon_fog_blend: blend("horizon-fog-blend", default.horizon_fog_blend),
            fog_ground_blend: blend("fog-ground-blend", default.fog_ground_blend),
        })
    }
}

impl Layer {
    /// The layer as `hypso-render` takes it at `zoom`, reading the DEM of index `dem` if it reads one.
    ///
    /// Outside its zoom range it is invisible but keeps its kind, so that no pipeline is rebuilt.
    pub fn to_scene(&self, zoom: f64, shows: bool, dem: usize) -> render::Layer {
        let (values, visibility) = (self.at_zoom(zoom), f32::from(u8::from(shows)));
        match self.kind {
            LayerKind::Background => {
                let opacity = visibility * values.share("background-opacity");
                render::Layer::Background(values.color("background-color").faded(opacity))
            }
            LayerKind::ColorRelief => render::Layer::Tint(self.tint(values, visibility, dem)),
            LayerKind::Hillshade => render::Layer::Hillshade(hillshade(&values, visibility, dem)),
            LayerKind::HypsoContours => {
                let interval_m = self.contour_interval_m() as f32;
                let color =
                    values.color("line-color").faded(visibility * values.share("line-opacity"));
                let width_px = values.number("line-width");
                render::Layer::Contours(Contours {
                    color,
                    width_px,
                    index_width_px: 2.2 * width_px,
                    ..Contours::new(dem, interval_m)
                })
            }
            LayerKind::Circle | LayerKind::Symbol => render::Layer::HostLive,
            LayerKind::FillExtrusion => render::Layer::Buildings(render::Extrusion {
                opacity: visibility * values.share("fill-extrusion-opacity"),
                has_gradient: values.flag("fill-extrusion-vertical-gradient"),
            }),
            _ if self.is_live() => render::Layer::HostLive,
            _ => render::Layer::HostDraped,
        }
    }

    fn tint(&self, mut values: Values<'_>, visibility: f32, dem: usize) -> Tint {
        let opacity = visibility * values.share("color-relief-opacity");
        let measure = match self.metadata["hypso:measure"].as_str() {
            Some("slope") => Measure::Slope,
            Some("aspect") => Measure::Aspect,
            _ if values.text("resampling") == "nearest" => Measure::NearestHeight,
            _ => Measure::Height,
        };
        // A stop's place, and the height that gives its colour. A step needs two stops.
        let stops: Vec<(f64, f64)> =
            match self.properties["color-relief-color"].expression().map(bare) {
                Some(Expr::Interpolate { stops, .. }) => {
                    stops.iter().map(|&(at, _)| (at, at)).collect()
                }
                Some(Expr::Step { stops, .. }) => {
                    stops.iter().flat_map(|&(at, _)| [(at, at.next_down()), (at, at)]).collect()
                }
                _ => vec![(0.0, 0.0)],
            };
        let ramp = Ramp::new(stops.into_iter().map(|(at, height_m)| {
            values.context.elevation = Some(height_m);
            (at as f32, values.color("color-relief-color").faded(opacity))
        }));
        Tint { dem, measure, ramp }
    }
}

/// An expression without the conversions that checking it wrapped round it.
fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Coerce(_, inner) | Expr::Assert(_, inner) | Expr::Let { body: inner, .. } => {
            bare(inner)
        }
        _ => expression,
    }
}

fn hillshade(values: &Values<'_>, visibility: f32, dem: usize) -> Hillshade {
    fn or_last<T: Copy + Default>(items: &[T], index: usize) -> T {
        items.get(index).or(items.last()).copied().unwrap_or_default()
    }
    let directions = values.numbers("hillshade-illumination-direction");
    let altitudes = values.numbers("hillshade-illumination-altitude");
    let (shadows, highlights) =
        (values.colors("hillshade-shadow-color"), values.colors("hillshade-highlight-color"));
    let count = directions.len().max(altitudes.len()).max(shadows.len()).max(highlights.len());
    let light = |index| HillshadeLight {
        direction_deg: or_last(&directions, index),
        altitude_deg: or_last(&altitudes, index),
        shadow: or_last(&shadows, index).faded(visibility),
        highlight: or_last(&highlights, index).faded(visibility),
    };
    Hillshade {
        dem,
        method: match values.text("hillshade-method").as_str() {
            "basic" => HillshadeMethod::Basic,
            "combined" => HillshadeMethod::Combined,
            "igor" => HillshadeMethod::Igor,
            "multidirectional" => HillshadeMethod::Multidirectional,
            _ => HillshadeMethod::Standard,
        },
        exaggeration: values.share("hillshade-exaggeration"),
        accent: values.color("hillshade-accent-color").faded(visibility),
        lights: (0..count).map(light).collect(),
        follows_viewport: values.text("hillshade-illumination-anchor") == "viewport",
    }
}

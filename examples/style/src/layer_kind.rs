use serde::Deserialize;

/// The types of layer that are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayerKind {
    /// `background`.
    Background,
    /// `color-relief`.
    ColorRelief,
    /// `hillshade`.
    Hillshade,
    /// `hypso-contours`: lines drawn from a `raster-dem` source.
    HypsoContours,
    /// `fill`.
    Fill,
    /// `line`.
    Line,
    /// `raster`.
    Raster,
    /// `heatmap`.
    Heatmap,
    /// `fill-extrusion`.
    FillExtrusion,
    /// `circle`.
    Circle,
    /// `symbol`. On a `raster-dem` source it labels contours.
    Symbol,
}

impl LayerKind {
    /// The paint and layout properties that are honoured.
    pub fn properties(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Background => "background-color background-opacity",
            Self::ColorRelief => "color-relief-color color-relief-opacity resampling",
            Self::Hillshade => {
                "hillshade-method hillshade-exaggeration hillshade-accent-color \
                 hillshade-shadow-color hillshade-highlight-color hillshade-illumination-anchor \
                 hillshade-illumination-direction hillshade-illumination-altitude"
            }
            Self::HypsoContours => "line-color line-opacity line-width",
            Self::Fill => {
                "fill-sort-key fill-antialias fill-color fill-opacity fill-outline-color \
                 fill-pattern fill-translate fill-translate-anchor"
            }
            Self::Line => {
                "line-cap line-join line-miter-limit line-round-limit line-sort-key line-color \
                 line-opacity line-width line-gap-width line-offset line-blur line-dasharray \
                 line-pattern line-gradient line-translate line-translate-anchor"
            }
            Self::Raster => {
                "raster-opacity raster-hue-rotate raster-brightness-min raster-brightness-max \
                 raster-saturation raster-contrast raster-resampling resampling \
                 raster-fade-duration"
            }
            Self::Heatmap => {
                "heatmap-radius heatmap-weight heatmap-intensity heatmap-color heatmap-opacity"
            }
            Self::FillExtrusion => {
                "fill-extrusion-color fill-extrusion-opacity fill-extrusion-height \
                 fill-extrusion-base fill-extrusion-vertical-gradient"
            }
            Self::Circle => {
                "circle-sort-key circle-radius circle-color circle-blur circle-opacity \
                 circle-stroke-width circle-stroke-color circle-stroke-opacity circle-pitch-scale \
                 circle-pitch-alignment symbol-height-offset"
            }
            Self::Symbol => {
                "symbol-placement symbol-spacing symbol-sort-key symbol-avoid-edges \
                 symbol-height-offset symbol-height-anchor text-field text-font text-size \
                 text-max-width text-line-height text-letter-spacing text-justify text-anchor \
                 text-variable-anchor text-offset text-radial-offset text-max-angle text-rotate \
                 text-padding text-keep-upright text-transform text-allow-overlap text-overlap \
                 text-ignore-placement text-optional text-rotation-alignment text-pitch-alignment \
                 text-color text-opacity text-halo-color text-halo-width text-halo-blur \
                 text-translate icon-image icon-size icon-anchor icon-offset icon-rotate \
                 icon-padding icon-text-fit icon-text-fit-padding icon-allow-overlap icon-overlap \
                 icon-ignore-placement icon-optional icon-rotation-alignment icon-pitch-alignment \
                 icon-color icon-opacity icon-halo-color icon-halo-width icon-halo-blur \
                 icon-translate"
            }
        };
        names.split(' ')
    }

    /// Whether `property` shapes a tile's geometry, and not only its paint.
    pub(crate) fn is_layout(property: &str) -> bool {
        ["line-cap", "line-join"].contains(&property)
            || property.ends_with("-limit")
            || property.ends_with("-sort-key")
    }

    /// The types of source that it can read. Empty if it needs none.
    pub(crate) fn source_types(self) -> &'static [&'static str] {
        match self {
            Self::Background => &[],
            Self::ColorRelief | Self::Hillshade | Self::HypsoContours => &["raster-dem"],
            Self::Raster => &["raster"],
            Self::Fill | Self::Line | Self::Heatmap | Self::Circle | Self::FillExtrusion => {
                &["vector", "geojson"]
            }
            Self::Symbol => &["vector", "geojson", "raster-dem"],
        }
    }
}

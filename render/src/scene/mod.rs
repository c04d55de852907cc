//! What to draw, as plain data.

mod buildings;
mod color;
mod contours;
mod hillshade;
mod sky;
mod sun;
mod surface_shader;
mod tint;

use hypso_drape::{LayerKind, StackCuts};

pub use buildings::{BuildingLook, BuildingTile, Extrusion, Light};
pub use color::Color;
pub use contours::Contours;
pub(crate) use hillshade::HillshadeNumbers;
pub use hillshade::{Hillshade, HillshadeLight, HillshadeMethod};
pub use sky::Sky;
pub use sun::Sun;
pub use surface_shader::{ShaderError, SurfaceShader};
pub use tint::{Measure, Ramp, Tint};

/// The look of the ground and the sky.
///
/// A DEM is named by its index in [`Frame::dems`](crate::Frame::dems). Layers that read the
/// terrain's own DEM load no more tiles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The DEM that shapes the ground, at its snapshot's exaggeration. With `None` the map is flat.
    pub terrain: Option<usize>,
    /// The height at which to draw ground that the DEM does not describe. With `None` the ground
    /// ends where the data does.
    pub fill_m: Option<f32>,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// With `None`, nothing is drawn behind the ground, and there is no fog.
    pub sky: Option<Sky>,
    /// With `None`, the ground is unlit and nothing casts a shadow.
    pub sun: Option<Sun>,
    /// The light on buildings when there is no sun.
    pub light: Light,
    /// The application's own way to paint the ground.
    pub surface: Option<SurfaceShader>,
}

/// One layer of a [`Scene`].
///
/// The ground shader draws up to eight hillshade and contour layers. Hillshades can read two
/// different DEMs, and contours one. A layer past those limits is left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Layer {
    /// One colour everywhere.
    Background(Color),
    /// Colours by height, slope or aspect, baked into the pages.
    Tint(Tint),
    /// Relief shading, lit afresh in every frame so that turning the map bakes nothing.
    Hillshade(Hillshade),
    /// Contour lines of constant width on screen.
    Contours(Contours),
    /// Something that the host's [`DrapePainter`](crate::DrapePainter) paints into the pages.
    HostDraped,
    /// Something that the host draws after the ground, under the mask that [`Scene::cuts`] gives it.
    HostLive,
    /// Buildings, over all that is draped.
    Buildings(Extrusion),
}

impl Layer {
    pub(crate) fn kind(&self) -> LayerKind {
        match self {
            Self::Background(_) | Self::Tint(_) | Self::HostDraped => LayerKind::Draped,
            Self::Hillshade(_) | Self::Contours(_) | Self::HostLive => LayerKind::Live,
            Self::Buildings(_) => LayerKind::Solid,
        }
    }

    pub(crate) fn dem(&self) -> Option<usize> {
        match self {
            Self::Tint(Tint { dem, .. })
            | Self::Hillshade(Hillshade { dem, .. })
            | Self::Contours(Contours { dem, .. }) => Some(*dem),
            _ => None,
        }
    }
}

impl Scene {
    /// The masks that keep live layers under the draped layers above them.
    pub fn cuts(&self) -> StackCuts {
        StackCuts::new(self.layers.iter().map(Layer::kind))
    }

    /// The colour of the background layers at the bottom, and how many they are.
    pub(crate) fn backdrop(&self) -> (Color, usize) {
        let colors = self.layers.iter().map_while(|layer| match layer {
            Layer::Background(color) => Some(*color),
            _ => None,
        });
        colors.fold((Color::TRANSPARENT, 0), |(below, count), color| (color.over(below), count + 1))
    }

    pub(crate) fn shades_with(&self, dem: usize) -> bool {
        self.layers.iter().any(|layer| layer.dem() == Some(dem)) || self.relief_dem() == Some(dem)
    }

    /// The DEM whose true slopes the sun or the surface shader reads.
    pub(crate) fn relief_dem(&self) -> Option<usize> {
        let of_layers = || self.layers.iter().find_map(Layer::dem);
        self.terrain.or_else(of_layers).filter(|_| self.sun.is_some() || self.surface.is_some())
    }

    pub(crate) fn has_buildings(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer, Layer::Buildings(_)))
    }
}

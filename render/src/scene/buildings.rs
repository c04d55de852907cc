use std::sync::Arc;

use hypso_extrusion::Buildings;
use hypso_tilecover::glam::Vec3;

/// A layer of buildings, as MapLibre's `fill-extrusion`.
/// [`Planner::stand_buildings`](crate::Planner::stand_buildings) gives it its content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extrusion {
    /// From 0 to 1. Only the nearest surface shows, so under 1 the layer is drawn twice.
    pub opacity: f32,
    /// Whether walls get darker towards their feet.
    pub has_gradient: bool,
}

impl Default for Extrusion {
    fn default() -> Self {
        Self { opacity: 1.0, has_gradient: true }
    }
}

/// The buildings of one layer in one tile.
#[derive(Clone, Debug)]
pub struct BuildingTile {
    /// The index of a [`Layer::Buildings`](crate::Layer::Buildings).
    pub layer: usize,
    /// What is worked out for them is kept for as long as the host keeps these.
    pub buildings: Arc<Buildings>,
    /// By tag. A part whose look is `None`, or past the end, is left out.
    pub looks: Arc<[Option<BuildingLook>]>,
}

impl BuildingTile {
    /// Whether `buildings` are within WebGPU's default limits: about a million parts, and ten million
    /// corners. A block that is not is left out.
    pub fn fits(buildings: &Buildings) -> bool {
        let mesh = buildings.mesh();
        buildings.tag(1 << 20).is_none()
            && size_of_val(&mesh.vertices[..]).max(size_of_val(&mesh.indices[..])) <= 256 << 20
    }
}

/// How some buildings look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuildingLook {
    /// Their base and their height, over their floor. Neither is exaggerated.
    pub heights_m: [f32; 2],
    /// Their red, green and blue.
    pub color: [u8; 3],
}

/// MapLibre's `light`. It lights buildings alone, and only when there is no [`Sun`](crate::Sun).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is: east, south and up. Its length counts.
    pub position: Vec3,
    /// Its red, green and blue.
    pub color: Vec3,
    /// From 0 to 1.
    pub intensity: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self { position: Vec3::new(-0.2875, 0.498, 0.996), color: Vec3::ONE, intensity: 0.5 }
    }
}

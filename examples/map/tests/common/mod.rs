//! Drawing synthetic terrain for the tests.
#![allow(dead_code)]

use std::sync::{Arc, LazyLock};

use hypso_map::render::elevation::{Coverage, Grid};
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::render::tilecover::{TileId, metres_per_unit};
use hypso_map::source::{DemSource, Error};
use hypso_map::*;
use image::RgbaImage;
use serde_json::{Value, json};

pub const CENTER: LonLat = LonLat::new(10.0, 46.0);

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::headless().unwrap());

/// Heights as a function of the metres east and south of the centre.
pub struct Synthetic(pub fn(DVec2) -> f64);

impl DemSource for Synthetic {
    fn name(&self) -> &str {
        "synthetic"
    }

    fn coverage(&self) -> Coverage {
        Coverage::world(256, 0..=15)
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let heights_m = (0..64 * 64).map(|i| {
            let uv = (DVec2::new((i % 64).into(), (i / 64).into()) + 0.5) / 64.0;
            let world = tile.rect().min + uv * tile.width();
            self.0((world - CENTER.to_world()) * metres_per_unit(CENTER.to_world().y)) as f32
        });
        Ok(Some(Grid::new(64, heights_m.collect()).unwrap()))
    }
}

/// A wall 300 m high, running east and west 500 m north of the centre.
pub fn ridge(at: DVec2) -> f64 {
    500.0 + (300.0 - 2.0 * (at.y + 500.0).abs()).max(0.0)
}

/// The place this many metres east and south of the centre.
pub fn place(offset_m: DVec2) -> LonLat {
    LonLat::from_world(CENTER.to_world() + offset_m / metres_per_unit(CENTER.to_world().y))
}

/// The same, as GeoJSON has it.
pub fn at(east_m: f64, south_m: f64) -> Value {
    let place = place(DVec2::new(east_m, south_m));
    json!([place.lon_deg, place.lat_deg])
}

pub fn orbit(zoom: f64, pitch_deg: f64) -> Orbit {
    Orbit { center: CENTER, zoom, pitch_deg, ..Orbit::default() }
}

pub fn background(color: &str) -> Value {
    json!({"id": format!("background {color}"), "type": "background", "paint": {"background-color": color}})
}

/// A style of `layers` on the terrain `dem`.
pub fn style(layers: Value) -> Value {
    let dem = json!({"type": "raster-dem", "url": "test://dem"});
    json!({"version": 8, "sources": {"dem": dem}, "terrain": {"source": "dem"}, "layers": layers})
}

/// A map of 256 px square, and a target for it.
pub struct Bench {
    pub map: Map,
    pub offscreen: Offscreen,
}

impl Bench {
    pub fn new(style: Value, height_m: fn(DVec2) -> f64) -> Self {
        Self::on(
            DEVICE.clone(),
            style,
            Providers::default().with_dem("test://dem", Arc::new(Synthetic(height_m))),
        )
    }

    pub fn on(device: Device, style: Value, providers: Providers) -> Self {
        let (style, viewport) =
            (Style::from_json(style).unwrap(), Viewport::new(256, 256, 1.0).unwrap());
        let map = Map::with_providers(style, viewport, providers).unwrap();
        Self { map, offscreen: Offscreen::new(device, Quality::Interactive) }
    }

    /// The pixel of the point `above_m` over that place.
    pub fn pixel(&self, offset_m: DVec2, above_m: f64) -> (u32, u32) {
        self.map.project(place(offset_m), above_m).unwrap().pixel.map(|at| at as u32).into()
    }

    /// The layer and the id of each feature there.
    pub fn features(&self, (x, y): (u32, u32)) -> String {
        let features = self.map.features_at([x, y].map(|at| f64::from(at) + 0.5)).unwrap();
        Vec::from_iter(features.iter().map(|feature| format!("{} {}", feature.layer, feature.id)))
            .join(", ")
    }

    pub fn settled(&mut self, orbit: Orbit) -> RgbaImage {
        self.map.jump_to(orbit).unwrap();
        self.offscreen.settle(&mut self.map, |_| {}).unwrap();
        self.offscreen.picture().unwrap()
    }
}

#[track_caller]
pub fn assert_near(pixel: image::Rgba<u8>, expected: [f64; 3], tolerance: f64) {
    let near = (0..3).all(|i| (f64::from(pixel[i]) - expected[i]).abs() <= tolerance);
    assert!(near, "{:?} is not {expected:.0?}", pixel.0);
}

/// The largest difference between two pictures in any channel.
pub fn difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

pub fn house([east_m, south_m]: [f64; 2], half_m: f64, height_m: f64) -> Value {
    let ring = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[x, y]| at(east_m + x * half_m, south_m + y * half_m));
    json!({"type": "Feature", "properties": {"height": height_m}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
}

pub fn town(features: Vec<Value>, opacity: f64) -> Value {
    let paint = json!({"fill-extrusion-color": "#804020", "fill-extrusion-height": ["get", "height"], "fill-extrusion-opacity": opacity, "fill-extrusion-vertical-gradient": false});
    let mut style = style(
        json!([background("white"), {"id": "houses", "type": "fill-extrusion", "source": "town", "paint": paint}]),
    );
    style["sources"]["town"] =
        json!({"type": "geojson", "data": {"type": "FeatureCollection", "features": features}});
    style
}

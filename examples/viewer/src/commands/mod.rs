//! One module for each command.

pub mod fly;
pub mod height;
pub mod pick;
pub mod profile;
pub mod render;
pub mod view;
pub mod viewshed;

use anyhow::{Result, anyhow};
use hypso_map::render::Detail;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::render::tilecover::metres_per_unit;
use hypso_map::source::{Dem, DemReader};
use hypso_map::{Device, Map, Offscreen, Quality};

use crate::progress::Progress;

/// Starts the device, and loads the map's first view.
fn start_drawing(map: &mut Map, quality: Quality) -> Result<Offscreen> {
    let starting = std::thread::spawn(move || {
        Device::headless().map(|device| Offscreen::new(device, quality))
    });
    // What a moving picture needs depends on the adapter, but every one needs the coarser tiles.
    map.detail = if quality == Quality::Still { Detail::default() } else { Detail::SOFTWARE };
    let loaded = map.load(Progress::of_tiles());
    let offscreen = starting.join().map_err(|_| anyhow!("the graphics driver crashed"))?;
    let offscreen = loaded.and(offscreen)?;
    map.detail = offscreen.device().detail(quality);
    map.load(Progress::of_tiles())?;
    Ok(offscreen)
}

/// How far apart the finest samples at any of `points` are.
fn resolution_m(dem: &Dem, points: impl Iterator<Item = DVec2>) -> Result<Option<f64>> {
    let (reader, mut finest_m) = (DemReader::new(dem.source().clone()), None);
    for world in points {
        let here_m = reader.posting(world)?.map(|posting| posting * metres_per_unit(world.y));
        finest_m = finest_m.into_iter().chain(here_m).reduce(f64::min);
    }
    Ok(finest_m)
}

/// Metres as every command prints them.
fn metres(height_m: Option<f64>) -> String {
    height_m.map_or("unknown".into(), |height_m| format!("{height_m:.2}"))
}

/// How many DEM tiles a map has decoded, and how many different ones.
fn dem_loads(map: &Map) -> (usize, usize) {
    let counts = map.dems().iter().map(|dem| dem.decodes());
    counts.fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1))
}

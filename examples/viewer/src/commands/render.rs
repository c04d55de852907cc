use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use hypso_map::{FrameReport, LonLat, Map, Offscreen, Quality};
use serde_json::{Value, json};

use crate::args::MapArgs;
use crate::camera_args::CameraArgs;
use crate::output;
use crate::progress::report_gaps;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The picture to write: PNG, JPEG or WebP, by its extension
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print the camera and what was drawn, as JSON
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        output::picture_format(&self.out)?;
        let mut map = self.map.open()?;
        self.camera.apply(&mut map)?;

        let mut offscreen = super::start_drawing(&mut map, Quality::Still)?;
        offscreen.set_captions(self.map.attribution(&map).as_slice());
        let report = offscreen.settle(&mut map, |_| {})?;
        report_gaps(&map);
        if let (0, Some(dem)) = (report.stats.leaves, map.dems().first())
            && dem.true_heights_m(&[map.camera().orbit().center])? == [None]
        {
            bail!("{}: it has no elevation in this view", dem.source().name());
        }
        // A picture that lacks a tile is better than none, but must not replace a whole one.
        let failures = map.failures();
        let keeps_old = !failures.is_empty() && self.out.exists();
        if !keeps_old {
            output::save_picture(offscreen.picture()?, &self.out)?;
        }
        if !failures.is_empty() {
            let outcome = if keeps_old { "was left as it was" } else { "was drawn without that" };
            bail!("{}\n{} {outcome}", hypso_map::Error::Tiles(failures), self.out.display());
        }
        if self.stats {
            writeln!(std::io::stdout(), "{}", stats(&map, &offscreen, &report))?;
        }
        Ok(())
    }
}

fn stats(map: &Map, offscreen: &Offscreen, report: &FrameReport) -> Value {
    let (camera, orbit) = (map.camera(), map.camera().orbit());
    let eye = LonLat::from_world(camera.eye().truncate()).wrapped();
    let (dem_loads, dem_distinct) = super::dem_loads(map);
    let labels = map.labels().map(|label| json!({"text": label.text, "layer": label.layer, "x": label.pixel[0].round(), "y": label.pixel[1].round()}));
    json!({
        "adapter": offscreen.device().name(),
        "center": [orbit.center.lon_deg, orbit.center.lat_deg],
        "center_elevation_m": camera.focus().z,
        "eye": {"lon": eye.lon_deg, "lat": eye.lat_deg, "altitude_m": camera.eye().z},
        "zoom": orbit.zoom,
        "pitch": orbit.pitch_deg,
        "bearing": orbit.bearing_deg,
        "roll": orbit.roll_deg,
        "leaves": report.stats.leaves,
        "triangles": report.stats.triangles,
        "draws": report.stats.draws,
        "dem_loads": dem_loads,
        "dem_distinct": dem_distinct,
        "labels": Vec::from_iter(labels),
    })
}

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use hypso_map::source::Location;
use hypso_map::{FrameReport, LonLat, Map, Offscreen, Quality};
use serde_json::{Value, json};

use crate::args::{MapArgs, usage};
use crate::camera_args::CameraArgs;
use crate::output;
use crate::progress::report_gaps;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The picture to write: PNG, JPEG or WebP, by its extension
    #[arg(long, value_name = "FILE", required_unless_present = "jobs")]
    out: Option<PathBuf>,
    /// Draw many: on each line a JSON object of options, as in {"out": "a.png", "zoom": 12}
    #[arg(long, value_name = "FILE.jsonl")]
    jobs: Option<String>,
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
        let Some(path) = &self.jobs else { return self.draw(&mut None) };
        let path = Location::parse(path)?;
        let (text, mut stage) = (path.read_text()?, None);
        let jobs =
            Vec::from_iter((1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()));
        let mut failures = 0;
        for (number, line) in &jobs {
            match crate::jobs::parse::<Self>(line)
                .and_then(|job| job.draw(&mut stage).map(|()| job.out.unwrap_or_default()))
            {
                Ok(out) => eprintln!("{path}:{number}: wrote {}", out.display()),
                Err(error) => {
                    eprintln!("error: {path}:{number}: {error:#}");
                    failures += 1;
                    stage.take_if(|(_, offscreen)| offscreen.device().check().is_err());
                }
            }
        }
        ensure!(failures == 0, "{path}: {failures} of {} jobs failed", jobs.len());
        Ok(())
    }

    /// Draws on the map and the device of the last job, if there was one.
    fn draw(&self, stage: &mut Option<(Map, Offscreen)>) -> Result<()> {
        let out = self.out.as_deref().ok_or_else(|| usage("it has no `out`"))?;
        output::picture_format(out)?;
        let (map, offscreen) = match stage {
            Some((map, offscreen)) => {
                self.map.reopen(map)?;
                self.camera.apply(map)?;
                (map, offscreen)
            }
            None => {
                let mut map = self.map.open()?;
                self.camera.apply(&mut map)?;
                let offscreen = super::start_drawing(&mut map, Quality::Still)?;
                let (map, offscreen) = stage.insert((map, offscreen));
                (map, offscreen)
            }
        };
        offscreen.set_captions(self.map.attribution(map).as_slice());
        let report = save(map, offscreen, out)?;
        if self.stats {
            writeln!(std::io::stdout(), "{}", stats(out, map, offscreen, &report))?;
        }
        Ok(())
    }
}

/// Draws the settled picture to a file.
pub(super) fn save(map: &mut Map, offscreen: &mut Offscreen, out: &Path) -> Result<FrameReport> {
    let report = offscreen.settle(map, |_| {})?;
    report_gaps(map);
    if let (0, Some(dem)) = (report.stats.leaves, map.dems().first())
        && dem.true_heights_m(&[map.camera().orbit().center])? == [None]
    {
        bail!("{}: it has no elevation in this view", dem.source().name());
    }
    // A picture that lacks a tile is better than none, but must not replace a whole one.
    let failures = map.failures();
    let keeps_old = !failures.is_empty() && out.exists();
    if !keeps_old {
        output::save_picture(offscreen.picture()?, out)?;
    }
    if !failures.is_empty() {
        let outcome = if keeps_old { "was left as it was" } else { "was drawn without that" };
        bail!("{}\n{} {outcome}", hypso_map::Error::Tiles(failures), out.display());
    }
    Ok(report)
}

fn stats(out: &Path, map: &Map, offscreen: &Offscreen, report: &FrameReport) -> Value {
    let (camera, orbit) = (map.camera(), map.camera().orbit());
    let eye = LonLat::from_world(camera.eye().truncate()).wrapped();
    let (dem_loads, dem_distinct) = super::dem_loads(map);
    let labels = map.labels().map(|label| json!({"text": label.text, "layer": label.layer, "x": label.pixel[0].round(), "y": label.pixel[1].round()}));
    json!({
        "out": out.to_string_lossy(),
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

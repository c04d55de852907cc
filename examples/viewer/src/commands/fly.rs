use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use hypso_map::render::FrameStats;
use hypso_map::{Device, Map, Offscreen, Quality, ShownLabel};
use serde_json::{Value, json};

use crate::args::MapArgs;
use crate::camera_args::CameraArgs;
use crate::flight::Flight;
use crate::output;
use crate::progress::Progress;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The cameras, one a frame: {"frames": [{"center": [lon, lat], "zoom", "pitch", "bearing"}]}
    #[arg(long, value_name = "FLIGHT.json", required_unless_present = "track")]
    path: Option<PathBuf>,
    /// With no --path, the frames of a flight along --track [default: by its length]
    #[arg(long, value_name = "N", conflicts_with = "path", value_parser = clap::value_parser!(u32).range(2..100_000))]
    frames: Option<u32>,
    /// Fly once from empty caches, and not a second time over loaded tiles
    #[arg(long, conflicts_with = "settle")]
    cold: bool,
    /// Make every frame a settled picture, for a film
    #[arg(long)]
    settle: bool,
    /// Save the frames there, as 0000.png onward
    #[arg(long, value_name = "DIR")]
    frames_out: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

/// What one frame of the timed pass measured.
struct Sample {
    frame_ms: f64,
    cpu_ms: f64,
    stats: FrameStats,
    clearance_m: Option<f64>,
    labels: BTreeSet<u64>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        let mut map = self.map.open()?;
        self.camera.apply(&mut map)?;
        let flight = match &self.path {
            Some(path) => Flight::read(path)?,
            None => Flight::along_track(&map, self.camera.zoom, self.camera.pitch, self.frames)?,
        };
        if let Some(folder) = &self.frames_out {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        flight.go_to(0, &mut map)?;
        let mut offscreen = super::start_drawing(
            &mut map,
            if self.settle { Quality::Still } else { Quality::Interactive },
        )?;
        if self.frames_out.is_some() {
            offscreen.set_captions(self.map.attribution(&map).as_slice());
        }
        offscreen.settle(&mut map, |_| {})?;
        let first_settled_ms = milliseconds(started, Instant::now());

        if !self.cold && !self.settle {
            let mut progress = Progress::new("loading the flight");
            for index in (0..flight.frames()).chain([0]) {
                progress.set(index, flight.frames());
                flight.go_to(index, &mut map)?;
                map.load(|_| {})?;
                offscreen.frame(&mut map, Flight::time_of(index))?;
            }
            offscreen.settle(&mut map, |_| {})?;
        }

        let samples = self.timed_pass(&flight, &mut map, &mut offscreen)?;
        crate::progress::report_gaps(&map);
        if let failures @ [_, ..] = &map.failures()[..] {
            return Err(hypso_map::Error::Tiles(failures.to_vec()).into());
        }
        let mut report = report(&samples, &map, offscreen.device());
        report["mode"] = if self.cold {
            "cold"
        } else if self.settle {
            "settle"
        } else {
            "warm"
        }
        .into();
        report["first_settled_ms"] = first_settled_ms.into();
        Ok(writeln!(std::io::stdout(), "{report}")?)
    }

    fn timed_pass(
        &self,
        flight: &Flight,
        map: &mut Map,
        offscreen: &mut Offscreen,
    ) -> Result<Vec<Sample>> {
        let (mut samples, mut progress) = (Vec::new(), Progress::new("flying"));
        for index in 0..flight.frames() {
            progress.set(index, flight.frames());
            let start = Instant::now();
            flight.go_to(index, map)?;
            let report = if self.settle {
                offscreen.settle(map, |_| {})?
            } else {
                offscreen.frame(map, Flight::time_of(index))?
            };
            samples.push(Sample {
                frame_ms: milliseconds(start, Instant::now()),
                cpu_ms: milliseconds(start, report.recorded_at),
                stats: report.stats,
                clearance_m: map.camera().clearance_m(),
                labels: map.labels().map(|label| label_id(&label)).collect(),
            });
            if let Some(folder) = &self.frames_out {
                output::save_picture(
                    offscreen.picture()?,
                    &folder.join(format!("{index:04}.png")),
                )?;
            }
        }
        Ok(samples)
    }
}

fn report(samples: &[Sample], map: &Map, device: &Device) -> Value {
    let summary = |of: fn(&Sample) -> f64| {
        let mut values: Vec<_> = samples.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        let rank = |share: f64| values[(share * values.len() as f64).ceil() as usize - 1];
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        json!({"p50": rank(0.5), "p95": rank(0.95), "p99": rank(0.99), "mean": (mean * 1e3).round() / 1e3, "max": rank(1.0)})
    };
    let (dem_loads, dem_distinct) = super::dem_loads(map);
    json!({
        "adapter": device.name(),
        "size": map.camera().viewport().size_px(),
        "frames": samples.len(),
        "frame_ms": summary(|sample| sample.frame_ms),
        "cpu_ms": summary(|sample| sample.cpu_ms),
        "draws": summary(|sample| sample.stats.draws as f64),
        "triangles": summary(|sample| sample.stats.triangles as f64),
        "leaves": summary(|sample| sample.stats.leaves as f64),
        "bakes": summary(|sample| sample.stats.bakes as f64),
        "labels": summary(|sample| sample.labels.len() as f64),
        "label_blinks": label_blinks(samples),
        "hole_frames": samples.iter().filter(|sample| sample.stats.holes > 0).count(),
        "min_clearance_m": samples.iter().filter_map(|sample| sample.clearance_m).reduce(f64::min),
        "dem_loads": dem_loads,
        "dem_distinct": dem_distinct,
        "peak_rss_mb": peak_rss_mb(),
    })
}

/// The same for one text at one place, to about 10 m.
fn label_id(label: &ShownLabel<'_>) -> u64 {
    let place =
        [label.place.lon_deg, label.place.lat_deg].map(|degrees| (degrees * 1e4).round() as i32);
    BuildHasherDefault::<DefaultHasher>::default().hash_one((label.text, label.layer, place))
}

/// How often a label vanished and was back within ten frames.
fn label_blinks(samples: &[Sample]) -> usize {
    let blinks_after = |frame: usize| {
        let gone = samples[frame - 1].labels.difference(&samples[frame].labels);
        gone.filter(|id| samples[frame..].iter().take(11).any(|later| later.labels.contains(id)))
            .count()
    };
    (1..samples.len()).map(blinks_after).sum()
}

fn milliseconds(from: Instant, to: Instant) -> f64 {
    (to - from).as_micros() as f64 / 1e3
}

/// `getrusage` would count the peak of the process that started this one.
#[cfg(target_os = "linux")]
fn peak_rss_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((kilobytes >> 10) as f64)
}

#[cfg(all(unix, not(target_os = "linux")))]
fn peak_rss_mb() -> Option<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let units_per_mb = if cfg!(target_vendor = "apple") { 1 << 20 } else { 1 << 10 };
    Some((getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss() / units_per_mb) as f64)
}

#[cfg(not(unix))]
fn peak_rss_mb() -> Option<f64> {
    None
}

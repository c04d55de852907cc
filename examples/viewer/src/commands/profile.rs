use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use hypso_map::render::elevation::Profile;
use hypso_map::source::{Location, read_geojson};
use hypso_map::{GeoData, LonLat};

use crate::args::DemArgs;
use crate::{numbers, output, plot};

/// The most points in a profile. A longer track gets longer steps.
const MAX_POINTS: f64 = 1e6;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// GPX or GeoJSON
    track: String,
    /// Also plot it: PNG, JPEG or WebP, by its extension
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The plot's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x480", value_parser = numbers::size)]
    size: [u32; 2],
    /// The longest step between heights [default: the DEM's resolution]
    #[arg(long, value_name = "METRES", value_parser = numbers::within(0.01, 1e6))]
    step: Option<f64>,
    #[command(flatten)]
    dem: DemArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.out.as_deref().map(output::picture_format).transpose()?;
        let location = Location::parse(&self.track)?;
        let (dem, json) = (self.dem.open()?, read_geojson(&location)?);
        let track = GeoData::new(json).map_err(|cause| anyhow!("{location}: {cause}"))?;
        let along = |step_m| {
            Profile::along(
                track.lines().map(|line| line.iter().map(|point| point.truncate())),
                step_m,
            )
        };
        let corners = along(f64::MAX);
        if corners.points.is_empty() {
            bail!("{location}: it holds no track");
        }
        let probes = corners
            .points
            .iter()
            .step_by(corners.points.len().div_ceil(16))
            .map(|point| point.world);
        let resolution_m = super::resolution_m(&dem, probes)?;
        let step_m =
            self.step.or(resolution_m).unwrap_or(30.0).max(corners.length_m() / MAX_POINTS);

        let mut profile = along(step_m);
        let places = Vec::from_iter(
            profile.points.iter().map(|point| LonLat::from_world(point.world).wrapped()),
        );
        let mut heights_m = dem.true_heights_m(&places)?.into_iter();
        profile.measure(|_| heights_m.next().flatten());
        let ([up_m, down_m], unknown) = (
            profile.climb_m(),
            profile.points.iter().filter(|point| point.height_m.is_none()).count(),
        );
        let climb = match unknown {
            0 => format!("ascent {up_m:.0} m, descent {down_m:.0} m"),
            _ if unknown == places.len() => "no height is known".into(),
            _ => format!(
                "ascent at least {up_m:.0} m, descent at least {down_m:.0} m, as {unknown} of {} heights are unknown",
                places.len()
            ),
        };
        let resolution =
            resolution_m.map(|metres| format!(", resolution {metres:.2} m")).unwrap_or_default();
        let summary = format!(
            "{:.2} km, {climb}{resolution}, steps up to {step_m:.2} m",
            profile.length_m() / 1e3
        );
        if let Some(path) = &self.out {
            output::save_picture(plot::profile(&profile, &summary, self.size)?, path)?;
        }

        let mut out = std::io::BufWriter::new(std::io::stdout());
        writeln!(out, "distance_m,lon,lat,height_m")?;
        for (point, LonLat { lon_deg, lat_deg }) in profile.points.iter().zip(places) {
            writeln!(
                out,
                "{:.2},{lon_deg:.7},{lat_deg:.7},{}",
                point.distance_m,
                super::metres(point.height_m.map(f64::from))
            )?;
        }
        eprintln!("{summary}");
        Ok(out.flush()?)
    }
}

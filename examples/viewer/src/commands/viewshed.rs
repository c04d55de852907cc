use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hypso_map::render::elevation::{Observer, Visibility};
use hypso_map::render::tilecover::metres_per_unit;
use hypso_map::source::Dem;
use hypso_map::{Caption, Corner, LonLat, Orbit, Providers, Quality};
use serde_json::json;

use crate::args::{MapArgs, usage};
use crate::camera_args::CameraArgs;
use crate::seen_ground::SeenGround;
use crate::{numbers, output};

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// Where the observer stands
    #[arg(long, value_name = "LON,LAT", value_parser = numbers::place)]
    from: LonLat,
    /// The eye's height over the ground
    #[arg(long, value_name = "METRES", default_value = "1.7", value_parser = numbers::within(0.0, 1e5))]
    above: f64,
    /// The height over the ground of what is looked for
    #[arg(long, value_name = "METRES", default_value = "0", value_parser = numbers::within(0.0, 1e5))]
    target_above: f64,
    /// How far --out reaches
    #[arg(long, value_name = "METRES", default_value = "10000", value_parser = numbers::within(1.0, 5e5))]
    radius: f64,
    /// The share of the Earth's curvature that counts: 1 in a vacuum, 0 on a flat Earth [default: 6/7]
    #[arg(long, value_name = "SHARE", value_parser = numbers::within(0.0, 2.0))]
    curvature: Option<f64>,
    /// Places to test. Each gets a line: `visible`, `hidden` or `unknown`
    #[arg(long, value_name = "LON,LAT", num_args = 1.., value_parser = numbers::place, required_unless_present = "out")]
    to: Vec<LonLat>,
    /// A picture of what is seen, or with .tif a GeoTIFF: 255 visible, 0 hidden, 127 no data
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let is_tiff = |path: &Path| {
            path.extension().is_some_and(|extension| {
                ["tif", "tiff"].iter().any(|tiff| extension.eq_ignore_ascii_case(tiff))
            })
        };
        if let Some(path) = self.out.as_deref().filter(|path| !is_tiff(path)) {
            output::picture_format(path).map_err(|error| usage(format!("{error}, or in .tif")))?;
        }
        let (dem, usual) = (self.map.open_terrain()?, Observer::new(self.from.to_world()));
        let observer = Observer {
            above_m: self.above,
            target_above_m: self.target_above,
            curvature: self.curvature.unwrap_or(usual.curvature),
            ..usual
        };
        let resolution_m = super::resolution_m(&dem, [observer.world].into_iter())?;
        resolution_m.inspect(|metres| eprintln!("resolution {metres:.2} m"));
        for target in &self.to {
            let word = match sees(&dem, &observer, *target, resolution_m)? {
                Visibility::Visible => "visible",
                Visibility::Hidden => "hidden",
                Visibility::Unknown => "unknown",
            };
            writeln!(std::io::stdout(), "{word}")?;
        }

        let Some(path) = &self.out else { return Ok(()) };
        let Some(resolution_m) = resolution_m else {
            bail!("{}: it has no height where the observer stands", dem.source().name())
        };
        let seen = SeenGround::new(&dem, &observer, self.radius, resolution_m)?;
        let summary = format!(
            "{:.1} km² seen within {} m, in cells of {:.2} m",
            seen.visible_km2(),
            self.radius,
            seen.cell_m
        );
        eprintln!("{summary}");
        if is_tiff(path) {
            output::write_whole(path, |file| seen.write_geotiff(file))
        } else {
            self.draw(seen, &summary, path)
        }
    }

    fn draw(&self, seen: SeenGround, summary: &str, path: &Path) -> Result<()> {
        const URL: &str = "hypso://viewshed";
        let mut style = self.map.style()?;
        style
            .set_source("hypso-viewshed", json!({"type": "raster", "url": URL, "tileSize": 256}))?;
        style.set_source("hypso-observer", json!({"type": "geojson", "data": {"type": "Point", "coordinates": [self.from.lon_deg, self.from.lat_deg]}}))?;
        let first_label = style
            .layers()
            .iter()
            .find(|layer| layer.kind == hypso_map::LayerKind::Symbol)
            .map(|layer| layer.id.clone());
        style.add_layer(
            json!({"id": "hypso-viewshed", "type": "raster", "source": "hypso-viewshed"}),
            first_label.as_deref(),
        )?;
        let paint = json!({"circle-radius": 6, "circle-color": "#d6202a", "circle-stroke-width": 2, "circle-stroke-color": "white"});
        style.add_layer(json!({"id": "hypso-observer", "type": "circle", "source": "hypso-observer", "paint": paint}), None)?;

        let mut map =
            self.map.open_with(style, Providers::default().with_tiles(URL, seen.into_tiles()))?;
        let width = 2.0 * self.radius / metres_per_unit(self.from.to_world().y);
        let zoom = (f64::from(self.map.size[0].min(self.map.size[1])) / (512.0 * width))
            .log2()
            .clamp(0.0, 20.0);
        map.jump_to(Orbit { center: self.from, zoom, pitch_deg: 40.0, ..Orbit::default() })?;
        self.camera.apply(&mut map)?;
        let mut offscreen = super::start_drawing(&mut map, Quality::Still)?;
        let legend =
            Caption::new(&format!("Yellow: {summary}"), Corner::TopLeft, map.camera().viewport());
        offscreen
            .set_captions(&Vec::from_iter(self.map.attribution(&map).into_iter().chain([legend])));
        super::render::save(&mut map, &mut offscreen, path).map(drop)
    }
}

/// It walks the line twice: to learn which heights it needs, and then with those.
fn sees(dem: &Dem, observer: &Observer, target: LonLat, step_m: Option<f64>) -> Result<Visibility> {
    let (Some(step_m), mut places) = (step_m, Vec::new()) else { return Ok(Visibility::Unknown) };
    let all_the_way = Observer { above_m: f64::INFINITY, ..*observer };
    all_the_way.sees(target.to_world(), step_m, |world| {
        places.push(LonLat::from_world(world).wrapped());
        Some(0.0)
    });
    let mut heights_m = dem.true_heights_m(&places)?.into_iter();
    Ok(observer.sees(target.to_world(), step_m, |_| heights_m.next().flatten()))
}

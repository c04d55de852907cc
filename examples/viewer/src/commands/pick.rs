use std::io::Write;

use anyhow::Result;
use hypso_map::Ground;
use serde_json::json;

use crate::args::MapArgs;
use crate::camera_args::CameraArgs;
use crate::numbers;
use crate::progress::Progress;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A pixel, from the top left. Each gets a line: `LON,LAT,METRES`, or `sky`
    #[arg(long, required = true, value_name = "X,Y", value_parser = numbers::pair)]
    at: Vec<[f64; 2]>,
    /// Print a line of JSON for each pixel: the ground, and the features there, topmost first
    #[arg(long)]
    features: bool,
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut map = self.map.open()?;
        self.camera.apply(&mut map)?;
        map.load(Progress::of_tiles())?;
        let mut out = std::io::stdout().lock();
        if self.features {
            // Labels are placed by a whole frame.
            map.update_at_rest(1);
            if let failures @ [_, ..] = &map.failures()[..] {
                return Err(hypso_map::Error::Tiles(failures.to_vec()).into());
            }
        }
        for pixel in self.at {
            if self.features {
                let ground = map.pick(pixel).map(|Ground { place, height_m }| json!({"lon": place.lon_deg, "lat": place.lat_deg, "height_m": height_m}));
                writeln!(
                    out,
                    "{}",
                    json!({"at": pixel, "ground": ground, "features": map.features_at(pixel)?})
                )?;
                continue;
            }
            match map.pick(pixel) {
                // Nine decimals are a tenth of a millimetre, which holds a pixel at zoom 22.
                Some(Ground { place, height_m }) => writeln!(
                    out,
                    "{:.9},{:.9},{}",
                    place.lon_deg,
                    place.lat_deg,
                    super::metres(height_m)
                )?,
                None => writeln!(out, "sky")?,
            }
        }
        Ok(())
    }
}

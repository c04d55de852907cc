use std::io::Write;

use anyhow::Result;
use hypso_map::Ground;

use crate::args::MapArgs;
use crate::camera_args::CameraArgs;
use crate::numbers;
use crate::progress::Progress;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A pixel, from the top left. Each gets a line: `LON,LAT,METRES`, or `sky`
    #[arg(long, required = true, value_name = "X,Y", value_parser = numbers::pair)]
    at: Vec<[f64; 2]>,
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
        for pixel in self.at {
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

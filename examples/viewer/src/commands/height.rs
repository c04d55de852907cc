use std::io::Write;

use anyhow::Result;
use hypso_map::LonLat;

use crate::args::DemArgs;
use crate::numbers;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The places. Each gets a line: metres, or `unknown`
    #[arg(required = true, value_name = "LON,LAT", value_parser = numbers::place)]
    places: Vec<LonLat>,
    #[command(flatten)]
    dem: DemArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let dem = self.dem.open()?;
        let mut out = std::io::BufWriter::new(std::io::stdout());
        for height_m in dem.true_heights_m(&self.places)? {
            writeln!(out, "{}", super::metres(height_m.map(f64::from)))?;
        }
        crate::progress::report_absent_tiles(&dem);
        Ok(out.flush()?)
    }
}

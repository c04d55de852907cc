//! hypso alone, on inputs that the three flights leave out.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use crate::{number, report_of, short};

const FRAMES: u32 = 20;

/// Longitude, latitude, zoom, pitch and bearing, and then the zoom levels that the flight gains.
type Course = [f64; 6];

const VALLEY: Course = [11.4, 47.265, 12.0, 78.0, 0.0, 0.2];
const STREETS: Course = [11.3945, 47.2685, 13.5, 70.0, 0.0, 0.3];
const DIVE: Course = [11.3945, 47.2685, 9.0, 60.0, 0.0, 7.0];
const DOWNTOWN: Course = [-122.412, 37.795, 15.5, 65.0, 110.0, 0.2];

/// Each one's name, its course, and its arguments from the peer's folder.
#[rustfmt::skip]
const INPUTS: [(&str, Course, &str); 14] = [
    ("Relief", VALLEY, "scenes/relief.style.json"),
    ("The same with contours", VALLEY, "scenes/relief.style.json --contours 50"),
    ("The same in the sun, with shadows", VALLEY, "scenes/relief.style.json --time 2026-06-21T19:00:00+02:00"),
    ("Relief at 3840x2160", VALLEY, "scenes/relief.style.json --size 3840x2160"),
    ("Relief on a GeoTIFF", [-122.45, 37.75, 13.0, 70.0, 0.0, 0.2], "--dem ../data/san-francisco/sf-elevation.tif"),
    ("Relief on Mapterhorn's WebP sample", [14.2, 50.91, 12.5, 60.0, 0.0, 0.2],
        "--dem ../data/formats/pmtiles/mapterhorn-bad-schandau-z10-11.pmtiles --encoding terrarium"),
    ("The Liberty style", STREETS, "../data/innsbruck/liberty.json --dem ../data/innsbruck/dem"),
    ("San Francisco from zoom 13", [-122.44, 37.78, 13.0, 60.0, 40.0, 0.3], "scenes/city.style.json"),
    ("Streets at pitch 85", [11.3945, 47.2685, 13.5, 85.0, 0.0, 0.3], "scenes/streets.style.json"),
    ("Streets from zoom 9 to 16", DIVE, "scenes/streets.style.json"),
    ("The same with `--cold`", DIVE, "scenes/streets.style.json --cold"),
    ("Downtown", DOWNTOWN, "scenes/city.style.json"),
    ("The same at night", DOWNTOWN, "scenes/city.style.json --time 2026-09-21T23:00:00-07:00"),
    ("The same by day, with shadows", DOWNTOWN, "scenes/city.style.json --time 2026-09-21T15:30:00-07:00"),
];

/// Flies each, turning half a degree a frame, and prints their table.
pub fn print_table(hypso: &Path, peer: &Path) -> Result<()> {
    println!(
        "\n| input | mean frame, ms | median CPU, ms | first picture, ms | MiB |\n|---|---|---|---|---|"
    );
    let flight = tempfile::NamedTempFile::new()?;
    for (name, [lon, lat, zoom, pitch, bearing, gain], arguments) in INPUTS {
        let frames = (0..FRAMES).map(f64::from).map(|frame| {
            let (zoom, bearing) =
                (zoom + gain * frame / f64::from(FRAMES - 1), bearing + 0.5 * frame);
            json!({"center": [lon, lat], "zoom": zoom, "pitch": pitch, "bearing": bearing})
        });
        std::fs::write(&flight, json!({"frames": Vec::from_iter(frames)}).to_string())?;
        let mut command = Command::new(hypso);
        command.current_dir(peer).arg("fly").args(arguments.split(' '));
        let report = report_of(command.arg("--path").arg(flight.path()))?;
        print!("| {name} |");
        for field in ["/frame_ms/mean", "/cpu_ms/p50", "/first_settled_ms", "/peak_rss_mb"] {
            print!(" {} |", short(number(&report, field)?));
        }
        println!();
    }
    Ok(())
}

//! The cameras that `fly` goes through.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hypso_map::render::camera::Track;
use hypso_map::source::Location;
use hypso_map::{LonLat, Map, Orbit, Style};
use serde::Deserialize;

use crate::args::usage;

const FRAMES_PER_SECOND: u32 = 30;

pub enum Flight {
    Cameras(Vec<Orbit>),
    AlongTrack { track: Track, zoom: f64, pitch_deg: f64, frames: usize },
}

#[derive(Deserialize)]
struct FlightJson {
    frames: Vec<Shot>,
}

#[derive(Deserialize)]
struct Shot {
    center: [f64; 2],
    zoom: f64,
    #[serde(default)]
    pitch: f64,
    #[serde(default)]
    bearing: f64,
    #[serde(default)]
    roll: f64,
}

impl Flight {
    pub fn read(path: &Path) -> Result<Self> {
        read_cameras(path).map(Self::Cameras)
    }

    /// A flight along the map's track, close enough to see it wind.
    pub fn along_track(
        map: &Map,
        zoom: Option<f64>,
        pitch_deg: Option<f64>,
        frames: Option<u32>,
    ) -> Result<Self> {
        let points =
            map.geojson(Style::TRACK_SOURCE).into_iter().flat_map(|data| data.lines().flatten());
        let track = Track::new(points.map(|point| LonLat::from_world(point.truncate())))
            .context("the track has no line to follow")?;
        // Ten kilometres at zoom 14 take 20 s.
        let zoom =
            zoom.unwrap_or((14.0 - 0.5 * (track.length_m() / 10_000.0).log2()).clamp(9.0, 15.5));
        let seconds = (track.length_m() / 500.0 * (zoom - 14.0).exp2()).clamp(5.0, 300.0);
        let frames = frames.unwrap_or(seconds as u32 * FRAMES_PER_SECOND) as usize;
        Ok(Self::AlongTrack { track, zoom, pitch_deg: pitch_deg.unwrap_or(62.0), frames })
    }

    pub fn frames(&self) -> usize {
        match self {
            Self::Cameras(cameras) => cameras.len(),
            Self::AlongTrack { frames, .. } => *frames,
        }
    }

    /// The map's time in a frame. It is the film's and not the wall's, so that runs repeat.
    pub fn time_of(index: usize) -> Duration {
        Duration::from_secs(index as u64) / FRAMES_PER_SECOND
    }

    /// Sets the map up for a frame. Frames come in order, and may start again from 0.
    pub fn go_to(&self, index: usize, map: &mut Map) -> Result<()> {
        map.set_time(Self::time_of(index));
        match self {
            Self::Cameras(cameras) => Ok(map.rig().jump_to(cameras[index])?),
            Self::AlongTrack { track, zoom, pitch_deg, frames } if index == 0 => map
                .rig()
                .follow(track.clone(), *zoom, *pitch_deg, Self::time_of(frames - 1))
                .map_err(usage),
            Self::AlongTrack { .. } => Ok(()),
        }
    }
}

fn read_cameras(path: &Path) -> Result<Vec<Orbit>> {
    let flight: FlightJson = Location::from(path).read_json("a flight")?;
    ensure!(!flight.frames.is_empty(), "{}: it has no frames", path.display());
    let orbit = |(index, shot): (usize, Shot)| {
        let center = LonLat::new(shot.center[0], shot.center[1]);
        let orbit = Orbit {
            center,
            zoom: shot.zoom,
            pitch_deg: shot.pitch,
            bearing_deg: shot.bearing,
            roll_deg: shot.roll,
        };
        orbit.check().map(|()| orbit).with_context(|| format!("{}: frame {index}", path.display()))
    };
    flight.frames.into_iter().enumerate().map(orbit).collect()
}

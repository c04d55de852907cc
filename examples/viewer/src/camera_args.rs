//! The camera on the command line.

use anyhow::Result;
use hypso_map::{LonLat, Map, Orbit, Pose};

use crate::args::usage;
use crate::numbers;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Camera", allow_negative_numbers = true)]
pub struct CameraArgs {
    /// The place in the middle of the picture
    #[arg(long, value_name = "LON,LAT", value_parser = numbers::place)]
    center: Option<LonLat>,
    /// From -2 to 24
    #[arg(long, value_name = "Z", value_parser = numbers::number)]
    pub zoom: Option<f64>,
    /// Degrees from straight down
    #[arg(long, value_name = "P", value_parser = numbers::number)]
    pub pitch: Option<f64>,
    /// Degrees clockwise from north
    #[arg(long, value_name = "B", value_parser = numbers::number)]
    bearing: Option<f64>,
    /// Degrees about the line of sight
    #[arg(long, value_name = "R", value_parser = numbers::number)]
    roll: Option<f64>,
    /// The camera as a pose: where the eye is
    #[arg(long, value_name = "LON,LAT,METRES", value_parser = numbers::point, requires = "look_at", conflicts_with_all = ["center", "zoom", "pitch", "bearing"])]
    eye: Option<(LonLat, Option<f64>)>,
    /// What the eye looks at, by default on the ground
    #[arg(long, value_name = "LON,LAT[,METRES]", value_parser = numbers::point, requires = "eye")]
    look_at: Option<(LonLat, Option<f64>)>,
    /// The vertical field of view, in degrees [default: 36.87]
    #[arg(long, value_name = "DEGREES", value_parser = numbers::number)]
    fov: Option<f64>,
    /// Draw the ground at least this far away
    #[arg(long, value_name = "METRES", value_parser = numbers::number)]
    view_distance: Option<f64>,
}

impl CameraArgs {
    /// Sets what was given, and leaves the rest of the map's default camera.
    pub fn apply(&self, map: &mut Map) -> Result<()> {
        self.fov
            .iter()
            .try_for_each(|&fov| map.rig().adjust(|camera| camera.set_fov_deg(fov)))
            .map_err(usage)?;
        let is_free = [self.zoom, self.pitch, self.bearing] == [None; 3]
            && self.center.is_none()
            && self.eye.is_none();
        if is_free && map.style().camera().is_none() {
            map.frame_track()?;
        }
        match self.eye.zip(self.look_at) {
            Some(((eye, Some(eye_m)), (look_at, look_at_m))) => {
                map.set_pose(Pose {
                    eye,
                    eye_m,
                    look_at,
                    look_at_m,
                    roll_deg: self.roll.unwrap_or(0.0),
                })
                .map_err(usage)?;
            }
            Some(_) => return Err(usage("--eye needs an altitude: LON,LAT,METRES")),
            None => map.jump_to(self.orbit(map)).map_err(usage)?,
        }
        self.view_distance
            .iter()
            .try_for_each(|&metres| map.rig().adjust(|camera| camera.set_view_distance_m(metres)))
            .map_err(usage)
    }

    fn orbit(&self, map: &Map) -> Orbit {
        let mut default = map.camera().orbit();
        // With a centre and a zoom, the rest is as MapLibre would have it.
        if self.center.is_some() && self.zoom.is_some() {
            default = map.style().camera().unwrap_or_default();
        }
        Orbit {
            center: self.center.unwrap_or(default.center),
            zoom: self.zoom.unwrap_or(default.zoom),
            pitch_deg: self.pitch.unwrap_or(default.pitch_deg),
            bearing_deg: self.bearing.unwrap_or(default.bearing_deg),
            roll_deg: self.roll.unwrap_or(default.roll_deg),
        }
    }
}

/// The arguments that give a map's camera to another command.
pub fn describe(map: &mut Map) -> String {
    let (orbit, pose, viewport) = (map.camera().orbit(), map.pose(), map.camera().viewport());
    let place = |place: LonLat| format!("{:.8},{:.8}", place.lon_deg, place.lat_deg);
    // An orbit would put the focus on the ground, which one in the air is not.
    let is_in_the_air = map.pick(viewport.center_px().into()).is_none() && orbit.pitch_deg > 85.0;
    let mut words = if map.rig().is_posed() || is_in_the_air {
        format!(
            "--eye {},{:.2} --look-at {},{:.2}",
            place(pose.eye),
            pose.eye_m,
            place(pose.look_at),
            pose.look_at_m.unwrap_or(0.0)
        )
    } else {
        format!(
            "--center {} --zoom {:.4} --pitch {:.6} --bearing {:.6}",
            place(orbit.center),
            orbit.zoom,
            orbit.pitch_deg,
            orbit.bearing_deg
        )
    };
    let [width, height] =
        viewport.size_px().map(|side| (f64::from(side) / viewport.pixel_ratio()).round());
    words += &format!(" --size {width}x{height}");
    let exaggeration = map.style().terrain().map_or(1.0, |terrain| terrain.exaggeration.into());
    let usual_fov_deg = hypso_map::render::tilecover::Pinhole::DEFAULT_FOV_Y_RAD.to_degrees();
    for (flag, value, usual) in [
        ("roll", orbit.roll_deg, 0.0),
        ("fov", map.camera().fov_deg(), usual_fov_deg),
        ("exaggeration", exaggeration, 1.0),
        ("view-distance", map.camera().view_distance_m(), 0.0),
    ] {
        if value != usual {
            words += &format!(" --{flag} {value:.6}");
        }
    }
    words
}

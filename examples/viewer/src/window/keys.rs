use std::time::Duration;

use anyhow::Result;
use hypso_map::render::drape::LoadMode;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::{Map, Orbit};
use winit::keyboard::{Key, NamedKey};

pub const HELP: &str = "\
drag, arrows\tpan
right-drag, shift + arrows\tturn and pitch
shift + right-drag\tlook around
wheel, pinch, double click, + -\tzoom
N\tface north
0\tfly back to the start
T\tterrain on or off
E, shift + E\tmore or less exaggeration
L\tload mode
B\ttile borders
I\tframe figures
S\tsave a screenshot
C\tprint the camera
H\tthis help
Q, escape\tquit";

const STEP: Duration = Duration::from_millis(250);

/// What a key asks for that is not the map's business.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Say(String),
    ToggleHelp,
    ToggleFigures,
    Screenshot,
    PrintCamera,
    Quit,
}

/// Does what `key` does to the map. `home` is the camera that it opened with.
pub fn press(key: &Key, shift: bool, map: &mut Map, home: Orbit) -> Result<Option<Request>> {
    let orbit = map.camera().orbit();
    let letter = key.to_text().unwrap_or_default().to_lowercase();
    match (key, letter.as_str()) {
        (Key::Named(NamedKey::ArrowLeft), _) => arrow(DVec2::NEG_X, shift, map),
        (Key::Named(NamedKey::ArrowRight), _) => arrow(DVec2::X, shift, map),
        (Key::Named(NamedKey::ArrowUp), _) => arrow(DVec2::NEG_Y, shift, map),
        (Key::Named(NamedKey::ArrowDown), _) => arrow(DVec2::Y, shift, map),
        (_, "+" | "=") => map.zoom_towards(map.camera().viewport().center_px().into(), 1.0),
        (_, "-") => map.zoom_towards(map.camera().viewport().center_px().into(), -1.0),
        (_, "n") => {
            map.rig().ease_to(Orbit { bearing_deg: 0.0, roll_deg: 0.0, ..orbit }, 2 * STEP)?
        }
        (_, "0") => map.rig().fly_to(home, 8 * STEP)?,
        (_, "t") => {
            let flat = !map.switch().is_set_flat();
            map.switch().set_flat(flat);
            return Ok(Some(Request::Say(format!("terrain {}", if flat { "off" } else { "on" }))));
        }
        (_, "e") => {
            let step = if shift { -0.5 } else { 0.5 };
            let exaggeration =
                map.style().terrain().map_or(0.0, |terrain| (terrain.exaggeration + step).max(0.0));
            map.edit_style(|style| style.set_exaggeration(exaggeration))?;
            return Ok(Some(Request::Say(format!("exaggeration {exaggeration}"))));
        }
        (_, "l") => {
            map.load_mode = match map.load_mode {
                LoadMode::Quality => LoadMode::Balanced,
                LoadMode::Balanced => LoadMode::Performance,
                LoadMode::Performance => LoadMode::Quality,
            };
            return Ok(Some(Request::Say(format!("load mode: {:?}", map.load_mode))));
        }
        (_, "b") => map.shows_borders ^= true,
        (_, "i") => return Ok(Some(Request::ToggleFigures)),
        (_, "s") => return Ok(Some(Request::Screenshot)),
        (_, "c") => return Ok(Some(Request::PrintCamera)),
        (Key::Named(NamedKey::F1), _) | (_, "h" | "?") => return Ok(Some(Request::ToggleHelp)),
        (Key::Named(NamedKey::Escape), _) | (_, "q") => return Ok(Some(Request::Quit)),
        _ => {}
    }
    Ok(None)
}

/// Pans a tenth of the picture, or turns. As gestures, these keep up with a key that is held.
fn arrow(direction: DVec2, turns: bool, map: &mut Map) {
    use hypso_map::Gesture::{Pinch, Turn};
    let (center, now) = (map.camera().viewport().center_px(), map.time());
    let pan = Pinch { from: [center; 2], to: [center - 0.2 * center.y * direction; 2] };
    map.rig().steer(
        if turns {
            Turn { bearing_deg: 7.5 * direction.x, pitch_deg: -5.0 * direction.y }
        } else {
            pan
        },
        now,
    );
}

use std::collections::VecDeque;
use std::time::Duration;

use hypso_map::render::Color;
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::{Caption, Corner, Ground, Map};

use super::keys::HELP;

/// How many frames the figures are over.
const FRAMES_TIMED: usize = 60;

/// The texts over the map.
#[derive(Default)]
pub struct Overlay {
    pub shows_help: bool,
    pub shows_figures: bool,
    /// The answer to the last key. The next input clears it.
    pub message: Option<String>,
    /// Why the style's last save could not be used.
    pub style_error: Option<String>,
    frame_times: VecDeque<Duration>,
}

impl Overlay {
    pub fn note_frame(&mut self, time: Duration) {
        self.frame_times.truncate(FRAMES_TIMED - 1);
        self.frame_times.push_front(time);
    }

    pub fn captions(&self, map: &Map, pointer: Option<DVec2>) -> Vec<Caption> {
        let viewport = map.camera().viewport();
        let caption = |text: &str, corner| Caption::new(text, corner, viewport);
        let under_pointer =
            pointer.and_then(|pixel| map.pick(pixel.into())).map(|Ground { place, height_m }| {
                let height = height_m.map(|height_m| format!("   {height_m:.0} m"));
                format!("{:.6}, {:.6}{}", place.lon_deg, place.lat_deg, height.unwrap_or_default())
            });
        let fault =
            self.style_error.clone().or_else(|| map.failures().first().map(ToString::to_string));
        let notice = match (self.shows_help, fault) {
            (true, _) => caption(HELP, Corner::TopLeft),
            (_, Some(fault)) => Caption {
                ink: Color::WHITE,
                paper: Color::hex(0xb3261e),
                ..caption(&fault, Corner::TopLeft)
            },
            _ => caption(self.message.as_deref().unwrap_or("H for help"), Corner::TopLeft),
        };
        let figures = if self.shows_figures { self.figures(map) } else { String::new() };
        vec![
            Caption::attribution(&map.attribution(), viewport),
            caption(&under_pointer.unwrap_or_default(), Corner::BottomLeft),
            caption(&figures, Corner::TopRight),
            notice,
        ]
    }

    fn figures(&self, map: &Map) -> String {
        let mut times =
            Vec::from_iter(self.frame_times.iter().map(|time| time.as_secs_f64() * 1e3));
        times.sort_by(f64::total_cmp);
        let [median, worst] =
            [times.get(times.len() / 2), times.last()].map(|time| time.copied().unwrap_or(0.0));
        let (stats, orbit) = (map.stats(), map.camera().orbit());
        format!(
            "frame\t{median:.1} ms, worst {worst:.1}\ndraws\t{}\ntriangles\t{}\nleaves\t{}\nbakes\t{}\nqueue\t{} tiles\ncaches\t{} MB\nzoom\t{:.2}\npitch\t{:.0}°",
            stats.draws,
            stats.triangles,
            stats.leaves,
            stats.bakes,
            map.load_counts().outstanding,
            map.cache_bytes() / 1_000_000,
            orbit.zoom,
            orbit.pitch_deg,
        )
    }
}

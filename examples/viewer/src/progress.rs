//! What goes to standard error while a command works.

use std::time::{Duration, Instant};

use hypso_map::source::{Dem, LoadCounts};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// A bar that appears on a terminal once the work has taken a while, and leaves no trace.
pub struct Progress {
    bar: ProgressBar,
    hidden_since: Option<Instant>,
}

impl Progress {
    pub fn new(what: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")
            .expect("the template is valid");
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_message(what)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, hidden_since: Some(Instant::now()) }
    }

    pub fn set(&mut self, done: usize, total: usize) {
        if self.hidden_since.take_if(|since| since.elapsed() > PATIENCE).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }

    /// The callback for loading a map's tiles.
    pub fn of_tiles() -> impl FnMut(LoadCounts) {
        let mut progress = Self::new("loading tiles");
        move |counts| progress.set(counts.finished, counts.finished + counts.outstanding)
    }
}

/// Says what the style asks for that is not drawn, and which elevation tiles do not exist.
pub fn report_gaps(map: &hypso_map::Map) {
    map.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    map.dems().iter().for_each(report_absent_tiles);
}

/// Says which elevation tiles do not exist. Sparse pyramids are common, so it is no error.
pub fn report_absent_tiles(dem: &Dem) {
    let absent = dem.absent_tiles();
    let Some(&first) = absent.first().filter(|_| !dem.source().is_resampled()) else { return };
    let others =
        if absent.len() > 1 { format!(", like {} more", absent.len() - 1) } else { String::new() };
    let outcome = if dem.decodes().0 > 0 {
        "coarser tiles stand in where there are any"
    } else {
        "no elevation is known there"
    };
    eprintln!("note: {} is missing{others}; {outcome}", dem.source().name_of(first));
}

use anyhow::{Result, anyhow};
use winit::event_loop::EventLoop;

use crate::args::MapArgs;
use crate::camera_args::CameraArgs;
use crate::window::App;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print a line to standard error for each frame that is drawn
    #[arg(long)]
    log_frames: bool,
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    camera: CameraArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let event_loop = EventLoop::with_user_event().build().map_err(|cause| {
            // winit puts its own source line before the cause.
            let cause = cause
                .to_string()
                .split_once(".rs:")
                .and_then(|(_, rest)| Some(rest.split_once(": ")?.1.to_owned()))
                .unwrap_or(cause.to_string());
            anyhow!(
                "no display was found ({cause}). To draw to a file, use `hypso render --out FILE`"
            )
        })?;
        let mut map = self.map.open()?;
        self.camera.apply(&mut map)?;
        crate::progress::report_gaps(&map);
        let mut app = App::new(map, self.map, self.log_frames, &event_loop);
        event_loop.run_app(&mut app)?;
        app.outcome()
    }
}

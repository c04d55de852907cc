//! The real window, on a virtual display that each test starts for itself.
#![cfg(target_os = "linux")]

mod common;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use common::*;
use serde_json::json;

/// How long to wait for something that must happen.
const PATIENCE: Duration = Duration::from_secs(60);

/// Ends its process when the test does.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop {
    viewer: Process,
    _server: Process,
    display: String,
    window: String,
    out: Receiver<String>,
    err: Receiver<String>,
    folder: tempfile::TempDir,
}

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    receiver
}

fn style(color: &str) -> String {
    let dem =
        json!({"type": "raster-dem", "tiles": ["dem.png"], "encoding": "terrarium", "maxzoom": 10});
    let layers =
        json!([{"id": "land", "type": "background", "paint": {"background-color": color}}]);
    json!({"version": 8, "sources": {"dem": dem}, "terrain": {"source": "dem"}, "layers": layers})
        .to_string()
}

impl Desktop {
    /// A red plateau at 1,024 m.
    fn open(camera: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        image::RgbImage::from_pixel(4, 4, [132, 0, 0].into())
            .save(folder.path().join("dem.png"))
            .unwrap();
        std::fs::write(folder.path().join("style.json"), style("red")).unwrap();
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Process(server.expect("Xvfb is installed"));
        let display = format!(
            ":{}",
            lines_of(server.0.stdout.take().unwrap()).recv_timeout(PATIENCE).unwrap()
        );

        let mut command = command(
            folder.path(),
            &format!("view style.json --log-frames --size 400x300 {camera}"),
        );
        command
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", "1");
        let mut viewer =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let (out, err) =
            (lines_of(viewer.0.stdout.take().unwrap()), lines_of(viewer.0.stderr.take().unwrap()));
        let mut desktop =
            Self { viewer, _server: server, display, window: String::new(), out, err, folder };
        desktop.await_line("frame:");
        desktop.window = desktop.xdotool("search --name hypso").trim().to_owned();
        desktop.xdotool(&format!("windowfocus --sync {} mousemove 200 150", desktop.window));
        desktop.await_idle();
        desktop
    }

    fn xdotool(&self, line: &str) -> String {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.display).args(line.split(' '));
        run(command).ok()
    }

    fn await_line(&self, words: &str) {
        while !self
            .err
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| panic!("no line has `{words}`"))
            .contains(words)
        {}
    }

    /// Waits for a whole second with no frame, which an idle window must come to.
    fn await_idle(&self) {
        let frames = std::iter::from_fn(|| self.err.recv_timeout(Duration::from_secs(1)).ok());
        assert!(frames.take(5_000).count() < 5_000, "the window never stops drawing");
    }

    /// The longitude, latitude, zoom, pitch, bearing, width and height after `input`.
    fn camera_after(&self, input: &str) -> Vec<f64> {
        self.xdotool(input);
        self.await_line("frame:");
        self.await_idle();
        self.xdotool("key c");
        numbers(&self.out.recv_timeout(PATIENCE).unwrap().replace([' ', 'x'], ","))
    }

    fn screenshot(&self, name: &str) -> [u8; 3] {
        self.await_idle();
        self.xdotool("key s");
        self.await_line("saved");
        image::open(self.folder.path().join(name)).unwrap().into_rgb8()[(200, 200)].0
    }
}

#[test]
fn the_window_drags_zooms_turns_resizes_idles_and_quits() {
    let mut desktop = Desktop::open("--center 10,0 --zoom 12 --pitch 30");
    let near = |value: f64, expected: f64, tolerance: f64| {
        assert!((value - expected).abs() <= tolerance, "{value} is not {expected}")
    };
    // The pause before the release leaves nothing to glide on.
    let dragged =
        desktop.camera_after("mousedown 1 mousemove 150 150 mousemove 100 150 sleep 0.8 mouseup 1");
    near(dragged[0], 10.0 + 100.0 * 360.0 / 512.0 / 4096.0, 1e-5);
    near(desktop.camera_after("mousemove 200 150 click 4")[2], 12.5, 0.21);
    let before = desktop.camera_after("mousedown 3 mousemove 300 110 mouseup 3");
    near(before[3], 40.0, 1e-3);
    near(before[4], 30.0, 1e-3);
    near(desktop.camera_after("click --repeat 2 --delay 30 1")[2], before[2] + 1.0, 1e-3);
    assert_eq!(
        desktop.camera_after(&format!("windowsize {} 500 350", desktop.window))[5..],
        [500.0, 350.0]
    );

    desktop.xdotool("key t");
    desktop.await_line("Flat");
    desktop.xdotool("key q");
    assert!(desktop.viewer.0.wait().unwrap().success());
}

#[test]
fn a_saved_style_reloads_and_a_broken_one_is_reported_and_not_used() {
    let desktop = Desktop::open("--center 10,0 --zoom 12 --pitch 30");
    let save = |text: &str| std::fs::write(desktop.folder.path().join("style.json"), text).unwrap();
    assert_eq!(desktop.screenshot("hypso-001.png"), [255, 0, 0]);
    desktop.await_idle();
    save(&style("blue"));
    desktop.await_line("frame:");
    assert_eq!(desktop.screenshot("hypso-002.png"), [0, 0, 255]);
    save(&style("no colour"));
    desktop.await_line("layer `land`: `background-color`");
    assert_eq!(desktop.screenshot("hypso-003.png"), [0, 0, 255]);
}

#[test]
fn with_no_display_it_points_to_render() {
    let mut command = command(std::path::Path::new("."), "view");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    run(command).fails(1, &["no display", "hypso render"]);
}

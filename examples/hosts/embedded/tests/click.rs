//! The application in a real window, on a virtual display.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

#[test]
fn the_boat_sails_to_the_lakes_middle_and_a_click_names_it() {
    // With `-terminate`, the display ends with the application.
    let mut xvfb = Command::new("Xvfb")
        .args(["-displayfd", "1", "-terminate", "-screen", "0", "800x600x24"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let display = format!(
        ":{}",
        BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let on_display = |line: &[&str]| {
        Command::new("timeout")
            .arg("120")
            .args(line)
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut app = on_display(&[env!("CARGO_BIN_EXE_embedded-map")]);
    let mut lines = BufReader::new(app.stdout.take().unwrap()).lines().map_while(Result::ok);

    let pixel = lines.find_map(|line| line.strip_prefix("moored at ").map(str::to_owned)).unwrap();
    let (x, y) = pixel.split_once(' ').unwrap();
    on_display(&["xdotool", "mousemove", x, y, "click", "1"]).wait().unwrap();
    let clicked = lines.find(|line| line.starts_with("clicked"));

    // `timeout` passes this signal on.
    Command::new("sh").args(["-c", &format!("kill {}", app.id())]).status().unwrap();
    app.wait().and(xvfb.wait()).unwrap();
    let clicked = clicked.unwrap();
    assert!(clicked.contains(r#"boat {"name":"Swift"} over "#), "{clicked}");
}

//! Runs hypso and MapLibre GL JS in turn, and prints the table of ratios. `benches/compare` starts it.

mod inputs;
mod kernels;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const SCENES: [&str; 3] = ["relief", "streets", "city"];

/// A figure of a flight: its name, where each engine reports it, and the ratio aimed at.
const FIGURES: [(&str, &str, &str, f64); 7] = [
    ("mean frame, ms", "/frame_ms/mean", "/frame_ms/mean", 10.0),
    ("p95 frame, ms", "/frame_ms/p95", "/frame_ms/p95", 10.0),
    ("p99 frame, ms", "/frame_ms/p99", "/frame_ms/p99", 10.0),
    ("median frame, ms", "/frame_ms/p50", "/frame_ms/p50", 5.0),
    ("median CPU, ms", "/cpu_ms/p50", "/cpu_ms/p50", 10.0),
    ("first settled picture, ms", "/first_settled_ms", "/cold/load_then_draw_ms", 10.0),
    ("memory, MiB", "/peak_rss_mb", "/memory_mib/final_pss_over_blank", 3.0),
];

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let peer = PathBuf::from(
        arguments.next().context("usage: compare PEER_FOLDER [SCENE | kernels | inputs]...")?,
    );
    let chosen = Vec::from_iter(arguments);
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);

    println!("| work | hypso | MapLibre | ratio | target |\n|---|---|---|---|---|");
    let (hypso, mut notes) = (std::env::current_exe()?.with_file_name("hypso"), Vec::new());
    for scene in SCENES.into_iter().filter(|scene| is_chosen(scene)) {
        notes.push(compare_flight(&hypso, &peer, scene)?);
    }
    if is_chosen("kernels") {
        kernels::compare(&peer)?;
    }
    println!(
        "\n| flight | median draws | frames with a hole | DEM loads; tiles | from cold: DEM loads; tiles drawn | mean difference from settled, of 255; worst frame |\n|---|---|---|---|---|---|"
    );
    println!("{}", notes.join("\n"));
    if is_chosen("inputs") {
        inputs::print_table(&hypso, &peer)?;
    }
    Ok(())
}

/// Prints a flight's rows, and returns its row of counts.
fn compare_flight(hypso: &Path, peer: &Path, scene: &str) -> Result<String> {
    let [style, path] =
        ["style", "flight"].map(|kind| peer.join(format!("scenes/{scene}.{kind}.json")));
    let fly = |program: &Path, more: &[&str]| {
        report_of(Command::new(program).arg("fly").arg(&style).arg("--path").arg(&path).args(more))
    };

    // hypso runs before and after, so that a machine that drifts favours neither.
    let before = fly(hypso, &[])?;
    let mut theirs = fly(&peer.join("run"), &["--no-anisotropy"])?;
    theirs["cold"] = fly(&peer.join("run"), &["--no-anisotropy", "--cold"])?;
    let after = fly(hypso, &[])?;
    for (name, our_field, their_field, target) in FIGURES {
        let ours = number(&before, our_field)?.midpoint(number(&after, our_field)?);
        print_row(&format!("{scene}: {name}"), ours, number(&theirs, their_field)?, target);
    }

    let frames = tempfile::tempdir()?;
    let folder = frames.path().to_str().context("the temporary folder's name is not UTF-8")?;
    fly(hypso, &["--frames-out", folder])?;
    let differences = differences_from_settled(&style, &path, frames.path())?;
    let [loads, drawn] = kernels::cold_dem_counts(&style, &path)?;
    Ok(format!(
        "| {scene} | {} | {} | {}; {} | {loads}; {drawn} | {:.1}; {:.1} |",
        after["draws"]["p50"],
        after["hole_frames"],
        after["dem_loads"],
        after["dem_distinct"],
        differences.iter().sum::<f64>() / differences.len() as f64,
        differences.iter().copied().fold(0.0, f64::max),
    ))
}

/// For every fifth frame in `frames`, the mean difference of a channel from the picture at rest.
fn differences_from_settled(style: &Path, flight: &Path, frames: &Path) -> Result<Vec<f64>> {
    let mut map = kernels::open_map(style)?;
    let mut offscreen =
        hypso_map::Offscreen::new(hypso_map::Device::headless()?, hypso_map::Quality::Interactive);
    let orbits = kernels::orbits(flight)?.into_iter().enumerate().skip(4).step_by(5);
    orbits
        .map(|(index, orbit)| {
            map.jump_to(orbit)?;
            offscreen.settle(&mut map, |_| {})?;
            let moving = image::open(frames.join(format!("{index:04}.png")))?.into_rgb8();
            let settled = image::DynamicImage::from(offscreen.picture()?).into_rgb8();
            let sum: f64 =
                moving.iter().zip(settled.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
            Ok(sum / settled.len() as f64)
        })
        .collect()
}

fn report_of(command: &mut Command) -> Result<Value> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn number(report: &Value, field: &str) -> Result<f64> {
    report.pointer(field).and_then(Value::as_f64).with_context(|| format!("no {field} in {report}"))
}

/// To three figures, or whole.
fn short(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

fn print_row(work: &str, ours: f64, theirs: f64, target: f64) {
    let verdict = if theirs / ours >= target { "" } else { ", missed" };
    println!(
        "| {work} | {} | {} | {} | {}{verdict} |",
        short(ours),
        short(theirs),
        short(theirs / ours),
        (target * 100.0).round() / 100.0
    );
}

//! A profile as a picture.

use anyhow::Result;
use hypso_map::render::Color;
use hypso_map::render::elevation::Profile;
use hypso_map::{Caption, Corner, Viewport};
use image::{Pixel, Rgba, RgbaImage};

use crate::args::usage;

/// The room left of, over, right of and under the plot.
const MARGINS_PX: [f64; 4] = [72.0, 44.0, 32.0, 34.0];

const GRID: [u8; 3] = [222, 226, 230];
const GROUND: [u8; 3] = [124, 168, 108];
const LINE: [u8; 3] = [45, 92, 50];

/// Round numbers from `low` to `high`, at most `most` steps apart.
fn ticks(low: f64, high: f64, most: f64) -> impl Iterator<Item = f64> {
    let least_step = ((high - low) / most.max(1.0)).max(1.0);
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|digit| digit * 10_f64.powf(least_step.log10().floor()))
        .into_iter()
        .find(|&step| step >= least_step);
    let step = step.unwrap_or(least_step);
    ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(move |index| index as f64 * step)
}

pub fn profile(profile: &Profile, title: &str, [width, height]: [u32; 2]) -> Result<RgbaImage> {
    if !(200..=8192).contains(&width) || !(120..=8192).contains(&height) {
        return Err(usage("a plot's --size is from 200x120 to 8192x8192"));
    }
    let (mut picture, viewport) =
        (RgbaImage::from_pixel(width, height, Rgba([255; 4])), Viewport::new(width, height, 1.0)?);
    let [left, top, right, bottom] = [
        MARGINS_PX[0],
        MARGINS_PX[1],
        f64::from(width) - MARGINS_PX[2],
        f64::from(height) - MARGINS_PX[3],
    ];
    let known_m = || profile.points.iter().filter_map(|point| point.height_m.map(f64::from));
    let [low_m, high_m] = [f64::min, f64::max].map(|pick| known_m().reduce(pick).unwrap_or(0.0));
    let (room_m, length_m) = (0.1 * (high_m - low_m).max(20.0), profile.length_m().max(1.0));
    let y_of = |height_m: f64| {
        bottom - (height_m - low_m + room_m) / (high_m - low_m + 2.0 * room_m) * (bottom - top)
    };
    let x_of = |distance_m: f64| left + distance_m / length_m * (right - left);

    // `align` is the share of the text that lies left of `x`.
    let write = |picture: &mut RgbaImage, text: &str, x: f64, y: f64, align: f64| {
        let panel =
            Caption { paper: Color::WHITE, ..Caption::new(text, Corner::TopLeft, viewport) }
                .picture();
        image::imageops::replace(
            picture,
            &panel,
            (x - align * f64::from(panel.width())) as i64,
            y as i64 - 9,
        );
    };
    write(&mut picture, title, 10.0, 16.0, 0.0);
    for height_m in ticks(low_m - room_m, high_m + room_m, (bottom - top) / 45.0) {
        (left as u32..right as u32).for_each(|x| {
            paint(
                &mut picture,
                x,
                [y_of(height_m).round(), y_of(height_m).round() + 1.0],
                GRID,
                1.0,
            )
        });
        write(&mut picture, &format!("{height_m} m"), left, y_of(height_m), 1.0);
    }
    for distance_m in ticks(0.0, length_m, (right - left) / 90.0) {
        paint(&mut picture, x_of(distance_m) as u32, [top, bottom + 4.0], GRID, 1.0);
        write(
            &mut picture,
            &format!("{} km", distance_m / 1e3),
            x_of(distance_m),
            bottom + 16.0,
            0.5,
        );
    }

    // The highest and lowest that the line gets in each column.
    let mut spans = vec![[f64::MAX, f64::MIN]; width as usize];
    for [from, to] in profile.points.array_windows().filter(|[_, to]| !to.starts_line) {
        let (Some(from_m), Some(to_m)) = (from.height_m, to.height_m) else { continue };
        let (start, end) = (x_of(from.distance_m), x_of(to.distance_m));
        let y_at = |x: f64| {
            y_of(
                f64::from(from_m)
                    + f64::from(to_m - from_m) * ((x - start) / (end - start)).clamp(0.0, 1.0),
            )
        };
        for (x, span) in spans.iter_mut().enumerate().take(end as usize + 1).skip(start as usize) {
            *span = [x, x + 1]
                .map(|x| y_at(x as f64))
                .into_iter()
                .fold(*span, |[least, most], y| [least.min(y), most.max(y)]);
        }
    }
    for (x, [least, most]) in (0..).zip(spans).filter(|(_, [least, most])| least <= most) {
        paint(&mut picture, x, [most, bottom], GROUND, 0.55);
        paint(&mut picture, x, [least - 0.9, most + 0.9], LINE, 1.0);
    }
    Ok(picture)
}

/// Paints part of a column, with smooth ends.
fn paint(
    picture: &mut RgbaImage,
    x: u32,
    [top, bottom]: [f64; 2],
    [red, green, blue]: [u8; 3],
    opacity: f64,
) {
    for y in top as u32..(bottom.ceil() as u32).min(picture.height()) {
        let coverage = bottom.min(f64::from(y + 1)) - top.max(y.into());
        picture[(x, y)].blend(&Rgba([red, green, blue, (255.0 * opacity * coverage) as u8]));
        picture[(x, y)][3] = u8::MAX;
    }
}

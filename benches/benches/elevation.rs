//! Decoding, height queries and rays.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use hypso_benches::{SIZES_PX, Settled, grid, home, scatter};
use hypso_elevation::{Encoding, Grid, Sunrays};
use hypso_render::tilecover::glam::DVec2;
use image::{ImageFormat, RgbImage};

fn decode(criterion: &mut Criterion) {
    for side in [512, 2048] {
        let codes = grid(home(12), side)
            .heights_m()
            .iter()
            .map(|m| (m * 10.0) as u32 + 100_000)
            .collect::<Vec<_>>();
        let pixels = codes.iter().flat_map(|code| code.to_be_bytes().into_iter().skip(1));
        let image = RgbImage::from_raw(side, side, pixels.collect()).unwrap();
        let mut group = criterion.benchmark_group(format!("decode {side}"));
        group.bench_function("pixels", |b| {
            b.iter(|| Grid::from_pixels(&image, side, Encoding::Mapbox))
        });
        for (name, format) in [("png", ImageFormat::Png), ("webp", ImageFormat::WebP)] {
            let mut file = std::io::Cursor::new(Vec::new());
            image.write_to(&mut file, format).unwrap();
            group.bench_function(name, |b| {
                b.iter(|| Grid::decode(file.get_ref(), Encoding::Mapbox))
            });
            group.bench_function(format!("{name} image alone"), |b| {
                b.iter(|| image::load_from_memory(file.get_ref()))
            });
        }
    }
}

fn queries(criterion: &mut Criterion) {
    for size_px @ [width_px, height_px] in SIZES_PX {
        let settled = Settled::new(size_px);
        let (snapshot, surface, view) = (
            settled.store.snapshot(),
            settled.planner.last_plan().surface(),
            settled.camera.view(),
        );
        let patches = Vec::from_iter(surface.patches());
        let points =
            scatter().zip(patches.iter().cycle()).map(|(uv, patch)| patch.tile().id.to_world(uv));
        let points = Vec::from_iter(points.take(4096));
        let rays: Vec<_> =
            scatter().take(4096).map(|uv| view.ray(uv * view.pinhole().size_px)).collect();
        let (mut points, mut rays) = (points.iter().copied().cycle(), rays.iter().copied().cycle());
        let (mut point, mut ray) =
            (|| black_box(points.next().unwrap()), || black_box(rays.next().unwrap()));
        let (mut sampler, far_m) = (snapshot.sampler(), view.pinhole().far_m);

        let mut group = criterion.benchmark_group(format!("{width_px}x{height_px}"));
        group.bench_function("height/true", |b| b.iter(|| snapshot.true_height_m(point())));
        let mut along =
            (0..4096).map(|step| home(12).to_world(DVec2::splat(f64::from(step) / 4096.0))).cycle();
        group.bench_function("height/true, in a run", |b| {
            b.iter(|| sampler.true_height_m(along.next()?))
        });
        group.bench_function("height/drawn", |b| b.iter(|| surface.drawn_height_m(point())));
        group.bench_function("ray/true", |b| b.iter(|| snapshot.cast_ray(ray(), far_m)));
        group.bench_function("ray/drawn", |b| b.iter(|| surface.cast_ray(ray(), far_m)));
    }
}

/// The low sun's shadows are ten times as long.
fn shadows(criterion: &mut Criterion) {
    let snapshot = Settled::new(SIZES_PX[0]).store.snapshot();
    for (name, slope) in [("high", 1.0), ("low", 0.1)] {
        let rays =
            Sunrays { towards_sun: [0.6, -0.8, slope].into(), exaggeration: 1.0, fill_m: None };
        let casters = snapshot.casters(home(13), rays, |_, _| {});
        criterion.bench_function(&format!("shadows/one page, {name} sun"), |b| {
            b.iter(|| casters.shadows())
        });
    }
}

criterion_group!(benches, decode, queries, shadows);
criterion_main!(benches);

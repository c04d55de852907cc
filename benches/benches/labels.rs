//! Placing labels, with and without the cost of finding out what the terrain hides.
#![allow(missing_docs)]

use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hypso_benches::{Settled, scatter};
use hypso_render::labels::{Label, LabelSet, Part, Placer, Scene, Terrain};
use hypso_render::tilecover::glam::DVec2;

/// As many as a pitched view has tiles.
const SETS: usize = 20;

fn place(criterion: &mut Criterion) {
    let settled = Settled::new(1280, 720);
    let (camera, surface) = (&settled.camera, settled.planner.last_plan().surface());
    // On ground that is in the picture, so that the distance cut saves little.
    let pixels = scatter().map(|uv| uv * DVec2::new(1280.0, 720.0));
    let anchors = pixels
        .filter_map(|pixel| camera.unproject(pixel, |ray, max_t| surface.cast_ray(ray, max_t)));
    let anchors = Vec::from_iter(anchors.take(50_000));
    for count in [5_000, 50_000] {
        let label = |key: usize| {
            let half_px = 20.0 + (key % 41) as f32;
            let label = Label::new(
                key as u64,
                anchors[key].truncate(),
                Part::boxed([-half_px, -8.0], [half_px, 8.0]),
            );
            (Label { order: key as u64, ..label }, ())
        };
        let set = |first: usize| {
            Arc::new(LabelSet::new((first..count).step_by(SETS).map(label).collect())).into()
        };
        let mut scene =
            Scene::new(camera.view(), camera.distance_m(), (0..SETS).map(set).collect());
        let mut group = criterion.benchmark_group(format!("labels/{count}"));
        group.throughput(Throughput::Elements(count as u64));
        for (name, occludes) in [("placement", false), ("placement and occlusion", true)] {
            let mut terrain = Terrain {
                ground_m: |world, _: &Label| surface.drawn_height_m(world),
                is_hidden: |ray, _: &Label| occludes && surface.cast_ray(ray, 1.0).is_some(),
            };
            let mut placer = Placer::default();
            group.bench_function(name, |b| {
                b.iter(|| {
                    // Any change of the scene makes it place everything again.
                    scene.focus_depth_m = scene.focus_depth_m.next_up();
                    placer.settle(&scene, &mut terrain);
                    placer.shown().count()
                });
            });
        }
    }
}

criterion_group!(benches, place);
criterion_main!(benches);

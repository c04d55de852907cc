//! Placing labels, with and without the cost of finding out what the terrain hides.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hypso_benches::{SIZES_PX, Settled, label_view};
use hypso_render::labels::{Label, Placer, Terrain};

fn place(criterion: &mut Criterion) {
    let settled = Settled::new(SIZES_PX[0]);
    let (camera, surface) = (&settled.camera, settled.planner.last_plan().surface());
    for count in [5_000, 50_000] {
        let mut scene = label_view(camera, surface, count);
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

//! The cover, the queue, the camera, and a whole frame's plan.
#![allow(missing_docs)]

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use hypso_benches::{CENTER, SIZES_PX, Settled, scatter};
use hypso_render::camera::{Gesture, Orbit, Rig, Track};
use hypso_render::prefetch::Queue;
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{Cover, HeightRange, Lod, LonLat, Priority, TileId};

fn cover(criterion: &mut Criterion) {
    for size_px @ [width_px, height_px] in SIZES_PX {
        let mut settled = Settled::new(size_px);
        let mut turn = || {
            let orbit = settled.camera.orbit();
            settled
                .camera
                .set_orbit(Orbit { bearing_deg: (orbit.bearing_deg + 0.5) % 4.0, ..orbit })
                .unwrap();
            settled.camera.view()
        };
        let (mut cover, lod) = (Cover::default(), Lod { max_leaves: 4096, ..Lod::default() });
        let mut walk = || {
            cover.walk(&turn(), &lod, |_| HeightRange::new(1_000.0, 1_200.0));
            cover.leaves().len()
        };
        criterion.bench_function(&format!("cover/{} leaves", walk()), |b| b.iter(&mut walk));
        criterion.bench_function(&format!("plan/{width_px}x{height_px}"), |b| {
            b.iter(|| settled.plan_frame())
        });
    }
}

fn queue(criterion: &mut Criterion) {
    for count in [25, 250] {
        let tiles = scatter().filter_map(|uv| TileId::at(CENTER.to_world() + 0.01 * uv, 14));
        let wanted: Vec<_> = tiles
            .zip([Priority::Own, Priority::Edge, Priority::Corner].into_iter().cycle())
            .take(count)
            .collect();
        let mut queue = Queue::default();
        queue.set_focus(CENTER.to_world());
        criterion.bench_function(&format!("queue/renew {count} and take one"), |b| {
            b.iter(|| {
                queue.set_wanted(wanted.iter().copied());
                queue.pop(Duration::ZERO).inspect(|&tile| queue.finish(tile))
            });
        });
    }
}

fn drag(criterion: &mut Criterion) {
    for size_px @ [width_px, height_px] in SIZES_PX {
        let Settled { camera, scene, store, mut planner } = Settled::new(size_px);
        let grabbed = DVec2::new(0.5, 0.7) * DVec2::from(size_px.map(f64::from));
        let (mut rig, dems, mut now) = (Rig::new(camera), [store.snapshot()], Duration::ZERO);
        rig.steer(Gesture::Grab(grabbed), now);
        let mut pixels = [grabbed + 10.0, grabbed].into_iter().cycle();
        criterion.bench_function(
            &format!("camera/one step of a drag at {width_px}x{height_px}"),
            |b| {
                b.iter(|| {
                    now += Duration::from_millis(16);
                    rig.steer(Gesture::DragTo(pixels.next().unwrap()), now);
                    rig.update(now, &mut planner.ground(&scene, &dems)).clearance_m()
                });
            },
        );
    }
}

fn track(criterion: &mut Criterion) {
    for count in [10_000, 100_000] {
        let along = |i: u32| f64::from(i) / f64::from(count);
        let points = Vec::from_iter(
            (0..count).map(|i| LonLat::new(11.0 + along(i), 47.0 + (9.0 * along(i)).sin())),
        );
        criterion.bench_function(&format!("camera/a track of {count} points"), |b| {
            b.iter(|| Track::new(points.clone()))
        });
    }
}

criterion_group!(benches, cover, queue, drag, track);
criterion_main!(benches);

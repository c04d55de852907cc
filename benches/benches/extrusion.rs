//! Anchoring and meshing a tile of buildings, and standing them on the ground.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use hypso_benches::{home, scatter};
use hypso_render::extrusion::{Buildings, Footprint, Piece, SpanKind, Spans};
use hypso_render::tilecover::glam::Vec2;

fn buildings(criterion: &mut Criterion) {
    for count in [3_500, 35_000] {
        // They cover the same share of the tile, and do not overlap.
        let radius = 0.25 / (count as f32).sqrt();
        let ring = |center: Vec2| {
            (0..8).map(|corner| center + radius * Vec2::from_angle(0.785 * corner as f32)).collect()
        };
        let footprints = Vec::from_iter(
            scatter().take(count).map(|uv| Footprint::new(vec![ring(uv.as_vec2())])),
        );
        criterion.bench_function(&format!("buildings/{count}/anchor and mesh"), |b| {
            b.iter(|| Buildings::new(home(14), footprints.clone()))
        });
        let buildings = Buildings::new(home(14), footprints);
        let ground = buildings.ground(|_| Some(600.0), |_| Some(600.0));
        criterion.bench_function(&format!("buildings/{count}/stand"), |b| {
            b.iter(|| buildings.stances(&ground, 1.0, |_| Some([0.0, 12.0])))
        });
    }
}

fn spans(criterion: &mut Criterion) {
    for count in [200, 2_000] {
        let reach = 0.28 / (count as f64).sqrt();
        let line = |uv| [uv, uv + reach].map(|uv| home(14).to_world(uv));
        let pieces = || {
            scatter()
                .take(count)
                .flat_map(|uv| Piece::cut(SpanKind::Bridge, &line(uv), home(14), 14, 0))
        };
        criterion.bench_function(&format!("spans/{count}/chain and lift"), |b| {
            b.iter(|| Spans::new(pieces().collect()).decks(|_, _| Some(600.0)))
        });
    }
}

criterion_group!(benches, buildings, spans);
criterion_main!(benches);

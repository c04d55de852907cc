//! Choosing the pages to bake.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use hypso_benches::{CENTER, home};
use hypso_render::drape::{Content, PageCache};
use hypso_render::tilecover::TileId;

fn pages(criterion: &mut Criterion) {
    for (columns, rows) in [(8_u32, 6), (24, 20)] {
        let corner = home(14);
        let leaves_from = |west: u32| {
            let tile =
                |i| TileId::new(14, corner.x() + west + i % columns, corner.y() + i / columns);
            Vec::from_iter((0..columns * rows).filter_map(tile))
        };
        let views = Vec::from_iter((0..64).map(leaves_from));
        let (mut cache, mut views) = (PageCache::new(2 * views[0].len()), views.iter().cycle());
        criterion.bench_function(&format!("pages/pan over {} leaves", columns * rows), |b| {
            let content = |_| Content::Complete { fingerprint: 1 };
            b.iter(|| {
                cache.plan(views.next().unwrap(), CENTER.to_world(), 32, content).jobs().len()
            })
        });
    }
}

criterion_group!(benches, pages);
criterion_main!(benches);

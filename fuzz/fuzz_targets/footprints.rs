//! Footprints as buildings, and lines as bridges.
#![no_main]

use hypso_render::extrusion::{Buildings, Footprint, Piece, SpanKind, Spans};
use hypso_render::tilecover::glam::Vec2;
use hypso_render::tilecover::{HeightRange, Ray, TileId};

libfuzzer_sys::fuzz_target!(|input: ([f32; 5], Vec<(Option<bool>, Vec<Vec<[i8; 2]>>)>)| {
    let ([odd, ground_m, exaggeration, base_m, height_m], shapes) = input;
    let tile = TileId::new(14, 9, 9).unwrap();
    // On a coarse lattice, corners and edges often coincide.
    let point = |&at: &[i8; 2]| {
        Vec2::from(at.map(|step| if step == i8::MIN { odd } else { f32::from(step) / 64.0 }))
    };
    let footprints = Vec::from_iter(shapes.iter().map(|(id, rings)| Footprint {
        building_id: id.map(u64::from),
        ..Footprint::new(rings.iter().map(|ring| ring.iter().map(point).collect()).collect())
    }));

    let lines = footprints.iter().flat_map(|footprint| &footprint.rings);
    let pieces = lines.flat_map(|line| {
        Piece::cut(
            SpanKind::Bridge,
            &Vec::from_iter(line.iter().map(|at| tile.to_world(at.as_dvec2()))),
            tile,
            14,
            0,
        )
    });
    let spans = Spans::new(pieces.collect());
    spans.open_ends().count();
    assert!(
        spans
            .decks(|_, _| Some(ground_m))
            .iter()
            .flat_map(|(_, line)| line)
            .all(|point| point.is_finite())
    );

    let buildings = Buildings::new(tile, footprints);
    let mesh = buildings.mesh();
    assert!(mesh.indices.iter().all(|&index| (index as usize) < mesh.vertices.len()));
    let stances = buildings.stances(
        &buildings.ground(|_| Some(ground_m), |_| Some(ground_m)),
        exaggeration,
        |_| Some([base_m, height_m]),
    );
    let ray = Ray::through(tile.rect().min.extend(50.0), tile.rect().max.extend(0.0));
    buildings.cast_ray(ray, 1.0, &stances, HeightRange::new(-1e3, 1e3));
});

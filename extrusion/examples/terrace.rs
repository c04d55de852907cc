//! Stands a terrace of houses on a hill, and writes it as a Wavefront OBJ to standard output.

use hypso_extrusion::tilecover::TileId;
use hypso_extrusion::tilecover::glam::{DVec2, Vec2};
use hypso_extrusion::{Buildings, Footprint};

fn main() {
    let tile = TileId::new(14, 8710, 5744).expect("it is a tile");
    let house = |index: u8| {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
        Footprint::new(vec![
            corners.map(|corner| 0.5 + (corner + Vec2::X * f32::from(index)) / 128.0).into(),
        ])
    };
    let buildings = Buildings::new(tile, (0..8).map(house));

    let hill_m = |world: DVec2| {
        Some((0.3 * tile.width_m() * ((world.x - tile.rect().min.x) / tile.width() - 0.5)) as f32)
    };
    let stances =
        buildings.stances(&buildings.ground(hill_m, hill_m), 1.0, |_tag| Some([0.0, 9.0]));

    // On a GPU, the vertex shader looks the heights up in the same way.
    let mesh = buildings.mesh();
    for vertex in &mesh.vertices {
        let stance = stances[vertex.part()].expect("its ground is known");
        let [east_m, south_m] = vertex.position.map(|at| f64::from(at - 0.5) * tile.width_m());
        println!(
            "v {east_m:.2} {:.2} {south_m:.2}",
            if vertex.is_top() { stance.roof_m } else { stance.foot_m }
        );
    }
    for chunk in &mesh.chunks {
        for [a, b, c] in mesh.indices
            [chunk.indices[0].start as usize..chunk.indices[0].end as usize]
            .as_chunks()
            .0
        {
            println!("f {} {} {}", a + 1, c + 1, b + 1);
        }
    }
    let roofs_m = Vec::from_iter(stances.iter().flatten().map(|stance| stance.roof_m));
    assert!(roofs_m[7] > roofs_m[0] + 20.0, "the terrace steps up the hill");
}

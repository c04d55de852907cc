//! What a style makes of a tile.

use std::ops::Range;

use hypso_render::tilecover::{LonLat, TileId};
use hypso_style::{GeoData, PageFrame, PaintedTile, Palette, Recipe, Style};
use serde_json::{Value, json};

const TILE: TileId = TileId::new(14, 8710, 5744).unwrap();

/// 32 by 32 houses in a scattered order, painted by `layers`.
fn town(layers: &[(&str, &str, Value)]) -> std::sync::Arc<PaintedTile> {
    let house = |index: u32| {
        let cell = index * 389 % 1024;
        let ring = [[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8], [0.2, 0.2]].map(|[x, y]| {
            let uv = [(f64::from(cell % 32) + x) / 32.0, (f64::from(cell / 32) + y) / 32.0];
            let place = LonLat::from_world(TILE.to_world(uv.into()));
            [place.lon_deg, place.lat_deg]
        });
        json!({"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    let data = GeoData::new(
        json!({"type": "FeatureCollection", "features": Vec::from_iter((0..1024).map(house))}),
    );
    let layers = layers.iter().map(
        |(id, kind, layout)| json!({"id": id, "type": kind, "source": "town", "layout": layout}),
    );
    let sources = json!({"town": {"type": "geojson", "data": "unread"}});
    let style = Style::from_json(
        json!({"version": 8, "sources": sources, "layers": Vec::from_iter(layers)}),
    )
    .unwrap();
    let tile = Recipe::new(&style, "town").build_geojson(TILE, &data.unwrap()).unwrap();
    let mut palette = Palette::default();
    palette.reset(14.0);
    palette.paint(&style, &tile.into())
}

fn runs(tile: &PaintedTile, layer: &str, page: TileId) -> Vec<Range<u32>> {
    let mut runs = Vec::new();
    tile.add_runs(layer, PageFrame { id: page, side_px: 256 }, &mut runs).unwrap();
    runs
}

#[test]
fn layers_share_triangles_only_if_their_shapes_are_the_same() {
    let tile = town(&[
        ("casing", "line", json!({})),
        ("road", "line", json!({})),
        ("round", "line", json!({"line-join": "round"})),
    ]);
    let [casing, road, round] = ["casing", "road", "round"].map(|layer| runs(&tile, layer, TILE));
    assert_eq!(casing, road);
    assert_eq!(round[0].start, road[0].end);
    assert_eq!(tile.tile.take_triangles().unwrap().indices.len() as u32, round[0].end);
}

#[test]
fn a_page_draws_the_houses_on_it_in_few_runs_and_hardly_any_others() {
    let tile = town(&[("houses", "fill", json!({}))]);
    let triangles = tile.tile.take_triangles().unwrap();
    let runs = runs(&tile, "houses", TILE.children().unwrap()[3]);
    let indices =
        runs.iter().flat_map(|run| &triangles.indices[run.start as usize..run.end as usize]);
    let is_on_page =
        |index: &&u32| triangles.vertices[**index as usize].position.iter().all(|&at| at > 0.5);
    // Two triangles fill a house, and eight smooth its edge.
    assert_eq!(indices.clone().filter(is_on_page).count(), 256 * 30);
    assert!(runs.len() <= 12 && indices.count() < 256 * 30 * 4 / 3, "{runs:?}");
}

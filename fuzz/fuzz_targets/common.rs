//! Everything that the engine does to a tile, short of drawing it.
#![allow(dead_code)]

use std::sync::{Arc, LazyLock};

use hypso_render::tilecover::TileId;
use hypso_style::{
    Fonts, GeoData, PageFrame, Palette, Recipe, Style, SymbolRecipe, TileFeatures, VectorTile,
};
use serde_json::json;

static FONTS: LazyLock<Arc<Fonts>> =
    LazyLock::new(|| Fonts::open(Style::sample().fonts()).unwrap().into());

/// A layer of each kind on the source `a`, for each of the usual source layers.
pub static STYLE: LazyLock<Style> = LazyLock::new(|| {
    let kinds = [
        json!({"type": "fill"}),
        json!({"type": "line", "layout": {"line-join": "round"}, "metadata": {"hypso:spans": "brunnel"}}),
        json!({"type": "fill-extrusion", "paint": {"fill-extrusion-height": ["get", "height"]}}),
        json!({"type": "symbol", "layout": {"text-field": "{name}"}}),
        json!({"type": "symbol", "layout": {"text-field": "{name}{hello}", "symbol-placement": "line"}}),
    ];
    let layers = ["hello", "transportation"]
        .iter()
        .flat_map(|name| kinds.clone().map(|kind| (name, kind)))
        .enumerate()
        .map(|(id, (name, mut layer))| {
            (layer["id"], layer["source"], layer["source-layer"]) =
                (id.to_string().into(), "a".into(), (*name).into());
            layer
        });
    Style::from_json(json!({"version": 8, "sources": {"a": {"type": "vector", "tiles": ["a"]}}, "layers": Vec::from_iter(layers)})).unwrap()
});

pub fn use_mvt(bytes: &[u8]) {
    let id = TileId::new(3, 4, 4).unwrap();
    Recipe::new(&STYLE, "a").build_mvt(id, bytes).into_iter().for_each(|tile| paint(&STYLE, tile));
    _ = SymbolRecipe::new(&STYLE, "a", &FONTS, &Arc::default()).unwrap().build_mvt(id, id, bytes);
    _ = TileFeatures::of_mvt(id, bytes)
        .map(|features| features.covering(&STYLE.layers()[0], 3.0, false, Some));
}

pub fn use_geojson(style: &Style, data: &GeoData) {
    for id in [TileId::ROOT, TileId::new(14, 8_192, 8_191).unwrap()] {
        Recipe::new(style, "a")
            .build_geojson(id, data)
            .into_iter()
            .for_each(|tile| paint(style, tile));
        SymbolRecipe::new(style, "a", &FONTS, &Arc::default())
            .map(|recipe| recipe.build_geojson(id, data));
    }
}

fn paint(style: &Style, tile: VectorTile) {
    let (page, mut runs) = (PageFrame { id: tile.id, side_px: 256 }, Vec::new());
    let painted = Palette::default().paint(style, &tile.into());
    for layer in style.layers() {
        painted.add_runs(&layer.id, page, &mut runs);
        painted.tile.building_looks(layer, 14.0);
        layer.to_scene(14.0, true, 0);
    }
    let triangles = painted.tile.take_triangles().unwrap();
    let mut indices =
        runs.iter().flat_map(|run| &triangles.indices[run.start as usize..run.end as usize]);
    assert!(indices.all(|&index| (index as usize) < triangles.vertices.len()));
}

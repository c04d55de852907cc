//! Hillshade and the height under the pointer in walkers, by `hypso-elevation` alone.
//!
//! `cargo run --release -p walkers-relief -- [FOLDER LAST_ZOOM LON LAT]` reads Terrain-RGB tiles from
//! `FOLDER/{z}/{x}/{y}.png`. With no arguments it makes up some hills.

use std::error::Error;
use std::num::NonZeroUsize;

use eframe::egui;
use hypso_elevation::tilecover::{LonLat, TileId};
use hypso_elevation::{Borders, Coverage, Encoding, Grid, Store, TileState};
use lru::LruCache;
use walkers::sources::Attribution;
use walkers::{Map, MapMemory, Position, Tile, TilePiece, Tiles};

const TILE_PX: u32 = 256;

/// A layer of hillshade. `load` gives a tile's heights, or `None` if there is no such tile.
struct Relief<L> {
    load: L,
    store: Store,
    textures: LruCache<TileId, Option<egui::TextureHandle>>,
    context: egui::Context,
}

impl<L: Fn(TileId) -> Option<Grid>> Relief<L> {
    fn new(load: L, last_zoom: u8, context: egui::Context) -> Self {
        let textures = LruCache::new(NonZeroUsize::new(256).expect("it is not zero"));
        Self { load, store: Store::new(Coverage::world(512, 0..=last_zoom)), textures, context }
    }

    /// With its neighbours' samples, so that no seam shows. A larger application loads on threads.
    fn shade(&self, tile: TileId) -> Option<egui::TextureHandle> {
        let window = loop {
            let (snapshot, mut wanted) = (self.store.snapshot(), Vec::new());
            let dem = snapshot.coverage().rule(TILE_PX).tile_for(tile);
            let data =
                snapshot.leaf_data(tile, dem, Borders::Neighbours, |tile, _| wanted.push(tile));
            if !data.is_pending() {
                break data.window()?;
            }
            for tile in
                wanted.into_iter().filter(|&tile| snapshot.state(tile) == TileState::Pending)
            {
                self.store.insert_or_absent(tile, (self.load)(tile.id()));
            }
        };
        let image = egui::ColorImage::from_gray(
            [TILE_PX as usize; 2],
            &window.hillshade(TILE_PX, 315.0, 45.0),
        );
        Some(self.context.load_texture(tile.to_string(), image, Default::default()))
    }

    /// Shows the map, and returns the height under the pointer.
    fn show(&mut self, ui: &mut egui::Ui, memory: &mut MapMemory, home: Position) -> Option<f32> {
        let store = self.store.clone();
        let shown = Map::new(Some(self), memory, home).show(ui, |ui, response, projector, _| {
            let (pointer, font) = (response.hover_pos()?, egui::FontId::proportional(18.0));
            let place = projector.unproject(pointer.to_vec2());
            let height_m =
                store.snapshot().true_height_m(LonLat::new(place.x(), place.y()).to_world())?;
            ui.painter().text(
                pointer,
                egui::Align2::LEFT_BOTTOM,
                format!("{height_m:.0} m"),
                font,
                egui::Color32::RED,
            );
            Some(height_m)
        });
        shown.inner
    }
}

impl<L: Fn(TileId) -> Option<Grid>> Tiles for Relief<L> {
    fn at(&mut self, id: walkers::TileId) -> Option<TilePiece> {
        let tile = TileId::new(id.zoom, id.x, id.y)?;
        let texture = self.textures.get(&tile).cloned().unwrap_or_else(|| self.shade(tile));
        self.textures.put(tile, texture.clone());
        Some(TilePiece::new(
            Tile::Raster(texture?),
            egui::Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0),
        ))
    }

    fn attribution(&self) -> Attribution {
        Attribution { text: "", url: "", logo_light: None, logo_dark: None }
    }

    fn tile_size(&self) -> u32 {
        TILE_PX
    }
}

/// Hills from 400 m to 1,600 m, with 1,000 m at longitude 0.
fn hills(tile: TileId) -> Option<Grid> {
    let heights_m = (0..64 * 64).map(|i| {
        let at = (tile
            .to_world([i % 64, i / 64].map(|index| (f64::from(index) + 0.5) / 64.0).into())
            - 0.5)
            * 40_000.0;
        (1_000.0 + 600.0 * at.x.sin() * at.y.cos()) as f32
    });
    Grid::new(64, heights_m.collect()).ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, last_zoom, home) = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => (None, 14, walkers::lon_lat(0.0, 0.0)),
        [folder, zoom, lon, lat] => {
            (Some(folder.clone()), zoom.parse()?, walkers::lon_lat(lon.parse()?, lat.parse()?))
        }
        _ => return Err("it takes no arguments, or FOLDER LAST_ZOOM LON LAT".into()),
    };
    let load = move |tile: TileId| {
        let Some(path) = folder.as_ref().map(|folder| format!("{folder}/{tile}.png")) else {
            return hills(tile);
        };
        Grid::decode(&std::fs::read(&path).ok()?, Encoding::Mapbox)
            .inspect_err(|error| eprintln!("{path}: {error}"))
            .ok()
    };
    let (mut relief, mut memory) = (None, MapMemory::default());
    memory.set_zoom(12.0)?;
    Ok(eframe::run_ui_native("hypso in walkers", Default::default(), move |ui, _| {
        relief.get_or_insert_with(|| Relief::new(load.clone(), last_zoom, ui.ctx().clone())).show(
            ui,
            &mut memory,
            home,
        );
    })?)
}

#[test]
fn walkers_draws_shaded_tiles_and_the_height_under_the_pointer() {
    let (context, mut memory) = (egui::Context::default(), MapMemory::default());
    let (mut relief, mut height_m, mut greys) =
        (Relief::new(hills, 14, context.clone()), None, Vec::new());
    memory.set_zoom(12.0).unwrap();
    for _ in 0..3 {
        let (screen_rect, events) = (
            Some(egui::Rect::from_x_y_ranges(0.0..=400.0, 0.0..=400.0)),
            vec![egui::Event::PointerMoved([241.0, 200.0].into())],
        );
        let mut output = context
            .run_ui(egui::RawInput { screen_rect, events, ..Default::default() }, |ui| {
                height_m = relief.show(ui, &mut memory, walkers::lon_lat(0.0, 0.0))
            });
        for deltas in output.textures_delta.set.values() {
            let images =
                deltas.iter().map(|delta| &delta.image).filter(|image| image.size() == [256; 2]);
            greys.extend(images.flat_map(|egui::ImageData::Color(image)| {
                image.pixels.iter().map(|pixel| pixel.r())
            }));
        }
        output.textures_delta.clear();
    }
    // At zoom 12, a quarter of a wave is 41 px.
    assert!(height_m.is_some_and(|height_m| (height_m - 1_600.0).abs() < 15.0), "{height_m:?}");
    assert!(greys.iter().min() < Some(&110) && greys.iter().max() > Some(&220));
}

use std::collections::BTreeMap;

use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{Ray, TileId, nearest_copy};
use hypso_render::{Layer as SceneLayer, extrusion::SpanKind};
use hypso_style::{Layer, LayerKind, PickedFeature, TileFeatures, Values};

use crate::content::tile_rule::TileRule;
use crate::{Error, Map};

/// No road on a deck is wider to each side than this many pixels.
const DECK_REACH_PX: f64 = 64.0;

/// One pixel's search.
struct Search<'a> {
    map: &'a Map,
    pixel: DVec2,
    /// By source, and the tile that was asked for.
    tiles: BTreeMap<(usize, TileId), Option<TileFeatures>>,
    found: Vec<PickedFeature>,
}

impl Map {
    /// The features that show at a pixel of the last frame, topmost first: symbols, bridges,
    /// buildings, circles, lines and fills. An opaque building hides those behind it.
    ///
    /// Tiles keep no properties, so it reads those under the pixel again, and waits for that.
    pub fn features_at(&self, pixel: [f64; 2]) -> Result<Vec<PickedFeature>, Error> {
        let mut search =
            Search { map: self, pixel: pixel.into(), tiles: BTreeMap::new(), found: Vec::new() };
        let view = self.camera().view();
        let ray = view.ray(search.pixel);
        let ground_t = self.plan().surface().cast_ray(ray, view.pinhole().far_m);
        let max_t = ground_t.unwrap_or(view.pinhole().far_m);
        let is_opaque = |layer: usize| matches!(self.stack.scene.layers[layer], SceneLayer::Buildings(look) if look.opacity >= 1.0);
        let wall_t = self.plan().cast_ray_at_buildings(ray, max_t, is_opaque).map(|hit| hit.t);

        search.symbols()?;
        search.decks(ray, wall_t.unwrap_or(max_t))?;
        search.buildings(ray, wall_t.map_or(max_t, |t| t * (1.0 + 1e-9)))?;
        if let (Some(t), None) = (ground_t, wall_t) {
            search.ground(ray.at(t).truncate())?;
        }
        Ok(search.found)
    }
}

impl Search<'_> {
    fn symbols(&mut self) -> Result<(), Error> {
        for (shown, tile) in self.map.labels.at(self.pixel.as_vec2()) {
            let (symbol, anchor) = (shown.payload(), shown.label().anchor);
            let Some(layer) = self.map.style().layer(symbol.layer()) else { continue };
            let letters = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
            let is_it =
                |values: &Values<'_>| letters(&values.text("text-field")) == letters(symbol.text());
            let offset_px = self.on_the_level(anchor);
            let found = self
                .tile(layer, tile)?
                .and_then(|features| features.nearest(layer, tile.z().into(), offset_px, is_it));
            self.found.extend(found);
        }
        Ok(())
    }

    fn decks(&mut self, ray: Ray, max_t: f64) -> Result<(), Error> {
        let (map, exaggeration) =
            (self.map, f64::from(self.map.plan().surface().exaggeration()).max(1e-6));
        let true_ray = Ray {
            origin: ray.origin.with_z(ray.origin.z / exaggeration),
            direction: ray.direction.with_z(ray.direction.z / exaggeration),
        };
        // As far as a deck is pulled in front of the ground that it lies on.
        let shows = |&(t, piece): &(f64, &hypso_render::extrusion::Piece)| {
            t <= max_t * if piece.kind() == SpanKind::Bridge { 1.05 } else { 1.02 }
        };
        let mut crossings = Vec::from_iter(
            map.crossings.decks.crossings(true_ray, DECK_REACH_PX / self.world_px()).filter(shows),
        );
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        for layer in map
            .stack
            .draped
            .iter()
            .rev()
            .map(|shown| &map.style().layers()[shown.index])
            .filter(|layer| layer.has_spans())
        {
            for &(t, piece) in crossings.iter().filter(|_| layer.kind == LayerKind::Line) {
                let offset_px = self.on_the_level(ray.at(t).truncate());
                self.add_covering(
                    layer,
                    map.crossings.tiles[(piece.tag() >> 32) as usize].id,
                    true,
                    offset_px,
                )?;
            }
        }
        Ok(())
    }

    fn buildings(&mut self, ray: Ray, max_t: f64) -> Result<(), Error> {
        for shown in self.map.stack.extruded.iter().rev() {
            let (layer, zoom) =
                (&self.map.style().layers()[shown.index], self.map.stack.palette.zoom());
            let hit =
                self.map.plan().cast_ray_at_buildings(ray, max_t, |layer| layer == shown.index);
            let Some(hit) =
                hit.filter(|_| layer.at_zoom(zoom).share("fill-extrusion-opacity") > 0.0)
            else {
                continue;
            };
            let heights_m = hit.block.looks[hit.tag as usize].map(|look| look.heights_m);
            let is_it = |values: &Values<'_>| {
                heights_m
                    == Some(
                        ["fill-extrusion-base", "fill-extrusion-height"]
                            .map(|name| values.number(name)),
                    )
            };
            let offset_px = self.on_the_level(ray.at(hit.t + 0.05).truncate());
            let found = self
                .tile(layer, hit.block.buildings.tile())?
                .and_then(|features| features.nearest(layer, zoom, offset_px, is_it));
            self.found.extend(found);
        }
        Ok(())
    }

    fn ground(&mut self, world: DVec2) -> Result<(), Error> {
        let (map, view, surface) = (self.map, self.map.camera().view(), self.map.plan().surface());
        let rule =
            TileRule::new(map.camera(), map.stack.scene.terrain.is_some(), map.plan().page_px());
        let Some(tile) = surface.patch_at(world).map(|patch| rule.vector_tile(patch.tile().id))
        else {
            return Ok(());
        };
        let (pixel, ratio) = (self.pixel, map.camera().viewport().pixel_ratio());
        let on_screen = |at: DVec2| {
            let at = nearest_copy(at, world);
            let point: DVec3 =
                at.extend(surface.drawn_height_m(at).or(surface.drawn_height_m(world))?.into());
            Some((view.project(point)? - pixel) / ratio)
        };
        let mut layers = Vec::from_iter(map.stack.draped.iter().chain(&map.stack.live));
        layers.sort_by_key(|shown| std::cmp::Reverse(shown.index));
        for layer in layers.into_iter().map(|shown| &map.style().layers()[shown.index]) {
            match layer.kind {
                LayerKind::Fill | LayerKind::Line if !layer.is_live() => {
                    self.add_covering(layer, tile, false, self.on_the_level(world))?
                }
                LayerKind::Line | LayerKind::Circle => {
                    self.add_covering(layer, tile, false, on_screen)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_covering(
        &mut self,
        layer: &Layer,
        tile: TileId,
        on_deck: bool,
        offset_px: impl Fn(DVec2) -> Option<DVec2>,
    ) -> Result<(), Error> {
        let zoom = self.map.stack.palette.zoom();
        for feature in self
            .tile(layer, tile)?
            .map(|features| features.covering(layer, zoom, on_deck, offset_px))
            .unwrap_or_default()
        {
            self.found
                .extend(Some(feature).filter(|feature| !(on_deck && self.found.contains(feature))));
        }
        Ok(())
    }

    /// The logical pixels across the world, as the pages are painted.
    fn world_px(&self) -> f64 {
        512.0 * self.map.stack.palette.zoom().exp2()
    }

    fn on_the_level(&self, world: DVec2) -> impl Fn(DVec2) -> Option<DVec2> + use<> {
        let world_px = self.world_px();
        move |at| Some((at - world.with_x(world.x.rem_euclid(1.0))) * world_px)
    }

    /// `None` for a layer of a DEM, and where its source has no tile.
    fn tile(&mut self, layer: &Layer, id: TileId) -> Result<Option<&TileFeatures>, Error> {
        let Some(source) = self.map.sources.shapes_index(&layer.source) else { return Ok(None) };
        if !self.tiles.contains_key(&(source, id)) {
            self.tiles.insert((source, id), self.map.sources.shapes[source].origin.features(id)?);
        }
        Ok(self.tiles[&(source, id)].as_ref())
    }
}

mod features;
mod frame;
mod query;
mod steering;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use hypso_render::camera::{Camera, Orbit, Rig, Switch, Viewport};
use hypso_render::drape::{LoadMode, Pace};
use hypso_render::elevation::Snapshot;
use hypso_render::{Detail, Planner, SurfaceShader};
use hypso_source::Dem;
use hypso_style::{Fonts, GeoData, Source, Sprite, SpriteSpec, Style};

use crate::content::bakes::Bakes;
use crate::content::buildings::Town;
use crate::content::draped::Fingerprints;
use crate::content::labels::Labels;
use crate::content::live_lines::LiveLines;
use crate::content::sources::Sources;
use crate::content::spans::Crossings;
use crate::content::stack::Stack;
use crate::content::tiled::Origin;
use crate::{Error, Providers};
pub use query::{Ground, Marker, ShownLabel};

/// A style, its sources and a camera. It plans frames, and needs no GPU.
#[derive(Debug)]
pub struct Map {
    style: Style,
    sources: Sources,
    sprites: Vec<SpriteSpec>,
    pub(crate) sprite: Arc<Sprite>,
    pub(crate) fonts: Arc<Fonts>,
    sprite_faults: Vec<hypso_source::Error>,
    pub(crate) stack: Stack,
    rig: Rig,
    switch: Switch,
    now: Duration,
    was_moving: bool,
    /// The last frame's camera and vertical scale.
    last_drawn: Option<(Orbit, f32)>,
    pace: Pace,
    snapshots: Vec<Snapshot>,
    planner: Planner,
    fingerprints: Fingerprints,
    pub(crate) bakes: Bakes,
    pub(crate) live_lines: LiveLines,
    pub(crate) labels: Labels,
    town: Town,
    pub(crate) crossings: Crossings,
    /// Whether the last frame lacked a tile that is still to come.
    is_loading: bool,
    /// How sharp a picture to aim for.
    pub detail: Detail,
    /// The size of every cache, as a share of its default. With less, the picture gets coarser.
    pub memory_share: f64,
    /// How much loading a frame may do.
    pub load_mode: LoadMode,
    /// Whether each leaf is outlined.
    pub shows_borders: bool,
    /// The moment whose sun lights the map and casts shadows. With `None` it is drawn as MapLibre draws it.
    pub daytime: Option<SystemTime>,
    /// The application's own way to paint the ground. The map keeps its clock.
    pub surface: Option<SurfaceShader>,
}

impl Map {
    /// Opens the style's sources. The camera is the style's, or else one that frames its data.
    pub fn new(style: Style, viewport: Viewport) -> Result<Self, Error> {
        Self::with_providers(style, viewport, Providers::default())
    }

    /// Like [`new`](Self::new), with sources of the application's own.
    pub fn with_providers(
        style: Style,
        viewport: Viewport,
        providers: Providers,
    ) -> Result<Self, Error> {
        let camera = Camera::new(Orbit::default(), viewport)?;
        let mut map = Self {
            style: style.clone(),
            sources: Sources::new(providers),
            sprites: Vec::new(),
            sprite: Arc::default(),
            fonts: Arc::new(Fonts::open(style.fonts())?),
            sprite_faults: Vec::new(),
            stack: Stack::default(),
            rig: Rig::new(camera),
            switch: Switch::default(),
            now: Duration::ZERO,
            was_moving: false,
            last_drawn: None,
            pace: Pace::default(),
            snapshots: Vec::new(),
            planner: Planner::default(),
            fingerprints: Fingerprints::default(),
            bakes: Bakes::default(),
            live_lines: LiveLines::default(),
            labels: Labels::default(),
            town: Town::default(),
            crossings: Crossings::default(),
            daytime: None,
            surface: None,
            is_loading: true,
            detail: Detail::default(),
            memory_share: 1.0,
            load_mode: LoadMode::default(),
            shows_borders: false,
        };
        map.set_style(style)?;
        map.jump_to(map.default_orbit())?;
        Ok(map)
    }

    /// The style.
    pub fn style(&self) -> &Style {
        &self.style
    }

    /// Replaces the style. Sources that both use keep their tiles. On an error nothing changes.
    pub fn set_style(&mut self, style: Style) -> Result<(), Error> {
        let fonts = (*self.fonts.spec() != style.fonts())
            .then(|| Fonts::open(style.fonts()))
            .transpose()?;
        let read_sprites = || {
            let mut sprite = Sprite::default();
            let faults = style.sprites().iter().filter_map(|spec| sprite.add(spec).err()).collect();
            (sprite, faults)
        };
        let new_sprite = std::thread::scope(|scope| {
            let reading = (self.sprites != style.sprites()).then(|| scope.spawn(read_sprites));
            self.sources.set_style(&style).map(|()| reading.map(crate::joined))
        })?;
        if let Some(fonts) = fonts {
            // Labels that are fading out would point into the old atlas.
            (self.fonts, self.labels) = (Arc::new(fonts), Labels::default());
            self.sources.symbols.clear();
        }
        if let Some((sprite, faults)) = new_sprite {
            (self.sprites, self.sprite_faults) = (style.sprites().to_vec(), faults);
            (self.sprite, self.labels) = (Arc::new(sprite), Labels::default());
            self.sources.symbols.clear();
            self.stack.palette.set_sprite(self.sprite.clone());
        }
        self.sources.update_symbols(&style, &self.fonts, &self.sprite);
        self.labels.forget_style();
        self.crossings.forget_style();
        // A pose's heights are true ones, so it rises and falls with the exaggeration.
        let (pose, old_scale) = (self.pose(), self.height_scale());
        self.style = style;
        self.stack.forget_style();
        self.sources.signal.raise();
        if self.rig.is_posed() && self.height_scale() != old_scale {
            self.hold_pose(pose)?;
        }
        Ok(())
    }

    /// Changes the style in place, as in `map.edit_style(|style| style.set_terrain(None))`.
    pub fn edit_style(
        &mut self,
        change: impl FnOnce(&mut Style) -> Result<(), hypso_source::Error>,
    ) -> Result<(), Error> {
        let mut style = self.style.clone();
        change(&mut style)?;
        self.set_style(style)
    }

    /// Replaces the data of a `geojson` source. Only the pages where it differs are baked again.
    pub fn set_geojson(&mut self, source: &str, json: serde_json::Value) -> Result<(), Error> {
        let fault =
            |cause: String| hypso_source::Error::new(format_args!("source `{source}`"), cause);
        let index = self
            .sources
            .geojson_index(source)
            .ok_or_else(|| fault("no layer draws a GeoJSON source of this name".into()))?;
        self.sources.shapes[index]
            .set_origin(Origin::GeoJson(Arc::new(GeoData::new(json).map_err(fault)?)));
        self.sources.update_symbols(&self.style, &self.fonts, &self.sprite);
        self.stack.revision += 1;
        self.sources.signal.raise();
        Ok(())
    }

    /// The data of the `geojson` source of this name.
    pub fn geojson(&self, source: &str) -> Option<&GeoData> {
        match &self.sources.shapes[self.sources.geojson_index(source)?].origin {
            Origin::GeoJson(data) => Some(data),
            Origin::Tiles(_) => None,
        }
    }

    /// Whether the style has symbol layers.
    pub(crate) fn has_symbols(&self) -> bool {
        !self.sources.symbols.is_empty()
    }

    /// The style's sources of elevation.
    pub fn dems(&self) -> &[Dem] {
        &self.sources.dems
    }

    /// The credits of the sources in use, as plain text.
    pub fn attribution(&self) -> String {
        let of_geojson = self.style.sources().values().filter_map(|source| match source {
            Source::GeoJson(spec) => spec.attribution.clone(),
            _ => None,
        });
        let of_tiles =
            self.sources.tile_sets().filter_map(|tiles| tiles.keys().attribution.clone());
        let of_dems = self.dems().iter().filter_map(|dem| dem.source().attribution());
        let mut credits: Vec<String> = Vec::new();
        for html in of_tiles.chain(of_geojson).chain(of_dems) {
            let outside_tags = html.split('<').enumerate().map(|(index, part)| {
                if index == 0 { part } else { part.split_once('>').map_or("", |(_, text)| text) }
            });
            let text = html_escape::decode_html_entities(outside_tags.collect::<String>().trim())
                .into_owned();
            credits.extend((!credits.iter().any(|credit| credit.contains(&text))).then_some(text));
        }
        credits.join(" | ")
    }

    /// The memory that its tiles hold, outside the pages.
    pub fn cache_bytes(&self) -> usize {
        let tiled = self
            .sources
            .shapes
            .iter()
            .map(|shapes| shapes.cache.bytes())
            .chain(self.sources.pictures.iter().map(|pictures| pictures.cache.bytes()));
        let symbols = self.sources.symbols.values().map(|symbols| symbols.cache.bytes());
        self.dems().iter().map(|dem| dem.store().bytes()).chain(tiled).chain(symbols).sum()
    }

    /// What the style asks for that is not drawn, each once. It can grow as tiles arrive.
    pub fn warnings(&self) -> Vec<String> {
        let missing = self
            .stack
            .palette
            .missing_images()
            .union(&self.labels.missing_images)
            .filter(|_| self.sprite_faults.is_empty());
        let names = Vec::from_iter(missing.map(|name| format!("`{name}`")));
        let images =
            (!names.is_empty()).then(|| format!("the sprite has no image {}", names.join(", ")));
        self.style
            .warnings()
            .iter()
            .cloned()
            .chain(self.sprite_faults.iter().map(ToString::to_string))
            .chain(images)
            .chain(self.fonts.warnings())
            .collect()
    }
}

use std::collections::BTreeMap;
use std::sync::Arc;

use hypso_render::Want;
use hypso_render::elevation::Store;
use hypso_render::tilecover::glam::DVec2;
use hypso_source::{Dem, Error, Loader, Signal, SourceSpec, TileSet};
use hypso_style::{Fonts, Recipe, Source, Sprite, Style, SymbolRecipe};

use super::symbols::{SymbolOrigin, Symbols};
use super::tiled::{Origin, Pictures, Shapes};
use crate::Providers;

/// The open sources of a style.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    providers: Providers,
    pub(crate) signal: Signal,
    /// Styles usually name one DEM twice, for the terrain and for its shading. It is here once.
    pub(crate) dems: Vec<Dem>,
    dem_specs: Vec<SourceSpec>,
    pub(crate) shapes: Vec<Shapes>,
    pub(crate) pictures: Vec<Pictures>,
    /// By name, for the sources that symbol layers read.
    pub(crate) symbols: BTreeMap<String, Symbols>,
    /// By name: what the style says of it, and its index among those of its kind.
    named: BTreeMap<String, (Source, usize)>,
}

/// A source that is about to join the others.
enum Opened {
    /// It is open already, at this index among those of its kind.
    Kept(usize),
    Dem(Dem),
    Shapes(Origin),
    Pictures(Pictures),
}

impl Sources {
    pub(crate) fn new(providers: Providers) -> Self {
        Self { providers, ..Self::default() }
    }

    /// Opens the sources of `style`, and keeps those that it still uses. On an error nothing changes.
    pub(crate) fn set_style(&mut self, style: &Style) -> Result<(), Error> {
        // Side by side, as each can wait for a server or read a large file.
        let opened = std::thread::scope(|scope| {
            let (sources, mut opening) = (&*self, Vec::new());
            for (index, (name, source)) in style.sources().iter().enumerate() {
                let is_repeat = matches!(source, Source::Dem(_))
                    && style.sources().values().take(index).any(|earlier| earlier == source);
                let kept = sources.kept(name, source).filter(|_| !is_repeat);
                let thread = (kept.is_none() && !is_repeat)
                    .then(|| scope.spawn(move || sources.open(name, source)));
                opening.push((kept, thread));
            }
            let opened = opening.into_iter().map(|(kept, thread)| {
                Ok(thread.map(crate::joined).transpose()?.or(kept.map(Opened::Kept)))
            });
            opened.collect::<Result<Vec<_>, Error>>()
        })?;

        fn take_all<T>(open: &mut Vec<T>) -> Vec<Option<T>> {
            open.drain(..).map(Some).collect()
        }
        let (mut dems, mut shapes, mut pictures) =
            (take_all(&mut self.dems), take_all(&mut self.shapes), take_all(&mut self.pictures));
        self.dem_specs.clear();
        self.named.clear();
        for ((name, source), opened) in style.sources().iter().zip(opened) {
            match (opened, source) {
                (None, _) => {}
                (Some(Opened::Dem(dem)), _) => self.dems.push(dem),
                (Some(Opened::Pictures(new)), _) => self.pictures.push(new),
                (Some(Opened::Shapes(origin)), _) => self.shapes.push(Shapes::new(
                    name,
                    origin,
                    Recipe::new(style, name),
                    &self.signal,
                )),
                (Some(Opened::Kept(index)), Source::Dem(_)) => self.dems.extend(dems[index].take()),
                (Some(Opened::Kept(index)), Source::Raster(_)) => {
                    self.pictures.extend(pictures[index].take())
                }
                (Some(Opened::Kept(index)), _) => {
                    shapes[index]
                        .iter_mut()
                        .for_each(|kept| kept.set_recipe(Recipe::new(style, name)));
                    self.shapes.extend(shapes[index].take());
                }
            }
            let index = match source {
                Source::Dem(spec) => {
                    self.dem_specs.iter().position(|open| open == spec).unwrap_or_else(|| {
                        self.dem_specs.push(spec.clone());
                        self.dem_specs.len() - 1
                    })
                }
                Source::Raster(_) => self.pictures.len() - 1,
                _ => self.shapes.len() - 1,
            };
            self.named.insert(name.clone(), (source.clone(), index));
        }
        Ok(())
    }

    /// Brings the sources' labels in line with the style, and with their data.
    pub(crate) fn update_symbols(
        &mut self,
        style: &Style,
        fonts: &Arc<Fonts>,
        sprite: &Arc<Sprite>,
    ) {
        let mut old = std::mem::take(&mut self.symbols);
        for (name, (source, index)) in &self.named {
            let Some(recipe) = SymbolRecipe::new(style, name, fonts, sprite) else { continue };
            let origin = match source {
                Source::Dem(_) => SymbolOrigin::Dem(self.dems[*index].source().clone()),
                _ => SymbolOrigin::Shapes(self.shapes[*index].origin.clone()),
            };
            self.symbols.insert(
                name.clone(),
                Symbols::new(old.remove(name), name, origin, recipe, &self.signal),
            );
        }
    }

    /// Its index among those of its kind, if it is open already.
    fn kept(&self, name: &str, source: &Source) -> Option<usize> {
        match source {
            Source::Dem(spec) => self.dem_specs.iter().position(|open| open == spec),
            _ => self.named.get(name).filter(|(open, _)| open == source).map(|&(_, index)| index),
        }
    }

    fn open(&self, name: &str, source: &Source) -> Result<Opened, Error> {
        Ok(match source {
            Source::Dem(spec) => {
                Opened::Dem(Dem::new(self.providers.open_dem(spec)?, &self.signal))
            }
            Source::Raster(spec) => {
                Opened::Pictures(Pictures::new(self.providers.open_tiles(spec)?, &self.signal))
            }
            Source::Vector(spec) => Opened::Shapes(Origin::Tiles(self.providers.open_tiles(spec)?)),
            Source::GeoJson(spec) => Opened::Shapes(Origin::GeoJson(Arc::new(spec.load(name)?))),
        })
    }

    /// The index of the source of this name, among those of its kind.
    pub(crate) fn index(&self, name: &str) -> Option<usize> {
        self.named.get(name).map(|&(_, index)| index)
    }

    /// The index of the vector or GeoJSON source of this name.
    pub(crate) fn shapes_index(&self, name: &str) -> Option<usize> {
        self.named
            .get(name)
            .filter(|(source, _)| matches!(source, Source::GeoJson(_) | Source::Vector(_)))
            .map(|&(_, index)| index)
    }

    /// The index of the GeoJSON source of this name.
    pub(crate) fn geojson_index(&self, name: &str) -> Option<usize> {
        self.named
            .get(name)
            .filter(|(source, _)| matches!(source, Source::GeoJson(_)))
            .map(|&(_, index)| index)
    }

    pub(crate) fn tile_sets(&self) -> impl Iterator<Item = &TileSet> {
        let of_shapes = self.shapes.iter().filter_map(|shapes| match &shapes.origin {
            Origin::Tiles(tiles) => Some(&**tiles),
            Origin::GeoJson(_) => None,
        });
        of_shapes.chain(self.pictures.iter().map(|pictures| &*pictures.tiles))
    }

    pub(crate) fn loaders(&self) -> impl Iterator<Item = &Loader> {
        let tiled = self
            .shapes
            .iter()
            .map(|shapes| shapes.cache.loader())
            .chain(self.pictures.iter().map(|pictures| pictures.cache.loader()));
        self.dems
            .iter()
            .map(Dem::loader)
            .chain(tiled)
            .chain(self.symbols.values().map(|symbols| symbols.cache.loader()))
    }

    pub(crate) fn set_memory_share(&mut self, share: f64) {
        let scaled = |bytes: usize| (bytes as f64 * share) as usize;
        self.dems.iter().for_each(|dem| {
            dem.store().set_budget(scaled(Store::default_bytes(dem.store().snapshot().coverage())))
        });
        self.shapes
            .iter_mut()
            .for_each(|shapes| shapes.cache.set_budget(scaled(super::tiled::BUDGET_BYTES)));
        self.pictures
            .iter_mut()
            .for_each(|pictures| pictures.cache.set_budget(scaled(super::tiled::BUDGET_BYTES)));
        self.symbols
            .values_mut()
            .for_each(|symbols| symbols.cache.set_budget(scaled(super::symbols::BUDGET_BYTES)));
    }

    /// Takes up at most `max_tiles` new tiles of each source. If more wait, another frame is due.
    pub(crate) fn begin_frame(&mut self, max_tiles: usize) {
        let shapes = self.shapes.iter_mut().map(|shapes| shapes.cache.begin_frame(max_tiles));
        let pictures =
            self.pictures.iter_mut().map(|pictures| pictures.cache.begin_frame(max_tiles));
        let symbols = self.symbols.values_mut().map(|symbols| symbols.cache.begin_frame(max_tiles));
        if shapes.chain(pictures).chain(symbols).filter(|&more| more).count() > 0 {
            self.signal.raise();
        }
    }

    /// Loads what the frame lacked, and says whether any of that is still to come.
    pub(crate) fn end_frame(&mut self, wants: &[Want], focus: DVec2) -> bool {
        let mut is_loading = false;
        for (index, dem) in self.dems.iter().enumerate() {
            let wants = wants.iter().filter(|want| want.dem == index);
            let missing = wants
                .clone()
                .filter(|want| want.missing)
                .map(|want| (want.tile.id(), want.priority));
            let failed = dem.loader().failed_tiles();
            is_loading |= missing.clone().any(|(tile, _)| !failed.contains(&tile));
            dem.store().touch(wants.map(|want| want.tile));
            dem.loader().set_wanted(focus, missing);
        }
        self.shapes.iter_mut().for_each(|shapes| is_loading |= shapes.cache.end_frame(focus));
        self.pictures.iter_mut().for_each(|pictures| is_loading |= pictures.cache.end_frame(focus));
        self.symbols.values_mut().for_each(|symbols| is_loading |= symbols.cache.end_frame(focus));
        is_loading
    }
}

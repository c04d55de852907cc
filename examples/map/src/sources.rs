use std::collections::BTreeMap;
use std::sync::Arc;

use hypso_render::Want;
use hypso_render::tilecover::glam::DVec2;
use hypso_source::{Dem, Error, Loader, Signal, SourceSpec};
use hypso_style::{Source, Style};

use crate::Providers;

/// The open sources of a style.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    providers: Providers,
    /// Styles usually name one DEM twice, for the terrain and for its shading. It is here once.
    pub(crate) dems: Vec<(SourceSpec, Arc<Dem>)>,
    dem_of: BTreeMap<String, usize>,
}

impl Sources {
    pub(crate) fn none(providers: Providers) -> Self {
        Self { providers, ..Self::default() }
    }

    /// Opens the sources of `style`, keeping those of `self` that it still uses.
    pub(crate) fn reopened(&self, style: &Style, signal: &Signal) -> Result<Self, Error> {
        let mut next = Self::none(self.providers.clone());
        for (name, source) in style.sources() {
            let Source::Dem(spec) = source;
            let index =
                next.dems.iter().position(|(open, _)| open == spec).unwrap_or(next.dems.len());
            if index == next.dems.len() {
                let dem = match self.dems.iter().find(|(open, _)| open == spec) {
                    Some((_, dem)) => dem.clone(),
                    None => Arc::new(Dem::new(self.providers.open_dem(spec)?, signal)),
                };
                next.dems.push((spec.clone(), dem));
            }
            next.dem_of.insert(name.clone(), index);
        }
        Ok(next)
    }

    /// The index of the DEM of this name.
    pub(crate) fn dem_index(&self, name: &str) -> Option<usize> {
        self.dem_of.get(name).copied()
    }

    pub(crate) fn loaders(&self) -> impl Iterator<Item = &Loader> {
        self.dems.iter().map(|(_, dem)| dem.loader())
    }

    /// Keeps the wanted DEM tiles, and loads those that are missing.
    pub(crate) fn want_dem_tiles(&self, wants: &[Want], focus: DVec2) {
        for (index, (_, dem)) in self.dems.iter().enumerate() {
            let wants = wants.iter().filter(|want| want.dem == index);
            dem.store().touch(wants.clone().map(|want| want.tile));
            dem.loader().set_wanted(
                focus,
                wants.filter(|want| want.missing).map(|want| (want.tile.id(), want.priority)),
            );
        }
    }
}

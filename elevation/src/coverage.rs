use std::ops::RangeInclusive;

use hypso_tilecover::{DemRule, Rect, TileId};

/// Where a source can have tiles. It need not have them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Coverage {
    /// The side of its tiles. It chooses zooms and sizes the store; a grid of any side works.
    pub tile_px: u32,
    /// Its zooms.
    pub zooms: RangeInclusive<u8>,
    /// Its extent. Outside it heights are unknown, whatever a tile that reaches there holds.
    pub bounds: Rect,
}

impl Coverage {
    /// A source for the whole world.
    pub fn world(tile_px: u32, zooms: RangeInclusive<u8>) -> Self {
        Self { tile_px, zooms, bounds: Rect::WORLD }
    }

    /// Whether the source could have `tile`.
    pub fn includes(&self, tile: TileId) -> bool {
        self.zooms.contains(&tile.z()) && self.bounds.overlaps_wrapped(&tile.rect())
    }

    /// The rule that picks this source's tiles for leaves of `page_px` texels.
    pub fn rule(&self, page_px: u32) -> DemRule {
        DemRule::new(self.tile_px, page_px, self.zooms.clone())
    }
}

use std::fmt;
use std::ops::RangeInclusive;

use crate::{MAX_ZOOM, TileId};

/// Which DEM tile a leaf reads: the one whose samples are as dense as the leaf's texels.
///
/// That is one zoom coarser for each doubling of the DEM's tile size, and never past the source's
/// last zoom. The result is a [`DemTile`], so the bias cannot be applied a second time:
///
/// ```compile_fail
/// # use hypso_tilecover::{DemRule, TileId};
/// let rule = DemRule::new(512, 256, 0..=12);
/// rule.tile_for(rule.tile_for(TileId::ROOT));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DemRule {
    bias: u8,
    min_zoom: u8,
    max_zoom: u8,
}

impl DemRule {
    /// The rule for a source with tiles of `dem_px` at `zooms`, under leaves of `page_px` texels.
    pub fn new(dem_px: u32, page_px: u32, zooms: RangeInclusive<u8>) -> Self {
        let bias = (dem_px / page_px.max(1)).max(1).ilog2() as u8;
        let max_zoom = MAX_ZOOM.min(*zooms.end());
        Self { bias, min_zoom: max_zoom.min(*zooms.start()), max_zoom }
    }

    /// The same rule, reading DEM tiles `levels` zooms coarser.
    pub fn coarsened(self, levels: u8) -> Self {
        Self { bias: self.bias.saturating_add(levels), ..self }
    }

    /// The zoom of the DEM tiles under leaves of `leaf_zoom`.
    ///
    /// It is below the source's first zoom only if the leaves are, and then no such tile exists.
    pub fn zoom_for(&self, leaf_zoom: u8) -> u8 {
        leaf_zoom.saturating_sub(self.bias).clamp(self.min_zoom, self.max_zoom).min(leaf_zoom)
    }

    /// The zoom of the leaves that show the source's last zoom at one sample to the texel.
    pub fn last_leaf_zoom(&self) -> u8 {
        self.max_zoom.saturating_add(self.bias)
    }

    /// The DEM tile for `leaf`, which is `leaf` or one of its ancestors.
    pub fn tile_for(&self, leaf: TileId) -> DemTile {
        DemTile(leaf.ancestor_at(self.zoom_for(leaf.z())))
    }
}

/// A tile of an elevation source, as opposed to a leaf of the cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DemTile(TileId);

impl DemTile {
    /// The source's tile at exactly this address. For a leaf's tile, use [`DemRule::tile_for`].
    pub const fn new(id: TileId) -> Self {
        Self(id)
    }

    /// The address to load.
    pub const fn id(self) -> TileId {
        self.0
    }
}

impl fmt::Display for DemTile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Why a tile is wanted. The greater is the more urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Priority {
    /// It lends a corner sample to a tile that is drawn.
    Corner,
    /// It lends a row of samples to a tile that is drawn.
    Edge,
    /// It is drawn.
    Own,
}

use std::fmt;
use std::hash::{Hash, Hasher};

use glam::DVec2;

use crate::Rect;

/// The deepest tile zoom. A tile there is 60 cm wide at the equator.
pub const MAX_ZOOM: u8 = 26;

/// A tile of the XYZ scheme, in which row 0 is the northernmost. Tiles sort coarsest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "(u8, u32, u32)", try_from = "(u8, u32, u32)")
)]
pub struct TileId {
    z: u8,
    x: u32,
    y: u32,
}

impl TileId {
    /// The tile that holds the whole world.
    pub const ROOT: Self = Self { z: 0, x: 0, y: 0 };

    /// The tile `z/x/y`, or `None` if there is no such tile.
    #[inline]
    pub const fn new(z: u8, x: u32, y: u32) -> Option<Self> {
        if z <= MAX_ZOOM && x >> z == 0 && y >> z == 0 { Some(Self { z, x, y }) } else { None }
    }

    /// The tile at zoom `z` that holds `world`, in any copy. `None` beyond the poles' cut.
    #[inline]
    pub fn at(world: DVec2, z: u8) -> Option<Self> {
        WorldTile::at(world, z).map(|tile| tile.id)
    }

    /// The zoom.
    #[inline]
    pub const fn z(self) -> u8 {
        self.z
    }

    /// The column, from the antimeridian eastward.
    #[inline]
    pub const fn x(self) -> u32 {
        self.x
    }

    /// The row, from the north.
    #[inline]
    pub const fn y(self) -> u32 {
        self.y
    }

    /// The side in world units.
    #[inline]
    pub fn width(self) -> f64 {
        // The exponent alone, which spares a division.
        f64::from_bits((1023 - u64::from(self.z)) << 52)
    }

    /// The side in metres of ground, along the tile's middle.
    pub fn width_m(self) -> f64 {
        self.width() * crate::metres_per_unit(self.rect().center().y)
    }

    /// The ground that the tile covers.
    #[inline]
    pub fn rect(self) -> Rect {
        WorldTile::from(self).rect()
    }

    /// The world position of a point in it. Its corners are `[0, 0]` and `[1, 1]`.
    #[inline]
    pub fn to_world(self, uv: DVec2) -> DVec2 {
        self.rect().min + uv * self.width()
    }

    /// The tile one zoom up, or `None` for the root.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        Some(self.ancestor_at(self.z.checked_sub(1)?))
    }

    /// The tile at zoom `z` that holds this one, or this one if `z` is no coarser.
    #[inline]
    pub fn ancestor_at(self, z: u8) -> Self {
        let levels = self.z.saturating_sub(z);
        Self { z: self.z - levels, x: self.x >> levels, y: self.y >> levels }
    }

    /// This tile, then its parent, and so on to the root.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        (0..=self.z).rev().map(move |z| self.ancestor_at(z))
    }

    /// The quarters in reading order, or `None` at [`MAX_ZOOM`].
    pub fn children(self) -> Option<[Self; 4]> {
        let child = |i: u32| Self { z: self.z + 1, x: self.x * 2 + i % 2, y: self.y * 2 + i / 2 };
        (self.z < MAX_ZOOM).then(|| [0, 1, 2, 3].map(child))
    }

    /// The tile `east` columns and `south` rows away. Columns wrap; rows end, giving `None`.
    pub fn neighbour(self, east: i32, south: i32) -> Option<Self> {
        let x = self.x.wrapping_add_signed(east) & ((1 << self.z) - 1);
        Self::new(self.z, x, self.y.checked_add_signed(south)?)
    }

    /// Whether `other` is this tile or lies inside it.
    pub fn contains(self, other: Self) -> bool {
        other.ancestor_at(self.z) == self
    }

    /// The ground that this tile covers, with `frame`'s corners at `[0, 0]` and `[1, 1]`.
    pub fn rect_in(self, frame: Self) -> Rect {
        let (rect, origin, scale) = (self.rect(), frame.rect().min, f64::from(1_u32 << frame.z));
        Rect { min: (rect.min - origin) * scale, max: (rect.max - origin) * scale }
    }

    /// How far `world` is from this tile's centre, in the tile's own widths, the short way round.
    ///
    /// A coarse tile and a fine one that both hold `world` therefore rank alike.
    pub fn widths_from(self, world: DVec2) -> f64 {
        crate::nearest_copy(self.rect().center(), world).distance(world) / self.width()
    }
}

/// A zoom, a column and a row that name no tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no tile {0}/{1}/{2}")]
pub struct TileIdError(u8, u32, u32);

impl TryFrom<(u8, u32, u32)> for TileId {
    type Error = TileIdError;

    fn try_from((z, x, y): (u8, u32, u32)) -> Result<Self, TileIdError> {
        Self::new(z, x, y).ok_or(TileIdError(z, x, y))
    }
}

impl From<TileId> for (u8, u32, u32) {
    fn from(tile: TileId) -> Self {
        (tile.z, tile.x, tile.y)
    }
}

impl Hash for TileId {
    /// One word, as a frame looks up thousands.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(
            u64::from(self.z) << (2 * MAX_ZOOM) | u64::from(self.y) << MAX_ZOOM | u64::from(self.x),
        );
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.z, self.x, self.y)
    }
}

impl fmt::Debug for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A tile in one copy of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorldTile {
    /// The tile, whose data every copy shares.
    pub id: TileId,
    /// How many worlds east of the first it lies.
    pub copy: i8,
}

impl From<TileId> for WorldTile {
    #[inline]
    fn from(id: TileId) -> Self {
        Self { id, copy: 0 }
    }
}

impl WorldTile {
    /// The tile at zoom `z` that holds `world`. `None` beyond the poles' cut or 127 worlds away.
    #[inline]
    pub fn at(world: DVec2, z: u8) -> Option<Self> {
        if z > MAX_ZOOM || !world.is_finite() {
            return None;
        }
        // `floor` is a call on plain x86-64.
        let floor = |at: f64| (at as i64).saturating_sub(i64::from((at as i64 as f64) > at));
        let at = world * f64::from(1_u32 << z);
        Self::from_index(z, [floor(at.x), floor(at.y)])
    }

    #[inline]
    pub(crate) fn from_index(z: u8, [column, row]: [i64; 2]) -> Option<Self> {
        let id = TileId::new(z, (column & ((1 << z) - 1)) as u32, row.try_into().ok()?)?;
        Some(Self { id, copy: (column >> z).try_into().ok()? })
    }

    /// The column, counted on through the world's copies, and the row.
    #[inline]
    pub fn index(self) -> [i64; 2] {
        [(i64::from(self.copy) << self.id.z) + i64::from(self.id.x), i64::from(self.id.y)]
    }

    /// The ground that the tile covers.
    #[inline]
    pub fn rect(self) -> Rect {
        let width = self.id.width();
        let min = DVec2::from(self.index().map(|index| index as f64)) * width;
        Rect { min, max: min + width }
    }

    /// Another tile of the same copy.
    pub fn with_id(self, id: TileId) -> Self {
        Self { id, ..self }
    }

    /// Whether `other` is this tile or lies inside it.
    pub fn contains(self, other: Self) -> bool {
        self.copy == other.copy && self.id.contains(other.id)
    }

    /// The north-west corner's place along a Z-order curve, on which every tile is one stretch.
    pub(crate) fn z_order(self) -> u64 {
        let corner = [self.id.x, self.id.y].map(|index| index << (MAX_ZOOM - self.id.z));
        let copy = u64::from(self.copy.abs_diff(i8::MIN));
        copy << (2 * MAX_ZOOM) | z_order(corner)
    }
}

/// The place of a column and row on the Z-order curve, on which each quadtree tile is one stretch.
///
/// ```
/// assert_eq!([[0, 0], [1, 0], [0, 1], [1, 1], [2, 0]].map(hypso_tilecover::z_order), [0, 1, 2, 3, 4]);
/// ```
#[inline]
pub fn z_order([column, row]: [u32; 2]) -> u64 {
    let spread = |index: u32| {
        let mut bits = u64::from(index);
        bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
        bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
        bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
        (bits | bits << 1) & 0x5555_5555_5555_5555
    };
    spread(row) << 1 | spread(column)
}

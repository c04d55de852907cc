use std::fmt;

use hypso_tilecover::HeightRange;
use hypso_tilecover::glam::DVec2;

use crate::Encoding;
use crate::pyramid::Pyramid;

/// The widest grid. Published tiles are 256 to 1024 px.
pub const MAX_SIDE_PX: u32 = 4096;

/// Any tile of the Earth, or of Mars, has ground in this range. One in the wrong encoding has none.
const PLAUSIBLE: HeightRange = HeightRange::new(-20_000.0, 30_000.0);

/// Why some data is not a [`Grid`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// The shape is not that of a tile.
    #[error(
        "a DEM tile is a square with a power of two up to {MAX_SIDE_PX} as its side, plus 1 px \
         if it is sampled at corners or any border of 1 or 2 px, but this is {width}x{height}"
    )]
    Shape {
        /// The width given.
        width: u32,
        /// The height given.
        height: u32,
    },
    /// The data does not fill the square.
    #[error("a grid of side {side} cannot be made of {len} values")]
    Length {
        /// The side given.
        side: u32,
        /// The number of heights or bytes given.
        len: usize,
    },
    /// The heights are those of no planet.
    #[error(
        "as `{encoding}`, its heights run from {:.0} m to {:.0} m, so that is probably the wrong \
         encoding", .heights.min_m, .heights.max_m
    )]
    Implausible {
        /// The encoding given.
        encoding: Encoding,
        /// The heights that it gave.
        heights: HeightRange,
    },
    /// The bytes are not an image that holds heights.
    #[error("{0}")]
    Image(String),
}

/// The heights of one DEM tile in metres, row by row from the north-west.
///
/// Samples sit at pixel centres. Some may be *voids*, where the tile has no data.
#[derive(Clone)]
pub struct Grid {
    side: usize,
    /// NaN in voids, and otherwise finite.
    heights_m: Vec<f32>,
    pub(crate) pyramid: Pyramid,
}

impl Grid {
    /// A grid of plain metres, whose `side` is a power of two. What is not finite is a void.
    pub fn new(side: u32, mut heights_m: Vec<f32>) -> Result<Self, GridError> {
        if !side.is_power_of_two() || side > MAX_SIDE_PX {
            return Err(GridError::Shape { width: side, height: side });
        }
        if heights_m.len() != side.pow(2) as usize {
            return Err(GridError::Length { side, len: heights_m.len() });
        }
        heights_m.iter_mut().for_each(|h_m| *h_m = if h_m.is_finite() { *h_m } else { f32::NAN });
        Ok(Self::from_checked(side as usize, heights_m))
    }

    /// Decodes a square image of 8-bit RGB or RGBA `pixels`.
    ///
    /// A `side` 2 or 4 px over a power of two has a border, which is left out. One that is 1 px over
    /// has its samples at the corners of cells, and each cell takes their mean.
    pub fn from_pixels(pixels: &[u8], side: u32, encoding: Encoding) -> Result<Self, GridError> {
        let border = border_px(side, side)? as usize;
        let (outer, inner) = (side as usize, side as usize - 2 * border);
        let channels = [3, 4].into_iter().find(|channels| channels * outer * outer == pixels.len());
        let channels = channels.ok_or(GridError::Length { side, len: pixels.len() })?;
        let convert = if channels == 3 { Encoding::convert::<3> } else { Encoding::convert::<4> };
        let mut heights_m = vec![0.0; inner * inner];
        let rows = pixels.chunks_exact(outer * channels).skip(border);
        for (row, row_m) in rows.zip(heights_m.chunks_exact_mut(inner)) {
            convert(encoding, &row[border * channels..][..inner * channels], row_m);
        }

        if !inner.is_power_of_two() {
            let rows =
                (1..inner).map(|row| heights_m[(row - 1) * inner..][..2 * inner].split_at(inner));
            let corners =
                rows.flat_map(|(north, south)| north.array_windows().zip(south.array_windows()));
            heights_m = corners.map(|([a, b], [c, d])| 0.25 * (a + b + c + d)).collect();
        }
        let grid = Self::from_checked(heights_m.len().isqrt(), heights_m);
        match grid.height_range() {
            Some(heights) if heights.min_m > PLAUSIBLE.max_m || heights.max_m < PLAUSIBLE.min_m => {
                Err(GridError::Implausible { encoding, heights })
            }
            _ => Ok(grid),
        }
    }

    fn from_checked(side: usize, heights_m: Vec<f32>) -> Self {
        Self { side, pyramid: Pyramid::new(side, &heights_m), heights_m }
    }

    /// The samples along a side.
    pub fn side(&self) -> u32 {
        self.side as u32
    }

    /// Every sample, with NaN in the voids.
    pub fn heights_m(&self) -> &[f32] {
        &self.heights_m
    }

    /// The lowest and highest sample, or `None` if all are voids.
    pub fn height_range(&self) -> Option<HeightRange> {
        Some(self.pyramid.range(0, [0, 0])).filter(|range| !range.is_empty())
    }

    /// The bilinear height at `uv`, where `[0, 0]` and `[1, 1]` are the tile's north-west and
    /// south-east corners. `None` outside them or in a void.
    ///
    /// The outer half pixel is level. A [`Snapshot`](crate::Snapshot) joins it to the neighbours.
    pub fn height_m(&self, uv: impl Into<DVec2>) -> Option<f32> {
        let uv = uv.into();
        if !(uv.cmpge(DVec2::ZERO).all() && uv.cmple(DVec2::ONE).all()) {
            return None;
        }
        Some(self.clamped_height_m(uv)).filter(|height_m| !height_m.is_nan())
    }

    /// The memory that the grid holds.
    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.side())
    }

    pub(crate) fn bytes_for(side: u32) -> usize {
        let side = side as usize;
        size_of::<Self>() + side * side * size_of::<f32>() + Pyramid::bytes_for(side)
    }

    /// NaN in a void.
    #[inline]
    pub(crate) fn clamped_height_m(&self, uv: DVec2) -> f32 {
        let clamp = |index: i64| index.clamp(0, self.side as i64 - 1) as usize;
        bilinear(uv * self.side as f64, |[x, y]| self.heights_m[clamp(y) * self.side + clamp(x)])
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("side", &self.side)
            .field("range", &self.height_range())
            .finish()
    }
}

/// The border of an image of this size, if it has the shape of a tile.
pub(crate) fn border_px(width: u32, height: u32) -> Result<u32, GridError> {
    let fits = |border: &u32| {
        let side = width.saturating_sub(2 * border);
        width == height && side.is_power_of_two() && side <= MAX_SIDE_PX
    };
    let has_corners =
        width == height && width > 8 && (width - 1).is_power_of_two() && width <= MAX_SIDE_PX + 1;
    [0, 1, 2]
        .into_iter()
        .find(fits)
        .or(has_corners.then_some(0))
        .ok_or(GridError::Shape { width, height })
}

/// Interpolates between pixel centres at `at_px`. NaN if the pixel that holds it is a void.
#[inline]
pub(crate) fn bilinear(at_px: DVec2, sample: impl Fn([i64; 2]) -> f32) -> f32 {
    // Truncating a positive number floors it, without the call that `floor` costs on plain x86-64.
    let shifted = at_px + 0.5;
    let [x, y] = [shifted.x as i64 - 1, shifted.y as i64 - 1];
    let [u, v] = [(shifted.x - (x + 1) as f64) as f32, (shifted.y - (y + 1) as f64) as f32];
    let corners = [sample([x, y]), sample([x + 1, y]), sample([x, y + 1]), sample([x + 1, y + 1])];
    let mix = |[nw, ne, sw, se]: [f32; 4]| {
        let (north, south) = (nw + (ne - nw) * u, sw + (se - sw) * u);
        north + (south - north) * v
    };
    let height_m = mix(corners);
    if !height_m.is_nan() {
        return height_m;
    }
    let own_m = corners[usize::from(u >= 0.5) + 2 * usize::from(v >= 0.5)];
    if own_m.is_nan() { own_m } else { mix(corners.map(|m| if m.is_nan() { own_m } else { m })) }
}

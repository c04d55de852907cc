use std::ops::Range;

use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{Rect, TileId};

/// No mountain stands this far over ground that it shades.
const MOST_RELIEF_M: f32 = 5_500.0;
/// Further off, the Earth's curve hides any mountain.
const MOST_REACH_M: f64 = 200_000.0;
/// Three rays this far apart soften a shadow with its length, as the sun's disc does.
const SPREAD_RAD: f64 = 0.008;
/// Stands for no caster. Unlike an infinity, it can be interpolated.
const NOTHING_M: f32 = -1e9;

/// The light that falls on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sunrays {
    /// East, south and up, of any length. A sun that has set counts as one just over the horizon.
    pub towards_sun: DVec3,
    /// The vertical scale of the ground that casts and takes the shadows.
    pub exaggeration: f32,
    /// The height of ground that no DEM describes. With `None` it is lit, and casts nothing.
    pub fill_m: Option<f32>,
}

/// The shadows over one tile, at [`SIDE`](Self::SIDE) squared texels from its north-west corner.
///
/// They come from heights alone and never from a mesh, so they have no acne, and do not swim.
///
/// ```
/// use hypso_elevation::tilecover::TileId;
/// use hypso_elevation::{Shadows, Sunrays};
///
/// // A plateau 500 m high starts at the tile's east edge, and the sun is 45° high in the east.
/// let tile = TileId::new(14, 8192, 8192).unwrap();
/// let rays = Sunrays { towards_sun: [1.0, 0.0, 1.0].into(), exaggeration: 1.0, fill_m: None };
/// let shadows = Shadows::cast(tile, rays, 500.0, |at, _| Some(if at.x > tile.rect().max.x { 500.0 } else { 0.0 }));
///
/// // 500 m is a fifth of the tile.
/// let row = &shadows.sunlight()[..Shadows::SIDE];
/// assert_eq!([row[Shadows::SIDE * 3 / 4], row[Shadows::SIDE * 7 / 8]], [255, 0]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shadows {
    sunlight: Vec<u8>,
    heights_m: Vec<f32>,
}

impl Shadows {
    /// The texels along a side.
    pub const SIDE: usize = 128;

    /// Casts the shadows of all that lies towards the sun, however far outside `tile`.
    ///
    /// No caster stands more than `relief_m` over the tile's ground, which bounds the search.
    /// `height_m` gives the true height at a world position. Its second argument says how many
    /// levels coarser than the texels the samples are there: one more each time the distance doubles.
    pub fn cast(
        tile: TileId,
        rays: Sunrays,
        relief_m: f32,
        mut height_m: impl FnMut(DVec2, u8) -> Option<f32>,
    ) -> Self {
        let (sweep, mut row_m) = (Sweep::new(tile, rays, relief_m), Vec::new());
        let mut read_row = |row: f64, level: u8, row_m: &mut Vec<f32>| {
            let (first, step) = (sweep.world(0.0, row), sweep.across * f64::from(1 << level));
            row_m.clear();
            row_m.extend((0..sweep.lines_at(level)).map(|line| {
                let known_m = height_m(first + step * line as f64, level).filter(|m| m.is_finite());
                known_m.or(rays.fill_m).unwrap_or(f32::NAN)
            }));
        };
        // For each of the three rays and each line: how high the shadow would be in row 0.
        let mut tops_m = [(); 3].map(|()| vec![NOTHING_M; 2]);
        for level in sweep.levels().rev() {
            tops_m = tops_m.map(|coarser_m| refined(&coarser_m, sweep.lines_at(level)));
            for row in sweep.rows_beyond(level) {
                read_row(row, level, &mut row_m);
                sweep.raise(&mut tops_m, row, &row_m);
            }
        }

        let mut shadows =
            Self { sunlight: vec![0; Self::SIDE.pow(2)], heights_m: vec![0.0; Self::SIDE.pow(2)] };
        let mut shades = Vec::new();
        for index in (0..Self::SIDE).rev() {
            let row = index as f64 + 0.5;
            read_row(row, 0, &mut row_m);
            sweep.shade(&tops_m, row, &row_m, &mut shades);
            let line = 0.5 - sweep.first_line - sweep.skew * row;
            let between = |values: &[f32], column: usize| {
                let near = line as usize + column;
                values[near] + (values[near + 1] - values[near]) * line.fract() as f32
            };
            for column in 0..Self::SIDE {
                let texel = sweep.texel(index, column);
                shadows.sunlight[texel] = (255.5 - 255.0 * between(&shades, column)) as u8;
                shadows.heights_m[texel] =
                    between(&tops_m[1], column) + sweep.drops_m[1] * row as f32;
            }
            sweep.raise(&mut tops_m, row, &row_m);
        }
        shadows
    }

    /// How much of the sun each texel of ground sees, from 0 to 255, whichever way it faces.
    pub fn sunlight(&self) -> &[u8] {
        &self.sunlight
    }

    /// The true height under which things at `uv` are in shadow. It is under lit ground.
    pub fn height_m(&self, uv: DVec2) -> f32 {
        let clamp = |index: i64| index.clamp(0, Self::SIDE as i64 - 1) as usize;
        crate::grid::bilinear(uv.saturate() * Self::SIDE as f64, |[x, y]| {
            self.heights_m[clamp(y) * Self::SIDE + clamp(x)]
        })
    }
}

/// `count` values at half the spacing of `coarser`, which ends in a repeat of its last.
fn refined(coarser: &[f32], count: usize) -> Vec<f32> {
    let at = |index: usize| coarser[index.min(coarser.len() - 1)];
    (0..count).map(|line| at(line / 2).midpoint(at(line.div_ceil(2)))).collect()
}

/// Parallel lines towards the sun, a texel apart, crossed by rows that count from the tile's far edge.
///
/// Along each line a shadow is a running maximum. Following the lines exactly, and not from texel to
/// texel, keeps a summit's shadow from blurring as it goes.
pub(super) struct Sweep {
    zoom: u8,
    /// The world position of the tile's corner in row 0, and the steps of a row and of a line.
    corner: DVec2,
    along: DVec2,
    across: DVec2,
    /// How far across a line moves from one row to the next.
    skew: f64,
    first_line: f64,
    /// How far each of the three rays falls from one row to the next, in true metres.
    drops_m: [f32; 3],
    /// The depth under a shadow's top at which it is whole.
    softness_m: f32,
    reach_rows: f64,
}

impl Sweep {
    pub(super) fn new(
        tile: TileId,
        Sunrays { towards_sun, exaggeration, .. }: Sunrays,
        relief_m: f32,
    ) -> Self {
        const SIDE: f64 = Shadows::SIDE as f64;
        let level = towards_sun.truncate().normalize_or(DVec2::X);
        let major = if level.x.abs() >= level.y.abs() { DVec2::X } else { DVec2::Y };
        let (minor, run) = (1.0 - major, level.dot(major));
        let (skew, row_m) = (level.dot(minor) / run.abs(), tile.width_m() / SIDE / run.abs());
        let altitude_rad =
            towards_sun.z.atan2(towards_sun.truncate().length()).clamp(2.0 * SPREAD_RAD, 1.5);
        let true_m = |picture_m: f64| picture_m / f64::from(exaggeration.max(1e-3));
        let drops_m =
            [-1.0, 0.0, 1.0].map(|ray| true_m(row_m * (altitude_rad + ray * SPREAD_RAD).tan()));
        Self {
            zoom: tile.z(),
            corner: tile.to_world(if run > 0.0 { DVec2::ZERO } else { major }),
            along: major * run.signum() * tile.width() / SIDE,
            across: minor * tile.width() / SIDE,
            skew,
            first_line: (-skew * SIDE).min(0.0).floor() - 1.0,
            drops_m: drops_m.map(|drop_m| drop_m as f32),
            softness_m: drops_m[1].max(true_m(0.1 * row_m)) as f32,
            reach_rows: (f64::from(relief_m.min(MOST_RELIEF_M)) / drops_m[0])
                .min(MOST_REACH_M / row_m),
        }
    }

    /// Level `n` ends `4 * 2^n` tile widths from row 0, and is sampled `2^n` texels apart.
    pub(super) fn levels(&self) -> Range<u8> {
        0..((self.reach_rows / Shadows::SIDE as f64 + 1.0).log2().ceil() as u8)
            .saturating_sub(1)
            .clamp(1, self.zoom + 1)
    }

    /// The ground that a level reads. Level 0 takes in the tile itself.
    pub(super) fn rect(&self, level: u8) -> Rect {
        let (start, last_line) =
            (((2 * Shadows::SIDE) << level) as f64, ((self.lines_at(level) - 1) << level) as f64);
        let rows = [
            if level == 0 { 0.0 } else { start },
            (2.0 * start).min(self.reach_rows + Shadows::SIDE as f64).max(start / 2.0),
        ];
        let [a, b, c, d] = [0, 1, 2, 3]
            .map(|corner| self.world(last_line * (corner % 2) as f64, rows[corner / 2]));
        Rect { min: a.min(b).min(c).min(d), max: a.max(b).max(c).max(d) }
    }

    fn lines_at(&self, level: u8) -> usize {
        (Shadows::SIDE + (self.skew.abs() * Shadows::SIDE as f64) as usize + 3).div_ceil(1 << level)
            + 1
    }

    fn rows_beyond(&self, level: u8) -> impl Iterator<Item = f64> + use<> {
        let last_row = self.reach_rows + Shadows::SIDE as f64;
        let rows = ((if level == 0 { 1 } else { 2 }) * Shadows::SIDE..4 * Shadows::SIDE)
            .map(move |row| (row as f64 + 0.5) * f64::from(1 << level));
        rows.take_while(move |&row| row <= last_row)
    }

    fn world(&self, line: f64, row: f64) -> DVec2 {
        self.corner + self.along * row + self.across * (self.first_line + line + self.skew * row)
    }

    fn texel(&self, row: usize, column: usize) -> usize {
        let row = if self.along.element_sum() > 0.0 { row } else { Shadows::SIDE - 1 - row };
        if self.along.x == 0.0 {
            row * Shadows::SIDE + column
        } else {
            column * Shadows::SIDE + row
        }
    }

    fn raise(&self, tops_m: &mut [Vec<f32>; 3], row: f64, row_m: &[f32]) {
        for (tops_m, drop_m) in tops_m.iter_mut().zip(self.drops_m) {
            for (top_m, height_m) in tops_m.iter_mut().zip(row_m) {
                *top_m = top_m.max(height_m - drop_m * row as f32);
            }
        }
    }

    /// The share of the three rays that each line's ground does not get.
    fn shade(&self, tops_m: &[Vec<f32>; 3], row: f64, row_m: &[f32], shades: &mut Vec<f32>) {
        shades.clear();
        shades.resize(row_m.len(), 0.0);
        for (tops_m, drop_m) in tops_m.iter().zip(self.drops_m) {
            for ((shade, top_m), height_m) in shades.iter_mut().zip(tops_m).zip(row_m) {
                let depth = (top_m + drop_m * row as f32 - height_m) / self.softness_m;
                *shade += if depth > 0.0 { depth.min(1.0) / 3.0 } else { 0.0 };
            }
        }
    }
}

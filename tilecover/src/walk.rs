use std::collections::BinaryHeap;

use glam::DVec2;

use crate::{Cover, HeightRange, MAX_ZOOM, View, WorldTile};

/// How finely a [`Cover`] is split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    /// The texels along the side of each leaf's texture.
    pub page_px: u32,
    /// A leaf splits while one of its texels covers more than this many pixels, squared.
    pub max_texel_px: f64,
    /// From this zoom on, pages only enlarge their data, and a split gains little.
    pub enlarged_zoom: u8,
    /// What stands for `max_texel_px` from that zoom on.
    pub max_enlarged_texel_px: f64,
    /// The zoom levels that ground loses each time a grazing angle halves its area. At 0.5 the
    /// area alone counts. Without anisotropic filtering, detail past 1 is never sampled.
    pub foreshortening_rate: f64,
    /// The most zoom levels that ground loses for being seen at a grazing angle.
    pub foreshortening_limit: f64,
    /// The most leaves. A view that would need more gets coarser, evenly.
    pub max_leaves: usize,
}

impl Default for Lod {
    fn default() -> Self {
        Self {
            page_px: 256,
            max_texel_px: 1.0,
            enlarged_zoom: MAX_ZOOM,
            max_enlarged_texel_px: 1.0,
            foreshortening_rate: 0.5,
            foreshortening_limit: 1.0,
            max_leaves: 192,
        }
    }
}

/// How many levels a leaf can lie below a root. It keeps a frame's nodes on one `i32` lattice.
const MAX_DEPTH: u8 = 22;

/// How many copies of the world are drawn on each side of the eye's.
const MAX_COPIES_ASIDE: f64 = 16.0;

/// The leaves so far, with the one whose texels look largest on top.
pub(crate) type Frontier = BinaryHeap<(u64, WorldTile)>;

impl Cover {
    /// Replaces the leaves by those that `view` needs.
    ///
    /// `heights` bounds the drawn ground of a tile, so that high near ground and far peaks are
    /// both kept. It is asked once for each tile whose parent splits. For a cover that does not
    /// depend on what happens to be cached, answer from data that the tile alone determines.
    pub fn walk(
        &mut self,
        view: &View,
        lod: &Lod,
        mut heights: impl FnMut(WorldTile) -> HeightRange,
    ) {
        let mut frontier = std::mem::take(&mut self.frontier);
        let mut budget = lod.max_leaves;
        loop {
            refine(view, lod, budget, &mut heights, &mut frontier);
            self.set_tiles(frontier.iter().map(|&(_, tile)| tile));
            // Evening out a steep step between levels adds leaves.
            match self.leaves().len().saturating_sub(lod.max_leaves) {
                0 => break,
                excess => budget = budget.saturating_sub(excess),
            }
        }
        self.frontier = frontier;
    }
}

/// Splits the coarsest-looking leaf until all are fine enough or `budget` would be passed.
fn refine(
    view: &View,
    lod: &Lod,
    budget: usize,
    heights: &mut impl FnMut(WorldTile) -> HeightRange,
    frontier: &mut Frontier,
) {
    let root_zoom = root_zoom(view);
    let max_zoom = MAX_ZOOM.min(root_zoom + MAX_DEPTH);
    let mut rank = |tile: WorldTile| {
        let range = heights(tile);
        view.sees(&tile.rect(), range).then(|| {
            let enlarged = tile.id.z() >= lod.enlarged_zoom;
            let most_px = if enlarged { lod.max_enlarged_texel_px } else { lod.max_texel_px };
            let coarseness = texel_px(view, lod, tile, range) / most_px;
            // Rounding must not split a tile that is exactly as dense as the screen.
            let splits = tile.id.z() < max_zoom && coarseness > 1.0 + 1e-6;
            // The bits of positive floats sort as the floats do.
            (if splits { coarseness.to_bits() } else { 0 }, tile)
        })
    };

    frontier.clear();
    frontier.extend(roots(view, root_zoom).filter_map(&mut rank));
    if frontier.len() > budget {
        let mut ranked = std::mem::take(frontier).into_sorted_vec();
        ranked.drain(..ranked.len() - budget);
        *frontier = ranked.into();
    }
    while let Some(&(1.., tile)) = frontier.peek()
        && let Some(children) = tile.id.children()
    {
        let seen = children.map(|id| rank(tile.with_id(id)));
        if frontier.len() - 1 + seen.iter().flatten().count() > budget {
            break;
        }
        frontier.pop();
        frontier.extend(seen.into_iter().flatten());
    }
}

/// The walk starts at tiles as wide as the view, so no data is needed for coarser ones.
fn root_zoom(view: &View) -> u8 {
    let ground_rect = view.ground_rect();
    let width = (ground_rect.max - ground_rect.min).max_element();
    (-width.log2()).clamp(0.0, MAX_ZOOM.into()) as u8
}

fn roots(view: &View, zoom: u8) -> impl Iterator<Item = WorldTile> {
    let (ground_rect, eye_x) = (view.ground_rect(), view.eye().x);
    let index = |world: DVec2| (world * f64::from(1_u32 << zoom)).floor().to_array();
    let [west, north] = index(ground_rect.min.max(DVec2::new(eye_x - MAX_COPIES_ASIDE, 0.0)));
    let [east, south] = index(ground_rect.max.min(DVec2::new(eye_x + MAX_COPIES_ASIDE, 1.0)));
    (north as i64..=south as i64).flat_map(move |row| {
        (west as i64..=east as i64).filter_map(move |x| WorldTile::from_index(zoom, [x, row]))
    })
}

/// The side of the square of pixels whose area one texel of `tile` covers.
fn texel_px(view: &View, lod: &Lod, tile: WorldTile, heights: HeightRange) -> f64 {
    // The middle of the band: its top would refine the whole far field for one peak.
    let middle_m = f64::from(heights.min_m.midpoint(heights.max_m));
    let rect = tile.rect();
    let nearest = view.eye().truncate().clamp(rect.min, rect.max);
    // Nearer than the centre, because the near half of a tile fills more of the picture.
    let judged = view.to_local(nearest.midpoint(rect.center()).extend(middle_m));
    let [_, _, forward] = view.axes();

    // A tile can reach into view though its judged point is beside or behind the eye.
    let half_diagonal = 0.5 * view.pinhole().size_px.length() / view.focal_px();
    let least_depth_m = judged.length() / (1.0 + half_diagonal * half_diagonal).sqrt();
    let depth_m = judged.dot(forward).max(least_depth_m).max(f64::MIN_POSITIVE);

    // Level ground foreshortens with the angle of view, but a mountain face looks at the eye.
    let width_m = tile.id.width() * view.pinhole().metres_per_unit;
    let slope = f64::from(heights.max_m - heights.min_m) / width_m;
    let facing = (judged.z.abs() + slope * judged.truncate().length()) / depth_m;
    let lost_levels =
        (-lod.foreshortening_rate * facing.log2()).min(lod.foreshortening_limit).max(0.0);
    view.focal_px() * width_m / f64::from(lod.page_px) / depth_m / lost_levels.exp2()
}

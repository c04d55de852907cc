use hypso_tilecover::TileId;
use hypso_tilecover::glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::Buildings;

/// How far a roof stays over the ground at its supports.
const LEAST_RISE_M: f32 = 2.0;

/// A part whose own ground is further than this from its building's stands by itself. Or else the
/// low end of a terrace of houses would be a tower.
const MOST_RELIEF_M: f32 = 4.0;

/// Nothing is taller, so a greater height is a mistake.
const MOST_HEIGHT_M: f32 = 100_000.0;

/// The true ground under a tile's [`Buildings`].
#[derive(Clone, Debug, PartialEq)]
pub struct GroundSamples(Vec<Option<Under>>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Under {
    smooth_m: f32,
    /// Whether that is its building's, and not its own.
    is_joined: bool,
    lowest_m: f32,
    highest_m: f32,
}

/// How one part stands, in the picture's metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    /// The level that its base and its height count from.
    pub floor_m: f32,
    /// Where its walls start. With no base of its own, that is well under the ground.
    pub foot_m: f32,
    /// Its roof.
    pub roof_m: f32,
    /// Whether it stands on the ground, and has no base of its own.
    pub is_grounded: bool,
    /// The anchors of its building, if it goes with that, and of itself.
    anchors: [Vec2; 2],
}

impl Stance {
    /// Whether [`join_across_tiles`] can change it. A host may give it only these.
    pub fn is_cut(&self) -> bool {
        self.anchors.into_iter().any(is_on_edge)
    }
}

fn is_on_edge(anchor: Vec2) -> bool {
    (anchor.cmpeq(Vec2::ZERO) | anchor.cmpeq(Vec2::ONE)).any()
}

impl Buildings {
    /// The distance between the samples of a field that suits `smooth_m`. On lidar, anything finer
    /// gives the wings of one palace different heights.
    pub const SMOOTH_POSTING_M: f64 = 50.0;

    /// Samples the ground: `smooth_m` at each anchor, and `true_m` at each part's eight supports.
    ///
    /// Both should read levels that the tile alone fixes. Keep the result until their data changes.
    pub fn ground(
        &self,
        mut smooth_m: impl FnMut(DVec2) -> Option<f32>,
        mut true_m: impl FnMut(DVec2) -> Option<f32>,
    ) -> GroundSamples {
        let of_buildings =
            Vec::from_iter(self.anchors.iter().map(|&anchor| smooth_m(self.world(anchor))));
        let under = self.parts.iter().map(|part| {
            let of_building = of_buildings[part.building];
            let own_m = if part.anchor == self.anchors[part.building] {
                of_building
            } else {
                smooth_m(self.world(part.anchor))
            }?;
            let joined_m =
                of_building.filter(|building_m| (building_m - own_m).abs() <= MOST_RELIEF_M);
            let (mut lowest_m, mut highest_m) = (f32::MAX, f32::MIN);
            // Neighbouring supports are often one corner.
            for same in part.supports.chunk_by(|a, b| a == b) {
                let height_m =
                    true_m(self.world(same[0])).filter(|height_m| height_m.is_finite())?;
                (lowest_m, highest_m) = (lowest_m.min(height_m), highest_m.max(height_m));
            }
            own_m.is_finite().then_some(Under {
                smooth_m: joined_m.unwrap_or(own_m),
                is_joined: joined_m.is_some(),
                lowest_m,
                highest_m,
            })
        });
        GroundSamples(under.collect())
    }

    /// How each part stands. `heights_m` gives a tag's base and height, which are not exaggerated.
    ///
    /// A part has no stance if its ground is unknown, or its heights are absent or absurd.
    pub fn stances(
        &self,
        ground: &GroundSamples,
        exaggeration: f32,
        mut heights_m: impl FnMut(u32) -> Option<[f32; 2]>,
    ) -> Vec<Option<Stance>> {
        let mut floors_m = vec![f32::MIN; self.anchors.len()];
        let own = Vec::from_iter(self.parts.iter().zip(&ground.0).map(|(part, under)| {
            let (under, [base_m, height_m]) = (
                (*under)?,
                heights_m(part.tag).filter(|both| both.iter().all(|m| m.abs() <= MOST_HEIGHT_M))?,
            );
            let (height_m, highest_m) = (height_m.max(0.0), under.highest_m * exaggeration);
            // Smoothing raises a valley's floor, but no building is lifted off all of its ground.
            let floor_m = (under.smooth_m * exaggeration)
                .max(highest_m + LEAST_RISE_M - height_m)
                .min(highest_m);
            if under.is_joined {
                floors_m[part.building] = floors_m[part.building].max(floor_m);
            }
            Some((under, floor_m, base_m.clamp(0.0, height_m), height_m))
        }));
        let stance = |(part, own): (&crate::buildings::Part, Option<(Under, f32, f32, f32)>)| {
            let (under, own_floor_m, base_m, height_m) = own?;
            let (floor_m, anchor) = if under.is_joined {
                (floors_m[part.building], self.anchors[part.building])
            } else {
                (own_floor_m, part.anchor)
            };
            // Between its supports the ground can dip, the more so the longer its walls are.
            let [min, max] = part.bounds();
            let sunk_m = exaggeration
                * (under.lowest_m - 3.0 - 0.25 * min.distance(max) * self.tile.width_m() as f32);
            let foot_m = if base_m > 0.0 { floor_m + base_m } else { sunk_m.min(floor_m) };
            Some(Stance {
                floor_m,
                foot_m,
                roof_m: floor_m + height_m,
                is_grounded: base_m == 0.0,
                anchors: [anchor, part.anchor],
            })
        };
        self.parts.iter().zip(own).map(stance).collect()
    }
}

/// Gives the pieces of each building that the tiles' edges cut the highest of their floors.
///
/// They have the same anchor already, but each tile holds only its own piece's supports.
pub fn join_across_tiles(tiles: &mut [(TileId, &mut [Option<Stance>])]) {
    /// Tiles round their corners, so two can disagree on an anchor by some of their 4,096 steps.
    const CELLS: f64 = 1_024.0;
    let mut number_of = FxHashMap::default();
    let mut number = |tile: TileId, anchor: Vec2| {
        let at = ((tile.rect().min / tile.width() + anchor.as_dvec2()) * CELLS).round();
        let next = number_of.len();
        *number_of.entry((tile.z(), at.x as i64, at.y as i64)).or_insert(next)
    };
    let mut cut = Vec::new();
    for (tile, stances) in tiles {
        cut.extend(stances.iter_mut().flatten().filter(|stance| stance.is_cut()).map(|stance| {
            let cells = stance.anchors.map(|at| is_on_edge(at).then(|| number(*tile, at)));
            (cells.into_iter().flatten(), stance)
        }));
    }
    // Each pair of cells that touch, once.
    let touching = Vec::from_iter(number_of.iter().flat_map(|(&(z, x, y), &own)| {
        let later = [(z, x + 1, y), (z, x - 1, y + 1), (z, x, y + 1), (z, x + 1, y + 1)];
        later.map(|cell| Some([own, *number_of.get(&cell)?])).into_iter().flatten()
    }));
    // A raised part raises its building, and that raises what is joined to it.
    for _ in 0..2 {
        let mut own_m = vec![f32::MIN; number_of.len()];
        for (cells, stance) in &cut {
            cells.clone().for_each(|cell| own_m[cell] = own_m[cell].max(stance.floor_m));
        }
        let mut near_m = own_m.clone();
        for &[a, b] in &touching {
            (near_m[a], near_m[b]) = (near_m[a].max(own_m[b]), near_m[b].max(own_m[a]));
        }
        for (cells, stance) in &mut cut {
            let floor_m = cells.clone().map(|cell| near_m[cell]).fold(stance.floor_m, f32::max);
            let rise_m = floor_m - stance.floor_m;
            (stance.floor_m, stance.roof_m) = (floor_m, stance.roof_m + rise_m);
            stance.foot_m += if stance.is_grounded { 0.0 } else { rise_m };
        }
    }
}

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hypso_tilecover::glam::Vec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::anchors::Anchors;
use crate::grid::{Bounds, Grid};
use crate::layout::Spot;
use crate::scene::Probes;
use crate::{Label, LabelView, Part, ScreenPath, Shape};

/// Labels of one key that are nearer than this, in logical pixels, are the same label.
const SAME_LABEL_PX: f32 = 8.0;

/// In motion, a newcomer needs this much more room, so that it is not pushed out again at once.
const NEWCOMER_PX: f32 = 4.0;

/// How many labels are tried between two looks at the budget.
const SLICE: usize = 32;

/// A label of the pass's scene, and how it is placed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) set: usize,
    pub(crate) index: usize,
    /// Which of its shifts.
    pub(crate) shift: usize,
    pub(crate) parts: [bool; 2],
}

type Cursor = Reverse<((u32, u64, u64, [u64; 2]), usize, usize)>;

/// One round of placing. Its view is frozen and its order fixed, so that stopping and resuming it
/// changes nothing.
#[derive(Debug)]
pub(crate) struct Pass<T> {
    /// The scene as it was given, and with its sets in a fixed order, each once.
    pub(crate) given: LabelView<T>,
    pub(crate) scene: LabelView<T>,
    pub(crate) placed: Vec<Choice>,
    pub(crate) grid: Grid,
    /// The labels on screen, last first. `None` for a pass that favours nothing.
    pub(crate) favourites: Option<Vec<Choice>>,
    /// The keys that have just left the screen, and may not come back yet.
    pub(crate) barred: Vec<u64>,
    /// The next label of each set.
    cursors: BinaryHeap<Cursor>,
    pixels_by_key: FxHashMap<u64, SmallVec<[Vec2; 2]>>,
    boxes: Vec<Bounds>,
}

impl<T> Pass<T> {
    pub(crate) fn new(given: &LabelView<T>, mut grid: Grid) -> Self {
        let mut scene = given.clone();
        scene.sets.retain(|set| !set.labels.is_empty());
        scene.sets.sort_by_key(|set| (set.copy, set.labels.id));
        scene.sets.dedup_by_key(|set| set.id());
        grid.reset(scene.view.pinhole().size_px.as_vec2(), scene.pixel_ratio);
        let firsts = scene.sets.iter().enumerate().filter_map(|(set, of)| {
            Some(Reverse((of.labels.labels.first()?.precedence(), set, 0)))
        });
        let (placed, favourites, barred, pixels_by_key, boxes) = Default::default();
        Self {
            cursors: firsts.collect(),
            given: given.clone(),
            scene,
            grid,
            placed,
            favourites,
            barred,
            pixels_by_key,
            boxes,
        }
    }

    /// Places labels until `is_over` says so, and says whether it has finished. It always gets on.
    ///
    /// `anchors` are by set.
    pub(crate) fn run(
        &mut self,
        anchors: &mut [&mut Anchors],
        probes: &mut Probes<'_>,
        is_over: &mut dyn FnMut() -> bool,
    ) -> bool {
        loop {
            for _ in 0..SLICE {
                let Some((wish, is_favourite)) = self.next() else { return true };
                let choice = self.place(wish, is_favourite, anchors[wish.set], probes);
                self.placed.extend(choice);
            }
            if is_over() {
                return false;
            }
        }
    }

    fn label(&self, choice: &Choice) -> &Label {
        &self.scene.sets[choice.set].labels.labels[choice.index]
    }

    /// Within each rank, the favourites come first.
    fn next(&mut self) -> Option<(Choice, bool)> {
        let &Reverse(((rank, ..), set, index)) = self.cursors.peek()?;
        if self
            .favourites
            .as_ref()
            .and_then(|all| all.last())
            .is_some_and(|favourite| self.label(favourite).rank <= rank)
        {
            return Some((self.favourites.as_mut()?.pop()?, true));
        }
        match self.scene.sets[set].labels.labels.get(index + 1) {
            Some(label) => {
                *self.cursors.peek_mut()? = Reverse((label.precedence(), set, index + 1))
            }
            None => _ = self.cursors.pop(),
        }
        Some((Choice { set, index, shift: 0, parts: [false; 2] }, false))
    }

    fn place(
        &mut self,
        wish: Choice,
        is_favourite: bool,
        anchors: &mut Anchors,
        probes: &mut Probes<'_>,
    ) -> Option<Choice> {
        let (scene, set) = (&self.scene, &self.scene.sets[wish.set]);
        let (spot, label) =
            (Spot::find(scene, set, wish.index, anchors, probes)?, &set.labels.labels[wish.index]);
        let is_newcomer = self.favourites.is_some() && !is_favourite;
        let fitting = Fitting {
            grid: &self.grid,
            scene,
            label,
            spot,
            extra_px: if is_newcomer { NEWCOMER_PX } else { 0.0 },
        };
        let (mut choice, mut shift, mut path) = (wish, Vec2::ZERO, None);
        self.boxes.clear();
        for (index, part) in label.parts.iter().enumerate() {
            let Some(part) = part.as_ref().filter(|_| spot.scales[index] > 0.0) else {
                choice.parts[index] = false;
                continue;
            };
            let start = self.boxes.len();
            choice.parts[index] = match &part.shape {
                Shape::Box { min, max, shifts } => {
                    // The shift that it had comes first.
                    let tries = std::iter::once(wish.shift)
                        .chain((0..shifts.len()).filter(|&other| other != wish.shift));
                    let shifted =
                        tries.map(|which| (which, shifts.get(which).copied().unwrap_or_default()));
                    let found = shifted.into_iter().find(|&(_, by)| {
                        fitting.add_box(part, index, [*min + by, *max + by], &mut self.boxes)
                    });
                    (choice.shift, shift) =
                        found.filter(|_| !shifts.is_empty()).unwrap_or((choice.shift, shift));
                    found.is_some()
                }
                Shape::Path(line) => {
                    path = fitting.add_path(part, (index, line), probes, &mut self.boxes);
                    path.is_some()
                }
            };
            if !choice.parts[index] && !part.is_optional {
                return None;
            }
            self.boxes.truncate(if choice.parts[index] && !part.takes_no_room {
                usize::MAX
            } else {
                start
            });
        }

        let reach_px = label.repeat_px.max(SAME_LABEL_PX) * scene.pixel_ratio;
        let repeats = || {
            self.pixels_by_key.get(&label.key).is_some_and(|pixels| {
                pixels.iter().any(|pixel| pixel.distance(spot.pixel) < reach_px)
            })
        };
        let is_barred = || is_newcomer && self.barred.contains(&label.key);
        // The ray comes last, as it costs the most.
        if choice.parts == [false; 2]
            || repeats()
            || is_barred()
            || spot.is_hidden(scene, label, shift, path.as_ref(), probes)
        {
            return None;
        }
        self.pixels_by_key.entry(label.key).or_default().push(spot.pixel);
        self.boxes.iter().for_each(|&bounds| self.grid.take(bounds));
        Some(choice)
    }
}

/// One label, looking for room.
struct Fitting<'a, T> {
    grid: &'a Grid,
    scene: &'a LabelView<T>,
    label: &'a Label,
    spot: Spot,
    extra_px: f32,
}

impl<T> Fitting<'_, T> {
    /// Adds the box with these corners to `boxes`, if it is on the picture and has room.
    #[inline]
    fn add_box(
        &self,
        part: &Part,
        index: usize,
        [min, max]: [Vec2; 2],
        boxes: &mut Vec<Bounds>,
    ) -> bool {
        let (pixel, scale) = (self.spot.pixel, self.spot.scales[index]);
        let bounds = Bounds { min: pixel + min * scale, max: pixel + max * scale };
        self.is_on_picture(&bounds) && self.add(part, bounds, boxes)
    }

    fn add_path(
        &self,
        part: &Part,
        line: (usize, &crate::Path),
        probes: &mut Probes<'_>,
        boxes: &mut Vec<Bounds>,
    ) -> Option<ScreenPath> {
        let half = Vec2::splat(0.42 * line.1.size_px.y * self.spot.scales[line.0]);
        // Following the line costs many samples of the ground, so its middle is tried first.
        let middle = Bounds::around(self.spot.pixel, half);
        let has_chance = self.is_on_picture(&middle) && self.add(part, middle, boxes);
        let path = has_chance.then(|| self.spot.lay(self.scene, self.label, line, probes))??;
        let most_rad = line.1.max_bend_rad * if self.extra_px > 0.0 { 0.8 } else { 1.0 };
        let fits = path.sharpest_bend_rad() <= most_rad
            && path
                .stations()
                .all(|along_px| self.add(part, Bounds::around(path.at(along_px).0, half), boxes));
        fits.then_some(path)
    }

    #[inline]
    fn add(&self, part: &Part, bounds: Bounds, boxes: &mut Vec<Bounds>) -> bool {
        let padded = bounds.padded(part.padding_px * self.scene.pixel_ratio);
        let fits = part.may_overlap
            || self.grid.is_free(&padded.padded(self.extra_px * self.scene.pixel_ratio));
        if fits {
            boxes.push(padded);
        }
        fits
    }

    #[inline]
    fn is_on_picture(&self, bounds: &Bounds) -> bool {
        bounds
            .overlaps(&Bounds { min: Vec2::ZERO, max: self.scene.view.pinhole().size_px.as_vec2() })
    }
}

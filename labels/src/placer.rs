use std::time::Duration;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Ray, Rect};
use rustc_hash::FxHashMap;

use crate::anchors::Anchors;
use crate::grid::Grid;
use crate::pass::{Choice, Pass};
use crate::scene::Probes;
use crate::{Label, LabelView, Shown, Terrain, ViewedSet};

/// In motion, passes start this far apart. Each label's place and fade still follow every frame.
const PASS_INTERVAL: Duration = Duration::from_millis(200);

/// In motion, a label that has gone stays away this long, so that nothing blinks.
const BAR: Duration = Duration::from_millis(600);

/// How far apart the copies of one label can be in two tiles, in logical pixels.
const IDENTITY_PX: f64 = 40.0;

/// Decides which labels show, a slice at a time, and fades them in and out.
///
/// A finished pass is exactly the one that no budget would have given, so a minor label never
/// displaces a major one. A pass is never restarted, so a moving camera cannot starve it.
#[derive(Debug)]
pub struct Placer<T> {
    /// The most important first.
    shown: Vec<Shown<T>>,
    anchors: FxHashMap<(u64, i8), Anchors>,
    pass: Option<Pass<T>>,
    spare_grid: Grid,
    /// The scene of the last pass that favoured nothing, unless its ground has changed since.
    settled_for: Option<LabelView<T>>,
    /// The scene that `shown` is laid out for, likewise.
    laid_out_for: Option<LabelView<T>>,
    ground_changed_in_pass: bool,
    departures: Vec<(u64, Duration)>,
    next_pass_at: Duration,
    /// `None` unless something was fading then.
    last_fade: Option<Duration>,
}

impl<T> Default for Placer<T> {
    fn default() -> Self {
        let (shown, anchors, pass, spare_grid, settled_for, laid_out_for) = Default::default();
        let (ground_changed_in_pass, departures, next_pass_at, last_fade) = Default::default();
        Self {
            shown,
            anchors,
            pass,
            spare_grid,
            settled_for,
            laid_out_for,
            ground_changed_in_pass,
            departures,
            next_pass_at,
            last_fade,
        }
    }
}

impl<T> Placer<T> {
    /// The labels to draw, the most important first.
    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Shown<T>> {
        self.shown.iter().filter(|shown| shown.opacities != [0.0; 2])
    }

    /// Says that the ground in `rect` has changed. Only the anchors there are sampled again.
    pub fn ground_changed(&mut self, rect: &Rect) {
        // Ground anywhere can hide a label, so a pass is due even if no anchor is there.
        self.anchors.values_mut().for_each(|anchors| anchors.spoil(rect));
        self.occluders_changed();
    }

    /// Says that something else that hides labels, such as a building, has changed.
    pub fn occluders_changed(&mut self) {
        (self.settled_for, self.laid_out_for, self.ground_changed_in_pass) = (None, None, true);
    }

    /// Whether more frames are needed before the labels are at rest.
    pub fn is_busy(&self) -> bool {
        self.settled_for.is_none() || self.pass.is_some() || self.last_fade.is_some()
    }

    /// Does one frame's work, placing until `is_over` says that its time is up. See [`Duty`](crate::Duty).
    ///
    /// While the camera `is_moving`, the labels on screen are favoured. At rest one pass runs with no
    /// favourites, so the result is that of [`settle`](Self::settle).
    pub fn update(
        &mut self,
        scene: &LabelView<T>,
        terrain: &mut Terrain<
            impl FnMut(DVec2, &Label) -> Option<f32>,
            impl FnMut(Ray, &Label) -> bool,
        >,
        now: Duration,
        is_moving: bool,
        mut is_over: impl FnMut() -> bool,
    ) {
        let probes = &mut terrain.probes();
        self.settled_for.take_if(|settled| !settled.is_same(scene));
        self.departures.retain(|&(_, at)| now.saturating_sub(at) < BAR && at <= now);
        let is_due =
            !is_moving || now >= self.next_pass_at || self.next_pass_at > now + PASS_INTERVAL;
        if self.pass.is_none() && self.settled_for.is_none() && is_due {
            self.next_pass_at = now + PASS_INTERVAL;
            self.start_pass(scene, is_moving);
        }
        self.run_pass(probes, &mut is_over);
        self.settled_for.take_if(|settled| !settled.is_same(scene));
        self.follow(scene, probes, now, is_moving);

        let elapsed = self.last_fade.map_or(Duration::ZERO, |last| now.saturating_sub(last));
        let fading =
            self.shown.iter_mut().map(|shown| shown.fade(elapsed)).filter(|&goes_on| goes_on);
        self.last_fade = (fading.count() > 0).then_some(now);
        self.departures.extend(
            self.shown
                .extract_if(.., |shown| shown.is_gone())
                .map(|shown| (shown.label().key, now)),
        );
    }

    /// Places everything at once, with no favourites and no fades. The result has no history.
    pub fn settle(
        &mut self,
        scene: &LabelView<T>,
        terrain: &mut Terrain<
            impl FnMut(DVec2, &Label) -> Option<f32>,
            impl FnMut(Ray, &Label) -> bool,
        >,
    ) {
        let probes = &mut terrain.probes();
        if self.is_busy()
            || !self.settled_for.as_ref().is_some_and(|settled| settled.is_same(scene))
        {
            (self.pass, self.last_fade) = (None, None);
            self.shown.clear();
            self.start_pass(scene, false);
            self.run_pass(probes, &mut || false);
            self.follow(scene, probes, Duration::ZERO, false);
            self.shown.iter_mut().for_each(|shown| _ = shown.fade(Duration::MAX));
            self.departures.clear();
        }
    }

    fn start_pass(&mut self, scene: &LabelView<T>, favours: bool) {
        let is_used = |id: &(u64, i8)| {
            scene
                .sets
                .iter()
                .chain(self.shown.iter().map(|shown| &shown.set))
                .any(|set| set.id() == *id)
        };
        self.anchors.retain(|id, _| is_used(id));
        scene
            .sets
            .iter()
            .for_each(|set| _ = self.anchors.entry(set.id()).or_insert_with(|| Anchors::new(set)));

        let mut pass = Pass::new(scene, std::mem::take(&mut self.spare_grid));
        if favours {
            let placed = self.shown.iter().rev().filter(|shown| shown.parts != [false; 2]);
            pass.favourites =
                Some(placed.filter_map(|shown| successor(shown, &pass.scene)).collect());
            let leaving = self
                .shown
                .iter()
                .filter(|shown| shown.parts == [false; 2])
                .map(|shown| shown.label().key);
            pass.barred.extend(self.departures.iter().map(|&(key, _)| key).chain(leaving));
        }
        (self.pass, self.ground_changed_in_pass) = (Some(pass), false);
    }

    fn run_pass(&mut self, probes: &mut Probes<'_>, is_over: &mut dyn FnMut() -> bool) {
        let Some(pass) = &mut self.pass else { return };
        let mut anchors = Vec::from_iter(
            self.anchors
                .iter_mut()
                .filter(|(id, _)| pass.scene.sets.iter().any(|set| set.id() == **id)),
        );
        anchors.sort_unstable_by_key(|&(&(id, copy), _)| (copy, id));
        let mut anchors = Vec::from_iter(anchors.into_iter().map(|(_, anchors)| anchors));
        if let Some(pass) =
            pass.run(&mut anchors, probes, is_over).then(|| self.pass.take()).flatten()
        {
            self.commit(pass);
        }
    }

    /// Each label that was placed takes over the fade of the one on screen that it is.
    fn commit(&mut self, pass: Pass<T>) {
        let mut old = FxHashMap::<u64, Vec<Shown<T>>>::default();
        self.shown
            .drain(..)
            .for_each(|shown| old.entry(shown.label().key).or_default().push(shown));
        for Choice { set, index, shift, parts } in pass.placed {
            let mut new = Shown::new(pass.scene.sets[set].clone(), index, shift, parts);
            if let Some(others) = old.get_mut(&new.label().key) {
                let gaps = others
                    .iter()
                    .map(|other| gap_px(other, &new.set, index, &pass.scene))
                    .enumerate();
                let nearest = gaps
                    .filter(|&(_, gap_px)| gap_px < IDENTITY_PX)
                    .min_by(|a, b| a.1.total_cmp(&b.1));
                if let Some((same, _)) = nearest {
                    let old = others.swap_remove(same);
                    (new.opacities, new.is_hidden, new.next_test_at) =
                        (old.opacities, old.is_hidden, old.next_test_at);
                }
            }
            self.shown.push(new);
        }
        let leaving = old.into_values().flatten().map(|mut shown| {
            shown.parts = [false; 2];
            shown
        });
        self.shown.extend(leaving);
        self.shown.sort_by_key(|shown| shown.label().precedence());
        let is_final = pass.favourites.is_none() && !self.ground_changed_in_pass;
        (self.spare_grid, self.laid_out_for, self.settled_for) =
            (pass.grid, None, is_final.then_some(pass.given));
    }

    fn follow(
        &mut self,
        scene: &LabelView<T>,
        probes: &mut Probes<'_>,
        now: Duration,
        is_moving: bool,
    ) {
        if self.laid_out_for.as_ref().is_some_and(|last| last.is_same(scene)) {
            return;
        }
        let mut stays = |shown: &mut Shown<T>| {
            self.anchors.get_mut(&shown.set.id()).is_some_and(|anchors| {
                shown.follow(scene, anchors, probes, is_moving.then_some(now))
            })
        };
        self.departures.extend(
            self.shown.extract_if(.., |shown| !stays(shown)).map(|shown| (shown.label().key, now)),
        );
        self.laid_out_for = Some(scene.clone());
    }
}

/// The label of `scene` that `shown` is, from whichever tile.
fn successor<T>(shown: &Shown<T>, scene: &LabelView<T>) -> Option<Choice> {
    let sets = scene.sets.iter().enumerate();
    let same_key = sets.flat_map(|(set, of)| {
        of.labels
            .with_key(shown.label().key)
            .map(move |index| (gap_px(shown, of, index, scene), set, index))
    });
    let (_, set, index) =
        same_key.filter(|(gap_px, ..)| *gap_px < IDENTITY_PX).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Choice { set, index, shift: shown.shift, parts: shown.parts })
}

/// How far another label's anchor is from `shown`'s, in logical pixels at its depth.
fn gap_px<T>(shown: &Shown<T>, set: &ViewedSet<T>, index: usize, scene: &LabelView<T>) -> f64 {
    let gap_m = shown.set.anchor(shown.index).distance(set.anchor(index))
        * scene.view.pinhole().metres_per_unit;
    gap_m * scene.view.focal_px() / shown.spot.depth_m / f64::from(scene.pixel_ratio)
}

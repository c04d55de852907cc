use std::time::Duration;

use hypso_tilecover::glam::{DVec3, Vec2};

use crate::anchors::Anchors;
use crate::layout::Spot;
use crate::scene::Probes;
use crate::{Label, LabelView, ScreenPath, Shape, ViewedSet};

/// How long a label takes to appear or to go.
const FADE: Duration = Duration::from_millis(300);

/// In motion, each label casts its rays this often. Beside the fade, no eye sees the delay.
const TEST_INTERVAL: Duration = Duration::from_millis(100);

/// A label on screen, as it lies in the current view. Its pixels are physical.
#[derive(Debug)]
pub struct Shown<T> {
    pub(crate) set: ViewedSet<T>,
    pub(crate) index: usize,
    pub(crate) shift: usize,
    /// Which parts the last pass placed. With neither, it is on its way out.
    pub(crate) parts: [bool; 2],
    pub(crate) opacities: [f32; 2],
    pub(crate) spot: Spot,
    path: Option<ScreenPath>,
    pub(crate) is_hidden: bool,
    /// When, in motion, that is next found out.
    pub(crate) next_test_at: Duration,
}

impl<T> Shown<T> {
    pub(crate) fn new(set: ViewedSet<T>, index: usize, shift: usize, parts: [bool; 2]) -> Self {
        Self {
            set,
            index,
            shift,
            parts,
            opacities: [0.0; 2],
            spot: Spot::default(),
            path: None,
            is_hidden: false,
            next_test_at: Duration::ZERO,
        }
    }

    /// The label.
    pub fn label(&self) -> &Label {
        &self.set.labels.labels[self.index]
    }

    /// What the host gave with it.
    pub fn payload(&self) -> &T {
        &self.set.labels.payloads[self.index]
    }

    /// Its anchor's world position, with z in the picture's metres.
    pub fn world(&self) -> DVec3 {
        self.spot.world
    }

    /// Its anchor's pixel.
    pub fn pixel(&self) -> Vec2 {
        self.spot.pixel
    }

    /// For each part, the pixels in one of its own.
    pub fn scales(&self) -> [f32; 2] {
        self.spot.scales
    }

    /// For each part, how far it has faded in, from 0 to 1.
    pub fn opacities(&self) -> [f32; 2] {
        self.opacities
    }

    /// The shift that its first part's box was placed at, before scaling.
    pub fn shift(&self) -> Vec2 {
        match self.label().parts[0].as_ref().map(|part| &part.shape) {
            Some(Shape::Box { shifts, .. }) => shifts.get(self.shift).copied().unwrap_or_default(),
            _ => Vec2::ZERO,
        }
    }

    /// The line of its part that is a path.
    pub fn path(&self) -> Option<&ScreenPath> {
        self.path.as_ref()
    }

    /// Lays it out for `scene`, and says whether it can be drawn there at all. `moving_at` is the
    /// time, if the camera is moving.
    pub(crate) fn follow(
        &mut self,
        scene: &LabelView<T>,
        anchors: &mut Anchors,
        probes: &mut Probes<'_>,
        moving_at: Option<Duration>,
    ) -> bool {
        // One whose layer has just gone keeps its size while it fades.
        let current = scene
            .sets
            .iter()
            .find(|set| set.id() == self.set.id() && set.scales(self.index) != [0.0; 2]);
        current.inspect(|set| self.set.scales.clone_from(&set.scales));
        let Some(spot) = Spot::find(scene, &self.set, self.index, anchors, probes) else {
            return false;
        };
        let line = self.label().parts.iter().enumerate().find_map(|(index, part)| {
            match &part.as_ref()?.shape {
                Shape::Path(line) if self.parts[index] || self.opacities[index] > 0.0 => {
                    Some((index, line))
                }
                _ => None,
            }
        });
        let path = line.map(|line| spot.lay(scene, self.label(), line, probes));
        let is_laid = path.as_ref().is_none_or(Option::is_some);
        (self.spot, self.path) = (spot, path.flatten());
        if moving_at.is_none_or(|now| {
            !(now < self.next_test_at && self.next_test_at <= now.saturating_add(TEST_INTERVAL))
        }) {
            self.is_hidden =
                spot.is_hidden(scene, self.label(), self.shift(), self.path.as_ref(), probes);
            // Each label has a beat of its own, so that every frame takes its share.
            let (now, beat_ms) = (moving_at.unwrap_or_default(), TEST_INTERVAL.as_millis() as u64);
            let past_ms = (now.as_millis() as u64).wrapping_add(37 * self.index as u64) % beat_ms;
            self.next_test_at = now.saturating_add(Duration::from_millis(beat_ms - past_ms));
        }
        is_laid
    }

    /// Moves its opacities on, and says whether they have further to go.
    pub(crate) fn fade(&mut self, elapsed: Duration) -> bool {
        let (step, goals) = (
            elapsed.div_duration_f32(FADE),
            self.parts.map(|is_placed| f32::from(is_placed && !self.is_hidden)),
        );
        self.opacities = [0, 1].map(|part| {
            goals[part].clamp(self.opacities[part] - step, self.opacities[part] + step)
        });
        self.opacities != goals
    }

    /// Whether it has faded out for good. One that the terrain has hidden waits for the next pass.
    pub(crate) fn is_gone(&self) -> bool {
        self.opacities == [0.0; 2] && (self.parts == [false; 2] || self.is_hidden)
    }
}

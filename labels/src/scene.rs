use std::sync::Arc;

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::{Ray, View};

use crate::{Label, LabelSet};

/// All that placing depends on, but for the terrain.
#[derive(Debug)]
pub struct LabelView<T> {
    /// The view.
    pub view: View,
    /// The depth at which labels have their own size: the distance to the map's centre. Nearer ones
    /// are larger, and none is placed beyond five times this.
    pub focus_depth_m: f64,
    /// The physical pixels in a logical one.
    pub pixel_ratio: f32,
    /// What the terrain's heights are multiplied by.
    pub exaggeration: f32,
    /// The labels, in any order.
    pub sets: Vec<ViewedSet<T>>,
}

/// A [`LabelSet`] in a [`LabelView`].
#[derive(Debug)]
pub struct ViewedSet<T> {
    /// The labels.
    pub labels: Arc<LabelSet<T>>,
    /// How many worlds east of its anchors it lies.
    pub copy: i8,
    /// By class, the scale of each of the two parts. At 0 a part is left out. A class past the end
    /// has scale 1.
    pub scales: Arc<[[f32; 2]]>,
}

/// The terrain, as the host knows it.
#[derive(Clone, Copy, Debug)]
pub struct Terrain<G, H> {
    /// The height that this label stands on at a world position, before exaggeration: the drawn
    /// ground's, or a bridge's. Nothing is placed where it is `None`.
    pub ground_m: G,
    /// Whether something that hides this label lies on a ray from the eye, between its parameters 0
    /// and 1. Unknown ground should hide nothing.
    pub is_hidden: H,
}

/// Either of a [`Terrain`]'s closures, without its type.
pub(crate) struct Probes<'a> {
    pub(crate) ground_m: &'a mut dyn FnMut(DVec2, &Label) -> Option<f32>,
    pub(crate) is_hidden: &'a mut dyn FnMut(Ray, &Label) -> bool,
}

impl<G: FnMut(DVec2, &Label) -> Option<f32>, H: FnMut(Ray, &Label) -> bool> Terrain<G, H> {
    pub(crate) fn probes(&mut self) -> Probes<'_> {
        Probes { ground_m: &mut self.ground_m, is_hidden: &mut self.is_hidden }
    }
}

impl<T> LabelView<T> {
    /// A scene with no exaggeration and a pixel ratio of 1.
    pub fn new(view: View, focus_depth_m: f64, sets: Vec<ViewedSet<T>>) -> Self {
        Self { view, focus_depth_m, pixel_ratio: 1.0, exaggeration: 1.0, sets }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let numbers = |scene: &Self| {
            (
                scene.view,
                scene.focus_depth_m,
                scene.pixel_ratio,
                scene.exaggeration,
                scene.sets.len(),
            )
        };
        numbers(self) == numbers(other)
            && self
                .sets
                .iter()
                .zip(&other.sets)
                .all(|(a, b)| a.id() == b.id() && a.scales == b.scales)
    }
}

impl<T> ViewedSet<T> {
    pub(crate) fn id(&self) -> (u64, i8) {
        (self.labels.id, self.copy)
    }

    pub(crate) fn anchor(&self, index: usize) -> DVec2 {
        self.labels.labels[index].anchor + DVec2::X * f64::from(self.copy)
    }

    pub(crate) fn scales(&self, index: usize) -> [f32; 2] {
        self.scales.get(self.labels.labels[index].class as usize).copied().unwrap_or([1.0; 2])
    }
}

impl<T> From<Arc<LabelSet<T>>> for ViewedSet<T> {
    fn from(labels: Arc<LabelSet<T>>) -> Self {
        Self { labels, copy: 0, scales: Arc::default() }
    }
}

impl<T> Clone for ViewedSet<T> {
    fn clone(&self) -> Self {
        Self { labels: self.labels.clone(), copy: self.copy, scales: self.scales.clone() }
    }
}

impl<T> Clone for LabelView<T> {
    fn clone(&self) -> Self {
        Self { sets: self.sets.clone(), ..*self }
    }
}

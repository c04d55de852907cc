use std::sync::atomic::{AtomicU64, Ordering};

use hypso_tilecover::Rect;

use crate::Label;

/// The labels of one tile, each with whatever the host needs to draw it.
///
/// Making one sorts it, so make it off the render thread. Placing then only merges.
#[derive(Debug)]
pub struct LabelSet<T> {
    pub(crate) id: u64,
    /// In the order of placing.
    pub(crate) labels: Vec<Label>,
    pub(crate) payloads: Vec<T>,
    /// Each label's key and index, sorted.
    by_key: Vec<(u64, u32)>,
    pub(crate) rect: Rect,
}

impl<T> LabelSet<T> {
    /// A set of `labels`, in any order. Those whose anchors are not finite are left out.
    pub fn new(mut labels: Vec<(Label, T)>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        labels.retain(|(label, _)| label.anchor.is_finite());
        labels.sort_by_key(|(label, _)| label.precedence());
        let (labels, payloads): (Vec<_>, _) = labels.into_iter().unzip();
        let mut by_key: Vec<_> = labels.iter().map(|label| label.key).zip(0..).collect();
        by_key.sort_unstable();
        let rects = labels.iter().map(|label| Rect { min: label.anchor, max: label.anchor });
        let rect = rects.reduce(Rect::union).unwrap_or(Rect::WORLD);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), labels, payloads, by_key, rect }
    }

    /// How many labels it has.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    pub(crate) fn with_key(&self, key: u64) -> impl Iterator<Item = usize> {
        let from = self.by_key.partition_point(|&(other, _)| other < key);
        self.by_key[from..]
            .iter()
            .take_while(move |(other, _)| *other == key)
            .map(|&(_, index)| index as usize)
    }
}

impl<T> Default for LabelSet<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

/// The most coverage masks that a stack gets.
pub const MAX_MASKS: usize = 2;

/// How a layer reaches the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// Baked into the pages.
    Draped,
    /// Drawn every frame, after the pages.
    Live,
    /// Standing on the ground, so that nothing draped covers it and it needs no mask.
    Solid,
}

/// The regular expression for the names of line layers that stay live, unless a style gives its own.
///
/// Contours run along the slope, where a page is stretched most.
pub const DEFAULT_LIVE_PATTERN: &str = "^contour";

/// Keeps live layers at their place in a style's order, although they are drawn after the pages.
///
/// A live layer with draped ones above it is dimmed by a *mask*: the alpha that those layers add up
/// to. That is exact where they are opaque.
///
/// ```
/// use hypso_drape::LayerKind::{Draped, Live};
/// use hypso_drape::StackCuts;
///
/// // Land cover, contours, roads and labels.
/// let cuts = StackCuts::new([Draped, Live, Draped, Live]);
/// assert_eq!(cuts.mask_starts(), [2]);
/// assert_eq!([cuts.mask_over(1), cuts.mask_over(3)], [Some(0), None]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StackCuts {
    starts: [usize; MAX_MASKS],
    len: usize,
}

impl StackCuts {
    /// Cuts a stack, given from the bottom up, wherever a draped layer follows a live one.
    ///
    /// Past [`MAX_MASKS`] cuts, a live layer gets no mask and so draws on top.
    pub fn new(layers: impl IntoIterator<Item = LayerKind>) -> Self {
        let (mut cuts, mut below) = (Self::default(), LayerKind::Draped);
        for (index, kind) in
            layers.into_iter().enumerate().filter(|(_, kind)| *kind != LayerKind::Solid)
        {
            if (below, kind) == (LayerKind::Live, LayerKind::Draped) && cuts.len < MAX_MASKS {
                cuts.starts[cuts.len] = index;
                cuts.len += 1;
            }
            below = kind;
        }
        cuts
    }

    /// For each mask, the first layer in it. It holds every draped layer from there up.
    pub fn mask_starts(&self) -> &[usize] {
        &self.starts[..self.len]
    }

    /// The mask that dims the live layer at `index`, or `None` if it draws on top.
    pub fn mask_over(&self, index: usize) -> Option<usize> {
        self.mask_starts().iter().position(|&start| start > index)
    }
}

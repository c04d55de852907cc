/// What a bake of some page would hold, if it were made now.
///
/// A fingerprint covers all that goes into the page: its data, its paint and the
/// [`BakeZoom`](crate::BakeZoom). Whatever is left out of it stays stale for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Nothing yet. Such a bake is no picture, so none is made.
    Empty,
    /// Some layer has no data yet. It never replaces a complete picture of the same ground.
    Partial {
        /// Changes when the picture would.
        fingerprint: u64,
    },
    /// Every layer, from its own data or from a stand-in.
    Complete {
        /// Changes when the picture would.
        fingerprint: u64,
    },
}

impl Content {
    /// Content that is complete or else partial.
    pub fn new(fingerprint: u64, complete: bool) -> Self {
        if complete { Self::Complete { fingerprint } } else { Self::Partial { fingerprint } }
    }

    /// Whether every layer is in it.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Complete { .. })
    }
}

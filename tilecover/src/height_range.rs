/// The lowest and highest ground of some area, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HeightRange {
    /// The lowest height.
    pub min_m: f32,
    /// The highest height.
    pub max_m: f32,
}

impl HeightRange {
    /// The range of no heights at all, which [`union`](Self::union) leaves no trace of.
    pub const EMPTY: Self = Self::new(f32::INFINITY, f32::NEG_INFINITY);

    /// The heights from `min_m` to `max_m`.
    pub const fn new(min_m: f32, max_m: f32) -> Self {
        Self { min_m, max_m }
    }

    /// The range of `heights_m`, leaving out any NaN.
    pub fn of(heights_m: impl IntoIterator<Item = f32>) -> Self {
        heights_m.into_iter().fold(Self::EMPTY, |range, h_m| range.union(Self::new(h_m, h_m)))
    }

    /// Whether it holds no height.
    pub fn is_empty(self) -> bool {
        self.min_m > self.max_m
    }

    /// The smallest range that holds both. A NaN in `other` is left out.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        // Comparisons compile to one instruction each, which `f32::min` does not.
        Self::new(
            if other.min_m < self.min_m { other.min_m } else { self.min_m },
            if other.max_m > self.max_m { other.max_m } else { self.max_m },
        )
    }

    /// The range, `pad_m` wider at each end.
    pub fn padded(self, pad_m: f32) -> Self {
        Self::new(self.min_m - pad_m, self.max_m + pad_m)
    }

    /// The range of these heights times `exaggeration`, which must not be negative.
    #[inline]
    pub fn scaled(self, exaggeration: f32) -> Self {
        Self::new(self.min_m * exaggeration, self.max_m * exaggeration)
    }
}

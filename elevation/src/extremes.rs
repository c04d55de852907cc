use hypso_tilecover::HeightRange;

/// The lowest and highest known height in each column of some rows, and whether any is a void.
///
/// Going down the columns first is nearly all the work of finding a block's range, and it vectorises.
#[inline(always)]
pub(crate) fn scan_columns<'a>(
    rows: impl Iterator<Item = &'a [f32]>,
    [lows, highs]: [&mut [f32]; 2],
) -> bool {
    let mut has_voids = false;
    lows.fill(f32::INFINITY);
    highs.fill(f32::NEG_INFINITY);
    for row in rows {
        for ((low, high), &height_m) in lows.iter_mut().zip(&mut *highs).zip(row) {
            // With `if`, these would become masked stores, which AMD's processors run very slowly.
            (*low, *high) = (low.min(height_m), high.max(height_m));
            has_voids |= height_m.is_nan();
        }
    }
    has_voids
}

/// The range of some of those columns.
#[inline(always)]
pub(crate) fn range_of_columns([lows, highs]: [&[f32]; 2]) -> HeightRange {
    let columns = lows.iter().zip(highs).map(|(&low, &high)| HeightRange::new(low, high));
    columns.fold(HeightRange::EMPTY, HeightRange::union)
}

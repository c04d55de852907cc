/// Whether a tile of `tile_zoom` is worth loading neighbours for, in a view centred on `view_zoom`.
///
/// A pitched view's far ground is very coarse. Its borders are far below a pixel, and loading them
/// would nearly double the requests of a cold start.
pub fn loads_neighbours(tile_zoom: u8, view_zoom: u8) -> bool {
    const MAX_LEVELS_BELOW_VIEW: u8 = 2;
    view_zoom.saturating_sub(tile_zoom) <= MAX_LEVELS_BELOW_VIEW
}

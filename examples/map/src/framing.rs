use hypso_render::camera::{Orbit, Viewport, ZOOM_RANGE};
use hypso_render::tilecover::{LonLat, Rect};
use hypso_source::DemSource;

/// A slanted view of a DEM: the one that it suggests, or else all of it.
pub(crate) fn frame_dem(source: &dyn DemSource, viewport: Viewport) -> Orbit {
    let suggested =
        source.suggested_view().map(|(center, zoom)| Orbit { center, zoom, ..Orbit::default() });
    let orbit = suggested.filter(|orbit| orbit.check().is_ok());
    let orbit = orbit.unwrap_or_else(|| frame_rect(source.coverage().bounds, viewport));
    // A continent has no relief to speak of, and reads best from above.
    Orbit { pitch_deg: if orbit.zoom > 7.0 { 60.0 } else { 0.0 }, ..orbit }
}

/// The view from straight above that just holds `rect`.
pub(crate) fn frame_rect(rect: Rect, viewport: Viewport) -> Orbit {
    let logical_px = 2.0 * viewport.center_px() / viewport.pixel_ratio();
    let zoom = (logical_px / (512.0 * (rect.max - rect.min))).min_element().log2();
    let center = LonLat::from_world(rect.center()).wrapped();
    Orbit { center, zoom: zoom.clamp(*ZOOM_RANGE.start(), 18.0), ..Orbit::default() }
}

use crate::Motion;

/// The zoom that pages are painted for, which sets their line widths and colours.
///
/// It counts in quarter levels. A moving camera may run half a level ahead of it, because a bake in
/// the middle of a gesture is spent on a picture that is about to change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BakeZoom(Option<f64>);

impl BakeZoom {
    /// Follows the camera's `zoom`, and returns the zoom to paint for.
    pub fn follow(&mut self, zoom: f64, motion: Motion) -> f64 {
        let near_enough = |baked: &f64| motion == Motion::Moving && (zoom - baked).abs() <= 0.5;
        *self.0.insert(self.0.filter(near_enough).unwrap_or((zoom * 4.0).round() / 4.0))
    }
}

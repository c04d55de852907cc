use crate::Color;

/// Contour lines at every multiple of an interval. They fade out where they would crowd into moiré.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contours {
    /// The DEM.
    pub dem: usize,
    /// The true height between lines.
    pub interval_m: f32,
    /// One line in this many is an index line.
    pub index_every: u32,
    /// The colour of the lines.
    pub color: Color,
    /// The width of plain lines, in logical pixels.
    pub width_px: f32,
    /// The width of index lines, in logical pixels.
    pub index_width_px: f32,
}

impl Contours {
    /// Brown lines every `interval_m`, of which each fifth is heavier.
    pub fn new(dem: usize, interval_m: f32) -> Self {
        let color = Color::hex(0x7a4a1e).faded(0.7);
        Self { dem, interval_m, index_every: 5, color, width_px: 0.7, index_width_px: 1.5 }
    }

    /// Appends the rows that `contours.wgsl` reads.
    pub(crate) fn write_rows(&self, pixel_ratio: f32, rows: &mut Vec<[f32; 4]>) {
        let index_interval_m = self.interval_m * self.index_every.max(1) as f32;
        let [width_px, index_width_px] =
            [self.width_px, self.index_width_px].map(|px| px * pixel_ratio);
        rows.extend([[self.interval_m, width_px, index_interval_m, index_width_px], self.color.0]);
    }
}

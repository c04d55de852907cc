use bytemuck::{Pod, Zeroable};
use hypso_render::Color;
use hypso_render::drape::{Cut, drape_line};
use hypso_render::elevation::Patch;
use hypso_render::tilecover::glam::{DVec2, DVec3};
use hypso_render::tilecover::{Rect, clip_line};

use super::PaintedTile;
use crate::{GeoData, Layer};

/// A straight piece of a line that is drawn in every frame, at a constant width on screen. One with
/// no length is a circle.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LiveSegment {
    /// Each end's place, and its true height. A place is within a leaf, or else a world offset.
    pub ends: [[f32; 3]; 2],
    /// The width in logical pixels.
    pub width_px: f32,
    /// The colour.
    pub color: [u8; 4],
    /// The slot of its leaf's patch, or -1 if it has altitudes of its own.
    pub slot: i16,
    /// The mask that dims it, or -1.
    pub mask: i16,
    /// The colour of a circle's rim.
    pub rim_color: [u8; 4],
    /// A circle's rim in logical pixels, its blur as a share of its radius, and its metres over the
    /// ground. Then 1, plus 1 if it shrinks with distance, plus 2 if it lies flat. All 0 for a line.
    pub circle: [f32; 4],
}

impl PaintedTile {
    /// Lays a live layer's lines on the triangles of `patch`.
    pub fn add_live_segments(
        &self,
        layer_id: &str,
        patch: &Patch,
        mask: Option<usize>,
        segments: &mut Vec<LiveSegment>,
    ) {
        let (leaf, cells) = (patch.tile().id, f64::from(patch.cells()));
        let Rect { min, max } = leaf.rect_in(self.tile.id);
        // Close up, 2 m would be many pixels.
        let Cut::Sag(most_sag_m) = Cut::default() else { return };
        let sag_m = most_sag_m.min(leaf.width_m() / 512.0);
        let (slot, mask) = (patch.slot() as i16, mask.map_or(-1, |mask| mask as i16));
        for (class, points) in
            self.tile.layers.get(layer_id).iter().flat_map(|shapes| &shapes.paths)
        {
            let paint = &self.paints[*class as usize];
            if paint.color[3] == 0.0 {
                continue;
            }
            let style = LiveSegment {
                width_px: 2.0 * paint.outer_px,
                color: Color(paint.color).to_bytes(),
                slot,
                mask,
                ..LiveSegment::default()
            };
            let end = |point: DVec3| {
                (point.truncate() / cells).extend(point.z + sag_m).as_vec3().to_array()
            };
            let ground_m = |at: DVec2| patch.height_m((at / cells).saturate()).map(f64::from);
            let in_cells =
                points.iter().map(|point| (point.as_dvec2() - min) / (max - min) * cells);
            clip_line(
                in_cells,
                &Rect { min: DVec2::ZERO, max: DVec2::splat(cells) },
                |inside, _| {
                    drape_line(inside, Cut::Sag(sag_m), ground_m, |draped| {
                        segments.extend(
                            draped
                                .array_windows()
                                .map(|pair| LiveSegment { ends: pair.map(end), ..style }),
                        );
                    });
                },
            );
        }
    }
}

/// A layer's lines at their own altitudes, with places counted from the world position `origin`.
/// Points with no altitude are left out.
pub fn own_altitude_segments(
    layer: &Layer,
    data: &GeoData,
    zoom: f64,
    origin: DVec2,
    segments: &mut Vec<LiveSegment>,
) {
    let mut values = layer.at_zoom(zoom);
    for feature in &data.features {
        values.context.feature =
            data.table.specimen(feature.id.as_ref(), feature.shape, &feature.tags);
        if !(layer.may_accept(&values) && layer.accepts_at_zoom(&values)) {
            continue;
        }
        let color = values.color("line-color").faded(values.share("line-opacity")).to_bytes();
        let style = LiveSegment {
            ends: [[0.0; 3]; 2],
            width_px: values.number("line-width"),
            color,
            slot: -1,
            mask: -1,
            ..LiveSegment::default()
        };
        for part in &feature.parts {
            let ends = part.points.iter().filter(|point| point.z.is_finite());
            let ends = ends.map(|point| (*point - origin.extend(0.0)).as_vec3().to_array());
            segments.extend(
                ends.clone()
                    .zip(ends.skip(1))
                    .map(|(from, to)| LiveSegment { ends: [from, to], ..style }),
            );
        }
    }
}

use hypso_render::elevation::Patch;
use hypso_render::tilecover::Rect;
use hypso_render::tilecover::glam::DVec2;
use rustc_hash::FxHashMap;

use super::LiveSegment;
use crate::{Layer, VectorTile};

impl VectorTile {
    /// Stands the circles of `layer` on the triangles of `patch`.
    pub fn add_circles(
        &self,
        layer: &Layer,
        zoom: f64,
        patch: &Patch,
        mask: Option<usize>,
        segments: &mut Vec<LiveSegment>,
    ) {
        let (Rect { min, max }, mut looks) =
            (patch.tile().id.rect_in(self.id), FxHashMap::default());
        for (class, points) in self.layers.get(&layer.id).iter().flat_map(|shapes| &shapes.paths) {
            let in_leaf = points.iter().map(|point| (point.as_dvec2() - min) / (max - min));
            for uv in in_leaf.filter(|uv| uv.cmpge(DVec2::ZERO).all() && uv.cmplt(DVec2::ONE).all())
            {
                let look = *looks.entry(class).or_insert_with(|| self.circle(layer, zoom, *class));
                segments.extend(look.zip(patch.height_m(uv)).map(|(look, height_m)| LiveSegment {
                    ends: [[uv.x as f32, uv.y as f32, height_m]; 2],
                    slot: patch.slot() as i16,
                    mask: mask.map_or(-1, |mask| mask as i16),
                    ..look
                }));
            }
        }
    }

    fn circle(&self, layer: &Layer, zoom: f64, class: u32) -> Option<LiveSegment> {
        let mut values = layer.at_zoom(zoom);
        values.context.feature =
            self.classes[class as usize].feature.as_deref().cloned().unwrap_or_default();
        let rim_px = values.number("circle-stroke-width").max(0.0);
        let is_map = |name| f32::from(values.text(name) == "map");
        layer.accepts_at_zoom(&values).then(|| LiveSegment {
            width_px: 2.0 * (values.number("circle-radius").max(0.0) + rim_px),
            color: values.color("circle-color").faded(values.share("circle-opacity")).to_bytes(),
            rim_color: values
                .color("circle-stroke-color")
                .faded(values.share("circle-stroke-opacity"))
                .to_bytes(),
            circle: [
                rim_px,
                values.number("circle-blur").max(0.0),
                values.number("symbol-height-offset"),
                1.0 + is_map("circle-pitch-scale") + 2.0 * is_map("circle-pitch-alignment"),
            ],
            ..LiveSegment::default()
        })
    }
}

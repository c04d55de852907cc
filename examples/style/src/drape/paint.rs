use std::hash::{BuildHasher, Hash};

use bytemuck::{Pod, Zeroable};
use hypso_render::Color;
use rustc_hash::FxBuildHasher;

use super::atlas::{Atlas, STRIP_PX, Strip, dash_strip};
use crate::{LayerKind, Values};

/// How one class of shapes looks at one zoom. Pixels are logical ones at that zoom.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Paint {
    /// The colour, or a pattern's mean colour.
    pub color: [f32; 4],
    /// From a line's middle to its outer edge. A negative one counts texels, for an outline.
    pub outer_px: f32,
    /// From a line's middle to the edge of its gap.
    pub inner_px: f32,
    /// How far to its right a line is moved.
    pub offset_px: f32,
    /// How soft a line's edge is.
    pub blur_px: f32,
    /// How far east and south the shape is moved.
    pub translate_px: [f32; 2],
    /// 0 plain, 1 a fill's pattern, 2 a line's pattern, 3 dashes, 4 round dashes, 5 a gradient.
    pub texture: f32,
    /// The opacity of a pattern or a gradient, or the share of a dashed line that is inked.
    pub strength: f32,
    /// The corner and size of its texture in the atlas, between texel centres.
    pub atlas_rect: [f32; 4],
    /// The size of a pattern. For dashes: their period, and the line width that they count in.
    pub period_px: [f32; 2],
    /// Where in a fill's pattern the tile's corner lies, in periods.
    pub phase: [f32; 2],
}

/// A [`Paint`], and what its texture's place in the atlas does not say of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Painted {
    pub(super) paint: Paint,
    pub(super) texture_fingerprint: u64,
}

/// The half widths, in texels, of an outline that only smooths a fill's edge and of a real one.
const OUTLINE_TEXELS: [f32; 2] = [0.25, 0.5];

impl Painted {
    /// `on_missing` hears the name of a pattern that the sprite lacks.
    pub(super) fn new(
        kind: LayerKind,
        is_outline: bool,
        values: &mut Values<'_>,
        atlas: &mut Atlas,
        on_missing: impl FnOnce(String),
    ) -> Self {
        let mut painted = Self::default();
        match kind {
            LayerKind::Fill => painted.fill(is_outline, values, atlas, on_missing),
            LayerKind::Line => painted.line(values, atlas, on_missing),
            LayerKind::Heatmap => {
                let weight = values.number("heatmap-weight") * values.number("heatmap-intensity");
                (painted.paint.outer_px, painted.paint.color) =
                    (values.number("heatmap-radius").max(1.0), [weight; 4]);
            }
            _ => {}
        }
        painted
    }

    fn fill(
        &mut self,
        is_outline: bool,
        values: &Values<'_>,
        atlas: &Atlas,
        on_missing: impl FnOnce(String),
    ) {
        let (opacity, has_own_outline) =
            (values.share("fill-opacity"), values.is_set("fill-outline-color"));
        self.translate(&values.numbers("fill-translate"));
        if values.is_set("fill-pattern") {
            if !is_outline {
                self.pattern(values.text("fill-pattern"), 1.0, opacity, atlas, on_missing);
                // A pattern keeps its size on the ground through each zoom level.
                self.paint.period_px = self.paint.period_px.map(|px| px * within_level(values));
            }
            return;
        }
        let name = if is_outline && has_own_outline { "fill-outline-color" } else { "fill-color" };
        let color = values.color(name).faded(opacity);
        // A faint fill's edge needs no smoothing, and that saves most of its triangles.
        let needless = !values.flag("fill-antialias") || !has_own_outline && color.alpha() < 0.3;
        if !(is_outline && needless) {
            self.paint.color = color.0;
            self.paint.outer_px =
                if is_outline { -OUTLINE_TEXELS[usize::from(has_own_outline)] } else { 0.0 };
        }
    }

    fn line(
        &mut self,
        values: &mut Values<'_>,
        atlas: &mut Atlas,
        on_missing: impl FnOnce(String),
    ) {
        let (width_px, gap_px) =
            (values.number("line-width"), values.number("line-gap-width").max(0.0));
        let opacity = values.share("line-opacity");
        if width_px <= 0.0 {
            return;
        }
        self.translate(&values.numbers("line-translate"));
        self.paint = Paint {
            color: values.color("line-color").faded(opacity).0,
            outer_px: if gap_px > 0.0 { 0.5 * gap_px + width_px } else { 0.5 * width_px },
            inner_px: 0.5 * gap_px,
            offset_px: values.number("line-offset"),
            blur_px: values.number("line-blur").max(0.0),
            ..self.paint
        };
        if values.is_set("line-pattern") {
            self.pattern(values.text("line-pattern"), 2.0, opacity, atlas, on_missing);
            let [length_px, height_px] = self.paint.period_px;
            self.paint.period_px =
                [length_px * level_width_px(values) / height_px.max(1e-6), width_px];
        } else if values.is_set("line-gradient") {
            self.strip(
                &values.ramp("line-gradient", |context, at| context.line_progress = Some(at)),
                5.0,
                opacity,
                atlas,
            );
            self.paint.color = [opacity; 4];
        } else {
            let lengths: Vec<_> =
                values.numbers("line-dasharray").iter().map(|length| length.max(0.0)).collect();
            let (period, inked): (f32, f32) =
                (lengths.iter().sum(), lengths.iter().step_by(2).sum());
            if inked < period {
                let is_round = values.text("line-cap") == "round";
                let caps = if is_round { 0.8 * lengths.len().div_ceil(2) as f32 } else { 0.0 };
                self.strip(
                    &dash_strip(&lengths),
                    if is_round { 4.0 } else { 3.0 },
                    ((inked + caps) / period).min(1.0),
                    atlas,
                );
                self.paint.period_px = [period, 1.0].map(|widths| widths * level_width_px(values));
            }
        }
    }

    fn translate(&mut self, px: &[f32]) {
        self.paint.translate_px = px.try_into().unwrap_or_default();
    }

    fn pattern(
        &mut self,
        name: String,
        texture: f32,
        opacity: f32,
        atlas: &Atlas,
        on_missing: impl FnOnce(String),
    ) {
        let Some(image) = atlas.sprite.images.get(&name) else {
            self.paint.color = Color::TRANSPARENT.0;
            return on_missing(name);
        };
        let [x, y, width, height] =
            [image.x, Atlas::SPRITE_ROW + image.y, image.width, image.height].map(|px| px as f32);
        self.paint.color = atlas.sprite.mean_color(image).faded(opacity).0;
        self.paint.period_px = [width, height].map(|px| px / image.pixel_ratio);
        self.textured(texture, opacity, [x + 0.5, y + 0.5, width - 1.0, height - 1.0], name);
    }

    fn strip(&mut self, strip: &Strip, texture: f32, strength: f32, atlas: &mut Atlas) {
        if let Some(row) = atlas.row_of(strip) {
            self.textured(
                texture,
                strength,
                [0.5, row as f32 + 0.5, STRIP_PX as f32 - 1.0, 0.0],
                strip,
            );
        }
    }

    fn textured(&mut self, texture: f32, strength: f32, atlas_rect: [f32; 4], identity: impl Hash) {
        self.paint = Paint { texture, strength, atlas_rect, ..self.paint };
        self.texture_fingerprint = FxBuildHasher.hash_one(identity);
    }
}

/// How much the map has grown since the last whole zoom.
fn within_level(values: &Values<'_>) -> f32 {
    values.context.zoom.unwrap_or(0.0).rem_euclid(1.0).exp2() as f32
}

/// The width that dashes count in. As in MapLibre it is fixed on the ground through each zoom
/// level, so that they do not crawl along the line.
fn level_width_px(values: &mut Values<'_>) -> f32 {
    let zoom = values.context.zoom;
    values.context.zoom = zoom.map(f64::floor);
    let width_px = values.number("line-width");
    values.context.zoom = zoom;
    if width_px > 0.0 { width_px * within_level(values) } else { values.number("line-width") }
}

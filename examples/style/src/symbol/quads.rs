use bytemuck::{Pod, Zeroable};
use hypso_render::Color;
use hypso_render::labels::Shown;
use hypso_render::tilecover::View;
use hypso_render::tilecover::glam::{DVec3, Mat2, Vec2};

use super::look::Look;
use super::template::Drawing;
use super::text::Piece;
use super::{Looks, Symbol};
use crate::Style;

/// A glyph, its halo or an icon, on screen.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SymbolQuad {
    /// Its first corner and its two sides, in physical pixels.
    pub on_screen: [[f32; 2]; 3],
    /// If it has a mask: the same for the ground behind it, in local metres.
    pub on_ground: [[f32; 2]; 3],
    /// Its corner and size in its texture.
    pub texels: [u16; 4],
    /// The colour, or for a plain icon what it is multiplied by.
    pub color: [u8; 4],
    /// The value of the distance field at its edge, and half the width of that edge.
    pub edge: [f32; 2],
    /// 0 for a glyph, 1 for an icon that is a distance field, and 2 for a plain one.
    pub kind: i16,
    /// The mask that dims it, or -1.
    pub mask: i16,
}

/// How a distance field encodes its shape's edge, and a texel's distance.
const FIELD_EDGE: f32 = 0.75;
const FIELD_PER_TEXEL: f32 = 0.125;

impl Looks {
    /// Appends the quads of a label: its icon, its halos and then its letters.
    pub fn add_quads(
        &mut self,
        style: &Style,
        shown: &Shown<Symbol>,
        (view, pixel_ratio): (&View, f32),
        quads: &mut Vec<SymbolQuad>,
    ) {
        let (symbol, looks) = (shown.payload(), self.of(style, &shown.payload().class));
        for part in [1, 0] {
            let (drawing, look, scale) =
                (&symbol.content.parts[part], &looks[part], shown.scales()[part]);
            let opacity = look.opacity * shown.opacities()[part];
            let Some(first) = drawing.pieces.first().filter(|_| opacity * scale > 0.0) else {
                continue;
            };
            let kind = if part == 0 { 0 } else { 2 - i16::from(symbol.content.icon_is_sdf) };
            let field_per_px = FIELD_PER_TEXEL
                * if part == 0 { 1.0 } else { f32::from(first.texels[2]) / first.size_px.x }
                / scale;
            let color = if kind == 2 { Color::WHITE } else { look.color };
            let plain = SymbolQuad {
                color: color.faded(opacity).to_bytes(),
                edge: [FIELD_EDGE, 0.7 * field_per_px],
                kind,
                ..Zeroable::zeroed()
            };

            let start = quads.len();
            let place = placement(shown, part, view);
            quads.extend(drawing.pieces.iter().map(|piece| {
                let (corner, [across, down]) = place(piece);
                let color = piece
                    .color
                    .map_or(plain.color, |own| own.map(|byte| (f32::from(byte) * opacity) as u8));
                let on_screen =
                    [corner + look.translate_px * pixel_ratio, across, down].map(Vec2::into);
                SymbolQuad { on_screen, texels: piece.texels, color, mask: -1, ..plain }
            }));
            add_mask(&mut quads[start..], look, shown, view);
            if kind < 2 && look.halo_px > 0.0 && look.halo_color.alpha() > 0.0 {
                // The field reaches three texels out, so no halo can be wider.
                let edge = FIELD_EDGE
                    - (look.halo_px * pixel_ratio * field_per_px).min(3.0 * FIELD_PER_TEXEL);
                let halo = (
                    look.halo_color.faded(opacity).to_bytes(),
                    [edge, (0.7 + look.halo_blur_px * pixel_ratio) * field_per_px],
                );
                quads.extend_from_within(start..);
                quads[start..][..drawing.pieces.len()]
                    .iter_mut()
                    .for_each(|quad| (quad.color, quad.edge) = halo);
            }
        }
    }
}

/// Gives each piece of a part its corner and its sides on screen.
fn placement<'a>(
    shown: &'a Shown<Symbol>,
    part: usize,
    view: &View,
) -> impl Fn(&Piece) -> (Vec2, [Vec2; 2]) + use<'a> {
    let (scale, path) = (shown.scales()[part], shown.path().filter(|_| part == 0));
    let axes = if path.is_some() {
        Mat2::IDENTITY
    } else {
        axes(&shown.payload().content.parts[part], shown, view)
    } * scale;
    let shift_px = if part == 0 { shown.shift() } else { Vec2::ZERO };
    move |piece| {
        // Letters along a line face the eye, where MapLibre lays them flat until they cannot be read.
        let middle_px = piece.corner_px.x + 0.5 * piece.size_px.x;
        let (origin, axes) = path.map_or((shown.pixel(), axes), |path| {
            let (pixel, forward) = path.at(middle_px * scale);
            (pixel - forward * middle_px * scale, Mat2::from_cols(forward, forward.perp()) * scale)
        });
        (
            origin + axes * (piece.corner_px + shift_px),
            [axes.x_axis * piece.size_px.x, axes.y_axis * piece.size_px.y],
        )
    }
}

/// Where a drawing's right and down point on screen.
fn axes(drawing: &Drawing, shown: &Shown<Symbol>, view: &View) -> Mat2 {
    let turned = |right: Vec2| Mat2::from_cols(right, right.perp());
    let aligned = match (drawing.turns_with_map, drawing.lies_flat) {
        (false, false) => Mat2::IDENTITY,
        (true, false) => {
            turned((ground_axes(shown, view).0 * shown.payload().direction).normalize_or(Vec2::X))
        }
        (true, true) => ground_axes(shown, view).0 * turned(shown.payload().direction),
        (false, true) => {
            ground_axes(shown, view).0
                * turned(view.axes()[0].truncate().as_vec2().normalize_or(Vec2::X))
        }
    };
    aligned * Mat2::from_angle(drawing.turn_rad)
}

/// The steps on screen for a pixel's worth of level ground east and south, and its metres.
fn ground_axes(shown: &Shown<Symbol>, view: &View) -> (Mat2, f32) {
    let step_m = view.depth_m(shown.world()) / view.focal_px();
    let pixel = |towards: DVec3| {
        view.project(shown.world() + towards * step_m / view.pinhole().metres_per_unit)
            .unwrap_or_default()
    };
    let [east, south] =
        [DVec3::X, DVec3::Y].map(|towards| (pixel(towards) - pixel(DVec3::ZERO)).as_vec2());
    (Mat2::from_cols(east, south), step_m as f32)
}

fn add_mask(quads: &mut [SymbolQuad], look: &Look, shown: &Shown<Symbol>, view: &View) {
    let Some((mask, (axes, step_m))) = look.mask.map(|mask| (mask, ground_axes(shown, view)))
    else {
        return;
    };
    let (to_ground, anchor) =
        (axes.inverse_or_zero() * step_m, view.to_local(shown.world()).truncate().as_vec2());
    for quad in quads {
        let [corner, across, down] = quad.on_screen.map(Vec2::from);
        quad.on_ground =
            [anchor + to_ground * (corner - shown.pixel()), to_ground * across, to_ground * down]
                .map(Vec2::into);
        quad.mask = mask as i16;
    }
}

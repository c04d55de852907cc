use std::hash::BuildHasher;
use std::sync::Arc;

use hypso_render::labels::{Altitude, Label, Part, Path, Shape};
use hypso_render::tilecover::glam::{DVec2, Vec2};
use rustc_hash::FxBuildHasher;

use super::look::Class;
use super::text::{Piece, Text};
use super::{EM_PX, Fonts};
use crate::{Sprite, Values};

/// What is drawn for one label.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub(super) content: Arc<Content>,
    pub(super) class: Arc<Class>,
    /// The way that its line runs, or east.
    pub(super) direction: Vec2,
}

impl Symbol {
    /// Its text, in the order of writing. It is empty for a lone icon.
    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// The name of its layer.
    pub fn layer(&self) -> &str {
        &self.class.layer
    }
}

/// All that the labels of one feature share.
#[derive(Debug, Default)]
pub(super) struct Content {
    text: String,
    /// The text and the icon.
    pub(super) parts: [Drawing; 2],
    pub(super) icon_is_sdf: bool,
}

#[derive(Debug, Default)]
pub(super) struct Drawing {
    pub(super) pieces: Vec<Piece>,
    pub(super) turn_rad: f32,
    pub(super) turns_with_map: bool,
    pub(super) lies_flat: bool,
}

/// A feature's label, before it has an anchor.
#[derive(Debug)]
pub(super) struct Template {
    pub(super) label: Label,
    pub(super) content: Arc<Content>,
    /// For a label on lines, how far apart its places are. Just the middle, if that is very far.
    pub(super) spacing_px: Option<f32>,
    /// How much of a line it needs, at the tile's zoom.
    pub(super) length_px: f32,
}

impl Template {
    /// `None` if there is nothing to draw. `on_missing` hears of an icon that the sprite lacks.
    pub(super) fn new(
        layer_id: &str,
        values: &Values<'_>,
        fonts: &Fonts,
        sprite: &Sprite,
        on_missing: impl FnOnce(&str),
    ) -> Option<Self> {
        let spacing_px = match &*values.text("symbol-placement") {
            "line" => Some(values.number("symbol-spacing").max(1.0)),
            "line-center" => Some(f32::MAX),
            _ => None,
        };
        let mut content = Content::default();
        let (icon_name, text_scale) =
            (values.text("icon-image"), (values.number("text-size") / EM_PX).max(1e-3));
        content.parts = [TEXT, ICON].map(|names| names.drawing(values, spacing_px.is_some()));
        let follows_line = spacing_px.is_some() && content.parts[0].turns_with_map;
        let (text_shape, text_box) = content.set_text(values, fonts, follows_line).unzip();

        let image = sprite.images.get(&icon_name);
        if image.is_none() && !icon_name.is_empty() {
            on_missing(&icon_name);
        }
        let icon_shape = image.map(|image| {
            let size_px = Vec2::new(image.width as f32, image.height as f32) / image.pixel_ratio;
            let corner_px =
                values.pair("icon-offset") - size_px * share_of(&values.text("icon-anchor"));
            let [min, max] = fitted(values, [corner_px, corner_px + size_px], text_box, text_scale);
            let texels = [image.x, image.y, image.width, image.height].map(|texels| texels as u16);
            content.parts[1].pieces.push(Piece {
                corner_px: min,
                size_px: max - min,
                texels,
                color: None,
            });
            content.icon_is_sdf = image.sdf;
            content.parts[1].boxed([min, max], Box::default())
        });

        let parts = [
            text_shape.map(|shape| TEXT.part(values, shape)),
            icon_shape.map(|shape| ICON.part(values, shape)),
        ];
        parts.iter().flatten().next()?;
        let height_m = values.number("symbol-height-offset");
        // The bits of a float, in the order of their values.
        let sort_bits = values.number("symbol-sort-key").to_bits();
        let label = Label {
            key: FxBuildHasher.hash_one((layer_id, &content.text, &icon_name)),
            rank: 0,
            order: u64::from(if sort_bits >> 31 == 1 { !sort_bits } else { sort_bits | 1 << 31 })
                << 32,
            anchor: DVec2::ZERO,
            altitude: if values.text("symbol-height-anchor") == "absolute" {
                Altitude::Absolute(height_m)
            } else {
                Altitude::OverGround(height_m)
            },
            repeat_px: spacing_px
                .filter(|&px| px < f32::MAX && text_box.is_some())
                .map_or(0.0, |px| 0.7 * px),
            parts,
            class: 0,
        };
        let length_px = text_box.map_or(0.0, |[min, max]| (max.x - min.x) * text_scale);
        Some(Self { label, content: Arc::new(content), spacing_px, length_px })
    }
}

impl Content {
    /// Returns the room that the text takes, and its corners.
    fn set_text(
        &mut self,
        values: &Values<'_>,
        fonts: &Fonts,
        follows_line: bool,
    ) -> Option<(Shape, [Vec2; 2])> {
        let (choices, anchor) = (values.words("text-variable-anchor"), values.text("text-anchor"));
        let justify = values.text("text-justify");
        let justify =
            share_of(if justify == "auto" && choices.is_empty() { &anchor } else { &justify }).x;
        let text = Some(Text::new(values, fonts, !follows_line, justify))
            .filter(|text| !text.pieces.is_empty())?;

        let (offset_px, radius_px) =
            (values.pair("text-offset") * EM_PX, values.number("text-radial-offset") * EM_PX);
        let shift_for = |anchor: &str, is_choice: bool| {
            let away = Vec2::ONE - 2.0 * share_of(anchor);
            let offset_px = if is_choice { away * offset_px.abs() } else { offset_px };
            0.5 * away * text.size_px
                + if radius_px > 0.0 { away.normalize_or_zero() * radius_px } else { offset_px }
        };
        let shifts: Box<_> = choices
            .iter()
            .filter(|_| !follows_line)
            .map(|anchor| shift_for(anchor, true))
            .collect();
        let middle_px = match (follows_line, shifts.is_empty()) {
            (true, _) => shift_for(&anchor, false).with_x(0.0),
            (_, true) => shift_for(&anchor, false),
            _ => Vec2::ZERO,
        };
        let corners = [middle_px - 0.5 * text.size_px, middle_px + 0.5 * text.size_px];
        let path = || Path {
            points: Arc::default(),
            segment: 0,
            size_px: text.size_px,
            max_bend_rad: values.number("text-max-angle").to_radians(),
            keeps_upright: values.flag("text-keep-upright"),
        };
        let shape =
            if follows_line { Shape::Path(path()) } else { self.parts[0].boxed(corners, shifts) };
        self.parts[0].pieces = text
            .pieces
            .iter()
            .map(|piece| Piece { corner_px: piece.corner_px + middle_px, ..*piece })
            .collect();
        self.text = text.plain;
        Some((shape, corners))
    }
}

impl Drawing {
    /// The upright box that holds these corners, however they are turned.
    fn boxed(&self, [min, max]: [Vec2; 2], shifts: Box<[Vec2]>) -> Shape {
        if self.turns_with_map {
            let reach = Vec2::splat(min.abs().max(max.abs()).max_element());
            return Shape::Box { min: -reach, max: reach, shifts };
        }
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)]
            .map(|corner| Vec2::from_angle(self.turn_rad).rotate(corner));
        Shape::Box {
            min: corners.into_iter().fold(Vec2::MAX, Vec2::min),
            max: corners.into_iter().fold(Vec2::MIN, Vec2::max),
            shifts,
        }
    }
}

/// An icon's corners after `icon-text-fit`. With any fit they are in the text's pixels.
fn fitted(
    values: &Values<'_>,
    icon: [Vec2; 2],
    text: Option<[Vec2; 2]>,
    text_scale: f32,
) -> [Vec2; 2] {
    let fit = values.text("icon-text-fit");
    if fit == "none" {
        return icon;
    }
    let icon = icon.map(|corner| corner * values.number("icon-size") / text_scale);
    let (Some([min, max]), &[top, right, bottom, left]) =
        (text, &values.numbers("icon-text-fit-padding")[..])
    else {
        return icon;
    };
    let padded =
        [min - Vec2::new(left, top) / text_scale, max + Vec2::new(right, bottom) / text_scale];
    let stretches = [fit != "height", fit != "width"].into();
    [0, 1].map(|corner| Vec2::select(stretches, padded[corner], icon[corner] + min.midpoint(max)))
}

/// Where in a box an anchor such as `top-left` is, from 0 to 1 each way.
fn share_of(anchor: &str) -> Vec2 {
    let share = |start, end| {
        0.5 + 0.5 * (f32::from(anchor.contains(end)) - f32::from(anchor.contains(start)))
    };
    Vec2::new(share("left", "right"), share("top", "bottom"))
}

/// The layout properties that text and icons both have.
struct Names([&'static str; 8]);

macro_rules! names {
    ($part:literal: $($name:literal)*) => { Names([$(concat!($part, "-", $name)),*]) };
    ($part:literal) => { names!($part: "rotate" "rotation-alignment" "pitch-alignment" "padding" "optional" "allow-overlap" "overlap" "ignore-placement") };
}

const TEXT: Names = names!("text");
const ICON: Names = names!("icon");

impl Names {
    fn drawing(&self, values: &Values<'_>, is_on_line: bool) -> Drawing {
        let [rotate, rotation_alignment, pitch_alignment, ..] = self.0;
        let is_map = |name, auto: bool| match &*values.text(name) {
            "auto" => auto,
            word => word == "map",
        };
        let turns_with_map = is_map(rotation_alignment, is_on_line);
        Drawing {
            pieces: Vec::new(),
            turn_rad: values.number(rotate).to_radians(),
            turns_with_map,
            lies_flat: is_map(pitch_alignment, turns_with_map),
        }
    }

    fn part(&self, values: &Values<'_>, shape: Shape) -> Part {
        let [.., padding, optional, allow_overlap, overlap, ignore_placement] = self.0;
        Part {
            shape,
            padding_px: values.numbers(padding).into_iter().reduce(f32::max).unwrap_or(0.0),
            is_optional: values.flag(optional),
            may_overlap: if values.is_set(overlap) {
                values.text(overlap) == "always"
            } else {
                values.flag(allow_overlap)
            },
            takes_no_room: values.flag(ignore_placement),
        }
    }
}

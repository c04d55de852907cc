use std::sync::Arc;

use hypso_tilecover::glam::{DVec2, Vec2};

/// Something that wants room on screen. Its pixels are logical ones, before any scaling.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// What it is, such as a hash of its layer and its text. Labels of one key that are close
    /// together are one label, from whichever tile or zoom.
    pub key: u64,
    /// A lower rank is placed first, whatever else. Give each layer one.
    pub rank: u32,
    /// Within a rank, a lower order is placed first. In motion, those on screen come before it.
    pub order: u64,
    /// Its world position.
    pub anchor: DVec2,
    /// How high it stands.
    pub altitude: Altitude,
    /// Its text and its icon, say.
    pub parts: [Option<Part>; 2],
    /// Which of its set's [`scales`](field@crate::ViewedSet::scales) its parts have.
    pub class: u32,
    /// How near to another of its key it may be.
    pub repeat_px: f32,
}

/// How high a label stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Altitude {
    /// This many metres over the ground.
    OverGround(f32),
    /// This many metres over the sea.
    Absolute(f32),
}

/// A piece of a label that is placed, or not, as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The room that it takes.
    pub shape: Shape,
    /// Room round it that nothing else may take. It is not scaled.
    pub padding_px: f32,
    /// Whether the other part may show without it.
    pub is_optional: bool,
    /// Whether it shows even over what was placed before it.
    pub may_overlap: bool,
    /// Whether later labels may lie over it.
    pub takes_no_room: bool,
}

/// The room that a part takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An upright box.
    Box {
        /// Its top left corner, from the anchor's pixel.
        min: Vec2,
        /// Its bottom right corner.
        max: Vec2,
        /// For variable anchors, the shifts to try in turn. With none it is not shifted.
        shifts: Box<[Vec2]>,
    },
    /// A band along a line on the ground.
    Path(Path),
}

/// A band that is centred on its label's anchor, and follows a line over the relief.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The line's world positions.
    pub points: Arc<[DVec2]>,
    /// The anchor lies between the point at this index and the next.
    pub segment: u32,
    /// The band's length and height.
    pub size_px: Vec2,
    /// The sharpest bend on screen that it can go round.
    pub max_bend_rad: f32,
    /// Whether it is turned round where it would read from right to left.
    pub keeps_upright: bool,
}

impl Label {
    /// A label of one part that stands on the ground.
    pub fn new(key: u64, anchor: DVec2, part: Part) -> Self {
        let (altitude, parts) = (Altitude::OverGround(0.0), [Some(part), None]);
        Self { key, rank: 0, order: 0, anchor, altitude, parts, class: 0, repeat_px: 0.0 }
    }

    /// The order of placing. Only labels that are alike in all of this tie.
    #[inline]
    pub(crate) fn precedence(&self) -> (u32, u64, u64, [u64; 2]) {
        (self.rank, self.order, self.key, [self.anchor.x.to_bits(), self.anchor.y.to_bits()])
    }
}

impl Part {
    /// A part of this shape that needs its room and takes it, with 2 px of padding.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            padding_px: 2.0,
            is_optional: false,
            may_overlap: false,
            takes_no_room: false,
        }
    }

    /// Such a part that is a box with these corners.
    pub fn boxed(min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        Self::new(Shape::Box { min: min.into(), max: max.into(), shifts: Box::default() })
    }
}

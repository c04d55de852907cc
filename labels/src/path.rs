use hypso_tilecover::glam::{DVec2, DVec3, Vec2};
use smallvec::SmallVec;

use crate::Path;

/// The most steps each way from the anchor. A line that runs straight away from the eye needs many.
const MAX_STEPS: usize = 48;

/// A label's line as it lies on screen, from the start of its text to the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScreenPath {
    /// Each pixel, with its distance along the line from the anchor.
    points: SmallVec<[(Vec2, f32); 24]>,
    /// The band's length and height in physical pixels.
    pub(crate) size_px: Vec2,
}

impl ScreenPath {
    /// Follows `path` both ways from `anchor`, which is at `pixel`. `None` if the line is too short,
    /// or leaves the known ground.
    ///
    /// `project` gives a world position's pixel, and `unit_per_px` is the scale at the anchor.
    pub(crate) fn lay(
        path: &Path,
        scale: f32,
        (anchor, pixel): (DVec3, Vec2),
        unit_per_px: f64,
        mut project: impl FnMut(DVec2) -> Option<Vec2>,
    ) -> Option<Self> {
        let size_px = path.size_px * scale;
        let (before, after) = path.points.split_at_checked(path.segment as usize + 1)?;
        // The line is in its first copy of the world, wherever the anchor is.
        let shift = DVec2::X * (anchor.x - before[before.len() - 1].x).round();
        let mut laid = Self { points: SmallVec::new(), size_px };
        let mut follow = |laid: &mut Self, corners: &mut dyn Iterator<Item = &DVec2>, sign: f32| {
            let (mut at, mut last, mut length_px) = (anchor.truncate(), pixel, 0.0);
            let (mut corner, mut step) =
                (*corners.next()? + shift, unit_per_px * f64::from(size_px.y));
            for _ in 0..MAX_STEPS {
                let mut left = step;
                while at.distance(corner) < left {
                    left -= at.distance(corner);
                    at = corner;
                    let Some(next) = corners.next() else { break };
                    corner = *next + shift;
                    // A corner is kept unless it is too near the last point to matter.
                    left = if left < 0.6 * step { 0.0 } else { left };
                }
                at = at.move_towards(corner, left);
                let next = project(at)?;
                let step_px = next.distance(last);
                if step_px < 1e-3 {
                    return None;
                }
                (length_px, last) = (length_px + step_px, next);
                laid.points.push((next, sign * length_px));
                if length_px >= 0.5 * size_px.x {
                    return Some(());
                }
                step *= f64::from(size_px.y / step_px).clamp(1.0, 2.0);
            }
            None
        };
        follow(&mut laid, &mut before.iter().rev(), -1.0)?;
        laid.points.reverse();
        laid.points.push((pixel, 0.0));
        follow(&mut laid, &mut after.iter(), 1.0)?;

        if path.keeps_upright
            && laid.pixel_at(0.5 * size_px.x).x < laid.pixel_at(-0.5 * size_px.x).x
        {
            laid.points.reverse();
            laid.points.iter_mut().for_each(|(_, along_px)| *along_px = -*along_px);
        }
        Some(laid)
    }

    /// The pixel at `along_px` from the anchor, and the unit direction of the text there.
    pub fn at(&self, along_px: f32) -> (Vec2, Vec2) {
        // A chord turns the letters gradually round a corner.
        let [behind, ahead] =
            [-0.35, 0.35].map(|share| self.pixel_at(along_px + share * self.size_px.y));
        (self.pixel_at(along_px), (ahead - behind).normalize_or(Vec2::X))
    }

    /// Places along the band, about a letter apart.
    pub(crate) fn stations(&self) -> impl Iterator<Item = f32> + Clone + use<> {
        let (span_px, height_px) = ((self.size_px.x - self.size_px.y).max(0.0), self.size_px.y);
        let gaps = (span_px / (0.7 * height_px)).ceil().clamp(1.0, 128.0) as u32;
        (0..=gaps).map(move |station| span_px * (station as f32 / gaps as f32 - 0.5))
    }

    pub(crate) fn sharpest_bend_rad(&self) -> f32 {
        let directions = self.stations().map(|along_px| self.at(along_px).1);
        directions
            .clone()
            .zip(directions.skip(1))
            .map(|(a, b)| a.dot(b))
            .fold(1.0, f32::min)
            .max(-1.0)
            .acos()
    }

    fn pixel_at(&self, along_px: f32) -> Vec2 {
        let next = self.points.partition_point(|&(_, other)| other < along_px).max(1);
        let next = next.min(self.points.len().saturating_sub(1));
        match self.points.get(next.wrapping_sub(1)).zip(self.points.get(next)) {
            Some((&(from, start), &(to, end))) => from.lerp(to, (along_px - start) / (end - start)),
            None => Vec2::ZERO,
        }
    }
}

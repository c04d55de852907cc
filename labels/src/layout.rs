use hypso_tilecover::Ray;
use hypso_tilecover::glam::{DVec2, DVec3, Vec2};

use crate::anchors::Anchors;
use crate::scene::Probes;
use crate::{Altitude, Label, LabelView, Path, ScreenPath, Shape, ViewedSet};

/// No label is placed deeper than this many times the focus, where it would be under 0.6 of its size.
const MAX_DEPTH_IN_FOCUSES: f64 = 5.0;

/// How far off the picture an anchor can be with some of its label on it, in logical pixels.
const MARGIN_PX: f32 = 100.0;

/// A label's anchor in one view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    /// With z in the picture's metres.
    pub(crate) world: DVec3,
    pub(crate) pixel: Vec2,
    pub(crate) depth_m: f64,
    /// Physical pixels in one of each part's own.
    pub(crate) scales: [f32; 2],
}

impl Spot {
    /// `None` if the label is too far, off the picture, or over unknown ground.
    #[inline]
    pub(crate) fn find<T>(
        scene: &LabelView<T>,
        set: &ViewedSet<T>,
        index: usize,
        anchors: &mut Anchors,
        probes: &mut Probes<'_>,
    ) -> Option<Self> {
        let (view, anchor, max_depth_m) =
            (&scene.view, set.anchor(index), MAX_DEPTH_IN_FOCUSES * scene.focus_depth_m);
        // The cut needs no height, so most far labels cost nothing more.
        let level_m = view.to_local(anchor.extend(0.0)).truncate().dot(view.axes()[2].truncate());
        let [first, second] = set.scales(index);
        if level_m > max_depth_m || first + second <= 0.0 {
            return None;
        }
        let height_m = scene.height_m(&set.labels.labels[index], || {
            anchors.ground_m(index, anchor, || (probes.ground_m)(anchor, &set.labels.labels[index]))
        })?;
        let world = anchor.extend(height_m);
        let (depth_m, pixel) = (view.depth_m(world), view.project(world)?.as_vec2());
        let half_px = 0.5 * view.pinhole().size_px.as_vec2();
        let is_near_picture =
            (pixel - half_px).abs().cmplt(half_px + MARGIN_PX * scene.pixel_ratio).all();
        // Half of the perspective, as in MapLibre.
        let scale = (0.5 + 0.5 * scene.focus_depth_m / depth_m).min(2.0) as f32 * scene.pixel_ratio;
        (depth_m <= max_depth_m && is_near_picture).then_some(Self {
            world,
            pixel,
            depth_m,
            scales: [first * scale, second * scale],
        })
    }

    pub(crate) fn lay<T>(
        &self,
        scene: &LabelView<T>,
        label: &Label,
        (part, path): (usize, &Path),
        probes: &mut Probes<'_>,
    ) -> Option<ScreenPath> {
        let unit_per_px =
            self.depth_m / scene.view.focal_px() / scene.view.pinhole().metres_per_unit;
        let project = |at: DVec2| {
            Some(
                scene
                    .view
                    .project(at.extend(scene.height_m(label, || (probes.ground_m)(at, label))?))?
                    .as_vec2(),
            )
        };
        ScreenPath::lay(path, self.scales[part], (self.world, self.pixel), unit_per_px, project)
    }

    /// Whether the terrain hides the label, whose first part is shifted by `shift`.
    pub(crate) fn is_hidden<T>(
        &self,
        scene: &LabelView<T>,
        label: &Label,
        shift: Vec2,
        path: Option<&ScreenPath>,
        probes: &mut Probes<'_>,
    ) -> bool {
        /// The test point is this far over the ground at least, and this share of the way nearer.
        /// So neither a summit nor the slope just in front hides its own label.
        const LEAST_RISE_PX: f32 = 4.0;
        const NEARER: f64 = 0.015;
        let view = &scene.view;
        let mut is_hidden = |pixel: Vec2, depth_m: f64| {
            let ray = view.ray(pixel.as_dvec2());
            (probes.is_hidden)(
                Ray { direction: ray.direction * depth_m * (1.0 - NEARER), ..ray },
                label,
            )
        };
        let least_rise = Vec2::NEG_Y * LEAST_RISE_PX * scene.pixel_ratio;
        if let Some(path) = path {
            // Its ends are at other depths. What lies well in front of the middle can still hide them.
            let ends = [-0.4, 0.4].map(|share| path.at(share * path.size_px.x).0 + least_rise);
            return is_hidden(self.pixel + least_rise, self.depth_m)
                || ends.into_iter().all(|end| is_hidden(end, 0.75 * self.depth_m));
        }
        // Text that stands over its anchor shows as soon as its middle clears the ridge.
        let middle_y = match label
            .parts
            .iter()
            .zip(self.scales)
            .find_map(|(part, scale)| Some((&part.as_ref()?.shape, scale)))
        {
            Some((Shape::Box { min, max, .. }, scale)) => (0.5 * (min.y + max.y) + shift.y) * scale,
            _ => 0.0,
        };
        is_hidden(self.pixel + Vec2::Y * middle_y.min(least_rise.y), self.depth_m)
    }
}

impl<T> LabelView<T> {
    #[inline]
    fn height_m(&self, label: &Label, ground_m: impl FnOnce() -> Option<f32>) -> Option<f64> {
        Some(match label.altitude {
            Altitude::OverGround(rise_m) => f64::from(ground_m()? * self.exaggeration + rise_m),
            Altitude::Absolute(height_m) => height_m.into(),
        })
    }
}

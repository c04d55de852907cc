use std::hash::{Hash, Hasher};

use hypso_tilecover::glam::{DMat3, DMat4, DVec2, DVec3};
use hypso_tilecover::{HeightRange, Rect, View, metres_per_unit};
use rustc_hash::FxHasher;

use super::{Draw, Placement, Stand};
use crate::Frame;

/// The texels along the side of a shadow map.
pub(crate) const SHADOW_PX: u32 = 2048;
/// How many times wider the far map is than the near one. `prelude.wgsl` knows it too.
const FAR_SCALE: f64 = 4.0;

/// What the sun sees of the buildings, near the camera and further off.
///
/// Each map's texels are fixed to the ground, so shadows do not swim. It is drawn again only when the
/// camera has moved by an eighth of it.
#[derive(Debug, Default)]
pub(crate) struct ShadowMaps {
    /// Each one's clip space from the world's. `None` while there are no shadows.
    clip_from_world: Option<[DMat4; 2]>,
    texel_m: f64,
    /// A hash of what each holds.
    drawn: [u64; 2],
}

impl ShadowMaps {
    /// Returns the draws for each map that is out of date.
    pub(super) fn update<'a>(
        &mut self,
        frame: &Frame<'_>,
        casters: impl Iterator<Item = &'a Stand> + Clone,
        placements: &mut Vec<Placement>,
    ) -> [Option<Vec<Draw>>; 2] {
        let Some(sun) = frame
            .scene
            .sun
            .filter(|_| frame.has_building_shadows() && casters.clone().next().is_some())
        else {
            *self = Self::default();
            return [None, None];
        };
        let camera = frame.camera;
        let width_m = (camera.viewport().center_px().length() * 2.0 * camera.metres_per_px())
            .log2()
            .ceil()
            .exp2();
        // A frame of its own, so that the camera's scale, which follows its latitude, moves nothing.
        let origin = (camera.focus().truncate() * 256.0).round() / 256.0;
        let scale_m = metres_per_unit(origin.y);
        let towards = sun.direction().with_z(sun.direction().z.max(0.02)).normalize();
        let right = towards.truncate().normalize_or(DVec2::Y).perp().extend(0.0) * -1.0;
        let axes = DMat3::from_cols(right, right.cross(towards), towards).transpose();
        let sun_from_world =
            DMat4::from_mat3(axes * DMat3::from_diagonal(DVec3::new(scale_m, scale_m, 1.0)))
                * DMat4::from_translation(-origin.extend(0.0));

        let maps = [(1.0, 0.1), (FAR_SCALE, -0.4)].map(|(scale, towards_eye)| {
            let middle = camera
                .focus()
                .truncate()
                .lerp(camera.eye().truncate(), towards_eye)
                .extend(camera.focus().z);
            let step_m = scale * width_m / 8.0;
            let middle_m = (sun_from_world.transform_point3(middle) / step_m).round() * step_m;
            let clip_per_m = DVec3::new(2.0, 2.0, 0.25) / (scale * width_m);
            DMat4::from_translation(DVec3::Z * 0.5)
                * DMat4::from_scale(clip_per_m)
                * DMat4::from_translation(-middle_m)
                * sun_from_world
        });
        (self.clip_from_world, self.texel_m) = (Some(maps), width_m / f64::from(SHADOW_PX));

        [0, 1].map(|index| {
            let (clip_from_world, mut hasher, mut draws) =
                (maps[index], FxHasher::default(), Vec::new());
            clip_from_world.to_cols_array().map(f64::to_bits).hash(&mut hasher);
            for stand in casters.clone() {
                let (tile, shift) = (stand.block.buildings.tile(), stand.shift_towards(origin));
                let first = draws.len();
                let draw = |indices| Draw {
                    layer: 0,
                    paints: false,
                    serial: stand.serial,
                    indices,
                    placement: placements.len() as u32,
                };
                draws.extend(
                    stand
                        .runs(
                            shift,
                            |rect, heights| is_on_map(clip_from_world, rect, heights),
                            |_, _| 0.5 * [1.0, FAR_SCALE][index] * self.texel_m / scale_m,
                        )
                        .map(draw),
                );
                if draws.len() > first {
                    draws[first..].iter().for_each(|draw| {
                        (draw.serial, stand.version, &draw.indices).hash(&mut hasher)
                    });
                    let world_from_tile =
                        DMat4::from_translation((tile.rect().min + shift).extend(0.0))
                            * DMat4::from_scale(DVec2::splat(tile.width()).extend(1.0));
                    placements.push(Placement(
                        [0, 1, 2].map(|row| {
                            (clip_from_world * world_from_tile).row(row).as_vec4().into()
                        }),
                    ));
                }
            }
            (std::mem::replace(&mut self.drawn[index], hasher.finish()) != hasher.finish())
                .then_some(draws)
        })
    }

    /// The near map's clip space from `view`'s local one. Then what to add to that, after dividing
    /// by [`FAR_SCALE`], for the far map's, and the near map's texel in metres, or 0 if there is none.
    pub(crate) fn uniforms(&self, view: &View) -> ([[f32; 4]; 4], [f32; 4]) {
        let Some([near, far]) = self.clip_from_world else { return Default::default() };
        let units_per_m = DVec2::splat(view.pinhole().metres_per_unit.recip()).extend(1.0);
        let shift =
            far.transform_point3(view.eye()) - near.transform_point3(view.eye()) / FAR_SCALE;
        let clip_from_local =
            near * DMat4::from_translation(view.eye()) * DMat4::from_scale(units_per_m);
        (clip_from_local.as_mat4().to_cols_array_2d(), shift.extend(self.texel_m).as_vec4().into())
    }
}

fn is_on_map(clip_from_world: DMat4, rect: &Rect, heights: HeightRange) -> bool {
    let (low, high) =
        (rect.min.extend(heights.min_m.into()), rect.max.extend(heights.max_m.into()));
    let reach = DMat3::from_mat4(clip_from_world).abs() * (0.5 * (high - low));
    (clip_from_world.transform_point3(low.midpoint(high)).abs() - reach).truncate().max_element()
        <= 1.0
}

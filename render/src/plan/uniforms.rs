use bytemuck::{Pod, Zeroable};
use hypso_tilecover::View;
use hypso_tilecover::glam::Vec2;

use super::Frame;
use super::layout::PageLayout;
use super::leaves::Leaves;
use crate::Color;

/// A frame's numbers. It mirrors `HypsoView` in `prelude.wgsl`, which explains them.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ViewUniforms {
    clip_from_local: [[f32; 4]; 4],
    lattice_origin: [f32; 3],
    lattice_step_m: f32,
    size_px: [f32; 2],
    exaggeration: f32,
    leaf_count: u32,
    backdrop: [f32; 4],
    sky_color: [f32; 4],
    horizon_color: [f32; 4],
    linear_horizon_color: [f32; 4],
    linear_fog_color: [f32; 4],
    horizon: [f32; 3],
    mask_in_alpha: u32,
    fog_ramps: [[f32; 2]; 2],
    fog_opacity: f32,
    pixel_ratio: f32,
    focal_px: f32,
    /// The renderer sets this.
    pub(crate) srgb_target: u32,
    sun: [f32; 4],
    sun_in_view: [f32; 4],
    sun_color: [f32; 4],
    ambient_color: [f32; 4],
    light_position: [f32; 4],
    light_color: [f32; 4],
    /// The planner sets these two once the buildings stand.
    pub(crate) shadow_from_local: [[f32; 4]; 4],
    pub(crate) far_shadow: [f32; 4],
    eye_world: [f32; 2],
    units_per_m: f32,
    time_s: f32,
    parameters: [f32; 16],
    part_px: [[f32; 2]; 2],
}

impl ViewUniforms {
    pub(crate) fn new(
        frame: &Frame<'_>,
        view: &View,
        leaves: &Leaves,
        layout: &PageLayout,
    ) -> Self {
        let (camera, pinhole, sky) =
            (frame.camera, view.pinhole(), frame.scene.sky.unwrap_or_default());
        let (sun, light, surface) =
            (frame.scene.sun, frame.scene.light, frame.scene.surface.as_ref());
        let sky = sun.map_or(sky, |sun| sun.light_sky(sky));
        let (towards_sun, [sun_color, ambient_color]) =
            sun.map(|sun| (sun.direction(), sun.lights())).unwrap_or_default();
        let [right, up, forward] = view.axes().map(|axis| axis.dot(towards_sun) as f32);
        let linear = |color: Color| color.0.map(|channel| channel * channel);

        // The height over the horizon as a share of the blend's, as a plane over the pixels.
        let (sin_roll, cos_roll) = pinhole.roll_rad.sin_cos();
        let center_px = camera.viewport().center_px();
        let blend_px = (f64::from(sky.sky_horizon_blend) * center_px.y).max(1e-3);
        let offset_px = center_px.x * sin_roll + center_px.y * cos_roll - camera.horizon_px();
        let horizon = [-sin_roll, -cos_roll, offset_px].map(|term| (term / blend_px) as f32);

        let [near_m, far_m] = camera.fog_range_m();
        let fog_scale = far_m / (far_m - near_m);
        let has_fog = frame.scene.sky.is_some() && sky.fog_ground_blend < 1.0;
        let fog_opacity = ((pinhole.pitch_rad.to_degrees() - 60.0) / 10.0).clamp(0.0, 1.0);
        Self {
            clip_from_local: view.clip_from_local().as_mat4().to_cols_array_2d(),
            lattice_origin: view.to_local(leaves.lattice.origin.extend(0.0)).as_vec3().to_array(),
            lattice_step_m: (pinhole.metres_per_unit / leaves.lattice.steps_per_unit) as f32,
            size_px: pinhole.size_px.as_vec2().to_array(),
            exaggeration: frame.exaggeration(),
            leaf_count: leaves.by_slot.len() as u32,
            backdrop: frame.scene.backdrop().0.0,
            sky_color: sky.sky_color.0,
            horizon_color: sky.horizon_color.0,
            linear_horizon_color: linear(sky.horizon_color),
            linear_fog_color: linear(sky.fog_color),
            horizon,
            mask_in_alpha: layout.mask_in_alpha.into(),
            fog_ramps: [sky.fog_ground_blend, sky.horizon_fog_blend].map(|start| {
                let start = f64::from(start.min(0.999));
                [fog_scale - start, -near_m * fog_scale].map(|term| (term / (1.0 - start)) as f32)
            }),
            fog_opacity: if has_fog { fog_opacity as f32 } else { 0.0 },
            pixel_ratio: camera.viewport().pixel_ratio() as f32,
            focal_px: view.focal_px() as f32,
            srgb_target: 0,
            sun: towards_sun.as_vec3().extend(sun.is_some().into()).into(),
            sun_in_view: [right, -up, forward, 0.0],
            sun_color: sun_color.extend(frame.has_terrain_shadows().into()).into(),
            ambient_color: ambient_color.extend(1.0).into(),
            light_position: light.position.extend(light.intensity).into(),
            light_color: light.color.extend(1.0).into(),
            shadow_from_local: Default::default(),
            far_shadow: [0.0; 4],
            eye_world: view.eye().truncate().as_vec2().into(),
            units_per_m: pinhole.metres_per_unit.recip() as f32,
            time_s: surface.map_or(0.0, |shader| shader.time_s),
            parameters: surface.map_or([0.0; 16], |shader| shader.parameters),
            part_px: [[0.0; 2], pinhole.size_px.as_vec2().into()],
        }
    }

    /// Those for a target that holds only `size_px` of the picture, from `corner_px`.
    pub(crate) fn cropped(mut self, corner_px: Vec2, size_px: Vec2) -> Self {
        let scale = Vec2::from(self.size_px) / size_px;
        let shift = (scale - 1.0 - 2.0 * corner_px / size_px) * Vec2::new(1.0, -1.0);
        for column in &mut self.clip_from_local {
            (column[0], column[1]) = (
                column[0] * scale.x + column[3] * shift.x,
                column[1] * scale.y + column[3] * shift.y,
            );
        }
        self.horizon[2] += self.horizon[0] * corner_px.x + self.horizon[1] * corner_px.y;
        (self.part_px[0], self.size_px) = (corner_px.into(), size_px.into());
        self
    }
}

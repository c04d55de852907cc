use hypso_render::camera::Camera;
use hypso_render::{Gpu, GrowingBuffer, PRELUDE_WGSL, Recipe, RendererOptions, per_instance};
use hypso_style::LiveSegment;

use super::groups::{Slot, group, group_layout};
use crate::content::live_lines::LiveLines;

/// Draws the lines that stay live, all in one draw.
#[derive(Debug)]
pub(super) struct LiveLineRenderer {
    pipeline: wgpu::RenderPipeline,
    origin: GrowingBuffer,
    origin_group: wgpu::BindGroup,
    segments: GrowingBuffer,
    count: u32,
    fingerprint: u64,
}

impl LiveLineRenderer {
    pub(super) fn new(
        device: &wgpu::Device,
        prelude: &wgpu::BindGroupLayout,
        options: &RendererOptions,
    ) -> Self {
        let (layout, origin) = (
            group_layout(device, &[Slot::Uniform]),
            GrowingBuffer::new(device, wgpu::BufferUsages::UNIFORM),
        );
        let segment = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4, 4 => Sint16x2, 5 => Unorm8x4, 6 => Float32x4];
        let buffers = [per_instance::<LiveSegment>(&segment)];
        let recipe = Recipe::new(
            device,
            "live lines",
            &[PRELUDE_WGSL, include_str!("live_lines.wgsl")],
            &[prelude, &layout],
        )
        .reading(&buffers)
        .of_strips()
        .in_pass(options, false);
        Self {
            pipeline: recipe.build(""),
            origin_group: group(device, &layout, [origin.slice().buffer().as_entire_binding()]),
            origin,
            segments: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX),
            count: 0,
            fingerprint: 0,
        }
    }

    pub(super) fn prepare(&mut self, gpu: Gpu<'_>, lines: &LiveLines, camera: &Camera) {
        if std::mem::replace(&mut self.fingerprint, lines.fingerprint) != lines.fingerprint {
            self.segments.write(gpu, &lines.segments);
            self.count = lines.segments.len() as u32;
        }
        if self.count > 0 {
            let view = camera.view();
            let local = view.to_local(lines.origin.extend(0.0));
            self.origin.write(
                gpu,
                &[local.x, local.y, view.pinhole().metres_per_unit, camera.distance_m()]
                    .map(|value| value as f32),
            );
        }
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if self.count > 0 {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(1, &self.origin_group, &[]);
            pass.set_vertex_buffer(0, self.segments.slice());
            pass.draw(0..4, 0..self.count);
        }
    }
}

use hypso_render::camera::Camera;
use hypso_render::{Gpu, PRELUDE_WGSL, RendererOptions};
use hypso_style::LiveSegment;

use super::pipeline::{Recipe, Slot, Target, group, group_layout, per_instance};
use super::resources::GrowingBuffer;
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
            GrowingBuffer::new(device, wgpu::BufferUsages::UNIFORM, 16),
        );
        let segment = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4, 4 => Sint16x2, 5 => Unorm8x4, 6 => Float32x4];
        let recipe = Recipe {
            label: "live lines",
            wgsl: &[PRELUDE_WGSL, include_str!("live_lines.wgsl")],
            groups: &[prelude, &layout],
            buffers: &[per_instance::<LiveSegment>(&segment)],
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            target: Target::Screen(options),
        };
        Self {
            pipeline: recipe.build(device),
            origin_group: group(device, &layout, [origin.0.as_entire_binding()]),
            origin,
            segments: GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX, 4),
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
            pass.set_vertex_buffer(0, self.segments.0.slice(..));
            pass.draw(0..4, 0..self.count);
        }
    }
}

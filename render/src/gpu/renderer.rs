use super::bindings::{Bindings, Extra};
use super::blit::Blitter;
use super::buildings::BuildingRenderer;
use super::ground::GroundPipelines;
use super::pages::Pages;
use super::shade_tables::ShadeTables;
use super::{DrapePainter, HeadStart, RendererOptions, grid_indices};
use crate::FramePlan;
use crate::plan::leaves::Batch;

/// The host's device and its queue.
#[derive(Clone, Copy, Debug)]
pub struct Gpu<'a> {
    /// The device. WebGPU's default limits are enough.
    pub device: &'a wgpu::Device,
    /// The queue, for uploads. hypso never submits to it.
    pub queue: &'a wgpu::Queue,
}

/// Draws the plans of one [`Planner`](crate::Planner) into the host's pass.
#[derive(Debug)]
pub struct TerrainRenderer {
    options: RendererOptions,
    blitter: Blitter,
    pages: Pages,
    shade_tables: ShadeTables,
    bindings: Bindings,
    bind_group: wgpu::BindGroup,
    grid_indices: wgpu::Buffer,
    /// `None` until the first plan says which layers to compile for.
    pipelines: Option<GroundPipelines>,
    batches: Vec<Batch>,
    buildings: BuildingRenderer,
    head_start: HeadStart,
}

impl TerrainRenderer {
    /// A renderer for targets like those in `options`.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Self {
        let (blitter, bindings) = (Blitter::new(device), Bindings::new(device, options.filtering));
        let pages = Pages::new(device, &blitter, None);
        let (bind_group, grid_indices) =
            (bindings.group(device, &pages), grid_indices::buffer(device));
        Self {
            options,
            blitter,
            pages,
            bindings,
            bind_group,
            grid_indices,
            shade_tables: ShadeTables::new(device),
            pipelines: None,
            batches: Vec::new(),
            buildings: BuildingRenderer::new(device),
            head_start: HeadStart::new(device),
        }
    }

    /// Uploads what `plan` needs and records its bakes, in which `painter` draws the host's layers.
    ///
    /// Submit `encoder` before the next call. A pipeline is compiled only when the scene's
    /// shaded layers, sky, sun or surface shader change in kind.
    pub fn prepare(
        &mut self,
        gpu: Gpu<'_>,
        encoder: &mut wgpu::CommandEncoder,
        plan: &FramePlan,
        painter: &mut impl DrapePainter,
    ) {
        let has_new_pages = self.pages.layout != plan.layout;
        if has_new_pages {
            self.pages = Pages::new(gpu.device, &self.blitter, plan.layout);
        }
        let has_more_pages =
            self.pages.show_slots(gpu.device, &self.blitter, plan.pages.slots_used());
        if self.bindings.fit_extras(gpu.device, plan) || has_new_pages || has_more_pages {
            self.bind_group = self.bindings.group(gpu.device, &self.pages);
        }
        if self.pipelines.as_ref().is_none_or(|pipelines| pipelines.layout != plan.shader) {
            let layout = &self.bindings.layout;
            self.pipelines =
                Some(GroundPipelines::new(gpu.device, layout, &self.options, &plan.shader));
        }
        self.bindings.upload(gpu, plan, self.options.color_format.has_srgb_suffix());
        self.shade_tables.update(
            gpu,
            encoder,
            self.bindings.extra(Extra::ShadeTables),
            &plan.hillshades,
        );
        self.pages.run_jobs(gpu, encoder, &self.blitter, plan, painter);
        self.batches.clone_from(&plan.leaves.batches);
        self.buildings.prepare(gpu, encoder, plan, &self.bindings, &self.options);
    }

    /// Has the prepared frame draw one part of its picture to a target of `size_px`, for a picture that
    /// is larger than any texture. Submit each part before the next call.
    pub fn crop(&self, gpu: Gpu<'_>, corner_px: [u32; 2], size_px: [u32; 2]) {
        self.bindings.crop(gpu.queue, corner_px, size_px);
    }

    /// Draws the prepared ground, and the sky wherever nothing has been drawn.
    ///
    /// It changes the pipeline, bind group 0, vertex buffer 0 and the index buffer.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(pipelines) = &self.pipelines else { return };
        pass.set_pipeline(&pipelines.ground);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_vertex_buffer(0, self.bindings.instances());
        pass.set_index_buffer(self.grid_indices.slice(..), wgpu::IndexFormat::Uint16);
        for (index, batch) in self.batches.iter().enumerate() {
            if index == 1 {
                self.head_start.give(pass);
            }
            pass.draw_indexed(
                grid_indices::range(batch.cells, batch.first_corner),
                0,
                batch.blocks.clone(),
            );
        }
        if let Some(sky) = &pipelines.sky {
            pass.set_pipeline(sky);
            pass.draw(0..3, 0..1);
        }
    }

    /// Draws the prepared buildings. Draw the ground, and whatever lies on it, before them.
    ///
    /// It changes the pipeline, bind groups 0 and 1, two vertex buffers and the index buffer.
    pub fn draw_buildings(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(0, &self.bind_group, &[]);
        self.buildings.draw(pass, &self.head_start);
    }

    /// The layout of group 0, for a pipeline that uses [`PRELUDE_WGSL`](crate::PRELUDE_WGSL).
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.bindings.layout
    }

    /// Group 0 for such a pipeline. [`prepare`](Self::prepare) may replace it.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }
}

use hypso_render::{Gpu, PRELUDE_WGSL, Recipe, RendererOptions};

use super::groups::{Slot, group, group_layout};
use super::resources::{image, write_rows};
use crate::Caption;

/// Draws panels of text over the map.
#[derive(Debug)]
pub(super) struct CaptionRenderer {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    captions: Vec<(Caption, wgpu::BindGroup)>,
}

impl CaptionRenderer {
    pub(super) fn new(
        device: &wgpu::Device,
        prelude: &wgpu::BindGroupLayout,
        options: &RendererOptions,
    ) -> Self {
        let layout = group_layout(device, &[Slot::Image]);
        let wgsl = [PRELUDE_WGSL, include_str!("overlay.wgsl"), include_str!("captions.wgsl")];
        let recipe = Recipe::new(device, "captions", &wgsl, &[prelude, &layout])
            .of_strips()
            .in_pass(options, false);
        Self { pipeline: recipe.build(""), layout, captions: Vec::new() }
    }

    /// Those that it has already are not drawn again.
    pub(super) fn set(&mut self, gpu: Gpu<'_>, captions: &[Caption]) {
        let upload = |caption: &Caption| {
            let picture = caption.picture();
            let view =
                image(gpu.device, wgpu::TextureFormat::Rgba8Unorm, picture.dimensions().into());
            write_rows(gpu.queue, &view, 0, picture.width(), &picture);
            (
                caption.clone(),
                group(gpu.device, &self.layout, [wgpu::BindingResource::TextureView(&view)]),
            )
        };
        let kept =
            |caption: &Caption| self.captions.iter().find(|(known, _)| known == caption).cloned();
        let shown = captions.iter().filter(|caption| !caption.text.is_empty());
        self.captions =
            shown.map(|caption| kept(caption).unwrap_or_else(|| upload(caption))).collect();
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (caption, group) in &self.captions {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(1, group, &[]);
            pass.draw(0..4, caption.corner as u32..caption.corner as u32 + 1);
        }
    }
}

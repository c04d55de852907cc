use std::sync::Arc;

use hypso_render::{Gpu, GrowingBuffer, PRELUDE_WGSL, Recipe, RendererOptions, per_instance};
use hypso_style::{Fonts, GlyphAtlas, Sprite, SymbolQuad};
use wgpu::BindingResource::{Sampler, TextureView};

use super::groups::{Slot, group, group_layout};
use super::resources::{image, linear_sampler, write_rows};

/// Draws every text and icon, in one draw.
#[derive(Debug)]
pub(super) struct SymbolRenderer {
    /// It is built for the first style that has symbols.
    pipeline: Option<wgpu::RenderPipeline>,
    layouts: [wgpu::BindGroupLayout; 2],
    options: RendererOptions,
    textures: Option<Textures>,
    quads: GrowingBuffer,
    count: u32,
    /// Whether any draped layer lies over a symbol layer.
    has_masks: bool,
}

#[derive(Debug)]
struct Textures {
    group: wgpu::BindGroup,
    sheet: wgpu::TextureView,
    sprite: Arc<Sprite>,
    fonts: Arc<Fonts>,
    glyph_count: usize,
}

impl SymbolRenderer {
    pub(super) fn new(
        device: &wgpu::Device,
        prelude: &wgpu::BindGroupLayout,
        options: &RendererOptions,
    ) -> Self {
        let layouts =
            [prelude.clone(), group_layout(device, &[Slot::Sampler, Slot::Image, Slot::Image])];
        let quads = GrowingBuffer::new(device, wgpu::BufferUsages::VERTEX);
        Self {
            pipeline: None,
            layouts,
            options: *options,
            textures: None,
            quads,
            count: 0,
            has_masks: false,
        }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: Gpu<'_>,
        quads: &[SymbolQuad],
        fonts: &Arc<Fonts>,
        sprite: &Arc<Sprite>,
        has_masks: bool,
    ) {
        if std::mem::replace(&mut self.has_masks, has_masks) != has_masks {
            self.pipeline = None;
        }
        self.pipeline.get_or_insert_with(|| { let constants = format!("const HAS_MASKS = {has_masks};");
            let quad = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x4, 2 => Float32x2, 3 => Float32x4, 4 => Uint16x4, 5 => Unorm8x4, 6 => Float32x2, 7 => Sint16x2];
            let wgsl = [PRELUDE_WGSL, &constants, include_str!("overlay.wgsl"), include_str!("symbols.wgsl")];
let recipe = Recipe::new(gpu.device, "symbols", &wgsl, &self.layouts.each_ref()).of_strips().in_pass(&self.options, false);
recipe.reading(&[per_instance::<SymbolQuad>(&quad)]).build("")
        });
        self.quads.write(gpu, quads);
        self.count = quads.len() as u32;

        let (atlas, old) =
            (fonts.atlas(), self.textures.as_ref().filter(|old| Arc::ptr_eq(&old.sprite, sprite)));
        if old.is_some_and(|old| {
            Arc::ptr_eq(&old.fonts, fonts) && old.glyph_count == atlas.glyph_count()
        }) {
            return;
        }
        let upload = |format, [width, height]: [u32; 2], texels: &[u8]| {
            let view = image(gpu.device, format, [width.max(1), height.max(1)]);
            write_rows(gpu.queue, &view, 0, width, texels);
            view
        };
        let size =
            [GlyphAtlas::WIDTH, atlas.texels().len() / GlyphAtlas::WIDTH].map(|side| side as u32);
        let glyphs = upload(wgpu::TextureFormat::R8Unorm, size, atlas.texels());
        let upload_sheet = || {
            upload(
                wgpu::TextureFormat::Rgba8Unorm,
                sprite.sheet().dimensions().into(),
                sprite.sheet(),
            )
        };
        let sheet = old.map_or_else(upload_sheet, |old| old.sheet.clone());
        let group = group(
            gpu.device,
            &self.layouts[1],
            [Sampler(&linear_sampler(gpu.device)), TextureView(&glyphs), TextureView(&sheet)],
        );
        self.textures = Some(Textures {
            group,
            sheet,
            sprite: sprite.clone(),
            fonts: fonts.clone(),
            glyph_count: atlas.glyph_count(),
        });
    }

    /// Draws nothing until it is prepared again.
    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    /// The prelude's group must be bound.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let (Some(pipeline), Some(textures), 1..) = (&self.pipeline, &self.textures, self.count)
        {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &textures.group, &[]);
            pass.set_vertex_buffer(0, self.quads.slice());
            pass.draw(0..4, 0..self.count);
        }
    }
}

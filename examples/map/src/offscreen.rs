use std::time::{Duration, Instant};

use hypso_render::{FrameStats, RendererOptions};
use hypso_source::LoadCounts;
use image::RgbaImage;

use crate::{Caption, Device, Error, Map, MapRenderer, Quality, Targets};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// How many pages of a settled picture are baked at once, which bounds the memory for uploads.
const BAKES_AT_ONCE: usize = 12;

/// Draws one [`Map`] to pictures in memory.
#[derive(Debug)]
pub struct Offscreen {
    device: Device,
    options: RendererOptions,
    renderer: MapRenderer,
    /// `None` before the first frame.
    canvas: Option<(wgpu::TextureView, Targets)>,
    /// The last picture, if it was drawn in parts.
    assembled: Option<RgbaImage>,
    /// A picture that is wider or taller than this is drawn in parts. At first it is 4,096, or the adapter's limit.
    pub max_part_px: u32,
}

/// What one frame drew, and what it took.
#[derive(Clone, Copy, Debug)]
pub struct FrameReport {
    /// What was drawn.
    pub stats: FrameStats,
    /// When the command buffer was finished, before it was submitted.
    pub recorded_at: Instant,
}

impl Offscreen {
    /// A target on `device`.
    pub fn new(device: Device, quality: Quality) -> Self {
        let options = device.options(FORMAT, quality);
        Self {
            renderer: MapRenderer::new(&device.device, options),
            max_part_px: device.device.limits().max_texture_dimension_2d.min(4096),
            device,
            options,
            canvas: None,
            assembled: None,
        }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Sets the texts that are drawn over the map from now on.
    pub fn set_captions(&mut self, captions: &[Caption]) {
        self.renderer.set_captions(self.device.gpu(), captions);
    }

    /// Draws one frame under the interactive budgets, and waits for the GPU.
    pub fn frame(&mut self, map: &mut Map, now: Duration) -> Result<FrameReport, Error> {
        self.adopt(map);
        map.update(now, self.device.bake_cost());
        self.submit(map, true)
    }

    /// Loads and bakes all that the camera needs, and draws the settled picture.
    pub fn settle(
        &mut self,
        map: &mut Map,
        progress: impl FnMut(LoadCounts),
    ) -> Result<FrameReport, Error> {
        self.adopt(map);
        map.load(progress)?;
        loop {
            map.update_at_rest(BAKES_AT_ONCE);
            let is_last = !map.plan().has_backlog();
            // The last bakes ran while these were planned.
            self.device.wait()?;
            let report = self.submit(map, is_last)?;
            if is_last {
                return Ok(report);
            }
        }
    }

    /// The map may have been drawn on another device, whose pages this one lacks.
    fn adopt(&self, map: &mut Map) {
        if self.canvas.is_none() {
            map.forget_gpu();
        }
    }

    /// Waits for the GPU only if it `draws`.
    fn submit(&mut self, map: &Map, draws: bool) -> Result<FrameReport, Error> {
        let (gpu, size_px) = (self.device.gpu(), map.camera().viewport().size_px());
        let parts = size_px.map(|side| side.div_ceil(self.max_part_px.max(1)));
        let part_px = [0, 1].map(|axis| size_px[axis].div_ceil(parts[axis]));
        self.canvas.take_if(|(_, targets)| targets.size_px() != part_px);
        let (color, targets) = self.canvas.get_or_insert_with(|| {
            (
                Targets::color_texture(gpu.device, &self.options, part_px)
                    .create_view(&Default::default()),
                Targets::new(gpu.device, &self.options, part_px),
            )
        });
        let draw = |renderer: &MapRenderer, encoder: &mut _| {
            renderer.draw(&mut targets.begin_pass(encoder, color, wgpu::Color::TRANSPARENT))
        };

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.renderer.prepare(gpu, &mut encoder, map);
        if draws && parts == [1; 2] {
            draw(&self.renderer, &mut encoder);
        }
        let commands = encoder.finish();
        let report = FrameReport { stats: map.stats(), recorded_at: Instant::now() };
        gpu.queue.submit([commands]);
        if !draws {
            return Ok(report);
        }
        self.device.wait()?;

        self.assembled = (parts != [1; 2]).then(|| RgbaImage::new(size_px[0], size_px[1]));
        let Some(picture) = &mut self.assembled else { return Ok(report) };
        for [x, y] in (0..parts[0] * parts[1])
            .map(|part| [part % parts[0] * part_px[0], part / parts[0] * part_px[1]])
        {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.renderer.crop(gpu, [x, y], part_px);
            draw(&self.renderer, &mut encoder);
            gpu.queue.submit([encoder.finish()]);
            image::imageops::replace(
                picture,
                &crate::read_picture(gpu, color.texture())?,
                x.into(),
                y.into(),
            );
        }
        self.device.wait().map(|()| report)
    }

    /// The last picture drawn, with straight alpha. Where there is no sky it is transparent.
    pub fn picture(&self) -> Result<RgbaImage, Error> {
        let (color, _) =
            self.canvas.as_ref().ok_or_else(|| Error::Gpu("nothing has been drawn".into()))?;
        self.assembled
            .clone()
            .map_or_else(|| crate::read_picture(self.device.gpu(), color.texture()), Ok)
    }
}

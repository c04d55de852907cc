use std::time::{Duration, Instant};

use hypso_render::{FrameStats, RendererOptions};
use hypso_source::LoadCounts;
use image::RgbaImage;

use crate::targets::texture;
use crate::{Device, Error, Map, MapRenderer, Quality, Targets};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// How many pages of a settled picture are baked at once, which bounds the memory for uploads.
const BAKES_AT_ONCE: usize = 24;

/// Draws one [`Map`] to pictures in memory.
#[derive(Debug)]
pub struct Offscreen {
    device: Device,
    options: RendererOptions,
    renderer: MapRenderer,
    /// `None` before the first frame.
    canvas: Option<(wgpu::TextureView, Targets)>,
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
        Self { renderer: MapRenderer::new(&device.device, options), device, options, canvas: None }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Draws one frame under the interactive budgets, and waits for the GPU.
    pub fn frame(&mut self, map: &mut Map, now: Duration) -> Result<FrameReport, Error> {
        map.update(now, self.device.bake_cost());
        self.submit(map, true)
    }

    /// Loads and bakes all that the camera needs, and draws the settled picture.
    pub fn settle(
        &mut self,
        map: &mut Map,
        progress: impl FnMut(LoadCounts),
    ) -> Result<FrameReport, Error> {
        map.load(progress)?;
        loop {
            map.update_at_rest(BAKES_AT_ONCE);
            let is_last = !map.plan().has_backlog();
            let report = self.submit(map, is_last)?;
            if is_last {
                return Ok(report);
            }
        }
    }

    fn submit(&mut self, map: &Map, draws: bool) -> Result<FrameReport, Error> {
        let (gpu, size_px) = (self.device.gpu(), map.camera().viewport().size_px());
        let most_px = gpu.device.limits().max_texture_dimension_2d;
        if size_px[0].max(size_px[1]) > most_px {
            return Err(Error::Gpu(format!(
                "it draws at most {most_px} px along a side, and not {}x{}",
                size_px[0], size_px[1]
            )));
        }
        self.canvas.take_if(|(_, targets)| targets.size_px() != size_px);
        let (color, targets) = self.canvas.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            (
                texture(gpu.device, FORMAT, size_px, 1, usage).create_view(&Default::default()),
                Targets::new(gpu.device, &self.options, size_px),
            )
        });

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.renderer.prepare(gpu, &mut encoder, map);
        if draws {
            self.renderer.draw(&mut targets.begin_pass(
                &mut encoder,
                color,
                wgpu::Color::TRANSPARENT,
            ));
        }
        let commands = encoder.finish();
        let report = FrameReport { stats: map.stats(), recorded_at: Instant::now() };
        gpu.queue.submit([commands]);
        self.wait().map(|()| report)
    }

    /// The last picture drawn, with straight alpha. Where there is no sky it is transparent.
    pub fn picture(&self) -> Result<RgbaImage, Error> {
        let (color, _) =
            self.canvas.as_ref().ok_or_else(|| Error::Gpu("nothing has been drawn".into()))?;
        let color = color.texture();
        let (gpu, row_bytes) = (self.device.gpu(), 4 * color.width());
        let padded_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture"),
            size: u64::from(padded_bytes) * u64::from(color.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_bytes), ..Default::default() };
        encoder.copy_texture_to_buffer(
            color.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            color.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;

        let bytes = buffer.get_mapped_range(..).map_err(|cause| Error::Gpu(cause.to_string()))?;
        let mut picture = RgbaImage::new(color.width(), color.height());
        for (row, padded) in picture
            .chunks_exact_mut(row_bytes as usize)
            .zip(bytes.chunks_exact(padded_bytes as usize))
        {
            row.copy_from_slice(&padded[..row.len()]);
        }
        for pixel in picture.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            let alpha = u32::from(pixel[3]);
            pixel.0[..3].iter_mut().for_each(|byte| {
                *byte = ((u32::from(*byte) * 255 + alpha / 2) / alpha).min(255) as u8
            });
        }
        Ok(picture)
    }

    fn wait(&self) -> Result<(), Error> {
        let polled = self.device.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map(drop).map_err(|cause| Error::Gpu(cause.to_string()))
    }
}

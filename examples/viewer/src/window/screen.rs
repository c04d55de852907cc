use std::sync::Arc;

use anyhow::{Context, Result};
use hypso_map::render::RendererOptions;
use hypso_map::{Device, Map, MapRenderer, Quality, Targets, Viewport, read_picture, wgpu};
use image::RgbaImage;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// What shows where a style draws nothing.
const PAPER: wgpu::Color = wgpu::Color { r: 0.93, g: 0.94, b: 0.95, a: 1.0 };

/// A window, and all that draws into it.
pub struct Screen {
    pub window: Arc<Window>,
    pub device: Device,
    pub renderer: MapRenderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    options: RendererOptions,
    /// `None` until the surface has been configured for the window's size.
    targets: Option<Targets>,
    is_lost: bool,
}

impl Screen {
    pub fn open(
        event_loop: &ActiveEventLoop,
        title: &str,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(LogicalSize::new(width, height));
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        Self::on(window, event_loop)
    }

    /// Makes all that draws into `window`, as is needed again once the device or the surface is lost.
    pub fn on(window: Arc<Window>, event_loop: &ActiveEventLoop) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(
                Box::new(event_loop.owned_display_handle()),
            ));
        let surface = instance
            .create_surface(window.clone())
            .map_err(|cause| hypso_map::Error::NoAdapter(cause.to_string()))?;
        let device = Device::open(&instance, Some(&surface))?;

        let mut config = surface
            .get_default_config(&device.adapter, 1, 1)
            .context("the adapter cannot draw to this window")?;
        // Colours blend as sRGB bytes, as in MapLibre.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&device.adapter).formats;
        config.format =
            plain.into_iter().find(|format| formats.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let options = device.options(config.format, Quality::Interactive);
        let renderer = MapRenderer::new(&device.device, options);
        Ok(Self {
            window,
            device,
            renderer,
            surface,
            config,
            options,
            targets: None,
            is_lost: false,
        })
    }

    /// Why it can no longer draw, if it cannot.
    pub fn fault(&self) -> Option<String> {
        self.device
            .check()
            .err()
            .map(|error| error.to_string())
            .or(self.is_lost.then(|| "the window's surface was lost".into()))
    }

    /// The window's size, or `None` while it has none.
    pub fn viewport(&self) -> Option<Viewport> {
        let (size, most_px) =
            (self.window.inner_size(), self.device.device.limits().max_texture_dimension_2d);
        Viewport::new(size.width.min(most_px), size.height.min(most_px), self.window.scale_factor())
            .ok()
    }

    /// Draws the frame that `map` has just planned, and says whether the window took it.
    pub fn draw(&mut self, map: &Map) -> bool {
        let (gpu, size_px) = (self.device.gpu(), map.camera().viewport().size_px());
        self.targets.take_if(|targets| targets.size_px() != size_px);
        let targets = self.targets.get_or_insert_with(|| {
            [self.config.width, self.config.height] = size_px;
            self.surface.configure(gpu.device, &self.config);
            Targets::new(gpu.device, &self.options, size_px)
        });

        // The bakes are recorded even if there is nowhere to show them, as the plan counts on them.
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.renderer.prepare(gpu, &mut encoder, map);
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Suboptimal, Success};
        let (frame, is_hidden) = match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => (Some(frame), false),
            other => {
                self.is_lost = matches!(other, Lost);
                (None, matches!(other, Occluded))
            }
        };
        match &frame {
            Some(frame) => self.renderer.draw(&mut targets.begin_pass(
                &mut encoder,
                &frame.texture.create_view(&Default::default()),
                PAPER,
            )),
            None => self.targets = None,
        }
        gpu.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        frame.map(|frame| gpu.queue.present(frame)).is_some() || is_hidden
    }

    /// The last frame again, as a picture.
    pub fn screenshot(&self) -> Result<RgbaImage> {
        let (gpu, targets) =
            (self.device.gpu(), self.targets.as_ref().context("nothing has been drawn yet")?);
        let color = Targets::color_texture(gpu.device, &self.options, targets.size_px());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut targets.begin_pass(
            &mut encoder,
            &color.create_view(&Default::default()),
            PAPER,
        ));
        gpu.queue.submit([encoder.finish()]);
        Ok(read_picture(gpu, &color)?)
    }
}

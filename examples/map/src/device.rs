use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hypso_render::{Detail, Filtering, Gpu, HeadStart, RendererOptions};

use crate::Error;

/// A graphics device, and the settings that suit it.
///
/// `WGPU_BACKEND` (`vulkan`, `gl`, `metal` or `dx12`) picks the backend.
#[derive(Clone, Debug)]
pub struct Device {
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// The first thing that went wrong with it.
    fault: Arc<OnceLock<String>>,
}

/// What a picture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// Smooth motion. A software rasteriser goes without multisampling and anisotropic filtering.
    Interactive,
    /// The best picture, on any adapter.
    Still,
}

impl Device {
    /// The application's own device. Its handlers for errors stay as they are.
    pub fn new(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        if is_software(&adapter) {
            keep_freed_memory();
        }
        Self { adapter, device, queue, fault: Arc::default() }
    }

    /// What to ask `adapter` for. Any device will do, but on a software rasteriser this one is faster and smaller.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let for_gpu = wgpu::DeviceDescriptor {
            // WebGPU's default limits are enough, and asking for no more keeps it so.
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        if !is_software(adapter) {
            return for_gpu;
        }
        wgpu::DeviceDescriptor {
            required_features: adapter.features() & HeadStart::FEATURES,
            // A large block that is nearly empty again still holds all the memory that was touched.
            memory_hints: wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: 4 << 20..4 << 20,
            },
            ..for_gpu
        }
    }

    /// Opens the best adapter, with no window.
    pub fn headless() -> Result<Self, Error> {
        let on = |backends: wgpu::Backends| {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
            Self::open(
                &wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..descriptor }),
                None,
            )
        };
        // Merely starting OpenGL takes time and memory, so it is the second choice.
        match wgpu::Backends::from_env() {
            Some(backends) => on(backends),
            None => on(wgpu::Backends::PRIMARY).or_else(|_| on(wgpu::Backends::all())),
        }
    }

    /// Opens the best adapter of `instance` that can draw to `surface`.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|cause| Error::NoAdapter(cause.to_string()))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::descriptor(&adapter)))
                .map_err(|cause| Error::Gpu(cause.to_string()))?;
        let fault = Arc::new(OnceLock::new());
        let (lost, failed) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |_, cause| {
            _ = lost.set(format!("the device was lost ({cause})"))
        });
        // By default wgpu panics, even when it is only out of memory.
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = failed.set(error.to_string())
        }));
        Ok(Self { fault, ..Self::new(adapter, device, queue) })
    }

    /// An error once it has been lost or has failed. Open another, and see [`Map::forget_gpu`](crate::Map::forget_gpu).
    pub fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |cause| Err(Error::Gpu(cause.clone())))
    }

    /// Waits for all that has been submitted, and then checks it.
    pub(crate) fn wait(&self) -> Result<(), Error> {
        let waited = crate::readback::wait(self.gpu());
        self.check().and(waited)
    }

    /// The device and queue, as `hypso-render` takes them.
    pub fn gpu(&self) -> Gpu<'_> {
        Gpu { device: &self.device, queue: &self.queue }
    }

    /// The adapter's name and backend.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} on {:?}", info.name, info.backend)
    }

    /// The options for drawing to `color_format` at `quality`.
    pub fn options(&self, color_format: wgpu::TextureFormat, quality: Quality) -> RendererOptions {
        let fine = quality == Quality::Still || !is_software(&self.adapter);
        RendererOptions {
            color_format,
            depth_format: wgpu::TextureFormat::Depth32Float,
            sample_count: if fine { 4 } else { 1 },
            filtering: match (is_software(&self.adapter), quality) {
                (false, _) => Filtering::Anisotropic,
                (true, Quality::Still) => Filtering::AnisotropicInShader,
                (true, Quality::Interactive) => Filtering::Bilinear,
            },
        }
    }

    /// The detail that suits this adapter at `quality`.
    pub fn detail(&self, quality: Quality) -> Detail {
        if quality == Quality::Interactive && is_software(&self.adapter) {
            Detail::SOFTWARE
        } else {
            Detail::default()
        }
    }

    /// About how long this adapter takes to bake a page.
    pub fn bake_cost(&self) -> Duration {
        Duration::from_micros(if is_software(&self.adapter) { 3_000 } else { 500 })
    }
}

fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

/// Mesa frees each frame's triangles, glibc hands their pages back, and faulting those in again takes a
/// sixth of a frame. Once a large block has been freed, glibc keeps twice its size.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(24 << 20)));
}

use bytemuck::Pod;

use super::Gpu;

/// A buffer that grows to hold whatever a frame writes to it.
#[derive(Debug)]
pub struct GrowingBuffer(wgpu::Buffer);

impl GrowingBuffer {
    /// An empty one.
    pub fn new(device: &wgpu::Device, usage: wgpu::BufferUsages) -> Self {
        Self::sized(device, usage | wgpu::BufferUsages::COPY_DST, 16)
    }

    fn sized(device: &wgpu::Device, usage: wgpu::BufferUsages, size: u64) -> Self {
        Self(device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("hypso"),
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    /// Replaces its start by `items`.
    pub fn write<T: Pod>(&mut self, gpu: Gpu<'_>, items: &[T]) {
        let size = size_of_val(items) as u64;
        if size > self.0.size() {
            *self = Self::sized(gpu.device, self.0.usage(), size.next_power_of_two());
        }
        if size > 0 {
            gpu.queue.write_buffer(&self.0, 0, bytemuck::cast_slice(items));
        }
    }

    /// All of it. A longer write replaces the buffer.
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.0.slice(..)
    }
}

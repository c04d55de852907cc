use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

/// What the GPU holds of tiles, for as long as something else holds those tiles.
#[derive(Debug)]
pub(super) struct Uploads<T, R>(FxHashMap<u64, (Weak<T>, R)>);

impl<T, R> Default for Uploads<T, R> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T, R> Uploads<T, R> {
    pub(super) fn ensure(&mut self, serial: u64, tile: &Arc<T>, upload: impl FnOnce() -> R) {
        self.0.entry(serial).or_insert_with(|| (Arc::downgrade(tile), upload()));
    }

    pub(super) fn get(&self, serial: u64) -> &R {
        &self.0[&serial].1
    }

    pub(super) fn drop_unused(&mut self) {
        self.0.retain(|_, (tile, _)| tile.strong_count() > 0);
    }
}

/// A texture to upload to and sample.
pub(super) fn image(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    size_px: [u32; 2],
) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    crate::targets::texture(device, format, size_px, 1, usage).create_view(&Default::default())
}

/// Writes rows of `width` texels from the left edge, starting at `top`.
pub(super) fn write_rows(
    queue: &wgpu::Queue,
    image: &wgpu::TextureView,
    top: u32,
    width: u32,
    bytes: &[u8],
) {
    let texture = image.texture();
    let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
    if !bytes.is_empty() {
        queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                ..texture.as_image_copy()
            },
            bytes,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() },
            wgpu::Extent3d {
                width,
                height: bytes.len() as u32 / row_bytes,
                depth_or_array_layers: 1,
            },
        );
    }
}

pub(super) fn linear_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    let linear = wgpu::FilterMode::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: linear,
        min_filter: linear,
        ..Default::default()
    })
}

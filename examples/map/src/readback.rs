use hypso_render::Gpu;
use image::RgbaImage;

use crate::Error;

/// The pixels of an 8-bit RGBA or BGRA texture that can be copied from, with straight alpha.
pub fn read_picture(gpu: Gpu<'_>, color: &wgpu::Texture) -> Result<RgbaImage, Error> {
    let row_bytes = 4 * color.width();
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
    wait(gpu)?;

    let bytes = buffer.get_mapped_range(..).map_err(|cause| Error::Gpu(cause.to_string()))?;
    let mut picture = RgbaImage::new(color.width(), color.height());
    for (row, padded) in
        picture.chunks_exact_mut(row_bytes as usize).zip(bytes.chunks_exact(padded_bytes as usize))
    {
        row.copy_from_slice(&padded[..row.len()]);
    }
    if color.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
        picture.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
    }
    for pixel in picture.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
        let alpha = u32::from(pixel[3]);
        pixel.0[..3]
            .iter_mut()
            .for_each(|byte| *byte = ((u32::from(*byte) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
    Ok(picture)
}

pub(crate) fn wait(gpu: Gpu<'_>) -> Result<(), Error> {
    let polled = gpu.device.poll(wgpu::PollType::wait_indefinitely());
    polled.map(drop).map_err(|cause| Error::Gpu(cause.to_string()))
}

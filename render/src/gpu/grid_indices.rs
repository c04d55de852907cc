use std::ops::Range;

use hypso_elevation::BLOCK_CELLS;
use wgpu::util::DeviceExt;

/// The triangles of a block of every size, starting from each of its corners in reading order.
/// An index is `row * 128 + column`.
pub(super) fn buffer(device: &wgpu::Device) -> wgpu::Buffer {
    let mut indices = Vec::new();
    for cells in (0..=BLOCK_CELLS.ilog2()).map(|log| 1 << log) {
        for (corner, cell) in
            (0..4).flat_map(|corner| (0..cells * cells).map(move |cell| (corner, cell)))
        {
            let from =
                |far_side: u32, index: u32| if far_side == 1 { cells - 1 - index } else { index };
            let column = from(corner % 2, cell % cells);
            let row = from(corner / 2, cell / cells);
            let [nw, ne, sw, se] =
                [0, 1, 128, 129].map(|offset| (row * 128 + column + offset) as u16);
            indices.extend([nw, se, ne, nw, sw, se]);
        }
    }
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("hypso grid"),
        contents: bytemuck::cast_slice(&indices),
        usage: wgpu::BufferUsages::INDEX,
    })
}

/// The part of [`buffer`] that draws `cells` squared cells, starting from `corner`.
pub(super) fn range(cells: u32, corner: u32) -> Range<u32> {
    let len = 6 * cells * cells;
    let start = 8 * (cells * cells - 1) + corner * len;
    start..start + len
}

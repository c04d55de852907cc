use std::ops::Range;

use hypso_tilecover::MAX_CELLS;
use wgpu::util::DeviceExt;

/// Cells go in bands this wide, so that a row's vertices are still cached for the next row.
const BAND_CELLS: u32 = 8;

/// The triangles of a grid at every resolution, starting from each of its corners in reading order.
/// An index is `row * 128 + column`.
pub(super) fn buffer(device: &wgpu::Device) -> wgpu::Buffer {
    let mut indices = Vec::new();
    for cells in (0..=MAX_CELLS.ilog2()).map(|log| 1 << log) {
        let band = BAND_CELLS.min(cells);
        for (corner, cell) in
            (0..4).flat_map(|corner| (0..cells * cells).map(move |cell| (corner, cell)))
        {
            let from =
                |far_side: u32, index: u32| if far_side == 1 { cells - 1 - index } else { index };
            let column = from(corner % 2, cell / (band * cells) * band + cell % band);
            let row = from(corner / 2, cell / band % cells);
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

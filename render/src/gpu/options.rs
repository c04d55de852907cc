/// The host's render targets, and how finely to filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RendererOptions {
    /// The format of the colour target, sRGB or not.
    pub color_format: wgpu::TextureFormat,
    /// The format of the depth target. Depth is reversed: clear it to 0. `Depth32Float` is best.
    pub depth_format: wgpu::TextureFormat,
    /// The samples in a pixel of both targets.
    pub sample_count: u32,
    /// The most samples of a page that grazing ground takes, from 1 to 16. It is nearly free on a
    /// GPU, and triples the time of a software rasteriser.
    pub anisotropy: u16,
}

impl RendererOptions {
    /// The depth state for a pipeline that draws in the same pass as the ground.
    pub fn depth_state(&self, writes: bool) -> wgpu::DepthStencilState {
        wgpu::DepthStencilState {
            format: self.depth_format,
            depth_write_enabled: Some(writes),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }

    /// The multisample state for a pipeline that draws in the same pass as the ground.
    pub fn multisample_state(&self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.sample_count, ..Default::default() }
    }
}

/// The host's render targets, and how finely to filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RendererOptions {
    /// The format of the colour target, sRGB or not.
    pub color_format: wgpu::TextureFormat,
    /// The format of the depth target. Depth is reversed: clear it to 0. `Depth32Float` is best.
    pub depth_format: wgpu::TextureFormat,
    /// The samples in a pixel of both targets.
    pub sample_count: u32,
    /// How pages are sampled.
    pub filtering: Filtering,
}

/// How pages are sampled where the ground is seen at a grazing angle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filtering {
    /// By the adapter, with 16x anisotropy. It is nearly free on a GPU.
    #[default]
    Anisotropic,
    /// As sharply, but by a loop in the shader. Mesa's software rasteriser takes seconds to compile
    /// its own anisotropic filter, and runs this one faster.
    AnisotropicInShader,
    /// From the nearest mip level alone, for motion on a software rasteriser.
    Bilinear,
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

use std::ops::Range;

use hypso_tilecover::TileId;

/// The format of a page. It has one sample and no depth.
pub const PAGE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The blend state for painting premultiplied colours into a page.
///
/// Its alpha goes through the pass's blend constant, by which hypso builds coverage masks.
pub const PAGE_BLEND: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendComponent::OVER,
    alpha: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Constant,
        ..wgpu::BlendComponent::OVER
    },
};

/// Paints the host's own layers onto the ground.
///
/// Any closure of the same arguments is a painter, and `()` paints nothing.
pub trait DrapePainter {
    /// Draws the [`Layer::HostDraped`](crate::Layer::HostDraped) layers at the indices `layers`.
    ///
    /// The target is exactly `page`, north up. Use [`PAGE_FORMAT`] and [`PAGE_BLEND`], and leave the
    /// blend constant, the viewport and the scissor as they are. It runs inside
    /// [`TerrainRenderer::prepare`](crate::TerrainRenderer::prepare), for the pages of
    /// [`FramePlan::bakes`](crate::FramePlan::bakes), and a second time for layers in a mask.
    fn paint(&mut self, pass: &mut wgpu::RenderPass<'_>, page: TileId, layers: Range<usize>);
}

impl DrapePainter for () {
    fn paint(&mut self, _: &mut wgpu::RenderPass<'_>, _: TileId, _: Range<usize>) {}
}

impl<F: FnMut(&mut wgpu::RenderPass<'_>, TileId, Range<usize>)> DrapePainter for F {
    fn paint(&mut self, pass: &mut wgpu::RenderPass<'_>, page: TileId, layers: Range<usize>) {
        self(pass, page, layers);
    }
}

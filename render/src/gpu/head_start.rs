use std::sync::atomic::{AtomicU32, Ordering};

/// A pass may write each query once.
const MOST: u32 = 1024;

/// Lets a software rasteriser start on what a pass has drawn so far.
///
/// Mesa's sorts all of a pass's triangles on one core before any other core fills a pixel. At a timestamp
/// it hands over what it has, and goes on sorting beside them. On a GPU this does nothing.
#[derive(Debug)]
pub struct HeadStart {
    queries: Option<wgpu::QuerySet>,
    next: AtomicU32,
}

impl HeadStart {
    /// Ask a software adapter for these. Without them it does nothing.
    pub const FEATURES: wgpu::Features =
        wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);

    /// One for the passes of `device`.
    pub fn new(device: &wgpu::Device) -> Self {
        let helps = device.adapter_info().device_type == wgpu::DeviceType::Cpu
            && device.features().contains(Self::FEATURES);
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("head start"),
            ty: wgpu::QueryType::Timestamp,
            count: MOST,
        };
        Self {
            queries: helps.then(|| device.create_query_set(&descriptor)),
            next: AtomicU32::new(0),
        }
    }

    /// Gives one, at most 1,024 times in a pass. It pays after some thousands of triangles.
    pub fn give(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(queries) = &self.queries {
            pass.write_timestamp(queries, self.next.fetch_add(1, Ordering::Relaxed) % MOST);
        }
    }
}

//! The half of a frame that records GPU work. It decides nothing.

mod bindings;
mod blit;
mod buildings;
mod grid_indices;
mod ground;
pub(crate) mod ground_shader;
mod growing_buffer;
mod head_start;
mod options;
mod pages;
mod painter;
mod pipeline;
mod renderer;
mod shade_tables;
mod texture_array;

pub use growing_buffer::GrowingBuffer;
pub use head_start::HeadStart;
pub use options::{Filtering, RendererOptions};
pub use painter::{DrapePainter, PAGE_BLEND, PAGE_FORMAT};
pub use pipeline::{Recipe, Shaders, per_instance, per_vertex};
pub use renderer::{Gpu, TerrainRenderer};

/// WGSL to put before a shader of your own, which can then stand things on the drawn ground.
///
/// Bind [`TerrainRenderer::bind_group`] as group 0. Positions are
/// [local](hypso_tilecover::View::to_local): metres east, south and up from the eye.
///
/// | function | gives |
/// |---|---|
/// | `hypso_ground(east_south: vec2f)` | whether ground is `.known` there, its `.local` position, and its `.page` |
/// | `hypso_in_leaf(slot: u32, uv: vec2f, height_m: f32)` | the same for a true height in the leaf of a [`Patch`](hypso_elevation::Patch) |
/// | `hypso_clip(local: vec3f)` | the clip position |
/// | `hypso_pixel(clip: vec4f)` | the pixel, from the top left |
/// | `hypso_to_target(color: vec4f)` | the colour as the target takes it, sRGB or not |
/// | `hypso_fog(color: vec4f, depth_m: f32)` | the colour seen through the fog |
/// | `hypso_sunlight(local: vec3f, page: vec3f)` | how much of the sun reaches a point on or near the ground |
/// | `hypso_lit(color: vec4f, normal: vec3f, sunlight: f32)` | the colour in the light of the sun and the sky, if there is a sun |
/// | `hypso_covered(mask: i32, page: vec3f)` | how much the draped layers above a live one hide it |
pub const PRELUDE_WGSL: &str = include_str!("prelude.wgsl");

//! The engine's own drawing, as a guest of `hypso-render`.

mod buildings;
mod captions;
mod live_lines;
mod painter;
mod pipeline;
mod renderer;
mod resources;
mod symbols;

pub use renderer::MapRenderer;

//! The engine's own drawing, as a guest of `hypso-render`.

mod captions;
mod decks;
mod groups;
mod live_lines;
mod paint_tables;
mod painter;

mod renderer;
mod resources;
mod symbols;

pub use renderer::MapRenderer;

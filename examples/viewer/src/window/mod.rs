//! The interactive viewer.

mod app;
mod keys;
mod overlay;

mod screen;

pub use app::App;

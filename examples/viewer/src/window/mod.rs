//! The interactive viewer.

mod app;
mod keys;
mod overlay;
mod pointer;
mod screen;

pub use app::App;

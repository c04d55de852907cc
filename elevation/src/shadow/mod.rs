//! The shadows that mountains cast.

mod casters;
mod sweep;

pub use casters::Casters;
pub use sweep::{Shadows, Sunrays};

//! What the engine adds to the terrain: its sources, and what they put on each page and leaf.

pub(crate) mod bakes;
pub(crate) mod buildings;
pub(crate) mod draped;
pub(crate) mod labels;
pub(crate) mod live_lines;
pub(crate) mod sources;
pub(crate) mod spans;
pub(crate) mod stack;
mod symbols;
pub(crate) mod tile_rule;
pub(crate) mod tiled;

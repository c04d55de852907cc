//! Buildings on slopes: level roofs, walls that reach the ground, and no step where a tile's edge
//! cuts one. It knows no GPU, and the terrain is two closures.
//!
//! A tile's [`Buildings`] hold no heights, so they are made once. New elevation changes only their
//! [`GroundSamples`], and a new style or exaggeration only their [`Stance`]s. For bridges and
//! tunnels, see [`Spans`].
//!
//! ```
//! use hypso_extrusion::tilecover::TileId;
//! use hypso_extrusion::tilecover::glam::{DVec2, Vec2};
//! use hypso_extrusion::{Buildings, Footprint};
//!
//! let tile = TileId::new(14, 8710, 5744).unwrap();
//! let ring = [[0.50, 0.50], [0.51, 0.50], [0.51, 0.51], [0.50, 0.51]].map(Vec2::from);
//! let buildings = Buildings::new(tile, [Footprint::new(vec![ring.into()])]);
//!
//! // Ground that climbs 20 m under a house that is 6 m tall.
//! let slope_m = |world: DVec2| Some((2_000.0 * (world.x - tile.rect().min.x) / tile.width()) as f32);
//! let ground = buildings.ground(slope_m, slope_m);
//! let house = buildings.stances(&ground, 1.0, |_tag| Some([0.0, 6.0]))[0].unwrap();
//! assert_eq!(house.roof_m.round(), 1_022.0);
//! assert!(house.foot_m < 1_000.0);
//! ```

mod anchor;
mod buildings;
mod chain;
mod cull;
mod footprint;
mod mesh;
mod ray;
mod rect_index;
mod simplify;
mod span;
mod stance;
mod triangulator;

pub use buildings::Buildings;
pub use footprint::Footprint;
pub use hypso_tilecover as tilecover;
pub use mesh::{Chunk, Mesh, Vertex};
pub use span::{Decks, Piece, SpanKind, Spans};
pub use stance::{GroundSamples, Stance, join_across_tiles};
pub use triangulator::Triangulator;

//! Labels that stand on the ground, hide behind it, and fit a time budget. It knows no fonts and
//! no GPU: a label is a box or a path, and the terrain is two closures.
//!
//! ```
//! use std::sync::Arc;
//! use hypso_labels::tilecover::{LonLat, Pinhole, View};
//! use hypso_labels::{Label, LabelSet, Part, Placer, LabelView, Terrain};
//!
//! // A town and, 100 m from it, a less important farm.
//! let label = |lon: f64, order: u64| {
//!     let text = Part::boxed([-30.0, -8.0], [30.0, 8.0]);
//!     Label { order, ..Label::new(order, LonLat::new(lon, 0.0).to_world(), text) }
//! };
//! let set = Arc::new(LabelSet::new(vec![(label(0.001, 2), "farm"), (label(0.0, 1), "town")]));
//!
//! let view = View::new(Pinhole::above(LonLat::default(), 5_000.0, [800.0, 600.0]))?;
//! let scene = LabelView::new(view, 5_000.0, vec![set.into()]);
//! let mut terrain = Terrain {
//!     ground_m: |_world, _: &Label| Some(0.0),
//!     is_hidden: |_ray, _: &Label| false,
//! };
//!
//! let mut placer = Placer::default();
//! placer.settle(&scene, &mut terrain);
//! let names: Vec<_> = placer.shown().map(|label| *label.payload()).collect();
//! assert_eq!(names, ["town"]);
//! # Ok::<(), hypso_labels::tilecover::ViewError>(())
//! ```

mod anchors;
mod contour;
mod duty;
mod grid;
mod label;
mod layout;
mod pass;
mod path;
mod placer;
mod scene;
mod set;
mod shown;

pub use contour::{ContourStub, contour_stubs};
pub use duty::Duty;
pub use hypso_tilecover as tilecover;
pub use label::{Altitude, Label, Part, Path, Shape};
pub use path::ScreenPath;
pub use placer::Placer;
pub use scene::{LabelView, Terrain, ViewedSet};
pub use set::LabelSet;
pub use shown::Shown;

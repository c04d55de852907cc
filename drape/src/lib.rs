//! The bookkeeping of a map draped on terrain: which texture to bake when, and what to show until
//! then. It never touches a GPU.
//!
//! Each leaf of the cover shows a *page*: a square texture in a numbered slot. Every frame,
//! [`PageCache::plan`] says which pages to bake, and which page each leaf samples.
//!
//! ```
//! use hypso_drape::tilecover::TileId;
//! use hypso_drape::{Content, PageCache};
//!
//! let (mut cache, focus) = (PageCache::new(16), [0.1, 0.1].into());
//! let content = |_tile| Content::Complete { fingerprint: 7 };
//! cache.plan(&[TileId::ROOT], focus, 1, content);
//!
//! // Zoom in, with time for one bake. The other three leaves show their parent's page.
//! let leaves = TileId::ROOT.children().unwrap();
//! let plan = cache.plan(&leaves, focus, 1, content);
//! let shown: Vec<_> = plan.shown().iter().map(|page| page.unwrap().tile).collect();
//! assert_eq!(shown, [leaves[0], TileId::ROOT, TileId::ROOT, TileId::ROOT]);
//! assert!(!plan.is_settled());
//! ```

mod bake_zoom;
mod budget;
mod cache;
mod content;
mod line;
mod pace;
mod plan;
mod slots;
mod stack;

pub use bake_zoom::BakeZoom;
pub use budget::PageBudget;
pub use cache::PageCache;
pub use content::Content;
pub use hypso_tilecover as tilecover;
pub use line::{Cut, drape_line};
pub use pace::{LoadMode, Motion, Pace};
pub use plan::{Job, Page, PagePlan};
pub use stack::{DEFAULT_LIVE_PATTERN, LayerKind, MAX_MASKS, StackCuts};

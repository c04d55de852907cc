//! Which map tile to load next.
//!
//! The frame says what it wants, and loaders take tiles one at a time. The queue has no threads,
//! no I/O and no clock: share it behind a lock, and pass the time in.
//!
//! ```
//! use std::time::Duration;
//! use hypso_prefetch::{Priority, Queue, TileId};
//!
//! let [here, beside, far] = [8, 9, 15].map(|x| TileId::new(4, x, 5).unwrap());
//! let mut queue = Queue::default();
//! queue.set_focus(here.rect().center());
//! queue.set_wanted([(beside, Priority::Edge), (far, Priority::Own), (here, Priority::Own)]);
//!
//! // Drawn tiles come first, nearest first. The neighbour that lends a border waits.
//! let order: Vec<_> = std::iter::from_fn(|| queue.pop(Duration::ZERO)).collect();
//! assert_eq!(order, [here, far, beside]);
//! ```

mod backoff;
mod neighbours;
mod queue;

pub use backoff::retry_delay;
pub use hypso_tilecover::{Priority, TileId, glam};
pub use neighbours::loads_neighbours;
pub use queue::Queue;

//! The half of a frame that needs no GPU.

mod frame;
mod frame_plan;
mod ground_cover;
pub(crate) mod layout;
mod leaf_data;
pub(crate) mod leaves;
pub(crate) mod page_data;
mod page_shadows;
mod planner;
mod ruled_ground;
pub(crate) mod town;
pub(crate) mod uniforms;
mod wants;

pub use frame::{Detail, Frame};
pub use frame_plan::{FramePlan, FrameStats};
pub use planner::Planner;
pub use town::BuildingHit;
pub use wants::Want;

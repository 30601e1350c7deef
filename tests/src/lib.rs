//! What the workspace's tests share.

pub mod bodies;
pub mod geometry;
pub mod process;
pub mod require;
pub mod stand_in;

//! Kernels that try what a driver's vectoriser does: private arrays, values that are uniform in a group,
//! partial groups and sub-groups, barriers, and group and sub-group functions.
//!
//! The host cannot call such a function as a device would run it. So the build script prints a seed's
//! tree as Rust, and the test builds the same tree again and interprets it.

pub mod generate;
pub mod tree;

//! What is done for speed changes no result.

pub mod checks;
pub mod costs;
pub mod functions;
pub mod packs;
pub mod ranges;
pub mod stacks;

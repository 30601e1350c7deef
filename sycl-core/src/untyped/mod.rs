//! The runtime for callers that have no Rust types: what the C interface is made of. Unstable.

mod element;
mod launch;
mod parts;
mod pointers;

pub use element::TypeCode;
pub use launch::{Argument, Given, Launchable};
pub use parts::{Part, Used};

pub use crate::program::StoredKernel;

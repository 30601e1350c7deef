//! The runtime for callers that have no Rust types: what the C interface is made of. Unstable.
//!
//! It is in the top layer beside `api`, and checks at run time what rustc checks there: the types
//! of arguments, and that nothing which one command writes overlaps another of its arguments. That
//! no conflicting call runs at the same time is left to the caller, so most functions are unsafe.

mod element;
mod graph;
mod launch;
mod parts;
mod pointers;
mod repeated;
mod transfers;
mod view;

pub use element::TypeCode;
pub use graph::Recording;
pub use launch::{Argument, Given, Launchable};
pub use parts::{Part, Used};
pub use sycl_abi::layout::Layout;
pub use view::Origin;

pub use crate::command::BufferAccess;
pub use crate::program::StoredKernel;

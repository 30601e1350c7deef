//! Commands: launches, fills, copies, host tasks, native commands and graphs, without their Rust
//! types.
//!
//! Each first asks the memory layer where this queue finds its buffers, and then goes through
//! [`Queue::submit`], which runs it or puts it in a graph. Host tasks cannot be in a graph, and go
//! straight to the step below, `PendingTransfers::submit`.
//!
//! - A command lists every buffer, kernel and graph that it uses. That list alone orders it and keeps
//!   those objects alive.
//! - If a submission returns an error, no part of the command is in flight. A command with several
//!   parts therefore finishes the queue before it reports that a later part failed.
//! - The user's closures are never called or dropped while a queue is locked.

mod argument;
mod capture;
mod copies;
pub(crate) mod fill;
mod graph;
mod kernel;
mod launch;
mod queue;
mod task;

pub use self::{argument::*, kernel::*, queue::*, task::*};
pub(crate) use self::{copies::Pitched, graph::*, launch::*};

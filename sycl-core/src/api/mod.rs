//! The top layer: what users call, with Rust's types. It checks what the user passed, erases the
//! types, and hands the rest to `command`. `untyped` does the same for callers that have no types.
//!
//! The borrow checker is part of the design. A command takes `&` of each buffer that it reads and
//! `&mut` of each that it writes, so no conflicting command can be submitted during the call. The
//! lower layers rely on that.
//!
//! `Queue`, `Context`, `Event` and `Device` are defined in the lowest layer that has to hold one.
//! The methods that need a higher layer are added here.

mod argument;
mod buffer;
mod context;
mod copies;
mod future;
mod graph;
mod kernel_bundle;
mod kernel_info;
mod launch;
mod objects;
mod queue;
mod queue_builder;
mod task;
mod view;

pub use self::{argument::*, buffer::*, future::*, graph::*, kernel_bundle::*};
pub use self::{kernel_info::*, launch::*, objects::*, queue_builder::*, task::*, view::*};

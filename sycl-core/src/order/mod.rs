//! The order of commands, and what is known about their progress.
//!
//! Each queue numbers its commands on a [`Timeline`]. A command's number is its *serial*, and a
//! timeline with a serial is a [`SyncPoint`]. Each buffer's [`UsageTracker`] has the sync points of
//! its last write and of the reads since. [`OrderedQueue::submit`] makes the queue wait for those
//! that conflict, enqueues the command, and records its uses.
//!
//! A native queue runs in order, so work on one queue needs no driver event. A driver event, or *fence*,
//! is recorded when another queue or the host has to wait for a particular command.
//!
//! A driver cannot wait for a host task or for another context. Commands behind those are
//! *deferred*, which the manual calls held back: they wait in the queue's [`DeferredQueue`] until a
//! thread gives them to the driver.
//!
//! *Foreign work* is what the application puts on a native queue itself. A queue is *exposed* once
//! the application has its handle, and bytes are *lent* while foreign work on some queue may use
//! them.
//!
//! - Commands reach the driver in the order of their serials, and finish in that order.
//! - No two timelines are ever locked together. A tracker's lock is taken before a timeline's,
//!   never after.
//! - A timeline counts a command as finished only after its errors have been read.
//! - The user's code never runs under a timeline's lock, or in a driver's callback.
//! - A deferred step waits only for earlier steps. So any cycle of waits includes one that a user's task
//!   makes, and the task's wait fails instead of hanging.

mod deferred;
mod event;
mod exit;
mod owned_command;
mod progress;
mod queue;
mod range_map;
mod submit;
mod timeline;
mod tracker;
mod usage;

pub use self::event::*;
pub(crate) use self::{deferred::*, exit::*, owned_command::*, progress::*, queue::*};
pub(crate) use self::{range_map::*, timeline::*, tracker::*, usage::*};

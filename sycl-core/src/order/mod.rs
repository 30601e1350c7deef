//! The order of commands, and what is known about their progress.
//!
//! Each queue numbers its commands on a [`Timeline`]. A buffer's [`Usage`] holds the numbers of its
//! last uses, so work on one queue needs no driver event. One is recorded when another queue or the
//! host has to wait for a particular command, or has to time one.
//!
//! An object that is dropped while commands use it waits in its context's [`Releases`], unless a pool
//! or the driver takes it. The context's [`Throttle`] counts its memory until then, and makes
//! allocations wait while there is too much.

mod failures;
mod faults;
mod gate;
mod held;
mod ledger;
mod log;
mod progress;
mod releases;
mod standing;
mod throttle;
mod timeline;
mod usage;

pub(crate) use failures::ErrorHandler;
pub(crate) use faults::{FaultPages, Slot};
pub(crate) use gate::{Gate, panicked};
pub(crate) use held::Held;
pub(crate) use ledger::Ledger;
pub(crate) use progress::{is_in_a_step, is_late, native_fence};
pub(crate) use releases::{PostponedCallbacks, Releases};
pub(crate) use standing::{Replays, StandingSlots};
pub(crate) use throttle::Throttle;
pub(crate) use timeline::{Stamp, Submission, Timeline};
pub(crate) use usage::{Access, LastWrites, Usage};

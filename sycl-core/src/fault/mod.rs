//! How the failures of commands get from a device to the user.
//!
//! A launch that can fault gets a *slot* in a page of memory, where a faulting work-item stores the
//! number of its fault site. The host reads the page later, along with the log of what its launches
//! printed, and keeps each error under its command's serial in the queue's [`Failures`].
//!
//! - A queue's page is read only after all of its launches have finished. A driver's graph has
//!   slots of its own, which are read at any time.
//! - A command has at most one error, and its queue reports that once.
//! - If a page cannot be read, all of its launches fail.
//!
//! The timeline decides when to read. Nothing here orders commands.

mod failures;
mod graph;
mod pages;
mod print_log;

pub(crate) use self::{failures::*, graph::*, pages::*};

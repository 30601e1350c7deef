//! Objects that are dropped while commands still use them.
//!
//! Such an object waits in its context's [`Releases`], unless the pool or the driver takes it. The
//! context's [`Throttle`] counts its memory until its commands have finished, and makes allocations
//! wait while there is too much.
//!
//! - No thread watches the device. Waits, polls and allocations *sweep* the list, which drops what
//!   has finished.
//! - A sweep can run the user's code: an error handler, or a guard's destructor. So whoever holds a
//!   lock across an allocation or a submission also holds a [`PostponedCallbacks`].
//! - Dropping a context waits for all that is on its list.

mod allowance;
mod list;
mod throttle;

pub(crate) use self::{list::*, throttle::*};

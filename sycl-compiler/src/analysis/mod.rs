//! Facts about a kernel that several passes need.
//!
//! An analysis reads the IR and changes nothing. It errs on the safe side, so what it cannot prove it
//! denies. Its result describes the statements that it was given, and is void once a pass changes them.

mod jumps;
mod linear;
mod local_writes;
mod nesting;
mod next_calls;
mod ranges;
mod steering;
mod uniformity;
mod writes;

pub(crate) use jumps::{Escapes, Jump};
pub(crate) use linear::{Expressions, Linear};
pub(crate) use local_writes::unwritten_local_bytes;
pub(crate) use nesting::depth_without_jumps;
pub(crate) use next_calls::NextCalls;
pub use ranges::Input;
pub(crate) use ranges::{Path, Program, Range, Ranges, Slot};
pub(crate) use steering::steering_buffers;
pub(crate) use uniformity::{Scope, Uniformity};
pub(crate) use writes::{
    constant_variables, read_before_written, read_before_written_in, read_only_buffers,
};

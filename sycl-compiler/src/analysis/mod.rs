//! Facts about a kernel that several passes need.
//!
//! An analysis reads the IR and changes nothing. It errs on the safe side, so what it cannot prove it
//! denies. Its result describes the statements that it was given, and is void once a pass changes them.

mod jumps;
mod nesting;
mod next_calls;
mod uniformity;

pub(crate) use jumps::{Escapes, Jump};
pub(crate) use nesting::depth_without_jumps;
pub(crate) use next_calls::NextCalls;
pub(crate) use uniformity::{Scope, Uniformity};

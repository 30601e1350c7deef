//! The lowest layer: the traits that a backend implements, and what those need. Backends reach it as
//! `sycl_core::hal`, which is unstable.
//!
//! A backend translates calls and nothing more. The core checks arguments, orders commands, and
//! keeps every object alive for as long as a command uses it.
//!
//! Nothing here knows of the core's own objects, such as `Queue`. The core in turn never tests which
//! [`Backend`] it has. Where drivers differ, a trait has a method that tells what this one can do.

// What users see is in the modules that are not hidden, since rustdoc would leave it out otherwise.
#[doc(hidden)]
mod command;
#[doc(hidden)]
mod context;
#[doc(hidden)]
mod device;
pub(crate) mod diagnostics;
#[doc(hidden)]
mod dump;
mod error;
#[doc(hidden)]
pub mod exit;
pub(crate) mod fork;
#[doc(hidden)]
mod handle;
mod interop;
#[doc(hidden)]
mod kernel;
mod kinds;
#[doc(hidden)]
mod memory;
#[doc(hidden)]
mod property;
#[doc(hidden)]
mod queue;
#[cfg_attr(not(target_os = "linux"), path = "signals/elsewhere.rs")]
mod signals;
#[doc(hidden)]
mod toolchain;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use sycl_abi::ImageFormat;
pub use sycl_abi::arguments::{MAX_PARAMS, MAX_WORDS, Word};
pub use sycl_abi::host;
pub use sycl_abi::plan::LaunchPlan;
pub use sycl_abi::plan::{LINE_DIRECTIVE, without_lines};
pub use sycl_abi::target::{Dialect, DriverFaults, GroupLoops, TargetInfo};
pub use sycl_compiler::environment::variable;
pub use sycl_compiler::passes::PARTIAL_GROUP;
pub use sycl_kernel::host::{GroupCall, GroupContext, HostFn, Work};
pub use sycl_kernel::param::MAX_ALIGNMENT;
pub use sycl_kernel::program::{HostFunction, Linked, Program};
pub use sycl_kernel::{HOST_ASPECTS, erf};

pub(crate) use self::signals::DivisionHandler;
pub use self::{
    command::*, context::*, device::*, dump::*, error::*, handle::*, interop::*, kernel::*,
};
pub use self::{diagnostics::panic_text, fork::expect_parent, signals::keep_signals};
pub use self::{kinds::*, memory::*, property::*, queue::*, toolchain::*};

/// Locks a mutex whose data stays valid even if a thread panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

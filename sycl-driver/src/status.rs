//! Calls into drivers that return zero for success, and their failures as errors.

use std::fmt::Display;
use std::sync::OnceLock;

use sycl_core::{Backend, Errc, Error};

use crate::raw::text_in;

/// A driver call that did not succeed.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub call: &'static str,
    pub status: u32,
}

pub type Status<T = ()> = Result<T, Failure>;

#[inline]
pub fn check(call: &'static str, status: u32) -> Status {
    if status == 0 { Ok(()) } else { Err(Failure { call, status }) }
}

/// Turns the status of a query on a stream or an event into whether the work has finished. The driver
/// answers "not yet" with the status `not_ready`, which is no failure.
#[inline]
pub fn readiness(status: Status, not_ready: u32) -> Status<bool> {
    match status {
        Err(failure) if failure.status == not_ready => Ok(false),
        other => other.map(|()| true),
    }
}

/// A vendor's library, whose functions [`call`] calls.
pub trait Calls {
    /// The error for a failed call: "cannot `action`", the driver's reason, and what to do.
    fn error(&self, action: &dyn Display, failure: Failure) -> Error;

    /// Whether every later call in a context fails too, once one has returned this status.
    fn is_sticky(&self, status: u32) -> bool;
    /// Runs after each call that fails, whether or not the failure is then reported.
    fn after_failure(&self, _status: u32) {}

    #[inline]
    fn check(&self, call: &'static str, status: u32) -> Status {
        check(call, status).inspect_err(|_| self.after_failure(status))
    }
}

/// Calls a function of `$driver.library`, and names it in the failure.
#[macro_export]
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_imports, reason = "the caller may have the trait in scope")]
        use $crate::status::Calls as _;
        $driver.check(stringify!($function), $driver.library.$function($($argument),*))
    }};
}

/// As [`call`], for a function with an output parameter. Write `_` for that parameter, which must be the
/// first or the last, and the macro returns the value that the function wrote.
#[macro_export]
macro_rules! fetch {
    ($driver:expr, $function:ident(_ $(, $argument:expr)* $(,)?)) => {{
        let mut result = Default::default();
        $crate::call!($driver, $function(&raw mut result $(, $argument)*)).map(|()| result)
    }};
    ($driver:expr, $function:ident($($argument:expr),+; _)) => {{
        let mut result = Default::default();
        $crate::call!($driver, $function($($argument,)+ &raw mut result)).map(|()| result)
    }};
}

impl Failure {
    /// The error for this failure. It says "cannot `action`", and gives the call, the driver's
    /// `reason` and what to do.
    #[cold]
    pub fn explain(
        self,
        backend: Backend,
        action: &dyn Display,
        reason: &dyn Display,
        (code, cure): (Errc, &str),
    ) -> Error {
        let call = self.call;
        Error::of(backend, code, format_args!("cannot {action}: {call} returned {reason}. {cure}"))
    }
}

/// A context's first sticky error, such as an illegal address or a lost device. The context is
/// unusable from then on, so each later call gets this error, which names the real cause.
#[derive(Default)]
pub struct StickyError(OnceLock<Error>);

impl StickyError {
    /// Makes the `calls` to `driver`, unless the context has a sticky error already. If they fail with a
    /// sticky error, it is kept and returned by every later call.
    #[inline]
    pub fn run<T>(
        &self,
        driver: &impl Calls,
        action: impl Display,
        calls: impl FnOnce() -> Status<T>,
    ) -> Result<T, Error> {
        if let Some(cause) = self.0.get() {
            return Err(cause.clone());
        }
        calls().map_err(|failure| match driver.error(&action, failure) {
            error if driver.is_sticky(failure.status) => self.0.get_or_init(|| error).clone(),
            error => error,
        })
    }
}

/// `error`, followed by a compiler's log if that says anything.
pub fn with_log(error: Error, log: &[u8]) -> Error {
    match text_in(log) {
        log if log.is_empty() => error,
        log => Error::new(error.code(), format!("{error} Its log:\n{log}")),
    }
}

/// Calls `wait`, and once more if it fails. The caller is about to free or reuse memory, and a
/// failed wait may have left the device still using it. The result is that of the first try.
pub fn wait_with_retry<E>(wait: impl Fn() -> Result<(), E>) -> Result<(), E> {
    wait().inspect_err(|_| _ = wait())
}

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

/// A query's status as an answer.
#[inline]
pub fn readiness(status: Status, not_ready: u32) -> Status<bool> {
    match status {
        Err(failure) if failure.status == not_ready => Ok(false),
        other => other.map(|()| true),
    }
}

/// A vendor's library, whose functions [`call`] calls.
pub trait Calls {
    /// Runs after each call that fails, whether or not the failure is then reported.
    fn after_failure(&self, _status: u32) {}

    #[inline]
    fn check(&self, call: &'static str, status: u32) -> Status {
        check(call, status).inspect_err(|_| self.after_failure(status))
    }
}

/// Calls a function of `$driver.library`, and names it in the failure.
#[doc(hidden)]
#[macro_export]
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_imports, reason = "the caller may have the trait in scope")]
        use $crate::status::Calls as _;
        $driver.check(stringify!($function), $driver.library.$function($($argument),*))
    }};
}

/// As [`call`], and returns what the function writes through its first or last argument, given as
/// `_`.
#[doc(hidden)]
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
    /// "Cannot `action`", the call, the driver's `reason` for its status, and the cure.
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

/// The error after which a context can do no more.
#[derive(Default)]
pub struct Ruin(OnceLock<Error>);

impl Ruin {
    /// Makes `calls` unless the context is ruined. `explain` tells their failure's error, and whether
    /// that ruins it.
    #[inline]
    pub fn unless_ruined<T>(
        &self,
        calls: impl FnOnce() -> Status<T>,
        explain: impl FnOnce(Failure) -> (Error, bool),
    ) -> Result<T, Error> {
        if let Some(cause) = self.0.get() {
            return Err(cause.clone());
        }
        calls().map_err(|failure| match explain(failure) {
            (error, true) => self.0.get_or_init(|| error).clone(),
            (error, false) => error,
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

/// For a wait after which memory is freed or used again. A failure may have left the work running, so that
/// gets a second try. The first failure is still the result.
pub fn wait_in_earnest<E>(wait: impl Fn() -> Result<(), E>) -> Result<(), E> {
    wait().inspect_err(|_| _ = wait())
}

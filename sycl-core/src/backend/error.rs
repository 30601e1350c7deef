use std::fmt;
use std::sync::Arc;

use sycl_abi::ParseNameError;

use super::Backend;

/// The result of a call into the runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

sycl_abi::named_enum! {
    /// SYCL's error codes. Each prints under its SYCL name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Errc {
        /// A driver call failed.
        Runtime = "runtime",
        /// A kernel faulted.
        Kernel = "kernel",
        /// Memory was accessed in a way that it does not allow.
        Accessor = "accessor",
        /// A range does not suit the kernel or the device.
        NdRange = "nd_range",
        /// A command that an event stands for failed in the driver.
        Event = "event",
        /// An argument does not suit the kernel or the range.
        KernelArgument = "kernel_argument",
        /// A kernel could not be compiled.
        Build = "build",
        /// A call's arguments are wrong.
        Invalid = "invalid",
        /// There is not enough memory.
        MemoryAllocation = "memory_allocation",
        /// A backend's driver is missing, cannot start, or has no device.
        Platform = "platform",
        /// Profiling information is not available.
        Profiling = "profiling",
        /// The device or driver lacks a feature.
        FeatureNotSupported = "feature_not_supported",
        /// The device lacks an aspect that the kernel needs.
        KernelNotSupported = "kernel_not_supported",
        /// An object belongs to another backend.
        BackendMismatch = "backend_mismatch",
    }
}

impl fmt::Display for Errc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What failed, why, and what to do about it.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    code: Errc,
    message: String,
    is_the_drivers_exit: bool,
}

impl Error {
    /// An error with this code and message.
    #[cold]
    pub fn new(code: Errc, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { code, message: message.into(), is_the_drivers_exit: false }))
    }

    /// An error whose message starts with the backend's name.
    #[doc(hidden)]
    #[cold]
    pub fn of(backend: Backend, code: Errc, message: impl fmt::Display) -> Self {
        Self::new(code, format!("{backend}: {message}"))
    }

    /// An error for a launch that was refused.
    #[doc(hidden)]
    #[cold]
    pub fn cannot_launch(
        backend: Backend,
        kernel: &str,
        code: Errc,
        why: impl fmt::Display,
    ) -> Self {
        Self::of(backend, code, format_args!("cannot launch kernel `{kernel}`: {why}"))
    }

    /// An error for an `action` that is impossible while the application captures a stream.
    #[cold]
    pub(crate) fn while_capturing(backend: Backend, action: &str) -> Self {
        let message = format!(
            "cannot {action} while the queue's stream is being captured into a graph. Do that before \
             the capture begins, or after it ends."
        );
        Self::of(backend, Errc::Invalid, message)
    }

    /// The code and the advice for a call that failed because its driver has shut down at exit.
    #[doc(hidden)]
    pub const DRIVERS_EXIT: (Errc, &'static str) =
        (Errc::Platform, "The process is ending: finish GPU work before exit.");

    /// Records whether the call failed because its driver has shut down at exit.
    #[doc(hidden)]
    pub fn with_drivers_exit(mut self, is_the_drivers_exit: bool) -> Self {
        Arc::make_mut(&mut self.0).is_the_drivers_exit = is_the_drivers_exit;
        self
    }

    /// Whether the call failed because its driver has shut down at exit. Destructors keep quiet about
    /// such an error, since the program can do nothing about it.
    #[doc(hidden)]
    pub fn is_the_drivers_exit(&self) -> bool {
        self.0.is_the_drivers_exit
    }

    /// The kind of failure.
    pub fn code(&self) -> Errc {
        self.0.code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Readable, because this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} [Errc::{:?}]", self.code())
    }
}

impl std::error::Error for Error {}

impl From<ParseNameError> for Error {
    fn from(error: ParseNameError) -> Self {
        Self::new(Errc::Invalid, error.to_string())
    }
}

/// The error of a call that takes a value, with that value, so that nothing is lost. `?` turns it
/// into an [`Error`].
pub struct Refused<T> {
    error: Error,
    value: Box<T>,
}

impl<T> Refused<T> {
    /// `error`, which gives `value` back.
    pub fn new(error: Error, value: T) -> Self {
        Self { error, value: Box::new(value) }
    }

    /// Why the call failed.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The value that the call was given.
    pub fn into_inner(self) -> T {
        *self.value
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.error
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for Refused<T> {}

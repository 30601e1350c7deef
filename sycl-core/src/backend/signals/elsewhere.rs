//! Only drivers on Linux are known to take a program's signals.

/// Makes a call into a driver.
pub fn keep_signals<T>(call: impl FnOnce() -> T) -> T {
    call()
}

pub(crate) struct DivisionHandler;

impl DivisionHandler {
    pub fn install() -> Self {
        Self
    }
}

//! Warnings and log messages, and the text of a panic.

use std::any::Any;

pub(crate) use sycl_compiler::diagnostics::{tell, warn};

/// A panic's message, if it has one.
pub fn panic_text(payload: &(dyn Any + Send)) -> Option<&str> {
    let text = payload.downcast_ref::<&str>().copied();
    text.or(payload.downcast_ref::<String>().map(String::as_str))
}

//! Environment variables, as people type them. Unstable.

use std::env;
use std::ffi::OsString;

/// The variable's value without the spaces around it, or `None` if it is unset or blank.
pub fn variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    let value = value.to_str().map_or_else(|| value.clone(), |text| text.trim().into());
    (!value.is_empty()).then_some(value)
}

//! Environment variables, as people type them. Unstable.

use std::env;
use std::ffi::OsString;

/// A variable without the spaces around it, unless that leaves nothing.
pub fn variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    let value = value.to_str().map_or_else(|| value.clone(), |text| text.trim().into());
    (!value.is_empty()).then_some(value)
}

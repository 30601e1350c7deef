//! What a vendor's compiler is told besides the code.

use std::collections::BTreeMap;
use std::env;
use std::ffi::CString;

/// The environment variables that start with one of `prefixes`, with their values. They change what
/// a vendor's compiler makes, so they are part of the kernel cache's keys.
pub fn settings_in_environment(prefixes: &[&str]) -> String {
    let applies = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(applies));
    format!("{:?}", BTreeMap::from_iter(variables))
}

/// The options joined by spaces, as OpenCL and Level Zero take them.
pub fn joined(options: &[CString]) -> CString {
    let options = Vec::from_iter(options.iter().map(|option| option.to_bytes()));
    CString::new(options.join(&b' ')).unwrap_or_default()
}

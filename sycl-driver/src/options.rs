//! What a vendor's compiler is told besides the code.

use std::collections::BTreeMap;
use std::env;
use std::ffi::CString;

/// The variables that start with one of `prefixes`, through which a user changes what a compiler
/// makes.
pub fn settings_in_environment(prefixes: &[&str]) -> String {
    let applies = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(applies));
    format!("{:?}", BTreeMap::from_iter(variables))
}

/// Options as one text, for a compiler that is part of its driver.
pub fn joined(options: &[CString]) -> CString {
    let options = Vec::from_iter(options.iter().map(|option| option.to_bytes()));
    CString::new(options.join(&b' ')).unwrap_or_default()
}

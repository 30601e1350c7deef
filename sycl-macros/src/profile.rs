//! The settings of the crate that is being compiled.

use std::sync::LazyLock;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

/// Whether integer overflow panics in this crate, as a constant expression.
///
/// Stable Rust has no `cfg` for overflow checks, and trying an overflow would end a program that aborts on
/// panics. But a macro runs inside rustc, so it can look for `-C overflow-checks` in rustc's arguments.
/// Without that flag, the setting follows `debug_assertions`.
pub fn overflow_checks() -> TokenStream {
    static GIVEN: LazyLock<Option<bool>> = LazyLock::new(|| {
        let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        overflow_checks_in(arguments.flat_map(|argument| match argument.strip_prefix('@') {
            Some(file) => {
                fs::read_to_string(file).unwrap_or_default().lines().map(Into::into).collect()
            }
            None => vec![argument],
        }))
    });
    GIVEN.map_or(quote!(::core::cfg!(debug_assertions)), |checks| quote!(#checks))
}

/// The last `-C overflow-checks` among rustc's arguments.
fn overflow_checks_in(mut arguments: impl Iterator<Item = String>) -> Option<bool> {
    let mut checks = None;
    while let Some(argument) = arguments.next() {
        let option = match &*argument {
            "-C" | "--codegen" => arguments.next().unwrap_or_default(),
            _ => argument
                .strip_prefix("-C")
                .or(argument.strip_prefix("--codegen="))
                .unwrap_or("")
                .into(),
        };
        let (name, value) = option.split_once('=').unwrap_or((&option, "yes"));
        if name.replace('_', "-") == "overflow-checks" {
            checks = Some(matches!(value, "y" | "yes" | "on" | "true"));
        }
    }
    checks
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_setting_counts_in_any_spelling() {
        let of = |line: &str| super::overflow_checks_in(line.split(' ').map(Into::into));
        assert_eq!(of("rustc -C opt-level=3 --cfg overflow-checks"), None);
        assert_eq!(of("rustc -C overflow-checks=on"), Some(true));
        assert_eq!(of("rustc -Coverflow_checks"), Some(true));
        assert_eq!(of("rustc -C overflow-checks=on --codegen overflow-checks=no"), Some(false));
        assert_eq!(of("rustc --codegen=overflow-checks=off -C panic=abort"), Some(false));
    }
}

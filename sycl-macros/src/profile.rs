//! The settings of the crate that is being compiled.

use std::sync::LazyLock;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

/// Rustc's arguments. Stable Rust has no `cfg` for the settings here, but a macro runs inside rustc.
static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    Vec::from_iter(arguments.flat_map(|argument| match argument.strip_prefix('@') {
        Some(file) => {
            fs::read_to_string(file).unwrap_or_default().lines().map(Into::into).collect()
        }
        None => vec![argument],
    }))
});

/// Whether integer overflow panics in this crate, as a constant expression. Trying an overflow would end a program
/// that aborts on panics. Without the flag, the setting follows `debug_assertions`.
pub fn overflow_checks() -> TokenStream {
    static GIVEN: LazyLock<Option<bool>> = LazyLock::new(|| overflow_checks_in(&ARGUMENTS));
    GIVEN.map_or(quote!(::core::cfg!(debug_assertions)), |checks| quote!(#checks))
}

/// Whether rustc optimises this crate at all.
pub fn is_optimised() -> bool {
    static IS: LazyLock<bool> = LazyLock::new(|| is_optimised_in(&ARGUMENTS));
    *IS
}

fn overflow_checks_in(arguments: &[String]) -> Option<bool> {
    setting(arguments, "overflow-checks").map(|value| matches!(value, "y" | "yes" | "on" | "true"))
}

fn is_optimised_in(arguments: &[String]) -> bool {
    setting(arguments, "opt-level").is_some_and(|level| level != "0")
}

/// The value of the last `-C` option with this name.
fn setting<'a>(arguments: &'a [String], wanted: &str) -> Option<&'a str> {
    let (mut arguments, mut found) = (arguments.iter().map(String::as_str), None);
    while let Some(argument) = arguments.next() {
        let option = match argument {
            "-C" | "--codegen" => arguments.next().unwrap_or_default(),
            "-O" => "opt-level=3",
            _ => argument.strip_prefix("-C").or(argument.strip_prefix("--codegen=")).unwrap_or(""),
        };
        let (name, value) = option.split_once('=').unwrap_or((option, "yes"));
        if name.replace('_', "-") == wanted {
            found = Some(value);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    fn arguments(line: &str) -> Vec<String> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn any_level_but_zero_optimises() {
        let lines = ["rustc", "rustc -O", "rustc -C opt-level=s", "rustc -O -Copt_level=0"];
        let answers = lines.map(|line| super::is_optimised_in(&arguments(line)));
        assert_eq!(answers, [false, true, true, false]);
    }

    #[test]
    fn the_last_setting_counts_in_any_spelling() {
        let of = |line: &str| super::overflow_checks_in(&arguments(line));
        assert_eq!(of("rustc -C opt-level=3 --cfg overflow-checks"), None);
        assert_eq!(of("rustc -C overflow-checks=on"), Some(true));
        assert_eq!(of("rustc -Coverflow_checks"), Some(true));
        assert_eq!(of("rustc -C overflow-checks=on --codegen overflow-checks=no"), Some(false));
        assert_eq!(of("rustc --codegen=overflow-checks=off -C panic=abort"), Some(false));
    }
}

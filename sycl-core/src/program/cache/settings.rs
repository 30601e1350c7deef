//! The `SYCL_CACHE_*` variables.

use std::env;
use std::ops::RangeInclusive;
use std::path::{self, PathBuf};
use std::time::Duration;

use sycl_compiler::environment::variable;

const MEBIBYTE: u64 = 1 << 20;
const DAY: u64 = 24 * 60 * 60;

/// The suffixes that a number may have, such as `k` or `days`, with the factor that each stands for.
type Units = &'static [(&'static [&'static str], u64)];

const BYTES: Units = &[
    (&["b", "byte", "bytes"], 1),
    (&["k", "kb", "kib"], 1 << 10),
    (&["m", "mb", "mib"], MEBIBYTE),
    (&["g", "gb", "gib"], 1 << 30),
    (&["t", "tb", "tib"], 1 << 40),
];

const SECONDS: Units = &[
    (&["h", "hour", "hours"], 3600),
    (&["d", "day", "days"], DAY),
    (&["w", "week", "weeks"], 7 * DAY),
];

pub struct Settings {
    /// The folder that holds ours. Other SYCL runtimes read the same variable, and keep their entries there too.
    pub root: PathBuf,
    pub max_bytes: u64,
    /// How long an entry stays after its last use.
    pub max_age: Duration,
    pub binary_sizes: RangeInclusive<u64>,
}

impl Settings {
    /// `None` if the cache is off, or has nowhere to go.
    pub fn from_environment() -> Option<Self> {
        if !read("PERSISTENT", switch, "1 or 0", "1") {
            return None;
        }
        let evicts = !read("EVICTION_DISABLE", switch, "1 or 0", "0");
        let bytes = |text: &str| amount(text, BYTES, 1);
        let megabytes = |text: &str| amount(text, BYTES, MEBIBYTE);
        let days = |text: &str| amount(text, SECONDS, DAY);
        let max_bytes = read("MAX_SIZE", megabytes, "a number of megabytes", "8192");
        let max_seconds = read("THRESHOLD", days, "a number of days", "7");
        let smallest = read("MIN_DEVICE_IMAGE_SIZE", bytes, "a number of bytes", "0");
        let largest = read("MAX_DEVICE_IMAGE_SIZE", bytes, "a number of bytes", "1 GB");
        let limit = |limit, applies| if limit > 0 && applies { limit } else { u64::MAX };
        Some(Self {
            root: root()?,
            max_bytes: limit(max_bytes, evicts),
            max_age: Duration::from_secs(limit(max_seconds, evicts)),
            binary_sizes: smallest..=limit(largest, true),
        })
    }
}

fn read<T>(name: &str, parse: impl Fn(&str) -> Option<T>, expected: &str, default: &str) -> T {
    let parse = |text: &str| parse(&text.to_lowercase());
    let chosen = variable(&format!("SYCL_CACHE_{name}")).and_then(|value| {
        parse(&value.to_string_lossy()).or_else(|| {
            crate::backend::diagnostics::warn(format_args!(
                "SYCL_CACHE_{name} is {value:?}, so its default of {default} applies. Set it to \
                 {expected}."
            ));
            None
        })
    });
    chosen.or_else(|| parse(default)).expect("the default is valid")
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "on" | "true" | "yes" | "y" | "enable" | "enabled" => Some(true),
        "0" | "off" | "false" | "no" | "n" | "disable" | "disabled" => Some(false),
        _ => None,
    }
}

/// Reads a number with one of the `units`, or with none in units of `plain`. It rounds up, since zero would
/// mean no limit.
fn amount(text: &str, units: Units, plain: u64) -> Option<u64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let worth = match &text[number.len()..] {
        "" => plain,
        unit => units.iter().find(|(names, _)| names.contains(&unit))?.1,
    };
    let number: f64 = number.trim().replace('_', "").parse().ok()?;
    (number >= 0.0).then(|| (number * worth as f64).ceil() as u64)
}

fn root() -> Option<PathBuf> {
    let home = || env::home_dir().filter(|home| home.is_absolute());
    if let Some(chosen) = variable("SYCL_CACHE_DIR").map(PathBuf::from) {
        return match chosen.strip_prefix("~") {
            Ok(rest) => Some(home()?.join(rest)),
            // The path is made absolute now, since the program may change its working folder.
            Err(_) => path::absolute(chosen).ok(),
        };
    }
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(caches.or_else(|| Some(home()?.join(".cache")))?.join("libsycl_cache"))
}

#[cfg(test)]
mod tests {
    use super::{BYTES, DAY, MEBIBYTE, SECONDS, amount};

    #[test]
    fn an_amount_may_have_a_fraction_and_a_unit() {
        for (text, bytes) in [
            ("512", 512 << 20),
            ("1_024", 1 << 30),
            ("1.5 gb", 3 << 29),
            ("64k", 64 << 10),
            ("0", 0),
            ("0.0000000001", 1),
            ("99999999999999999999999", u64::MAX),
        ] {
            assert_eq!(amount(text, BYTES, MEBIBYTE), Some(bytes), "{text}");
        }
        assert_eq!(amount("12 hours", SECONDS, DAY), amount("0.5", SECONDS, DAY));
        for text in ["-1", "lots", "nan", "inf", "1,5", "7 days", "1 2"] {
            assert_eq!(amount(text, BYTES, MEBIBYTE), None, "{text}");
        }
    }
}

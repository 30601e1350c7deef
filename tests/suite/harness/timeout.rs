//! How long a test may take before it counts as hung.

use std::env;
use std::time::Duration;

use sycl_tests::process::LONG_TIMEOUT;

use super::count_in;

/// In seconds, for every test. A sanitizer or a simulator needs more than the usual.
const VARIABLE: &str = "SYCL_TEST_TIMEOUT";
const USUAL_SECONDS: usize = 120;

/// Parts of the names of the tests that run compilers, many processes or billions of work-items.
const SLOW: &[&str] = &[
    "aot::building::",
    "compilers::",
    "ffi::",
    "intel_gpus::",
    "over_4_gib",
    "past_32_bits",
    "routes::",
    "stand_in::sweep::",
];

/// Each of these asks for a longer run of some tests.
const LONGER_RUNS: &[&str] = &[
    "SYCL_TEST_COMMANDS",
    "SYCL_TEST_EXITS",
    "SYCL_TEST_PROGRAMS",
    "SYCL_TEST_SECONDS",
    "SYCL_TEST_STRIDE",
];

/// For each program that the test runs. The test itself gets twice as long, so that a program that
/// hangs is ended first, and its output is shown.
pub fn timeout_of(test: &str) -> Duration {
    let usual = Duration::from_secs(count_in(VARIABLE, USUAL_SECONDS) as u64);
    let is_slow = SLOW.iter().any(|part| test.contains(part))
        || LONGER_RUNS.iter().any(|variable| env::var_os(variable).is_some());
    if is_slow { usual.max(LONG_TIMEOUT) } else { usual }
}

//! How a test ends.

use std::env;
use std::error::Error;
use std::fmt::Debug;
use std::panic::Location;
use std::path::PathBuf;

use sycl::Errc;
use sycl_tests::require::is_required;

pub type Outcome<T = ()> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    Skipped(String),
    Failed(String),
}

impl<E: Error> From<E> for Stop {
    #[track_caller]
    fn from(error: E) -> Self {
        Self::Failed(format!("{}: {error:?}", Location::caller()))
    }
}

/// Skips the test unless `is_met`.
pub fn need(is_met: bool, what: &str) -> Outcome {
    if is_met { Ok(()) } else { Err(Stop::Skipped(format!("needs {what}"))) }
}

/// Skips the test without a vendor's tool, unless those are required.
pub fn missing_testbed(what: &str) -> Stop {
    let why = format!("needs {what}, which .ci/testbeds installs");
    if is_required("testbeds") { Stop::Failed(why) } else { Stop::Skipped(why) }
}

/// The path in a variable that `.ci/testbeds` sets.
pub fn testbed(variable: &str) -> Outcome<PathBuf> {
    env::var_os(variable).map(PathBuf::from).ok_or_else(|| missing_testbed(variable))
}

/// How often to do something: the number in a variable, or else the `quick` one.
pub fn count_in(variable: &str, quick: usize) -> usize {
    let parse = |text: String| text.trim().replace('_', "").parse();
    let count = env::var(variable).map_or(Ok(quick), parse);
    count.unwrap_or_else(|why| panic!("{variable} must be a number: {why}"))
}

/// Asserts that `result` is an error with this code, whose message has all the `words`.
#[track_caller]
pub fn expect_error<T: Debug>(result: sycl::Result<T>, code: Errc, words: &[&str]) {
    let error = result.expect_err("this must fail");
    assert_eq!(error.code(), code, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "`{word}` is not in: {error}");
    }
}

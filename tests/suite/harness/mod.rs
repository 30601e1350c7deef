//! Runs each test once, or on each device, under a timeout, and says what it skipped and why.

mod child;
mod outcome;
mod timeout;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex};
use std::{env, thread};

pub use child::{command, in_child, in_child_of, is_child, suite};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
pub use outcome::{Outcome, Stop, count_in, expect_error, missing_testbed, need, testbed};
use sycl::{Device, Queue};
use sycl_tests::process::{SELECTOR, TIMEOUT};
use sycl_tests::require::is_required;
use tempfile::TempDir;

pub struct Test {
    pub path: &'static str,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Body {
    Once(fn() -> Outcome),
    /// Gets a new queue on each device for which the filter holds.
    OnEach(fn(&Device) -> bool, fn(&Queue) -> Outcome),
}

/// Where this text first stands in the calling file, as errors give a place: `file:line`.
macro_rules! place_of {
    ($text:expr) => {{
        let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../", file!()));
        let before = source.split_once::<&str>($text).expect("the file has the text").0;
        format!("{}:{}", file!(), before.matches('\n').count() + 1)
    }};
}

/// Lists a module's tests. One that is left out is dead code, which CI refuses.
macro_rules! tests {
    ($($kind:ident $(($filter:expr))?: $($name:ident),+;)+) => {
        pub const TESTS: &[crate::harness::Test] = &tests!(@list [] $($kind ($($filter)?) $($name)+;)+);
    };
    (@list [$($done:tt)*]) => { [$($done)*] };
    (@list [$($done:tt)*] $kind:ident $filter:tt $($name:ident)+; $($rest:tt)*) => {
        tests!(@list [$($done)* $(crate::harness::Test {
            path: concat!(module_path!(), "::", stringify!($name)),
            body: tests!(@body $kind $filter $name),
        },)+] $($rest)*)
    };
    (@body once () $name:ident) => { crate::harness::Body::Once($name) };
    (@body on_each_device () $name:ident) => { crate::harness::Body::OnEach(|_| true, $name) };
    (@body on_each_device ($filter:expr) $name:ident) => {
        crate::harness::Body::OnEach($filter, $name)
    };
}

/// How many tests were skipped for each reason.
static SKIPS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

/// Every device, with a label such as `cuda:0`.
fn labelled_devices() -> Vec<(String, Device)> {
    let devices = sycl::devices().unwrap();
    let label = |(position, device): (usize, &Device)| {
        let earlier =
            devices[..position].iter().filter(|other| other.backend() == device.backend());
        (format!("{}:{}", device.backend().short_name(), earlier.count()), device.clone())
    };
    devices.iter().enumerate().map(label).collect()
}

impl Test {
    fn name(&self) -> &'static str {
        self.path.trim_start_matches("suite::")
    }

    fn trials(&self, devices: &[(String, Device)]) -> Vec<Trial> {
        match self.body {
            Body::Once(body) => vec![trial(self.name().into(), body)],
            Body::OnEach(applies, body) => (devices.iter().filter(|(_, device)| applies(device)))
                .cloned()
                .map(|(label, device)| {
                    trial(format!("{}::{label}", self.name()), move || body(&Queue::new(&device)?))
                })
                .collect(),
        }
    }
}

/// The test's thread has its name, which is how [`in_child`] finds it again.
fn trial(name: String, body: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    Trial::ignorable_test(name.clone(), move || {
        let (sender, receiver) = mpsc::channel();
        let timeout = timeout::timeout_of(&name);
        thread::Builder::new().name(name.clone()).spawn(move || {
            TIMEOUT.set(timeout);
            sender.send(body())
        })?;
        match receiver.recv_timeout(2 * timeout) {
            Ok(Ok(())) => Ok(Completion::Completed),
            Ok(Err(Stop::Failed(why))) => Err(why.into()),
            Ok(Err(Stop::Skipped(why))) => {
                *SKIPS.lock()?.entry(why.clone()).or_default() += 1;
                Ok(Completion::ignored_with(why))
            }
            Err(RecvTimeoutError::Disconnected) => Err(Failed::from("it panicked: see above")),
            Err(RecvTimeoutError::Timeout) => {
                eprintln!(
                    "{name} timed out. If it is only slow, set SYCL_TEST_TIMEOUT to more seconds."
                );
                process::abort()
            }
        }
    })
}

/// Runs those of `tests` that apply to the device on this one queue. One that is skipped fails.
pub fn run_on(tests: &[Test], queue: &Queue) -> Outcome {
    for test in tests {
        if let Body::OnEach(applies, body) = test.body
            && applies(queue.device())
        {
            body(queue).map_err(|stop| Stop::Failed(format!("{}: {stop:?}", test.name())))?;
        }
    }
    Ok(())
}

/// Stands for all the tests that a missing backend would have had.
fn presence(backend: sycl::Backend) -> Trial {
    let name = backend.short_name();
    trial(format!("the_backend_is_present::{name}"), move || match sycl::platforms_of(backend) {
        Ok(_) => Ok(()),
        Err(why) if is_required(name) => Err(why.into()),
        Err(why) => Err(Stop::Skipped(format!("no test runs on {why}"))),
    })
}

const SHARED: &str = "SYCL_TEST_SHARED";

/// For what is slow to make. It serves the suites that this one starts too, and goes with it.
pub fn shared_folder() -> PathBuf {
    env::var_os(SHARED).unwrap().into()
}

/// No test may depend on the user's cache of kernels, or on how they have set it up.
/// `SYCL_TEST_CACHE` names a folder to keep, so that a second run tests the drivers' binaries.
fn choose_the_cache() -> TempDir {
    let folder = TempDir::new().unwrap();
    let names = env::vars_os().map(|(name, _)| name);
    // SAFETY: no other thread has started yet.
    unsafe {
        for name in names.filter(|name| name.to_string_lossy().starts_with("SYCL_CACHE_")) {
            env::remove_var(name);
        }
        env::set_var(
            "SYCL_CACHE_DIR",
            env::var_os("SYCL_TEST_CACHE").unwrap_or(folder.path().join("cache").into()),
        );
        env::set_var(SHARED, env::var_os(SHARED).unwrap_or(folder.path().into()));
    }
    folder
}

pub fn run(modules: &[&'static [Test]]) -> ExitCode {
    crate::language::oracle::install_quiet_hook();
    let tests = || modules.iter().copied().flatten();
    if is_child() {
        return child::run(tests());
    }
    // SAFETY: no other thread has started yet.
    unsafe { env::remove_var(SELECTOR) };
    let _cache = choose_the_cache();
    LazyLock::force(&child::ENVIRONMENT);
    let mut arguments = Arguments::from_args();
    // Tests share the devices' default contexts, and some count references in them.
    arguments.test_threads.get_or_insert(1);
    let devices = labelled_devices();
    let trials = sycl::backends().into_iter().map(presence);
    let trials = trials.chain(tests().flat_map(|test| test.trials(&devices)));
    let conclusion = libtest_mimic::run(&arguments, trials.collect());
    for (why, count) in SKIPS.lock().unwrap().iter() {
        println!("skipped {count}: {why}");
    }
    conclusion.exit_code()
}

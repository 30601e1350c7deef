//! Runs part of a test in a new process, for what happens once in a process or ends it.

use std::ffi::{OsStr, OsString};
use std::process::{self, Command, ExitCode};
use std::sync::LazyLock;
use std::{env, thread};

use sycl::Queue;
use sycl_tests::process::{Finished, finish};

use tempfile::TempDir;

use super::{Body, Outcome, Stop, Test, labelled_devices};

/// The name of the one test that a child runs.
const VARIABLE: &str = "SYCL_TEST_CHILD";

const SKIPPED: i32 = 77;

pub fn is_child() -> bool {
    env::var_os(VARIABLE).is_some()
}

/// Read before any driver loads, since Khronos's OpenCL loader cuts `OCL_ICD_FILENAMES` short.
pub(super) static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

/// A command whose program finds the drivers that this process does.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // The leak checker prints at exit, and only the process that a test gave it to expects that.
    command.envs(ENVIRONMENT.iter().cloned()).env_remove("ZEL_ENABLE_BASIC_LEAK_CHECKER");
    command
}

/// A command that runs this suite.
pub fn suite() -> Command {
    command(env::current_exe().unwrap())
}

/// Starts the calling test again in a process that `prepare` sets up, where this call runs `body`
/// and exits. If a test calls it more than once, the first call's `body` runs each time.
pub fn in_child(
    prepare: impl FnOnce(&mut Command) -> &mut Command,
    body: impl FnOnce() -> Outcome,
) -> Outcome<Finished> {
    in_child_of(suite(), prepare, body)
}

/// As [`in_child`], with a command that runs this suite in a way of its own.
pub fn in_child_of(
    mut child: Command,
    prepare: impl FnOnce(&mut Command) -> &mut Command,
    body: impl FnOnce() -> Outcome,
) -> Outcome<Finished> {
    if is_child() {
        body()?;
        process::exit(0);
    }
    // The child exits without dropping its temporary files.
    let temporary = TempDir::new()?;
    child.env(VARIABLE, thread::current().name().unwrap()).env("TMPDIR", temporary.path());
    child.env("SYCL_CACHE_DIR", temporary.path().join("cache"));
    let mut finished = finish(prepare(&mut child));
    // Debian's build of that driver prints this in every process.
    let lines = finished.stderr.split_inclusive('\n');
    finished.stderr = lines.filter(|line| !line.starts_with("=== Rusticl warning")).collect();
    if finished.status.code() == Some(SKIPPED) {
        return Err(Stop::Skipped(finished.stdout));
    }
    assert!(!finished.stderr.contains("stand-in: violation"), "{}", finished.stderr);
    Ok(finished.expect_success())
}

/// Makes no call into the runtime before a test that has no device.
pub(super) fn run<'a>(mut tests: impl Iterator<Item = &'a Test>) -> ExitCode {
    let wanted = env::var(VARIABLE).unwrap();
    let is_wanted = |test: &&Test| format!("{wanted}::").starts_with(&format!("{}::", test.name()));
    let outcome = match tests.find(is_wanted).unwrap().body {
        Body::Once(body) => body(),
        Body::OnEach(_, body) => {
            let mut devices = labelled_devices().into_iter();
            let (_, device) = devices.find(|(label, _)| wanted.ends_with(label)).unwrap();
            body(&Queue::new(&device).unwrap())
        }
    };
    match outcome {
        Err(Stop::Skipped(why)) => {
            print!("{why}");
            process::exit(SKIPPED)
        }
        other => panic!("{other:?}"),
    }
}

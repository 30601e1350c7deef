//! Runs a program with a timeout.

use std::cell::Cell;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// Far longer than the slowest program takes.
pub const LONG_TIMEOUT: Duration = Duration::from_secs(1500);

thread_local! {
    /// How long a program that this thread runs may take. The suite sets it for each test.
    pub static TIMEOUT: Cell<Duration> = const { Cell::new(LONG_TIMEOUT) };
}

/// The variable that hides devices. No test may depend on the value that its caller has.
pub const SELECTOR: &str = "ONEAPI_DEVICE_SELECTOR";

/// What a program left behind.
#[derive(Debug)]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Panics, with the program's output, unless it succeeded.
    #[track_caller]
    pub fn expect_success(self) -> Self {
        assert!(self.status.success(), "{}\n{}\n{}", self.status, self.stdout, self.stderr);
        self
    }
}

/// Runs `command` to its end. Panics if that takes longer than [`TIMEOUT`].
///
/// It gets a [`SELECTOR`] only if `command` sets one.
pub fn finish(command: &mut Command) -> Finished {
    if command.get_envs().all(|(name, _)| name != SELECTOR) {
        command.env_remove(SELECTOR);
    }
    let [mut stdout, mut stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdin(Stdio::null());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        if start.elapsed() > TIMEOUT.get() {
            child.kill().and_then(|()| child.wait()).unwrap();
            panic!("{command:?} timed out\n{}\n{}", text(&mut stdout), text(&mut stderr));
        }
        thread::sleep(Duration::from_millis(2));
    };
    Finished { status, stdout: text(&mut stdout), stderr: text(&mut stderr) }
}

fn text(file: &mut File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

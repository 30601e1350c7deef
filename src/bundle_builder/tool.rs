//! Runs a vendor's compiler that is a program of its own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use sycl_compiler::environment::variable;

/// The names of a tool's files, in the folder where it runs.
pub const INPUT: &str = "kernel.spv";
pub const OUTPUT: &str = "image";

const TIMEOUT: Duration = Duration::from_secs(600);
const MAX_LOG_LEN: u64 = 16 << 10;

pub struct Tool {
    pub name: &'static str,
    /// The environment variable that gives the tool's path, in place of a search of `PATH`.
    pub variable: &'static str,
    pub install: &'static str,
    /// What to try when it fails.
    pub cure: &'static str,
}

/// What a tool made, and all that it printed.
pub struct Output {
    pub image: Vec<u8>,
    pub log: String,
}

impl Tool {
    /// Runs the tool on `input` in a temporary folder. The error has the start of the tool's log.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Output, String> {
        let Self { name, variable, install, cure } = self;
        let no_room = |why| format!("cannot give {name} its files: {why}. Check TMPDIR.");
        let folder = private_folder().map_err(no_room)?;
        let path = |name: &str| folder.path().join(name);
        fs::write(path(INPUT), input).map_err(no_room)?;
        let log = File::create(path("log")).map_err(no_room)?;
        let mut command = Command::new(self.program());
        command.args(arguments).current_dir(&folder).stdin(Stdio::null());
        command.stdout(log.try_clone().map_err(no_room)?).stderr(log);
        let child = command.spawn().map_err(|why| {
            let program = command.get_program().display();
            format!("cannot run `{program}`: {why}. {install}, or set {variable} to its path.")
        })?;
        let failure = match wait(child, TIMEOUT) {
            Ok(status) if status.success() => {
                // Later versions of ocloc add `.bin` to the output's name.
                let output = path(OUTPUT);
                match fs::read(&output).or_else(|_| fs::read(output.with_extension("bin"))) {
                    Ok(image) if !image.is_empty() => {
                        return Ok(Output { image, log: start_of(&path("log"), u64::MAX) });
                    }
                    _ => "wrote no image".into(),
                }
            }
            Ok(status) if status.code().is_none() => format!("crashed ({status})"),
            Ok(status) => format!("failed ({status})"),
            Err(why) => format!("was stopped ({why})"),
        };
        Err(format!("{name} {failure}. {cure} Its log:\n{}", start_of(&path("log"), MAX_LOG_LEN)))
    }

    fn program(&self) -> PathBuf {
        let path = PathBuf::from(variable(self.variable).unwrap_or(self.name.into()));
        // A relative path is made absolute, because the tool runs in the temporary folder.
        match path.components().count() > 1 {
            true => std::path::absolute(&path).unwrap_or(path),
            false => path,
        }
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("sycl-").tempdir()
}

fn wait(mut child: Child, timeout: Duration) -> io::Result<ExitStatus> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait())?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("it ran for {timeout:?}")))
}

fn start_of(log: &Path, bytes_at_most: u64) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(log).and_then(|log| log.take(bytes_at_most).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).trim_end().into()
}

#[cfg(all(test, unix))]
mod tests {
    use super::{Command, Duration, wait};

    #[test]
    fn a_tool_that_hangs_is_stopped() {
        let child = Command::new("sleep").arg("60").spawn().unwrap();
        let error = wait(child, Duration::from_millis(20)).unwrap_err();
        assert_eq!(error.to_string(), "it ran for 20ms");
    }
}

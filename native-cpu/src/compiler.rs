//! The machine's C compiler, which builds the kernels that rustc cannot vectorise. If it fails, their functions run.

use std::ffi::{CString, OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use sycl_core::hal::{BuildRequest, CompilerSettings, Dump, KernelBuilder, KernelImpl, variable};
use sycl_core::{Errc, Error, Result};

use crate::BACKEND;
use crate::compiled::{CompiledGroups, load};

const VARIABLE: &str = "SYCL_NATIVE_CC";

/// A compiler that takes longer is stopped, and is not run again.
const TIMEOUT: Duration = Duration::from_secs(20);

/// The code reads local memory as several types. It looks at neither `errno` nor a float's exceptions.
const OPTIONS: &str =
    "-O3 -std=gnu11 -shared -fPIC -pipe -w -fno-strict-aliasing -fno-math-errno -fno-trapping-math";

pub struct Compiler {
    command: OsString,
    has_hung: AtomicBool,
}

/// The compiler, or why there is none. A debug build uses one only if it is named, so that a debugger can stop in
/// every kernel.
pub static COMPILER: LazyLock<Result<Compiler, String>> = LazyLock::new(|| {
    let command = match variable(VARIABLE) {
        Some(command) if command.eq_ignore_ascii_case("none") => {
            return Err(format!("{VARIABLE} is `none`"));
        }
        Some(command) => command,
        None if cfg!(debug_assertions) => return Err("this is a debug build".into()),
        None => variable("CC").unwrap_or_else(|| "cc".into()),
    };
    Ok(Compiler { command, has_hung: AtomicBool::new(false) })
});

/// The options for the instructions that this process can run. `-march=native` would ask the compiler's own
/// process, which has more of them if this one runs in an emulator such as Valgrind.
#[cfg(target_arch = "x86_64")]
fn processor_options() -> Vec<&'static str> {
    macro_rules! detected {
        ($($feature:tt $options:literal)*) => {
            [$((is_x86_feature_detected!($feature), $options)),*]
        };
    }
    let features = detected! {
        "sse2" "-mtune=native" "sse4.2" "-msse4.2" "popcnt" "-mpopcnt" "avx2" "-mavx2" "fma" "-mfma" "f16c" "-mf16c"
        "bmi1" "-mbmi" "bmi2" "-mbmi2" "lzcnt" "-mlzcnt" "avx512f" "-mavx512f" "avx512f" "-mprefer-vector-width=512"
        "avx512bw" "-mavx512bw" "avx512cd" "-mavx512cd" "avx512dq" "-mavx512dq" "avx512vl" "-mavx512vl"
    };
    features.into_iter().filter_map(|(is_there, option)| is_there.then_some(option)).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn processor_options() -> Vec<&'static str> {
    Vec::new()
}

fn options(fast_math: bool) -> Vec<CString> {
    let fusing = if fast_math { "-ffp-contract=fast" } else { "-ffp-contract=off" };
    let options = OPTIONS.split(' ').chain([fusing]).chain(processor_options());
    options.map(|option| CString::new(option).expect("an option has no zero")).collect()
}

impl Compiler {
    /// The compiler's command, if it builds a library that this process can load.
    pub fn check(&self) -> Result<String> {
        let built =
            self.run(b"int sycl_probe;\n", &options(false)).map_err(|why| self.failure(&why))?;
        // SAFETY: the library has no code.
        unsafe { load(&built) }.map_err(|why| self.failure(&why))?;
        Ok(self.command.display().to_string())
    }

    fn failure(&self, why: &io::Error) -> Error {
        let command = self.command.display();
        let message =
            format!("the C compiler `{command}` failed: {why}. Set {VARIABLE} to gcc or clang.");
        Error::of(BACKEND, Errc::Build, message)
    }

    /// The shared library that the compiler makes of the `code`.
    fn run(&self, code: &[u8], options: &[CString]) -> io::Result<Vec<u8>> {
        if self.has_hung.load(Relaxed) {
            return Err(io::Error::other("it took too long for an earlier kernel"));
        }
        let folder = crate::compiled::private_folder()?;
        let [source, library, log] =
            ["kernel.c", "kernel.so", "log"].map(|name| folder.path().join(name));
        fs::write(&source, code)?;
        let mut command = self.command();
        command.args(options.iter().map(|option| OsStr::from_bytes(option.as_bytes())));
        command.arg(&source).arg("-lm").arg("-o").arg(&library);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?);
        let status = self.wait_for(command.process_group(0).spawn()?)?;
        if !status.success() {
            let log = fs::read(&log)?;
            return Err(io::Error::other(format!(
                "{status}: {}",
                String::from_utf8_lossy(&log).trim()
            )));
        }
        fs::read(&library)
    }

    /// The command may be a path with spaces, or several words such as `ccache gcc`.
    fn command(&self) -> Command {
        if Path::new(&self.command).is_file() {
            return Command::new(&self.command);
        }
        let words = self.command.as_bytes().split(u8::is_ascii_whitespace);
        let mut words = words.filter(|word| !word.is_empty()).map(OsStr::from_bytes);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
    }

    fn wait_for(&self, mut child: Child) -> io::Result<ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < TIMEOUT {
            match child.try_wait()? {
                Some(status) => return Ok(status),
                None => thread::sleep(Duration::from_millis(2)),
            }
        }
        self.has_hung.store(true, Relaxed);
        // SAFETY: the child leads a process group of its own, and has not been waited for, so the id is still its.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
        child.wait()?;
        Err(io::Error::other(format!("it did not finish in {} s", TIMEOUT.as_secs())))
    }
}

impl KernelBuilder for Compiler {
    /// The compiler's version is left out, since asking for it would start a process. Any version's code is right.
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings> {
        Ok(CompilerSettings::new(
            options(request.plan.fast_math),
            Some(self.command.display().to_string()),
        ))
    }

    unsafe fn compile(
        &self,
        request: BuildRequest<'_>,
        code: &[u8],
        options: &[CString],
    ) -> Result<Box<dyn KernelImpl>> {
        Dump::of(request, "c", code, options);
        let library = self.run(code, options).map_err(|why| self.failure(&why))?;
        // SAFETY: the compiler made it of this request's code.
        unsafe { self.load_binary(request, &library) }
    }

    unsafe fn load_binary(
        &self,
        request: BuildRequest<'_>,
        binary: &[u8],
    ) -> Result<Box<dyn KernelImpl>> {
        // SAFETY: the caller's promise.
        let loaded = unsafe { CompiledGroups::load(request, binary) };
        Ok(Box::new(loaded.map_err(|why| self.failure(&why))?))
    }
}

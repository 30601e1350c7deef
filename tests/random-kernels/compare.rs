//! Each generated kernel gives on every device what it gives on the host.
//!
//! An argument such as `5..10` keeps only those seeds, `indexed` only that kind, and any other only the devices
//! whose title contains it.

mod divergent;
mod indexed;
mod language;
mod model;
mod modelled;
#[allow(dead_code, reason = "only the build script prints the tree")]
mod parallel;
mod random;

use std::error::Error;
use std::process::{self, Command, ExitCode};
use std::time::Duration;
use std::{env, fmt, panic, thread};

use language::LanguageKernel;
use rayon::prelude::*;
use sycl::prelude::*;

/// Far longer than a kernel takes to compile, on every device.
const TIMEOUT_PER_KERNEL: Duration = Duration::from_secs(30);

const SPECIALIZE: &str = "SYCL_SPECIALIZE";
const NATIVE_COMPILER: &str = "SYCL_NATIVE_CC";
const STRIDE: &str = "SYCL_TEST_STRIDE";

/// The title of what runs the indexed kernels' forms without a device.
const INTERPRETER: &str = "the IR's interpreter";

type Verdict = Result<(), Box<dyn Error>>;

#[allow(dead_code, reason = "a build may have only one kind")]
enum Kind {
    Language(LanguageKernel),
    Parallel(modelled::Launch),
    Divergent(divergent::Launches),
    Indexed(indexed::IndexedKernel),
}

struct Case {
    seed: u64,
    kind: Kind,
}

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, reason = "it is random")]
mod generated {
    use super::*;

    macro_rules! language_case {
        ($seed:literal, $module:ident) => {
            Case {
                seed: $seed,
                kind: Kind::Language(LanguageKernel {
                    function: $module::kernel,
                    launch: |queue, input, own, out| {
                        queue.parallel_for(own.len(), $module::kernel::bind(input, own, out))
                    },
                }),
            }
        };
    }

    macro_rules! parallel_case {
        ($seed:literal, $module:ident) => {
            Case { seed: $seed, kind: Kind::Parallel($module::launch) }
        };
    }

    macro_rules! divergent_case {
        ($seed:literal, $module:ident) => {
            Case {
                seed: $seed,
                kind: Kind::Divergent(divergent::Launches {
                    of_group: $module::launch::<false>,
                    of_sub_group: $module::launch::<true>,
                }),
            }
        };
    }

    macro_rules! indexed_case {
        ($seed:literal, $module:ident) => {
            Case {
                seed: $seed,
                kind: Kind::Indexed(indexed::IndexedKernel {
                    entry: <$module::kernel as sycl::__private::Kernel>::entry,
                    launch: $module::launch,
                }),
            }
        };
    }

    include!("shared.rs");
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

impl Case {
    fn compare(&self, device: &Device) -> Verdict {
        let queue = &Queue::new(device)?;
        match &self.kind {
            Kind::Language(kernel) => kernel.compare(queue),
            Kind::Parallel(launch) => modelled::compare(self.seed, *launch, queue),
            Kind::Divergent(launches) => launches.compare(self.seed, queue),
            Kind::Indexed(kernel) => kernel.compare(self.seed, queue),
        }
    }

    fn indexed(&self) -> Option<&indexed::IndexedKernel> {
        if let Kind::Indexed(kernel) = &self.kind { Some(kernel) } else { None }
    }
}

/// The name of its module.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Language(_) => write!(f, "language_{}", self.seed),
            Kind::Parallel(_) => write!(f, "parallel_{}", self.seed),
            Kind::Divergent(_) => write!(f, "divergent_{}", self.seed),
            Kind::Indexed(_) => write!(f, "indexed_{}", self.seed),
        }
    }
}

fn expect_fault<T>(result: sycl::Result<T>, argument: u64) -> Verdict {
    match result {
        Ok(_) => Err(format!("{argument:#x} must fault").into()),
        Err(error) if error.code() == Errc::Kernel => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Prints how many of the `cases` pass a `check`, and why the others fail. It returns the number of those.
fn count_failures(
    title: &str,
    cases: &[&Case],
    is_serial: bool,
    check: impl Fn(&Case) -> Verdict + Sync,
) -> usize {
    let fails = |case: &&&Case| {
        let verdict = panic::catch_unwind(panic::AssertUnwindSafe(|| check(case)));
        let verdict = verdict.unwrap_or_else(|payload| {
            let literal = payload.downcast_ref::<&str>().copied();
            let message = literal.or(payload.downcast_ref::<String>().map(String::as_str));
            Err(format!("panicked: {}", message.unwrap_or_default()).into())
        });
        verdict.inspect_err(|why| println!("{case}: {why}")).is_err()
    };
    let failures = match is_serial {
        true => cases.iter().filter(fails).count(),
        false => cases.par_iter().filter(fails).count(),
    };
    println!("{title}: {} of {} kernels agree with the host", cases.len() - failures, cases.len());
    failures
}

/// Returns how often one of the `cases` fails on a device whose title contains `wanted`.
fn compare_all(cases: &[&Case], wanted: &str) -> sycl::Result<usize> {
    let mut failures = 0;
    let stride = env::var(STRIDE).ok().and_then(|it| it.parse().ok()).unwrap_or(5);
    let indexed = Vec::from_iter(cases.iter().copied().filter(|it| it.indexed().is_some()));
    if !indexed.is_empty() && INTERPRETER.contains(wanted) {
        let interpret = |case: &Case| case.indexed().map_or(Ok(()), |it| it.interpret(case.seed));
        failures += count_failures(INTERPRETER, &indexed, false, interpret);
        println!("It ran {}.", indexed::summary());
    }
    for device in sycl::devices()? {
        let title = format!("{} ({})", device.name(), device.backend());
        if !title.contains(wanted) {
            println!("skipped {title}: its title lacks {wanted:?}");
        } else if !device.has(Aspect::Fp64) && indexed.len() < cases.len() {
            println!("skipped {title}: needs fp64");
        } else {
            // Oclgrind aborts if two threads run its kernels.
            let is_serial = device.has(Aspect::Emulated);
            let mut cases = cases.to_vec();
            if indexed::compiles_slowly(&device) && !indexed.is_empty() && stride > 1 {
                println!("{title}: one indexed kernel in {stride} runs, or all with {STRIDE}=1");
                cases.retain(|it| it.indexed().is_none() || it.seed.is_multiple_of(stride));
            }
            failures += count_failures(&title, &cases, is_serial, |case| case.compare(&device));
        }
    }
    Ok(failures)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // SAFETY: no other thread has started yet.
    unsafe { env::remove_var("ONEAPI_DEVICE_SELECTOR") };
    let (mut seeds, mut wanted, mut is_only_indexed) = (0..u64::MAX, String::new(), false);
    // Cargo passes on the options that are meant for its own harness, such as `--nocapture`.
    for argument in env::args().skip(1).filter(|it| !it.starts_with('-')) {
        match random::parse_seeds(&argument) {
            Some(range) => seeds = range,
            None if argument == "indexed" => is_only_indexed = true,
            None => wanted = argument,
        }
    }
    let mut cases = Vec::from_iter(generated::CASES.iter().filter(|it| seeds.contains(&it.seed)));
    cases.retain(|it| !is_only_indexed || it.indexed().is_some());
    if cases.is_empty() {
        println!("This build has no seed in {seeds:?}. Choose its seeds with SYCL_RANDOM_SEEDS.");
        return Ok(ExitCode::FAILURE);
    }
    let mut has_passed = true;
    // A debug build runs the native CPU's work-groups on fibers, and a release build compiles them.
    if env::var_os(NATIVE_COMPILER).is_none() && wanted.is_empty() && !is_only_indexed {
        let compiler = if cfg!(debug_assertions) { "cc" } else { "none" };
        println!("With {NATIVE_COMPILER}={compiler}:");
        let mut again = Command::new(env::current_exe()?);
        again.args(env::args_os().skip(1)).arg("native_cpu").env(NATIVE_COMPILER, compiler);
        has_passed = again.status()?.success();
        println!("With {NATIVE_COMPILER} unset:");
    }
    // Indexed kernels must be specialised, however small their launches, and the other kinds must keep their
    // general form. A process reads the variable only once, so the indexed ones get another.
    if env::var_os(SPECIALIZE).is_none() && cases.iter().any(|it| it.indexed().is_some()) {
        let mut again = Command::new(env::current_exe()?);
        again.args(env::args_os().skip(1)).arg("indexed").env(SPECIALIZE, "always");
        has_passed &= again.status()?.success();
        cases.retain(|it| it.indexed().is_none());
    }
    if !cases.is_empty() {
        let timeout = TIMEOUT_PER_KERNEL * cases.len() as u32;
        thread::spawn(move || {
            thread::sleep(timeout);
            eprintln!("timed out");
            process::abort()
        });
        // The host's panics are expected. The runtime's own come back as errors.
        panic::set_hook(Box::new(|_| ()));
        if compare_all(&cases, &wanted)? > 0 {
            println!("The kernels are in {}/kernels.rs.", env!("OUT_DIR"));
            has_passed = false;
        }
    }
    Ok(ExitCode::from(u8::from(!has_passed)))
}

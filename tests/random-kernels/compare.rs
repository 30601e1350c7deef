//! Each generated kernel gives on every device what it gives on the host.
//!
//! An argument such as `5..10` keeps only those seeds, and any other only the devices whose title
//! contains it.

mod divergent;
mod language;
mod model;
mod modelled;
#[allow(dead_code, reason = "only the build script prints the tree")]
mod parallel;
mod random;

use std::error::Error;
use std::process::{self, ExitCode};
use std::time::Duration;
use std::{fmt, panic, thread};

use language::LanguageKernel;
use rayon::prelude::*;
use sycl::prelude::*;

/// Far longer than a kernel takes to compile, on every device.
const TIMEOUT_PER_KERNEL: Duration = Duration::from_secs(30);

type Verdict = Result<(), Box<dyn Error>>;

#[allow(dead_code, reason = "a build may have only one kind")]
enum Kind {
    Language(LanguageKernel),
    Parallel(modelled::Launch),
    Divergent(divergent::Launches),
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
        }
    }
}

/// The name of its module.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Language(_) => write!(f, "language_{}", self.seed),
            Kind::Parallel(_) => write!(f, "parallel_{}", self.seed),
            Kind::Divergent(_) => write!(f, "divergent_{}", self.seed),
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

fn main() -> sycl::Result<ExitCode> {
    // SAFETY: no other thread has started yet.
    unsafe { std::env::remove_var("ONEAPI_DEVICE_SELECTOR") };
    let (mut seeds, mut wanted) = (0..u64::MAX, String::new());
    // Cargo passes on the options that are meant for its own harness, such as `--nocapture`.
    for argument in std::env::args().skip(1).filter(|it| !it.starts_with('-')) {
        match random::parse_seeds(&argument) {
            Some(range) => seeds = range,
            None => wanted = argument,
        }
    }
    let cases = Vec::from_iter(generated::CASES.iter().filter(|it| seeds.contains(&it.seed)));
    if cases.is_empty() {
        println!("This build has no seed in {seeds:?}. Choose its seeds with SYCL_RANDOM_SEEDS.");
        return Ok(ExitCode::FAILURE);
    }
    let timeout = TIMEOUT_PER_KERNEL * cases.len() as u32;
    thread::spawn(move || {
        thread::sleep(timeout);
        eprintln!("timed out");
        process::abort()
    });
    // The host's panics are expected. The runtime's own come back as errors.
    panic::set_hook(Box::new(|_| ()));
    let mut failures = 0;
    for device in sycl::devices()? {
        let title = format!("{} ({})", device.name(), device.backend());
        if !title.contains(&wanted) {
            println!("skipped {title}: its title lacks {wanted:?}");
            continue;
        }
        if !device.has(Aspect::Fp64) {
            println!("skipped {title}: needs fp64");
            continue;
        }
        let disagrees = |case: &&&Case| {
            case.compare(&device).inspect_err(|why| println!("{case}: {why}")).is_err()
        };
        // Oclgrind aborts if two threads run its kernels.
        let disagreements = match device.has(Aspect::Emulated) {
            true => cases.iter().filter(disagrees).count(),
            false => cases.par_iter().filter(disagrees).count(),
        };
        println!(
            "{title}: {} of {} kernels agree with the host",
            cases.len() - disagreements,
            cases.len()
        );
        failures += disagreements;
    }
    if failures > 0 {
        println!("The kernels are in {}/kernels.rs.", env!("OUT_DIR"));
    }
    Ok(ExitCode::from(u8::from(failures > 0)))
}

//! Each generated kernel gives on every device what its function gives on the host.
//!
//! An argument keeps only the devices whose title contains it.

use std::process::{self, ExitCode};
use std::time::Duration;
use std::{panic, thread};

use rayon::prelude::*;
use sycl::prelude::*;

/// Far longer than a kernel takes to compile, on every device.
const TIMEOUT_PER_KERNEL: Duration = Duration::from_secs(30);

const INPUT: [u64; 5] = [0, 0x8000_0000_8000_8081, 12, u64::MAX, 0x0123_4567_89AB_CDEF];

type Launch = fn(&Queue, &Buffer<u64>, &Buffer<u64>, &mut Buffer<u64>) -> sycl::Result<Event>;

struct Case {
    seed: u64,
    function: fn(&[u64], &u64, &mut u64),
    launch: Launch,
}

macro_rules! case {
    ($seed:literal, $module:ident) => {
        Case {
            seed: $seed,
            function: $module::kernel,
            launch: |queue, input, own, out| {
                queue.parallel_for(own.len(), $module::kernel::bind(input, own, out))
            },
        }
    };
}

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, reason = "it is random")]
mod generated {
    use super::*;

    include!("shared.rs");
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

impl Case {
    fn on_device(&self, queue: &Queue, own: &[u64]) -> sycl::Result<Vec<u64>> {
        let (input, own) = (Buffer::from_slice(queue, &INPUT)?, Buffer::from_slice(queue, own)?);
        let mut out = Buffer::zeroed(queue, own.len())?;
        (self.launch)(queue, &input, &own, &mut out)?;
        queue.wait().and_then(|()| out.to_vec())
    }

    fn on_host(&self, own: u64) -> Option<u64> {
        let mut out = 0;
        panic::catch_unwind(panic::AssertUnwindSafe(|| (self.function)(&INPUT, &own, &mut out)))
            .ok()
            .map(|()| out)
    }

    fn compare(&self, device: &Device) -> Result<(), Box<dyn std::error::Error>> {
        let queue = &Queue::new(device)?;
        let inputs = (0..64_u64)
            .map(|index| index.pow(2).wrapping_mul(0xD134_2543_DE82_EF95) >> (index % 3 * 29));
        let (sound, faulty): (Vec<_>, Vec<_>) =
            inputs.partition(|&own| self.on_host(own).is_some());
        let results = self.on_device(queue, &sound).map_err(|error| match error.code() {
            Errc::Build => format!("refused: {error}"),
            _ => format!("failed: {error}"),
        })?;
        for (own, result) in sound.iter().zip(results) {
            if self.on_host(*own) != Some(result) {
                return Err(format!("the result for {own:#x} differs").into());
            }
        }
        match faulty.first().map(|&own| self.on_device(queue, &[own])) {
            Some(Ok(_)) => Err(format!("{:#x} must fault", faulty[0]).into()),
            Some(Err(error)) if error.code() != Errc::Kernel => Err(error.into()),
            _ => Ok(()),
        }
    }
}

fn main() -> sycl::Result<ExitCode> {
    // SAFETY: no other thread has started yet.
    unsafe { std::env::remove_var("ONEAPI_DEVICE_SELECTOR") };
    let cases = generated::CASES;
    thread::spawn(|| {
        thread::sleep(TIMEOUT_PER_KERNEL * generated::CASES.len() as u32);
        eprintln!("timed out");
        process::abort()
    });
    // The host's panics are expected. The runtime's own come back as errors.
    panic::set_hook(Box::new(|_| ()));
    // Cargo passes on the options that are meant for its own harness, such as `--nocapture`.
    let wanted = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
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
        let disagrees = |case: &&Case| {
            case.compare(&device).inspect_err(|why| println!("seed {}: {why}", case.seed)).is_err()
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

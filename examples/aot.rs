//! Compiles kernels ahead of time into a bundle file, with no GPU:
//!
//! `cargo run --example aot -- kernels.sycl spir64 nvidia_gpu_sm_90 amd_gpu_gfx942`
//!
//! With `--run kernels.sycl` it installs the file, and runs a kernel on each device that can.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use sycl::prelude::*;
use sycl::{BundleBuilder, BundleFile};

const USAGE: &str = "\
Usage: aot FILE TARGET...   writes a bundle for targets such as spir64 or nvidia_gpu_sm_90
       aot --run FILE       runs its saxpy on each device";

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn square<T: Float>(x: &mut T) {
    *x = *x * *x;
}

/// Unlike `println!`, this does not panic once a reader such as `head` has left.
fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn write(file: &Path, targets: &[String]) -> sycl::Result<()> {
    // A generic kernel is compiled by instance.
    let mut builder =
        BundleBuilder::new().kernels([saxpy::ID, square::<f32>::ID, square::<f64>::ID]);
    let names = targets.iter().flat_map(|list| list.split([',', ' ']));
    for target in names.filter(|name| !name.is_empty()) {
        builder = builder.target(target.parse()?);
    }
    let bundle = builder.build()?;
    bundle.write(file)?;
    let count = bundle.images().len();
    say(format!("wrote {count} images to {}", file.display()));
    Ok(())
}

fn run(file: &Path) -> sycl::Result<()> {
    let bundle = BundleFile::read(file)?;
    // SAFETY: whoever names the file trusts it, as they would a program.
    unsafe { bundle.install() };
    for device in sycl::devices()? {
        if let Err(why) = device.check_kernel(saxpy::ID) {
            say(why);
            continue;
        }
        let queue = Queue::new(&device)?;
        let x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
        let mut y = Buffer::from_slice(&queue, &[10.0, 20.0, 30.0])?;
        queue.parallel_for(x.len(), saxpy::bind(2.0, &x, &mut y))?;
        assert_eq!(y.to_vec()?, [12.0, 24.0, 36.0]);
        let origin = queue.kernel_device_info(saxpy::ID)?.origin();
        let (backend, architecture) = (device.backend(), device.architecture());
        let name = device.name();
        say(format!(
            "{backend}: {name} ({architecture}) ran code from {origin:?}"
        ));
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let words = Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy().into_owned()));
    let result = match &words[..] {
        [flag, _] if flag == "--run" => run(arguments[1].as_ref()),
        [file, targets @ ..] if !file.starts_with('-') && !targets.is_empty() => {
            write(arguments[0].as_ref(), targets)
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("aot: {error}");
            ExitCode::FAILURE
        }
    }
}

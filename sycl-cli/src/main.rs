//! The `sycl` command.
//!
//! It uses the runtime as any program would. Results go to standard output, and errors and warnings
//! to standard error, so that a script can read the results. It exits with 1 if anything failed.

mod check;
mod inspect;
mod inventory;
mod list;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use sycl::{Architecture, BundleFile, header};

use crate::inventory::Inventory;

/// Lists this machine's devices, checks that they work, and reads bundles of compiled kernels.
#[derive(Parser)]
#[command(name = "sycl", version)]
enum Command {
    /// Lists the devices, one a line. ONEAPI_DEVICE_SELECTOR narrows the list.
    Ls {
        /// Add each device's limits and aspects, and say why a backend is absent.
        #[arg(short, long)]
        verbose: bool,
        /// Print everything as JSON.
        #[arg(long)]
        json: bool,
    },
    /// Converts handles and runs kernels on every device. Exits with 1 if anything fails.
    Check,
    /// Lists the kernels and images in a bundle file.
    Inspect {
        /// A file that `BundleBuilder` wrote.
        file: PathBuf,
        /// Print only the target that this architecture would get, such as nvidia_gpu_sm_90. Exits
        /// with 1 if there is none.
        #[arg(long = "for", value_name = "ARCH")]
        architecture: Option<Architecture>,
    },
    /// Prints a C++ header with a launcher and a `sycl::KernelInfo` for each kernel in a bundle file.
    Header {
        /// A file that `BundleBuilder` wrote.
        file: PathBuf,
        /// Where the launchers go.
        #[arg(long, default_value = "kernels")]
        namespace: String,
        /// With c, the header has C launchers, whose names start with the namespace.
        #[arg(long, value_enum, ignore_case = true, default_value = "c++")]
        language: Language,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    C,
    #[value(name = "c++", aliases = ["cpp", "cxx"])]
    Cpp,
}

/// Prints the runtime's warnings. Some, such as that of a driver that failed to load, go only to a logger.
struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let _ = writeln!(io::stderr(), "sycl: {}", record.args());
    }

    fn flush(&self) {}
}

fn main() -> ExitCode {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let out = &mut io::stdout();
    let succeeded = match Command::parse() {
        Command::Ls { json: true, .. } => print(Inventory::take(), |found| list::json(out, found)),
        Command::Ls { verbose, .. } => {
            print(Inventory::take(), |found| list::text(out, found, verbose))
        }
        Command::Check => Inventory::take().map_or_else(report, |found| check::run(out, found)),
        Command::Inspect { file, architecture: None } => {
            print(BundleFile::read(file), |bundle| inspect::list(out, &bundle))
        }
        Command::Inspect { file, architecture: Some(architecture) } => {
            let target = BundleFile::read(file).and_then(|it| it.target_for(architecture));
            print(target, |target| writeln!(out, "{target}"))
        }
        Command::Header { file, namespace, language } => {
            let header = BundleFile::read(file).and_then(|bundle| match language {
                Language::C => header::in_c(&header::listed_in(&bundle), &namespace),
                Language::Cpp => header::of_bundle(&bundle, &namespace),
            });
            print(header, |header| out.write_all(header.as_bytes()))
        }
    };
    match succeeded {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            // A reader such as `head` has seen enough, and needs no message.
            if error.kind() != ErrorKind::BrokenPipe {
                let _ = writeln!(io::stderr(), "sycl: cannot write the output: {error}");
            }
            ExitCode::FAILURE
        }
    }
}

/// Writes what was found, or reports why nothing was.
fn print<T>(found: sycl::Result<T>, write: impl FnOnce(T) -> io::Result<()>) -> io::Result<bool> {
    found.map_or_else(report, |found| write(found).map(|()| true))
}

fn report(error: sycl::Error) -> io::Result<bool> {
    writeln!(io::stderr(), "sycl: {error}").map(|()| false)
}

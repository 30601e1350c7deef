//! The `sycl` command.

mod check;
mod inventory;
mod list;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

/// Lists this machine's devices, and checks that they work.
#[derive(Parser)]
#[command(name = "sycl", version)]
enum Command {
    /// Lists the devices, one a line.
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
}

fn main() -> ExitCode {
    let out = &mut io::stdout();
    let succeeded = match Command::parse() {
        Command::Ls { json: true, .. } => list::json(out).map(|()| true),
        Command::Ls { verbose, .. } => list::text(out, verbose).map(|()| true),
        Command::Check => check::run(out),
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

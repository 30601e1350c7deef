//! Chores for the workspace, run as `cargo xtask`.

mod api;
mod bindings;
mod bundle;
mod figures;
mod header;
mod install;
mod promises;
mod tools;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Chores for the sycl workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generates the committed driver bindings from the vendors' headers. Needs libclang.
    Bindings {
        /// Compare with the committed files, and change nothing.
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        headers: bindings::Headers,
    },
    /// Generates the committed C header, sycl/sycl.h.
    Header {
        /// Compare with the committed file, and change nothing.
        #[arg(long)]
        check: bool,
    },
    /// Adds new items to the listings of the public API, and fails if one has gone or changed.
    Api {
        /// Compare with the committed files, and change nothing.
        #[arg(long)]
        check: bool,
    },
    /// Installs libsycl_ffi with its headers, a pkg-config file, a CMake package and the sycl command.
    Install(install::Options),
    /// Packs the tests, examples, benchmark and CLI into dist/, for a host without Rust.
    Bundle,
    /// Writes the tables of docs/performance.md and draws its chart.
    Figures {
        /// What the benchmarks wrote as JSON. Of several runs of a measure the median is kept.
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bindings { check, headers } => bindings::run(check, &headers),
        Task::Header { check } => header::run(check),
        Task::Api { check } => api::run(check),
        Task::Install(options) => install::run(&options),
        Task::Bundle => bundle::run(),
        Task::Figures { files } => figures::run(&files),
    };
    if let Err(error) = result {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

//! Writes the C and C++ headers for the backends of this build into a folder.

use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(folder) =
        std::env::args_os().nth(1).filter(|it| !it.to_string_lossy().starts_with('-'))
    else {
        eprintln!("Usage: sycl-ffi-headers FOLDER");
        return ExitCode::from(2);
    };
    let written = sycl_ffi::write_headers(folder).inspect_err(|error| eprintln!("error: {error}"));
    if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

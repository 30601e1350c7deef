//! Runs a program on the HIP library that forwards to CUDA, as in `stand-in hip PROGRAM ARGUMENTS`.
//! It plays HIP 5, or with `hip6` HIP 6, in which the runtime makes graphs.

use std::env;
use std::process::{Command, ExitCode};

use sycl_tests::stand_in::Installed;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let major =
        match arguments.first().and_then(|name| name.to_str()).map(str::to_lowercase).as_deref() {
            Some("hip") | None => 5,
            Some("hip6") => 6,
            Some(name) => {
                eprintln!(
                    "There is no stand-in {name:?} to run a program on. Choose `hip` or `hip6`."
                );
                return ExitCode::from(2);
            }
        };
    // Programs are linked against HIP 5, so the library has that name in either case.
    let hip = Installed::hip_as(major, "libamdhip64.so.5");
    let (Some(hip), [_, program, arguments @ ..]) = (hip, &arguments[..]) else {
        eprintln!("Usage: stand-in hip|hip6 PROGRAM... Build it after `eval \"$(.ci/testbeds)\"`.");
        return ExitCode::from(2);
    };
    let others = env::var_os("LD_LIBRARY_PATH").filter(|folders| !folders.is_empty());
    let folders = [hip.folder().into()].into_iter().chain(others.iter().flat_map(env::split_paths));
    let folders = env::join_paths(folders).expect("each is a folder from a list of them");
    eprintln!("HIP is a stand-in that forwards to CUDA. This says nothing about AMD's hardware.");
    let mut command = Command::new(program);
    command.args(arguments).env("LD_LIBRARY_PATH", folders).env("SYCL_HIP_LIBRARY", hip.path());
    match command.status() {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        failed => {
            eprintln!("{program:?} failed: {failed:?}");
            ExitCode::FAILURE
        }
    }
}

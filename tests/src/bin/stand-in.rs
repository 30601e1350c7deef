//! Runs a program on the HIP library that forwards to CUDA, as in `stand-in hip PROGRAM ARGUMENTS`.

use std::env;
use std::process::{Command, ExitCode};

use sycl_tests::stand_in::Installed;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (Some(hip), [name, program, arguments @ ..]) = (Installed::hip(5), &arguments[..]) else {
        eprintln!("Usage: stand-in hip PROGRAM... Build it after `eval \"$(.ci/testbeds)\"`.");
        return ExitCode::from(2);
    };
    if !name.eq_ignore_ascii_case("hip") {
        eprintln!("There is no stand-in {name:?} to run a program on. Choose `hip`.");
        return ExitCode::from(2);
    }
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

//! Runs the programs in `ffi/programs`, which check their own results.

use std::path::Path;
use std::process::Command;

use sycl::prelude::*;
use sycl_tests::process::{SELECTOR, finish};
use sycl_tests::stand_in::Installed;

use super::{Workshop, library};
use crate::harness::{Outcome, command, count_in, missing_testbed, need};
use crate::loading::without_drivers;
use crate::runtime::takes_threads;

tests! {
    once:
        cpp_handles_go_out_and_in_on_the_stand_ins,
        cpp_graphs_go_out_and_in_on_the_stand_ins,
        the_library_stays_loaded_for_its_threads,
        two_libraries_share_no_handle_and_no_launcher;
    on_each_device(takes_threads):
        the_c_interface_works,
        the_c_launchers_work,
        cpp_launches_kernels,
        cpp_launches_on_views,
        cpp_handles_go_out_and_in,
        cpp_has_buffers_and_accessors,
        cpp_records_and_replays,
        cpp_statics_end_quietly;
}

macro_rules! source {
    ($file:literal) => {
        include_str!(concat!("../../ffi/programs/", $file))
    };
}

/// Runs a program whose default device is the queue's. It must print no error.
fn run_on(queue: &Queue, program: &Path) {
    let mut command = command(program);
    command.env(SELECTOR, sycl::__listing::label(queue.device()));
    assert_eq!(finish(&mut command).expect_success().stderr, "");
}

fn the_c_interface_works(queue: &Queue) -> Outcome {
    run_on(queue, &Workshop::build("api.c", source!("api.c"), &[])?);
    Ok(())
}

fn the_c_launchers_work(queue: &Queue) -> Outcome {
    run_on(queue, &Workshop::build("launchers.c", source!("launchers.c"), &["-Wpedantic"])?);
    Ok(())
}

fn cpp_launches_kernels(queue: &Queue) -> Outcome {
    run_on(queue, &Workshop::build("kernels.cpp", source!("kernels.cpp"), &[])?);
    Ok(())
}

fn cpp_has_buffers_and_accessors(queue: &Queue) -> Outcome {
    run_on(queue, &Workshop::build("host_code.cpp", source!("host_code.cpp"), &[])?);
    Ok(())
}

fn cpp_launches_on_views(queue: &Queue) -> Outcome {
    run_on(queue, &Workshop::build("views.cpp", source!("views.cpp"), &[])?);
    Ok(())
}

fn build_interop() -> Outcome<std::path::PathBuf> {
    let (probe, link) = ("#include <CL/cl.h>\nint main() {}", ["-l:libOpenCL.so.1"]);
    let has_opencl = Workshop::new()?.compile("probe.c", probe, &link)?.status.success();
    need(has_opencl, "").map_err(|_| missing_testbed("OpenCL's headers and loader"))?;
    Workshop::build("interop.cpp", source!("interop.cpp"), &link)
}

fn cpp_handles_go_out_and_in(queue: &Queue) -> Outcome {
    run_on(queue, &build_interop()?);
    Ok(())
}

fn build_graphs() -> Outcome<std::path::PathBuf> {
    Workshop::build("graphs.cpp", source!("graphs.cpp"), &["-ldl"])
}

fn cpp_records_and_replays(queue: &Queue) -> Outcome {
    run_on(queue, &build_graphs()?);
    Ok(())
}

fn cpp_graphs_go_out_and_in_on_the_stand_ins() -> Outcome {
    run_on_the_stand_ins(&build_graphs()?, &["stand-in"])
}

fn cpp_handles_go_out_and_in_on_the_stand_ins() -> Outcome {
    run_on_the_stand_ins(&build_interop()?, &[])
}

/// Runs a program on the second device of the stand-ins for CUDA and for HIP.
fn run_on_the_stand_ins(program: &Path, arguments: &[&str]) -> Outcome {
    let (cuda, hip) = (Installed::cuda(), crate::stand_in::hip::library(6, "")?);
    let on_cuda = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY", "STAND_IN_CUDA", "STAND_IN_NVRTC"];
    for backend in ["cuda:1", "hip:1"] {
        let mut command = Command::new(program);
        without_drivers(command.args(arguments)).envs(on_cuda.map(|name| (name, cuda.path())));
        finish(command.env("SYCL_HIP_LIBRARY", hip.path()).env(SELECTOR, backend)).expect_success();
    }
    Ok(())
}

/// `SYCL_TEST_EXITS` says how often.
fn cpp_statics_end_quietly(queue: &Queue) -> Outcome {
    let is_real = std::env::var_os(crate::stand_in::level_zero::DRIVER).is_none();
    crate::harness::need(
        is_real,
        "a real driver: the stand-in's OpenCL runtime ends under it at exit",
    )?;
    let shared =
        Workshop::build("library.cpp", source!("statics.cpp"), &["-DLIBRARY", "-shared", "-fPIC"])?;
    let program =
        Workshop::build("statics.cpp", source!("statics.cpp"), &[&shared.to_string_lossy()])?;
    let often = if queue.device().has(Aspect::Native) { 100 } else { 3 };
    (0..count_in("SYCL_TEST_EXITS", often)).for_each(|_| run_on(queue, &program));
    Ok(())
}

fn the_library_stays_loaded_for_its_threads() -> Outcome {
    let workshop = Workshop::new()?;
    workshop.compile("unload.c", source!("unload.c"), &["-ldl", "-o", "unload"])?.expect_success();
    finish(without_drivers(Command::new(workshop.path("unload")).arg(library()?))).expect_success();
    Ok(())
}

fn two_libraries_share_no_handle_and_no_launcher() -> Outcome {
    let workshop = Workshop::new()?;
    std::fs::copy(library()?, workshop.path("copy.so"))?;
    workshop.compile("two.c", source!("two_copies.c"), &["-ldl", "-o", "two"])?.expect_success();
    let mut two = Command::new(workshop.path("two"));
    finish(without_drivers(two.args([library()?, workshop.path("copy.so")]))).expect_success();

    let source = "#include <kernels.hpp>\nvoid plug_in(sycl::queue &q) { kernels::greet(q, 1); }";
    let plug_in = Workshop::build("plug_in.cpp", source, &["-shared", "-fPIC"])?;
    let exported = finish(Command::new("nm").args(["-DC", "--defined-only"]).arg(plug_in)).stdout;
    assert!(exported.contains("plug_in(") && !exported.contains("kernels::"), "{exported}");
    Ok(())
}

//! What the headers let a compiler accept, and what they make it refuse.

use std::fs;

use sycl::prelude::*;
use sycl::{BundleBuilder, Target};
use sycl_ffi_tests::EXPORTS;

use super::Workshop;
use crate::harness::{Outcome, expect_error, testbed};

tests! {
    once:
        each_backends_header_compiles_alone_and_beside_the_vendors,
        the_c_header_is_c99_and_cpp11_and_sycl_hpp_includes_no_vendors,
        a_wrong_argument_does_not_compile,
        the_headers_of_two_lists_go_together,
        writing_the_headers_again_leaves_them_alone;
}

fn check(
    workshop: &Workshop,
    source: &str,
    options: &[&str],
) -> Outcome<sycl_tests::process::Finished> {
    workshop.compile(
        "check.cpp",
        source,
        &[&["-fsyntax-only", "-Wpedantic", "-Wshadow"], options].concat(),
    )
}

fn each_backends_header_compiles_alone_and_beside_the_vendors() -> Outcome {
    let workshop = Workshop::new()?;
    let folders = [
        testbed("SYCL_CUDA_INCLUDE")?,
        testbed("SYCL_HIP_INCLUDE")?,
        testbed("SYCL_LEVEL_ZERO_INCLUDE")?,
    ];
    let folders = folders.map(|folder| format!("-idirafter{}", folder.display()));
    let options = [
        &*folders[0],
        &folders[1],
        &folders[2],
        "-D__HIP_PLATFORM_AMD__",
        "-DCL_TARGET_OPENCL_VERSION=300",
    ];
    for (ours, theirs, backend, types) in [
        (
            "ext/oneapi/backend/cuda",
            "cuda.h",
            "ext_oneapi_cuda",
            "CUdevice CUstream CUevent CUfunction CUdeviceptr",
        ),
        (
            "ext/oneapi/backend/hip",
            "hip/hip_runtime_api.h",
            "ext_oneapi_hip",
            "hipDevice_t hipStream_t hipEvent_t hipFunction_t hipDeviceptr_t",
        ),
        (
            "ext/oneapi/backend/level_zero",
            "level_zero/ze_api.h",
            "ext_oneapi_level_zero",
            "ze_device_handle_t std::variant<ze_command_queue_handle_t,ze_command_list_handle_t> ze_event_handle_t ze_kernel_handle_t void*",
        ),
        (
            "backend/opencl",
            "CL/cl.h",
            "opencl",
            "cl_device_id cl_command_queue std::vector<cl_event> cl_kernel cl_mem",
        ),
    ] {
        let (ours, theirs) =
            (format!("#include <sycl/{ours}.hpp>\n"), format!("#include <{theirs}>\n"));
        let classes = ["device", "queue", "event", "kernel", "ext::rust::memory"];
        let same = String::from_iter(classes.into_iter().zip(types.split(' ')).map(|(class, native)| {
            format!("static_assert(std::is_same_v<sycl::backend_return_t<sycl::backend::{backend}, sycl::{class}>, {native}>);\n")
        }));
        check(&workshop, &ours, &[])?.expect_success();
        check(&workshop, &format!("{ours}{theirs}{same}"), &options)?.expect_success();
        check(&workshop, &format!("{theirs}{ours}{same}"), &options)?.expect_success();
    }
    Ok(())
}

fn the_c_header_is_c99_and_cpp11_and_sycl_hpp_includes_no_vendors() -> Outcome {
    let (workshop, source) = (Workshop::new()?, "#include <sycl/sycl.h>\n");
    workshop
        .compile("check.c", source, &["-fsyntax-only", "-std=c99", "-Wpedantic"])?
        .expect_success();
    check(&workshop, source, &["-std=c++11"])?.expect_success();
    let included = check(&workshop, "#include <sycl/sycl.hpp>\n", &["-H", "-std=c++20"])?
        .expect_success()
        .stderr;
    assert!(included.contains("queue.hpp"), "{included}");
    for vendor in ["/cuda.h\n", "/hip/", "/CL/", "/ze_api"] {
        assert!(!included.contains(vendor), "{included}");
    }
    Ok(())
}

fn a_wrong_argument_does_not_compile() -> Outcome {
    let workshop = Workshop::new()?;
    let program = |calls: &[&str]| {
        let parameters = "sycl::queue &q, int n, float *x, const float *c, double *d, kernels::Point p, sycl::ext::rust::buffer<unsigned> &b";
        let functions = calls
            .iter()
            .enumerate()
            .map(|(it, call)| format!("void f{it}({parameters}) {{ {call}; }}\n"));
        format!("#include <kernels.hpp>\n{}", String::from_iter(functions))
    };
    let right = program(&[
        "kernels::saxpy(q, n, 2, {c, n}, {x, n})",
        "kernels::ask(q, n, b); void saxpy_kernel(); saxpy_kernel()",
        "kernels::reverse_groups(q, {4, 2}, b, sycl::ext::rust::local<unsigned>(2))",
    ]);
    check(&workshop, &right, &["-Wno-unused"])?.expect_success();
    let wrong = [
        "kernels::saxpy(q, 4, 2, {c, 4})",
        "kernels::saxpy(q, 4, 2, {x, 4}, {c, 4})",
        "kernels::saxpy(q, 4, 2, {d, 4}, {x, 4})",
        "kernels::saxpy(q, 4, p, {c, 4}, {x, 4})",
        "kernels::saxpy(q, 4, 2, c, x)",
        "kernels::saxpy(q, 2.5F, n, {c, 4}, {x, 4})",
        "kernels::offset(q, 4, 2.5F, b)",
        "kernels::saxpy(q, 4, 2, b, {x, 4})",
        "sycl::ext::rust::buffer<kernels::Point>(q, {7})",
        "sycl::ext::rust::buffer<float>(q, 2.5F)",
        "kernels::reverse_groups(q, 4, b, sycl::ext::rust::local<unsigned>(2))",
        "kernels::reverse_groups(q, {4, 2}, std::as_const(b), sycl::ext::rust::local<unsigned>(2))",
    ];
    let errors = check(&workshop, &program(&wrong), &["-Wno-unused"])?.stderr;
    for (line, call) in (2..).zip(wrong) {
        let is_its_error =
            |text: &str| text.starts_with(&format!("check.cpp:{line}:")) && text.contains("error");
        assert!(errors.lines().any(is_its_error), "{call} compiles: {errors}");
    }
    let lambda = check(
        &workshop,
        &program(&["q.parallel_for(sycl::range{4}, [=](auto i) { x[i] = 0; })"]),
        &[],
    )?;
    assert!(lambda.stderr.contains("C++ lambdas are not device kernels"), "{lambda:?}");
    Ok(())
}

#[kernel]
fn saxpy(x: &mut u8) {
    *x = 0;
}

#[kernel]
fn empty(_nothing: [u8; 0]) {}

fn the_headers_of_two_lists_go_together() -> Outcome {
    let (workshop, builder) = (Workshop::new()?, BundleBuilder::new().target(Target::SPIR64));
    let (same, other) = (
        builder.clone().kernels(EXPORTS.kernels()).build()?,
        builder.kernels([saxpy::ID, empty::ID]).build()?,
    );
    fs::write(workshop.path("same.hpp"), sycl::header::of_bundle(&same, " from :: file ")?)?;
    fs::write(workshop.path("other.hpp"), sycl::header::of_bundle(&other, "kernels")?)?;
    let source = "#include <kernels.hpp>\n#include <same.hpp>\n#include <other.hpp>\n#include <same.hpp>
        void f(sycl::queue &q, float *x, unsigned char *y) {
          kernels::saxpy(q, 1, 2, {x, 1}, {x + 1, 1}), from::file::saxpy(q, 1, 2, {x, 1}, {x + 1, 1});
          kernels::saxpy(q, 1, {y, 1});
        }";
    check(&workshop, source, &[])?.expect_success();
    for namespace in ["", "a {} int b", "class", "a::::b"] {
        expect_error(EXPORTS.header(namespace), Errc::Invalid, &["no C++ namespace"]);
    }
    Ok(())
}

fn writing_the_headers_again_leaves_them_alone() -> Outcome {
    let workshop = Workshop::new()?;
    let changed = |name| fs::metadata(workshop.path(name))?.modified();
    let before = changed("kernels.hpp")?;
    fs::write(workshop.path("sycl/sycl.h"), "stale")?;
    EXPORTS.write_headers(workshop.path(""))?;
    assert_eq!(changed("kernels.hpp")?, before);
    assert!(fs::read_to_string(workshop.path("sycl/sycl.h"))?.contains("sycl_version"));
    expect_error(
        EXPORTS.write_headers(workshop.path("kernels.hpp")),
        Errc::Invalid,
        &["cannot write", "kernels.hpp"],
    );
    Ok(())
}

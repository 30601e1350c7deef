//! The code around the bodies, and what the vendors' compilers make of it.

use std::path::PathBuf;

use sycl::ext::oneapi::backend::{cuda, hip};
use sycl::prelude::*;
use sycl::{BundleBuilder, BundleFile, Device, Errc, Group, KernelBundle, KernelId, KernelSource};
use sycl_abi::target::{Dialect, TargetInfo};

use super::running::KERNELS;
use super::{in_c, language_of};
use crate::compilers::{CUDA_MAJOR, need_nvrtc};
use crate::harness::{Outcome, expect_error, in_child, missing_testbed, need, testbed};
use crate::images::compiled;
use crate::loading::without_drivers;

tests! {
    once:
        the_code_has_the_applications_headers_in_it,
        only_a_pure_call_is_dropped_or_uniform,
        nvrtc_compiles_the_bodies,
        nvrtc_finds_the_toolkits_headers,
        hiprtc_5_compiles_the_bodies,
        hiprtc_6_compiles_the_bodies;
    on_each_device:
        the_manuals_bodies_run;
    on_each_device(|device: &Device| language_of(device) != "rust"):
        an_error_names_the_function_and_the_line;
    on_each_device(|device: &Device| language_of(device) == "cuda"):
        a_body_and_a_bundle_use_cub;
}

fn code(kernel: KernelId, dialect: Dialect) -> String {
    String::from_utf8(compiled(kernel, TargetInfo::new(dialect)).code).unwrap()
}

/// The cache's keys and the images' fingerprints are hashes of this code, and a deployed program has nothing else.
fn the_code_has_the_applications_headers_in_it() -> Outcome {
    for dialect in [Dialect::Cuda, Dialect::Hip, Dialect::OpenClC] {
        let code = code(KERNELS[0], dialect);
        let mut includes = code.lines().filter(|line| line.starts_with("#include"));
        assert!(includes.all(|line| line.starts_with("#include <c")), "{code}");
        assert!(code.contains("#define APP_SCALE 7919u"), "{code}");
    }
    Ok(())
}

in_c! {
    [pure] "return x;" fn pure(x: u32) -> u32 { x }
    [] "return x;" fn impure(x: u32) -> u32 { x }
}

#[kernel]
fn ignore(x: &mut u32) {
    pure(*x);
    impure(*x);
}

#[kernel]
fn map(x: &mut u32) {
    *x = pure(*x);
}

#[kernel]
fn wait_if<const IS_PURE: bool>(item: NdItem<1>, x: u32) {
    if (if IS_PURE { pure(x) } else { impure(x) }) == 0 {
        item.barrier();
    }
}

fn only_a_pure_call_is_dropped_or_uniform() -> Outcome {
    let cuda = |kernel| compiled(kernel, TargetInfo::new(Dialect::Cuda));
    assert_eq!(Vec::from_iter(cuda(ignore::ID).foreign.iter().map(|it| it.name)), ["impure"]);
    assert!(cuda(map::ID).plan.coarsening_factor > 1);
    // A barrier that only some work-items may reach needs a check, which can fault.
    let checks = |kernel| code(kernel, Dialect::Hip).contains("_fault_codes[");
    assert_eq!([wait_if::<true>::ID, wait_if::<false>::ID].map(checks), [false, true]);
    Ok(())
}

in_c! {
    []
    "float twice = 2 * x;
     return twice + undeclared;"
    fn broken(x: f32) -> f32 {
        x
    }
}

#[kernel]
fn call_broken(x: &mut f32) {
    *x = broken(*x);
}

#[device(unsafe(cuda = "if (x > 0) return x;", hip = "if (x > 0) return x;"))]
fn unfinished(x: f32) -> f32 {
    x
}

#[kernel]
fn call_unfinished(x: &mut f32) {
    *x = unfinished(*x);
}

#[track_caller]
fn expect_the_broken_line<T: std::fmt::Debug>(result: sycl::Result<T>) {
    let error = result.expect_err("the body is wrong");
    // NVRTC puts a line's number in brackets.
    let (text, line) = (error.to_string().replace(".rs(", ".rs:"), place_of!("return twice +"));
    let has_all = ["`broken`", "undeclared", &line].iter().all(|it| text.contains(it));
    assert!(has_all && error.code() == Errc::Build, "{line} in {error}");
}

fn an_error_names_the_function_and_the_line(queue: &Queue) -> Outcome {
    need(queue.device().platform().name() != "Oclgrind", "a compiler whose log follows `#line`")?;
    expect_the_broken_line(
        queue.parallel_for(1, call_broken::bind(&mut Buffer::filled(queue, 1, 0.0)?)),
    );
    Ok(())
}

#[device(unsafe(
    cuda = r#"unsigned reversed;
              asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(bits));
              return reversed;"#,
    hip = "return __brev(bits);",
    pure,
))]
fn reverse(bits: u32) -> u32 {
    bits.reverse_bits()
}

#[device(unsafe(
    cuda = "float sine; sincospif(turns * 2, &sine, cosine); return {sine, sine < 0};",
    opencl = "*cosine = cospi(turns * 2); return (sycl_result){sinpi(turns * 2), sinpi(turns * 2) < 0};",
))]
fn rotate(turns: f32, cosine: &mut f32) -> (f32, bool) {
    let sine;
    (sine, *cosine) = (turns * std::f32::consts::TAU).sin_cos();
    (sine, sine < 0.0)
}

#[kernel]
fn as_in_the_manual(bits: &mut u32, cosine: &mut f32) {
    *bits = reverse(*bits) + u32::from(rotate(0.5 + *cosine, cosine).1);
}

fn the_manuals_bodies_run(queue: &Queue) -> Outcome {
    let (mut bits, mut cosine) = (Buffer::filled(queue, 1, 6)?, Buffer::filled(queue, 1, 0.25)?);
    queue.parallel_for(1, as_in_the_manual::bind(&mut bits, &mut cosine))?;
    assert_eq!(bits.to_vec()?, [0x6000_0001]);
    assert!(cosine.to_vec()?[0].abs() < 1e-6);
    Ok(())
}

fn build(kernels: &[KernelId], target: &str) -> sycl::Result<BundleFile> {
    BundleBuilder::new().kernels(kernels.iter().copied()).target(target.parse().unwrap()).build()
}

fn builds_ahead_of_time(target: &str) -> Outcome {
    expect_the_broken_line(build(&[call_broken::ID], target));
    expect_error(build(&[call_unfinished::ID], target), Errc::Build, &["`unfinished`", "non-void"]);
    let kernels = [&KERNELS[..], &[as_in_the_manual::ID]].concat();
    assert!(build(&kernels, target)?.images().count() >= kernels.len());
    Ok(())
}

fn nvrtc_compiles_the_bodies() -> Outcome {
    need_nvrtc().and_then(|()| builds_ahead_of_time("nvidia_gpu_sm_90"))
}

/// In a child, since a process has one HIP.
fn hiprtc_compiles_the_bodies(library: PathBuf) -> Outcome {
    let body = || {
        let source =
            c"#include <hip/hip_runtime.h>\n#include <hip/hip_fp16.h>\n#include <stdint.h>\n\
                       __global__ void k(__half *x, int64_t *y) { *y = __half2int_rn(*x); }";
        hip::compile(&"it", source, &[], "gfx90a")?;
        builds_ahead_of_time("amd_gpu_gfx90a")
    };
    in_child(|child| without_drivers(child).env("SYCL_HIP_LIBRARY", library), body).map(drop)
}

fn hiprtc_5_compiles_the_bodies() -> Outcome {
    hiprtc_compiles_the_bodies(testbed("SYCL_TEST_HIP5")?)
}

fn hiprtc_6_compiles_the_bodies() -> Outcome {
    hiprtc_compiles_the_bodies(testbed("SYCL_TEST_HIP6")?)
}

const WITH_HEADERS: &str = r#"
#include <cooperative_groups.h>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/std/array>
#include <cuda_fp16.h>
#include <limits>
extern "C" __global__ void total(int *out) {
  __shared__ cub::WarpReduce<int>::TempStorage storage;
  const cuda::std::array<int, 1> own = {__half2int_rn(cooperative_groups::this_thread_block().thread_rank())};
  const int sum = cub::WarpReduce<int>(storage).Sum(own[0]);
  if (threadIdx.x == 0) *out = sum + std::numeric_limits<signed char>::max();
}"#;

#[device(unsafe(
    preamble = "#include <cub/block/block_reduce.cuh>",
    cuda = "using Reduce = cub::BlockReduce<int, 64>;
            __shared__ Reduce::TempStorage storage;
            return Reduce(storage).Sum(x);",
))]
fn sum_for_the_first(group: Group, x: i32) -> i32 {
    group.reduce(x, Plus)
}

#[kernel(reqd_work_group_size(64))]
fn sum_twice(item: NdItem<1>, x: &mut i32) {
    *x = sum_for_the_first(item.group(), *x) + sum_for_the_first(item.group(), 1);
}

/// NVRTC's wheel is often installed without CUB's.
fn need_cub() -> Outcome {
    need_nvrtc()?;
    let folders = cuda::include_folders(90, CUDA_MAJOR);
    folders
        .iter()
        .any(|it| it.join("cub").is_dir())
        .then_some(())
        .ok_or_else(|| missing_testbed("CUB"))
}

fn nvrtc_finds_the_toolkits_headers() -> Outcome {
    need_cub()?;
    cuda::compile(&"it", &std::ffi::CString::new(WITH_HEADERS)?, &[], 90, CUDA_MAJOR)?;
    assert!(build(&[sum_twice::ID], "nvidia_gpu_sm_90")?.images().count() > 0);
    Ok(())
}

fn a_body_and_a_bundle_use_cub(queue: &Queue) -> Outcome {
    need_cub()?;
    let mut x = Buffer::from_slice(queue, &Vec::from_iter(0..64))?;
    queue.parallel_for(NdRange::new(64, 64), sum_twice::bind(&mut x))?;
    assert_eq!(x.to_vec()?[0], 63 * 32 + 64);
    // SAFETY: the source has only a kernel, which takes a pointer to one `int`.
    unsafe {
        let total =
            KernelBundle::from_source(queue, &KernelSource::cuda(WITH_HEADERS))?.kernel("total")?;
        queue.launch(NdRange::new(32, 32), total.bind().memory(&mut x))?;
    }
    assert_eq!(x.to_vec()?[0], 31 * 16 + 127);
    Ok(())
}

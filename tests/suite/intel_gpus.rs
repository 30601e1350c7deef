//! Intel's real Level Zero driver, playing GPUs that are not there. It reports their properties, checks
//! each call, compiles kernels and encodes commands. Nothing runs, so no result can be checked.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sycl::KernelBundle;
use sycl::prelude::*;

use crate::compilers::{DUMP, FLOAT64, SUB_GROUP_DISPATCH, dump, for_each, is_sampled, needs};
use crate::harness::{Outcome, command, in_child_of, is_child, need};
use crate::kernels::increment;
use crate::loading::without_drivers;
use crate::parallel::placements::tally;
use crate::stand_in::first_queue;
use crate::stand_in::workload::{Setting, workload};

tests! {
    once:
        the_driver_accepts_the_workload_for_each_gpu,
        the_driver_accepts_the_kernels_for_each_gpu;
}

/// Each GPU's name for the driver, its slices, sub-slices and execution units, and its architecture.
const GPUS: [(&str, &str, &str); 4] = [
    ("tgllp", "1x6x16", "intel_gpu_tgllp"),
    ("dg2", "8x4x16", "intel_gpu_acm_g10"),
    ("pvc", "8x4x8", "intel_gpu_pvc"),
    ("bmg", "5x4x8", "intel_gpu_bmg_g21"),
];

const GPU: &str = "ProductFamilyOverride";

/// Receiver 5 discards the commands. Any other would look for a simulator to connect to.
const WITHOUT_HARDWARE: [(&str, &str); 7] = [
    ("NEOReadDebugKeys", "1"),
    ("SetCommandStreamReceiver", "5"),
    ("UseAubStream", "0"),
    ("UseExternalAllocatorForSshAndDsh", "0"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("ZE_ENABLE_VALIDATION_LAYER", "1"),
    ("ZE_ENABLE_PARAMETER_VALIDATION", "1"),
];

/// The folder of the driver and of the C library that it needs. Debian's unstable suite has them, and
/// that moves, so they are never required.
fn libraries() -> Outcome<PathBuf> {
    let root = PathBuf::from(env::var_os("SYCL_TEST_INTEL_GPU_DRIVER").unwrap_or_default());
    let what = "Intel's GPU driver, which .ci/testbeds unpacks if Debian's unstable suite has it";
    need(root.join(".installed").exists(), what)?;
    Ok(root.join("usr/lib/x86_64-linux-gnu"))
}

fn on_each_gpu(variables: &[(&str, &Path)], body: fn(&Queue) -> Outcome) -> Outcome {
    let libraries = libraries()?;
    for (gpu, shape, _) in GPUS {
        let mut suite = command(libraries.join("ld-linux-x86-64.so.2"));
        suite.arg("--library-path").arg(&libraries).arg(env::current_exe()?);
        without_drivers(&mut suite)
            .env("SYCL_LEVEL_ZERO_LIBRARY", libraries.join("libze_loader.so.1"))
            .env("ZE_ENABLE_ALT_DRIVERS", libraries.join("libze_intel_gpu.so.1"))
            .envs(WITHOUT_HARDWARE)
            .envs([(GPU, gpu), ("HardwareInfoOverride", shape)]);
        let body = || {
            let (queue, gpu) = (first_queue()?, env::var(GPU)?);
            let (.., architecture) = GPUS.into_iter().find(|it| it.0 == gpu).unwrap();
            assert_eq!(queue.device().architecture().to_string(), architecture);
            body(&queue)
        };
        in_child_of(suite, |child| child.envs(variables.iter().copied()), body)?;
    }
    Ok(())
}

fn the_driver_accepts_the_workload_for_each_gpu() -> Outcome {
    on_each_gpu(&[], |queue| {
        let setting = Setting::new(queue.device())?;
        assert_eq!(workload(&setting)?.len(), setting.expected(true).len());

        // These take a copy engine, and a copy in the device's memory, on a GPU that needs either.
        let mut pinned = Buffer::zeroed_in(queue, 1 << 16, Placement::Host)?;
        let mut numbers = Buffer::zeroed(queue, 1 << 16)?;
        queue.copy(&pinned, &mut numbers)?;
        queue.parallel_for(1 << 16, increment::bind(&mut numbers))?;
        queue.copy(&numbers, &mut pinned)?;
        queue.parallel_for(1, tally::bind(&mut pinned))?;
        Ok(queue.wait()?)
    })
}

/// The size that the end of a dumped file's name tells, of a kernel that requires one.
fn required_sub_group_size(module: &Path) -> Option<usize> {
    module.file_stem()?.to_str()?.rsplit('-').next()?.parse().ok()
}

fn the_driver_accepts_the_kernels_for_each_gpu() -> Outcome {
    libraries()?;
    let folder = if is_child() { Path::new("") } else { dump() };
    on_each_gpu(&[(DUMP, folder)], |queue| {
        let (device, gpu) = (queue.device(), env::var(GPU)?);
        for_each(Path::new(&env::var(DUMP)?), "spv", |path| {
            // The runtime refuses a kernel that needs what the GPU lacks.
            let has_size = |size| device.sub_group_sizes().contains(&size);
            let is_refused = needs(path, FLOAT64)? && !device.has(Aspect::Fp64)
                || needs(path, SUB_GROUP_DISPATCH)?
                    && !required_sub_group_size(path).is_some_and(has_size);
            if is_refused || !is_sampled(path, &gpu) {
                return Ok(());
            }
            // If the compiler crashes, this is the last that the test prints.
            eprintln!("{gpu}: {}", path.display());
            let module = fs::read(path)?;
            // SAFETY: the module is as our compiler wrote it.
            let bundle = unsafe { KernelBundle::from_binary(queue, &module)? };
            Ok(bundle.kernel(&entry_point(&module)).map(drop)?)
        })
    })
}

/// The name in a SPIR-V module's first `OpEntryPoint`.
fn entry_point(module: &[u8]) -> String {
    const HEADER_BYTES: usize = 20;
    const OP_ENTRY_POINT: u16 = 15;
    let mut rest = &module[HEADER_BYTES..];
    while u16::from_le_bytes([rest[0], rest[1]]) != OP_ENTRY_POINT {
        rest = &rest[4 * usize::from(u16::from_le_bytes([rest[2], rest[3]]))..];
    }
    CStr::from_bytes_until_nul(&rest[12..]).unwrap().to_string_lossy().into_owned()
}

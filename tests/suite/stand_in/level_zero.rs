//! The Level Zero backend, through Intel's loader, on a driver that forwards to OpenCL.

use std::path::PathBuf;
use std::process::Command;
use std::ptr::null_mut;

use sycl::ext::oneapi::backend::level_zero::sys::ze::*;
use sycl::ext::oneapi::backend::level_zero::{self, LevelZero};
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};

use crate::bundles::{sources, step_of};
use crate::harness::{Outcome, expect_error, in_child, missing_testbed, testbed};
use crate::interop::foreign::{Foreign, fetch, ok};
use crate::interop::raw_level_zero::{RawLevelZero, call, loader, typed};
use crate::kernels::{increment, warm_up};
use crate::loading::without_drivers;

tests! {
    once:
        all_that_is_created_or_transferred_is_destroyed,
        importing_a_context_works_as_the_first_call,
        the_versioned_loader_alone_is_found,
        a_failed_build_or_allocation_names_the_cause,
        a_long_run_on_two_queues_keeps_few_objects;
}

/// The variable that names the stand-in.
pub const DRIVER: &str = "ZE_ENABLE_ALT_DRIVERS";

pub struct StandIn {
    driver: Installed,
    loader: PathBuf,
    opencl: PathBuf,
}

impl StandIn {
    pub fn install() -> Outcome<Self> {
        let missing = || missing_testbed("Level Zero's headers at build time");
        Ok(Self {
            driver: Installed::level_zero().ok_or_else(missing)?,
            loader: testbed("SYCL_TEST_LEVEL_ZERO_LOADER")?,
            opencl: testbed("SYCL_TEST_INTEL_OPENCL")?,
        })
    }

    /// Makes it the only driver, with the loader's validation on.
    pub fn prepare<'a>(&self, child: &'a mut Command) -> &'a mut Command {
        let checks = [
            "ZE_ENABLE_VALIDATION_LAYER",
            "ZE_ENABLE_PARAMETER_VALIDATION",
            "ZEL_ENABLE_BASIC_LEAK_CHECKER",
        ];
        without_drivers(child)
            .env("SYCL_LEVEL_ZERO_LIBRARY", &self.loader)
            .env(DRIVER, self.driver.path())
            .env("OCL_ICD_VENDORS", &self.opencl)
            .envs(checks.map(|variable| (variable, "1")))
    }
}

/// Returns the table of the loader's leak checker, which must be all that was printed.
pub fn leak_table(stderr: &str) -> &str {
    assert!(!stderr.contains("violation") && !stderr.contains("sycl:"), "{stderr}");
    assert!(stderr.contains("zeContextCreate"), "the leak checker did not run: {stderr}");
    stderr
}

fn run(body: impl FnOnce(&Books) -> Outcome) -> Outcome<String> {
    let stand_in = StandIn::install()?;
    let finished = in_child(|child| stand_in.prepare(child), || body(&Books::open(DRIVER)))?;
    Ok(leak_table(&finished.stderr).into())
}

/// Runs `body` in a child, on a device that has no `f64` and no 64-bit atomics, and whose driver
/// refuses a module with either.
pub fn on_a_device_without_wide_numbers(body: impl FnOnce(&Queue) -> Outcome) -> Outcome {
    let stand_in = StandIn::install()?;
    let body = || {
        let device = level_zero::platforms()?[0].devices()[0].clone();
        assert!(!device.has(Aspect::Fp64) && !device.has(Aspect::Atomic64));
        body(&Queue::new(&device)?)
    };
    in_child(|child| stand_in.prepare(child).env("STAND_IN_ZE_NARROW", "1"), body).map(drop)
}

/// The first device, and a context that the runtime knows nothing of, with no call into the
/// runtime.
fn foreign_context() -> (ze_device_handle_t, ze_context_handle_t) {
    let (mut driver, mut device) = (null_mut(), null_mut());
    call!(zeInit(0));
    call!(zeDriverGet(&mut 1, &raw mut driver));
    call!(zeDeviceGet(driver, &mut 1, &raw mut device));
    let description = typed!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    (device, fetch(|context| call!(zeContextCreate(driver, description, context))) as _)
}

fn transferred_context() -> sycl::Result<Queue> {
    let (device, handle) = foreign_context();
    let device = level_zero::make_device(device)?;
    // SAFETY: the context is new, and is given up.
    let context = unsafe {
        level_zero::make_context(handle, &[device.clone(), device.clone()], Ownership::Transfer)?
    };
    assert_eq!((context.get_native::<LevelZero>()?, context.devices().len()), (handle, 1));
    Queue::with_context(&context, &device)
}

fn all_that_is_created_or_transferred_is_destroyed() -> Outcome {
    let table = run(|books| {
        let queue = transferred_context()?;
        let foreign = RawLevelZero::new(&queue);
        let bundle =
            foreign.make_bundle(foreign.load_module(&sources::spirv()?), Ownership::Transfer)?;
        let module = bundle.get_native::<LevelZero>()?;
        let name = c"advance".as_ptr();
        let description =
            typed!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name);
        let kernel = fetch(|kernel| call!(zeKernelCreate(module, description, kernel)));
        let kernel = foreign.make_kernel(kernel, &bundle, Ownership::Transfer)?;
        for immediate in [true, false] {
            let native = foreign.create_queue_of(foreign.ordinal(true).unwrap(), immediate);
            let imported = foreign.make_queue(native, Ownership::Transfer)?;
            warm_up(&imported)?;
            assert_eq!(step_of(&imported, &kernel)?, 1);
            let mut buffer =
                foreign.make_buffer(foreign.allocate(4), 4, &imported, Ownership::Transfer)?;
            queue.fill(&mut buffer, 1)?;
            imported.parallel_for(4, increment::bind(&mut buffer))?;
        }
        assert!(books.objects() > 0);
        drop((queue, foreign, bundle, kernel));
        assert_eq!(books.objects(), 0);
        Ok(())
    })?;
    assert!(!table.contains("LEAK"), "{table}");
    Ok(())
}

fn importing_a_context_works_as_the_first_call() -> Outcome {
    let table = run(|_| {
        let numbers = Buffer::filled(&transferred_context()?, 2, 3_u32)?;
        assert_eq!(numbers.to_vec()?, [3, 3]);
        // This one shows that the checker sees a leak.
        foreign_context();
        Ok(())
    })?;
    assert_eq!(table.matches("LEAK").count(), 1, "{table}");
    Ok(())
}

fn the_versioned_loader_alone_is_found() -> Outcome {
    let (stand_in, prefix) = (StandIn::install()?, tempfile::TempDir::new()?);
    let folder = prefix.path().join("lib");
    std::fs::create_dir(&folder)?;
    std::fs::copy(&stand_in.loader, folder.join("libze_loader.so.1"))?;
    let finished = in_child(
        |child| {
            let child = stand_in.prepare(child).env_remove("ZE_ENABLE_VALIDATION_LAYER");
            child.env_remove("SYCL_LEVEL_ZERO_LIBRARY").env("CONDA_PREFIX", prefix.path())
        },
        || {
            assert_eq!(sycl::default_device()?.name(), "Level Zero stand-in");
            Ok(())
        },
    );
    finished.map(drop)
}

fn a_failed_build_or_allocation_names_the_cause() -> Outcome {
    let ran = run(|books| {
        let queue = transferred_context()?;
        books.fail("zeMemAllocDevice", 0, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        let words = ["allocate 4096 bytes", "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY", "Drop buffers"];
        expect_error(Buffer::<f32>::zeroed(&queue, 1024), Errc::MemoryAllocation, &words);

        let unlinked = "int defined_elsewhere(void); __kernel void k(__global int *x) { *x = \
                        defined_elsewhere(); }";
        let spirv = sources::to_spirv(unlinked)?;
        // SAFETY: the module is a compiler's.
        let loaded = unsafe { sycl::KernelBundle::from_binary(&queue, &spirv) };
        let words = ["the SPIR-V module", "MODULE_BUILD_FAILURE", "log", "defined_elsewhere"];
        expect_error(loaded, Errc::Build, &words);
        Ok(())
    });
    ran.map(drop)
}

fn a_long_run_on_two_queues_keeps_few_objects() -> Outcome {
    let ran = run(|books| {
        let first = transferred_context()?;
        let second = Queue::with_context(first.context(), first.device())?;
        let (mut numbers, mut recent) =
            (Buffer::zeroed(&first, 1)?, [first.marker()?, first.marker()?]);
        for round in 0..2000 {
            first.parallel_for(1, increment::bind(&mut numbers))?;
            let event = second.parallel_for(1, increment::bind(&mut numbers))?;
            if round % 20 == 0 {
                recent.rotate_left(1);
                let older = std::mem::replace(&mut recent[1], event);
                // A native wait, so that only submitting can have released anything.
                call!(zeEventHostSynchronize(older.get_native::<LevelZero>()?, u64::MAX));
            }
        }
        assert!(books.objects() < 1000, "{} objects", books.objects());
        assert_eq!(numbers.to_vec()?, [4000]);
        Ok(())
    });
    ran.map(drop)
}

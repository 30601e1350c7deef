//! The HIP backend, on a library that forwards to the CUDA stand-in.

use std::process::Command;

use sycl::ext::oneapi::backend::hip::{self, Hip};
use sycl::prelude::*;
use sycl_tests::stand_in::{Books, Installed};

use super::{first_queue, keeping_books, ownership};
use crate::bundles::sources;
use crate::harness::{Outcome, expect_error, missing_testbed, run_on};
use crate::interop::foreign::{beside, fetch, ok};
use crate::interop::raw_hip::driver;
use crate::interop::streams;
use crate::kernels::{increment, warm_up};
use crate::loading::expect_the_cpu_to_take_over;
use crate::runtime::native_queue;

tests! {
    once:
        both_layouts_of_the_properties_give_the_architecture_and_the_wavefront,
        the_versioned_library_alone_is_found_wherever_rocm_is,
        the_version_that_the_program_has_loaded_is_the_one_used,
        a_runtime_that_fails_to_start_says_why,
        importing_a_stream_works_as_the_first_call,
        two_devices_leave_the_callers_device_as_it_was,
        streams_and_pointers_are_imported_or_refused,
        no_event_is_used_after_its_stream_is_destroyed,
        a_wait_that_is_held_back_outlives_a_kept_stream,
        no_event_is_asked_about_while_its_stream_is_captured,
        a_failure_of_ours_is_not_the_applications_last_error,
        a_failure_that_we_swallow_is_not_the_applications_last_error,
        waiting_leaves_the_applications_last_error_and_the_events_lock_alone,
        a_gpu_without_a_uuid_has_none,
        kept_handles_are_left_alone,
        transferred_handles_are_destroyed_once_after_their_last_use,
        guards_are_dropped_after_the_last_use,
        a_failed_import_leaves_the_handle_with_the_caller,
        a_module_is_unloaded_once_after_its_last_launch,
        failures_name_the_call_and_the_cure;
}

pub fn library(major: u32, path: &str) -> Outcome<Installed> {
    let path = format!("{path}libamdhip64.so.{major}");
    Installed::hip_as(major, &path).ok_or_else(|| missing_testbed("HIP's headers at build time"))
}

pub fn run(major: u32, body: impl FnOnce(&Books) -> Outcome) -> Outcome {
    let hip = library(major, "")?;
    keeping_books(&Installed::cuda(), |child| child.env("SYCL_HIP_LIBRARY", hip.path()), body)
}

fn searching(child: &mut Command) -> &mut Command {
    child.env_remove("SYCL_HIP_LIBRARY")
}

fn both_layouts_of_the_properties_give_the_architecture_and_the_wavefront() -> Outcome {
    let body = |_: &Books| {
        for (ordinal, architecture, wavefront) in
            [(0, "gfx90a:sramecc+:xnack-", 64), (1, "gfx1100", 32)]
        {
            let device = hip::make_device(ordinal)?;
            assert_eq!(
                (device.version(), device.sub_group_sizes()),
                (architecture, &[wavefront][..])
            );
            let name = format!("amd_gpu_{}", ["gfx90a", "gfx1100"][ordinal as usize]);
            assert_eq!(device.architecture().to_string(), name);
            assert_eq!(device.name(), format!("HIP stand-in {ordinal}"));
            assert_eq!((device.max_compute_units(), device.max_work_group_size()), (4, 1024));
            assert_eq!((device.global_mem_size(), device.local_mem_size()), (1 << 30, 48 << 10));
        }
        crate::queries::expect_the_stand_ins_numbers(64)
    };
    run(5, body).and(run(6, body))
}

fn expect_version(version: &str) -> Outcome {
    assert_eq!(hip::make_device(0)?.platform().version(), version);
    Ok(warm_up(&first_queue()?)?)
}

fn the_versioned_library_alone_is_found_wherever_rocm_is() -> Outcome {
    for (variable, folder) in [
        ("LD_LIBRARY_PATH", ""),
        ("ROCM_PATH", "lib/"),
        ("HIP_PATH", "lib64/"),
        ("CONDA_PREFIX", "lib/"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/_rocm_sdk_core/lib/"),
    ] {
        // As 7, it goes before any that the machine has.
        let hip = Installed::hip_as(6, &format!("{folder}libamdhip64.so.7"));
        let hip = hip.map_or_else(|| library(6, ""), Ok)?;
        keeping_books(
            &Installed::cuda(),
            |child| searching(child).env(variable, hip.folder()),
            |_| expect_version("HIP 6.2"),
        )?;
    }
    Ok(())
}

fn the_version_that_the_program_has_loaded_is_the_one_used() -> Outcome {
    let (older, newer) = (library(5, "")?, library(6, "")?);
    let folders = std::env::join_paths([older.folder(), newer.folder()])?;
    let body = |_: &Books| {
        // SAFETY: the stand-in has no initialisers.
        let _loaded = unsafe { libloading::Library::new("libamdhip64.so.5")? };
        expect_version("HIP 5.2")
    };
    keeping_books(
        &Installed::cuda(),
        |child| searching(child).env("LD_LIBRARY_PATH", folders),
        body,
    )
}

fn a_runtime_that_fails_to_start_says_why() -> Outcome {
    run(6, |books| {
        books.fail("cuInit", 0, 35);
        expect_error(hip::platforms(), Errc::Platform, &["cannot start HIP", "(35)", "amdgpu"]);
        expect_the_cpu_to_take_over()
    })
}

fn importing_a_stream_works_as_the_first_call() -> Outcome {
    run(6, |_| {
        // SAFETY: the stream is new, and is given up.
        let queue = unsafe {
            let library =
                hip::sys::hip::HipLibrary::new(std::env::var_os("SYCL_HIP_LIBRARY").unwrap())?;
            ok(library.hipSetDevice(1));
            let stream = fetch(|stream| ok(library.hipStreamCreateWithFlags(stream, 0)));
            hip::make_queue(stream as _, &hip::make_device(1)?, Ownership::Transfer)?
        };
        assert_eq!(*queue.context(), queue.device().default_context()?);
        assert_eq!(Buffer::filled(&queue, 2, 3_u32)?.to_vec()?, [3, 3]);
        expect_error(
            queue.context().get_native::<Hip>(),
            Errc::FeatureNotSupported,
            &["no handle"],
        );
        Ok(())
    })
}

fn two_devices_leave_the_callers_device_as_it_was() -> Outcome {
    run(6, |_| {
        for (own, used) in [(0, 1), (1, 0), (1, 1)] {
            let mut current = -1;
            // SAFETY: the calls take no handle.
            unsafe {
                ok(driver().hipSetDevice(own));
                warm_up(&Queue::new(&hip::make_device(used)?)?)?;
                ok(driver().hipGetDevice(&raw mut current));
            }
            assert_eq!(current, own);
        }
        Ok(())
    })
}

fn streams_and_pointers_are_imported_or_refused() -> Outcome {
    let body = |_: &Books| {
        let (first, second) = (first_queue()?, Queue::new(&hip::make_device(1)?)?);
        let imported = beside(&second).make_queue(first.get_native::<Hip>()? as _, Ownership::Keep);
        expect_error(imported, Errc::Invalid, &["belongs to device 0, not 1"]);
        expect_error(hip::make_device(2), Errc::Invalid, &["0 to 1", "HIP_VISIBLE_DEVICES"]);
        assert_eq!(hip::make_platform(&[1, 0])?, *first.device().platform());
        run_on(streams::TESTS, &second)
    };
    run(5, body).and(run(6, body))
}

fn no_event_is_used_after_its_stream_is_destroyed() -> Outcome {
    run(6, |books| {
        let other = first_queue()?;
        let (foreign, mut copy) = (beside(&other), Buffer::zeroed(&other, 2)?);
        for (ownership, is_kept) in [(Ownership::Keep, true), (Ownership::Transfer, false)] {
            books.hold_work(true);
            let (stream, waits) = (foreign.create_queue(), books.host_waits());
            let queue = foreign.make_queue(stream, ownership)?;
            let mut numbers = Buffer::zeroed(&queue, 2)?;
            let event = queue.fill(&mut numbers, 7)?;
            drop(queue);
            assert_eq!(books.host_waits(), waits);
            if is_kept {
                foreign.finish(stream);
                foreign.destroy_queue(stream);
            }
            other.copy(&numbers, &mut copy)?;
            event.wait()?;
            assert_eq!(copy.to_vec()?, [7, 7]);
            drop(event);
            assert!(!books.is_alive(stream));
        }
        Ok(())
    })
}

fn kept_handles_are_left_alone() -> Outcome {
    run(6, ownership::keep)
}

fn transferred_handles_are_destroyed_once_after_their_last_use() -> Outcome {
    run(6, ownership::transfer)
}

fn guards_are_dropped_after_the_last_use() -> Outcome {
    run(6, ownership::guard)
}

fn a_failed_import_leaves_the_handle_with_the_caller() -> Outcome {
    run(6, ownership::fail_to_import)
}

fn a_module_is_unloaded_once_after_its_last_launch() -> Outcome {
    run(6, ownership::unload)
}

fn failures_name_the_call_and_the_cure() -> Outcome {
    run(5, |books| {
        let queue = first_queue()?;
        books.fail("cuMemAlloc", 0, 2);
        let words = ["allocate 4096 bytes", "hipMalloc", "hipErrorOutOfMemory", "rocm-smi"];
        expect_error(Buffer::<f32>::zeroed(&queue, 1024), Errc::MemoryAllocation, &words);
        let mut numbers = Buffer::zeroed(&queue, 2)?;
        books.keep_failing("nvrtcCompileProgram", 6);
        let words = ["kernel `increment`", "HIPRTC_ERROR_COMPILATION", "was told to fail"];
        expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
        books.fail("cuModuleLoadData", 0, 209);
        let words = ["hipModuleLoadData", "not valid for this GPU"];
        expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
        Ok(queue.parallel_for(2, increment::bind(&mut numbers))?.wait()?)
    })
}

fn a_wait_that_is_held_back_outlives_a_kept_stream() -> Outcome {
    run(6, |books| {
        let other = first_queue()?;
        let (foreign, mut copy) = (beside(&other), Buffer::zeroed(&other, 2)?);
        books.hold_work(true);
        let stream = foreign.create_queue();
        let queue = foreign.make_queue(stream, Ownership::Keep)?;
        let (numbers, gate) = (Buffer::filled(&queue, 2, 7)?, crate::runtime::hold(&other)?);
        other.copy(&numbers, &mut copy)?;
        drop(queue);
        foreign.finish(stream);
        foreign.destroy_queue(stream);
        drop(gate);
        assert_eq!(copy.to_vec()?, [7, 7]);
        Ok(())
    })
}

fn no_event_is_asked_about_while_its_stream_is_captured() -> Outcome {
    run(6, |books| {
        let (queue, mut asked) = (first_queue()?, 0);
        beside(&queue).native_queue(&queue)?;
        books.hold_work(true);
        let earlier = queue.fill(&mut Buffer::zeroed(&queue, 1)?, 1)?;
        let questions = || books.calls("cuEventQuery") + books.calls("cuEventSynchronize");
        crate::runtime::capture::capture(&queue, || {
            let before = questions();
            assert!(!earlier.poll()?);
            expect_error(earlier.wait(), Errc::Invalid, &["being captured"]);
            expect_error(native_queue()?.wait_for(&earlier), Errc::Invalid, &["being captured"]);
            asked = questions() - before;
            Ok(())
        })
        .map(drop)?;
        assert_eq!(asked, 0);
        Ok(earlier.wait()?)
    })
}

fn a_failure_of_ours_is_not_the_applications_last_error() -> Outcome {
    run(6, |books| {
        let queue = first_queue()?;
        books.fail("cuMemAlloc", 0, 2);
        expect_error(Buffer::<u8>::zeroed(&queue, 1), Errc::MemoryAllocation, &["hipMalloc"]);
        // SAFETY: it takes nothing.
        assert_eq!(unsafe { driver().hipGetLastError() }, 0);
        Ok(())
    })
}

fn a_failure_that_we_swallow_is_not_the_applications_last_error() -> Outcome {
    run(6, |books| {
        // SAFETY: it takes nothing.
        let last_error = || unsafe { driver().hipGetLastError() };
        books.fail("cuDeviceGetUuid", 0, 801);
        let queue = first_queue()?;
        assert_eq!((queue.device().uuid(), last_error()), (None, 0));
        books.fail("cuMemGetInfo", 0, 1);
        assert_eq!((queue.device().free_memory(), last_error()), (None, 0));
        books.fail("cuThreadExchangeStreamCaptureMode", 0, 1);
        assert_eq!((queue.wait().is_ok(), last_error()), (true, 0));

        let (foreign, ordinary) = (beside(&queue), [0_u32; 4]);
        let imported = foreign.make_buffer(ordinary.as_ptr().addr(), 4, &queue, Ownership::Keep);
        assert_eq!((imported.is_err(), last_error()), (true, 0));
        let stream = foreign.create_queue();
        books.fail("cuStreamGetCtx", 0, 400);
        assert_eq!((foreign.make_queue(stream, Ownership::Keep).is_err(), last_error()), (true, 0));
        let bundle = sources::compile(&queue, &sources::source(&queue, sources::TEXT).unwrap())?;
        assert_eq!((bundle.kernel("absent").is_err(), last_error()), (true, 0));
        Ok(())
    })
}

/// While HIP holds an event's lock, another thread cannot submit work that follows the event.
fn waiting_leaves_the_applications_last_error_and_the_events_lock_alone() -> Outcome {
    run(6, |books| {
        let queue = Queue::builder(&hip::make_device(0)?).profiling(true).build()?;
        let mut numbers = Buffer::zeroed(&queue, 2)?;
        books.hold_work(true);
        // SAFETY: it takes no handle.
        let failure = unsafe { driver().hipSetDevice(9) };
        let filled = queue.fill(&mut numbers, 7)?;
        queue.fill(&mut numbers, 8)?;
        assert!(!filled.poll()?);
        filled.wait().and(filled.profile())?;
        assert_eq!(numbers.to_vec()?, [8, 8]);
        assert_eq!(Books::open("SYCL_HIP_LIBRARY").locking_waits(), 0);
        // SAFETY: it takes nothing.
        assert_eq!((unsafe { driver().hipGetLastError() }, failure != 0), (failure, true));
        Ok(())
    })
}

fn a_gpu_without_a_uuid_has_none() -> Outcome {
    let hip = library(6, "")?;
    keeping_books(
        &Installed::cuda(),
        |child| child.env("SYCL_HIP_LIBRARY", hip.path()).env("STAND_IN_HIP_NO_UUID", "1"),
        |_| {
            assert_eq!(hip::make_device(0)?.uuid(), None);
            Ok(())
        },
    )
}

//! A failed driver call is an error that names it, and breaks nothing.

use sycl::prelude::*;
use sycl_tests::stand_in::Books;

use super::{first_queue, run};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::beside;
use crate::kernels::{divide, increment};

tests! {
    once:
        a_failed_allocation_names_the_size_and_the_cure,
        an_allocation_first_waits_for_dropped_buffers,
        a_failed_compile_carries_the_log_and_can_be_retried,
        a_failed_launch_names_the_kernel,
        any_one_call_can_fail_with_no_panic_leak_or_second_destroy;
}

const OUT_OF_MEMORY: u32 = 2;

fn a_failed_allocation_names_the_size_and_the_cure() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        books.fail("cuMemAlloc", 0, OUT_OF_MEMORY);
        let words = ["allocate 4096 bytes", "CUDA_ERROR_OUT_OF_MEMORY", "Drop buffers"];
        expect_error(Buffer::<f32>::zeroed(&queue, 1024), Errc::MemoryAllocation, &words);
        assert_eq!(Buffer::filled(&queue, 2, 1.5)?.to_vec()?, [1.5; 2]);
        Ok(())
    })
}

fn an_allocation_first_waits_for_dropped_buffers() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        books.hold_work(true);
        drop(Buffer::<u8>::zeroed(&queue, 1000)?);
        assert_eq!(books.calls("cuMemFree"), 0);
        books.fail("cuMemAlloc", 0, OUT_OF_MEMORY);
        let _larger = Buffer::<u8>::zeroed(&queue, 9000)?;
        assert_eq!(books.calls("cuMemFree"), 1);
        Ok(())
    })
}

fn a_failed_compile_carries_the_log_and_can_be_retried() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let mut numbers = Buffer::zeroed(&queue, 2)?;
        books.fail("nvrtcCompileProgram", 0, 6);
        let words = ["kernel `increment`", "NVRTC_ERROR_COMPILATION", "was told to fail"];
        expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
        books.fail("cuModuleLoadData", 0, 222);
        let words = ["load kernel `increment`", "newer than the driver"];
        expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Build, &words);
        queue.parallel_for(2, increment::bind(&mut numbers))?.wait()?;
        assert_eq!(books.calls("nvrtcCreateProgram"), books.calls("nvrtcDestroyProgram"));
        Ok(())
    })
}

fn a_failed_launch_names_the_kernel() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let mut numbers = Buffer::filled(&queue, 2, 7)?;
        books.fail("cuLaunchKernel", 0, 701);
        let words = ["launch kernel `increment`", "cuLaunchKernel", "(701)", "stand-in's reason"];
        expect_error(queue.parallel_for(2, increment::bind(&mut numbers)), Errc::Runtime, &words);
        queue.wait()?;
        assert_eq!(numbers.to_vec()?, [7, 7]);
        Ok(())
    })
}

/// Touches every kind of object, in a context of its own so that all of them go at the end.
pub fn workload(device: &Device) -> sycl::Result<Vec<u32>> {
    let context = Context::new(device)?;
    let (first, second) =
        (Queue::with_context(&context, device)?, Queue::with_context(&context, device)?);
    first.set_error_handler(drop);
    second.set_error_handler(drop);
    let mut a = Buffer::from_slice(&first, &[1, 2, 3])?;
    let mut b = Buffer::zeroed(&second, 3)?;
    drop(Buffer::filled(&first, 5, [1_u8, 2, 3])?);
    let launched = first.parallel_for(3, divide::bind(1, &mut a))?;
    second.copy(&a, &mut b)?;
    beside(&second).native_queue(&second)?;
    beside(&second).native_memory(&b, &second)?;
    second.parallel_for(3, increment::bind(&mut b))?;
    first.wait_for(&second.marker()?)?;
    first.copy(&b, &mut a)?;
    let mut graph =
        first.record(|queue| queue.parallel_for(3, divide::bind(1, &mut a)).map(drop))?;
    first.replay(&mut graph, &mut a)?;
    drop(Buffer::<u8>::zeroed_in(&first, 1, Placement::Host)?);
    launched.poll()?;
    launched.wait()?;
    a.to_vec()
}

fn any_one_call_can_fail_with_no_panic_leak_or_second_destroy() -> Outcome {
    run(fail_each_call)
}

pub fn fail_each_call(books: &Books) -> Outcome {
    let device = sycl::devices()?[0].clone();
    let is_hip = device.backend() == Backend::ExtOneapiHip;
    let mut stuck = 0;
    books.hold_work(true);
    // A context that cannot be entered cannot be cleaned up, so those calls are left out.
    for prefix in [
        "cuCtxCreate",
        "cuDevice",
        "cuStream",
        "cuEvent",
        "cuMem",
        "cuModule",
        "cuFunc",
        "cuGraph",
        "cuLaunch",
    ] {
        for skipped in 0.. {
            books.fail(prefix, skipped, 999);
            // A thread has its own stack of contexts.
            let result = std::thread::scope(|scope| scope.spawn(|| workload(&device)).join());
            let (result, failed) = (result.unwrap(), books.stop_failing());
            let case = format!("{failed:?} after {skipped} calls gave {result:?}");
            match result {
                Ok(numbers) => assert_eq!(numbers, [1, 2, 3], "{case}"),
                Err(error) => {
                    let call = if is_hip { ": hip" } else { failed.as_ref().unwrap() };
                    assert!(error.to_string().contains(call), "{case}");
                }
            }
            let violation = books.take_violation();
            let Some(failed) = failed else { break };
            // What the driver refuses to destroy stays, and what it cannot wait for may be in use.
            let excused = ["Destroy", "Free", "Unload", "Synchronize"];
            if !excused.iter().any(|verb| failed.contains(verb)) {
                assert_eq!(violation, None, "{case}");
            }
            assert!(
                !violation.is_some_and(|text| text.contains("exist") || text.contains("live")),
                "{case}"
            );
            // On HIP no context takes it along.
            stuck += usize::from(is_hip && excused[..3].iter().any(|verb| failed.contains(verb)));
            assert_eq!(books.objects(), stuck, "{case}");
        }
    }
    Ok(())
}

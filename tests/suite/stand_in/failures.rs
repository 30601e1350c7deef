//! A failed driver call is an error that names it, and breaks nothing.

use std::sync::mpsc;

use sycl::Error;
use sycl::prelude::*;

use super::{first_queue, run};
use crate::harness::{Outcome, expect_error};
use crate::kernels::increment;
use crate::runtime::{hold, native_queue};

tests! {
    once:
        a_failed_allocation_names_the_size_and_the_cure,
        an_allocation_first_waits_for_dropped_buffers,
        a_failed_compile_carries_the_log_and_can_be_retried,
        a_handlers_panic_stays_out_of_an_unrelated_call,
        a_null_stream_beside_a_capture_counts_as_captured,
        a_failed_launch_names_the_kernel,
        a_failed_wait_lets_no_other_context_overtake,
        a_command_fails_with_the_fill_of_its_blank_buffer,
        only_the_drivers_exit_is_kept_from_a_handler;
}

const INVALID_VALUE: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 2;
const DEINITIALIZED: u32 = 4;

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
        books.keep_failing("nvrtcCompileProgram", 6);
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

fn a_handlers_panic_stays_out_of_an_unrelated_call() -> Outcome {
    run(|_| {
        let (other, queue) = (first_queue()?, first_queue()?);
        std::panic::set_hook(Box::new(|_| {}));
        let (sender, told) = mpsc::channel();
        queue.set_error_handler(move |error| {
            sender.send(error.code()).unwrap();
            panic!("the handler gives up");
        });
        queue.host_task((), |()| panic!("the task gives up"))?;
        drop(queue);
        other.wait()?;
        assert!(told.try_recv().is_ok());
        Ok(())
    })
}

fn a_null_stream_beside_a_capture_counts_as_captured() -> Outcome {
    run(|books| {
        let device = first_queue()?.device().clone();
        // SAFETY: the null stream is always there.
        let queue = unsafe {
            sycl::ext::oneapi::backend::cuda::make_queue(
                std::ptr::null_mut(),
                &device,
                Ownership::Keep,
            )?
        };
        books.fail("cuStreamIsCapturing", 0, 906);
        expect_error(queue.wait(), Errc::Invalid, &["being captured"]);
        Ok(())
    })
}

fn a_failed_wait_lets_no_other_context_overtake() -> Outcome {
    run(|books| {
        let (gpu, cpu) = (first_queue()?, native_queue()?);
        let mut x = Buffer::from_slice_in(&gpu, &[1, 2], Placement::Host)?;
        books.hold_work(true);
        let (filled, (sender, seen)) = (gpu.fill(&mut x, 7)?, mpsc::channel());
        books.fail("cuEventSynchronize", 0, INVALID_VALUE);
        let read = cpu.host_task(&x, move |_| filled.poll().map(|it| sender.send(it).unwrap()))?;
        expect_error(cpu.wait(), Errc::Invalid, &["cuEventSynchronize"]);
        read.wait()?;
        assert!(seen.recv()?, "the task ran before the fill had finished");
        Ok(())
    })
}

fn a_command_fails_with_the_fill_of_its_blank_buffer() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let (x, mut y) = (Buffer::<u32>::for_output(&queue, 2)?, Buffer::filled(&queue, 2, 1)?);
        books.fail("cuMemset", 0, INVALID_VALUE);
        let gate = hold(&queue)?;
        let copied = queue.copy(&x, &mut y)?;
        drop(gate);
        for failed in [copied.wait(), y.to_vec().map(drop), x.to_vec().map(drop), queue.wait()] {
            expect_error(failed, Errc::Invalid, &["cuMemset"]);
        }
        Ok(())
    })
}

fn only_the_drivers_exit_is_kept_from_a_handler() -> Outcome {
    run(|books| {
        let (queue, (sender, told)) = (first_queue()?, mpsc::channel());
        queue.set_error_handler(move |error| sender.send(error.to_string()).unwrap());
        let mut x = Buffer::filled(&queue, 2, 1)?;
        books.fail("cuMemset", 0, DEINITIALIZED);
        let gate = hold(&queue)?;
        queue.fill(&mut x, 2)?;
        queue.host_task((), |()| Err(Error::new(Errc::Platform, "the task's own")))?;
        drop((gate, x, queue));
        first_queue()?.wait()?;
        assert_eq!(Vec::from_iter(told), ["the task's own"]);
        Ok(())
    })
}

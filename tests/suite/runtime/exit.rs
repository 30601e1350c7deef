//! A process that ends with work in flight. Each child exits as its body returns, and drops nothing
//! that the body has not.

use std::mem::forget;
use std::process::Command;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use sycl::backend::opencl::{self, OpenCl, opencl3_0_12};
use sycl::prelude::*;
use sycl::untyped::Launchable;

use super::{hold, takes_threads};
use crate::harness::{Outcome, count_in, expect_error, in_child, need};
use crate::interop::foreign::{Gate, beside, has_gates};
use crate::kernels::{increment, warm_up};

tests! {
    on_each_device: a_first_launch_may_be_in_flight;
    on_each_device(takes_threads):
        held_commands_finish_first,
        a_task_that_never_ends_does_not_keep_the_process;
    on_each_device(|device| takes_threads(device) && is_guarded(device)):
        other_threads_may_be_launching;
    on_each_device(|device| device.backend() == Backend::OpenCl && has_gates(device)):
        foreign_work_finishes_first,
        foreign_work_that_never_ends_does_not_keep_the_process;
    once: calls_after_opencl_has_ended_get_a_clear_error, the_main_thread_need_not_have_launched;
}

/// Whether the runtime answers for calls during the exit, and not a driver.
fn is_guarded(device: &Device) -> bool {
    matches!(device.backend(), Backend::OpenCl | Backend::ExtOneapiNativeCpu)
}

/// Runs the child as often as `SYCL_TEST_EXITS` says. It must succeed and print no error.
fn ends_quietly(
    prepare: impl Fn(&mut Command) -> &mut Command,
    body: impl Fn() -> Outcome,
) -> Outcome {
    for _ in 0..count_in("SYCL_TEST_EXITS", 1) {
        assert_eq!(in_child(&prepare, &body)?.stderr, "");
    }
    Ok(())
}

/// With no cache, PoCL compiles on a thread of its own after the call has returned. The exit comes at
/// various stages of that.
fn a_first_launch_may_be_in_flight(queue: &Queue) -> Outcome {
    exits_while_compiling(|| {
        let mut x = Buffer::zeroed(queue, 64)?;
        forget((queue.parallel_for(64, increment::bind(&mut x))?, x));
        Ok(())
    })
}

/// As above, where only another thread has used the runtime.
fn the_main_thread_need_not_have_launched() -> Outcome {
    let launch = || {
        let devices = sycl::devices().unwrap();
        let is_pocl = |it: &&Device| it.platform().name() == "Portable Computing Language";
        let Some(device) = devices.iter().find(is_pocl) else { return false };
        let queue = Queue::new(device).unwrap();
        let mut x = Buffer::zeroed(&queue, 64).unwrap();
        forget((queue.parallel_for(64, increment::bind(&mut x)).unwrap(), x, queue));
        true
    };
    exits_while_compiling(|| need(thread::spawn(launch).join().unwrap(), "PoCL"))
}

/// Ends a process at various times after its first `launch`.
fn exits_while_compiling(launch: impl Fn() -> Outcome) -> Outcome {
    const DELAY: &str = "MILLISECONDS_BEFORE_EXIT";
    let body = || {
        launch()?;
        thread::sleep(Duration::from_millis(std::env::var(DELAY)?.parse()?));
        Ok(())
    };
    ["0", "15", "30", "60"].into_iter().try_for_each(|delay| {
        ends_quietly(|child| child.env("POCL_KERNEL_CACHE", "0").env(DELAY, delay), body)
    })
}

fn held_commands_finish_first(queue: &Queue) -> Outcome {
    let body = || {
        let mut x = Buffer::zeroed(queue, 2)?;
        warm_up(queue)?;
        queue.host_task((), |()| {
            thread::sleep(Duration::from_millis(100));
            Ok(())
        })?;
        queue.parallel_for(2, increment::bind(&mut x))?;
        queue.host_task(&x, |x| {
            println!("{x:?}");
            Ok(())
        })?;
        forget(x);
        Ok(())
    };
    assert_eq!(in_child(|child| child, body)?.stdout, "[1, 1]\n");
    Ok(())
}

fn a_task_that_never_ends_does_not_keep_the_process(queue: &Queue) -> Outcome {
    let body = || {
        let mut x = Buffer::zeroed(queue, 2)?;
        forget((hold(queue)?, queue.parallel_for(2, increment::bind(&mut x))?, x));
        Ok(())
    };
    ends_quietly(|child| child, body)
}

fn close_a_foreign_gate(queue: &Queue) -> sycl::Result<Gate> {
    let foreign = beside(queue);
    Ok(foreign.close_gate(foreign.native_queue(queue)?))
}

fn foreign_work_finishes_first(queue: &Queue) -> Outcome {
    let body = || {
        let gate = close_a_foreign_gate(queue)?;
        thread::spawn(|| {
            thread::sleep(Duration::from_millis(300));
            println!("opened");
            drop(gate);
        });
        Ok(())
    };
    assert_eq!(in_child(|child| child, body)?.stdout, "opened\n");
    Ok(())
}

fn foreign_work_that_never_ends_does_not_keep_the_process(queue: &Queue) -> Outcome {
    let body = || {
        forget(close_a_foreign_gate(queue)?);
        Ok(())
    };
    ends_quietly(|child| child, body)
}

fn other_threads_may_be_launching(queue: &Queue) -> Outcome {
    const THREADS: usize = 3;
    let round = |queue: &Queue, is_held: bool| {
        let mut x = Buffer::zeroed(queue, 64)?;
        if is_held {
            queue.host_task((), |()| Ok(()))?;
        }
        (0..8).try_for_each(|_| queue.parallel_for(64, increment::bind(&mut x)).map(drop))?;
        x.to_vec()
    };
    let body = || {
        let started = Arc::new(Barrier::new(THREADS + 1));
        for number in 0..THREADS {
            let (own, started) = (Queue::new(queue.device())?, started.clone());
            round(&own, false)?;
            thread::spawn(move || {
                started.wait();
                while let Ok(x) = round(&own, number == 0) {
                    assert_eq!(x, [8; 64]);
                }
            });
        }
        started.wait();
        thread::sleep(Duration::from_millis(10));
        Ok(())
    };
    ends_quietly(|child| child, body)
}

/// A handler that is older than the driver runs after the driver's own.
fn calls_after_opencl_has_ended_get_a_clear_error() -> Outcome {
    static KEPT: Mutex<Vec<(Queue, Buffer<u32>, Launchable)>> = Mutex::new(Vec::new());
    fn import_its_context(queue: &Queue) -> sycl::Result<Context> {
        // SAFETY: the queue keeps its context alive.
        unsafe { opencl::make_context(queue.context().get_native::<OpenCl>()?, Ownership::Keep) }
    }
    extern "C" fn use_what_was_kept() {
        for (queue, mut x, native) in KEPT.lock().unwrap().drain(..) {
            let (code, words) = (Errc::Platform, &["opencl", "shut down", "before exit"]);
            expect_error(queue.parallel_for(2, increment::bind(&mut x)), code, words);
            // With no size of group given, the runtime first asks the driver for the kernel's limits.
            // SAFETY: the kernel has no parameters, and does nothing.
            let launched =
                unsafe { queue.launch_untyped(&native, (&[1 << 40], None), std::iter::empty()) };
            expect_error(launched, code, &["cannot launch kernel `idle`", "shut down"]);
            expect_error(queue.fill(&mut x, 0), code, words);
            expect_error(x.to_vec(), code, words);
            expect_error(queue.wait(), code, words);
            expect_error(Buffer::<u8>::zeroed(&queue, 1), code, words);
            expect_error(Queue::new(queue.device()), code, words);
            expect_error(Context::new(queue.device()), code, words);
            expect_error(opencl3_0_12::to_queue(&queue), code, words);
            expect_error(import_its_context(&queue), code, words);
            println!("refused");
        }
    }
    let body = || {
        // SAFETY: the function is of the program itself.
        assert_eq!(unsafe { libc::atexit(use_what_was_kept) }, 0);
        let platforms = opencl::platforms().unwrap_or_default();
        need(!platforms.is_empty(), "an OpenCL driver")?;
        for device in platforms.iter().flat_map(Platform::devices) {
            let queue = Queue::new(device)?;
            let mut x = Buffer::zeroed(&queue, 2)?;
            queue.parallel_for(2, increment::bind(&mut x))?;
            let source = sycl::KernelSource::opencl("kernel void idle() {}");
            // SAFETY: the source does nothing.
            let idle =
                unsafe { sycl::KernelBundle::from_source(&queue, &source)? }.kernel("idle")?;
            KEPT.lock().unwrap().push((queue, x, Launchable::Native(idle)));
        }
        Ok(())
    };
    let child = in_child(|child| child, body)?;
    assert!(child.stdout.contains("refused") && child.stderr.is_empty(), "{}", child.stderr);
    Ok(())
}

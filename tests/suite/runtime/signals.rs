//! The program's signal handling is its own, whatever drivers and compilers do.

use std::ffi::c_int;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;
use std::{mem, ptr, thread};

use sycl::ext::oneapi::backend::hip;
use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource};

use crate::harness::{Outcome, expect_error, in_child, testbed};
use crate::kernels::{divide, increment};

tests! {
    once:
        no_driver_changes_the_handlers,
        pocl_changes_none_without_its_division_handler,
        hiprtc_changes_none,
        a_handler_that_is_set_during_a_call_stays;
    on_each_device(|device| device.backend() == Backend::OpenCl && device.has(Aspect::Cpu)):
        a_source_kernel_survives_a_division_by_zero,
        a_launch_runs_or_is_refused_while_children_are_ignored;
    on_each_device: a_rust_kernel_never_divides_by_zero;
}

static CAUGHT: AtomicUsize = AtomicUsize::new(0);

extern "C" fn count(_: c_int) {
    CAUGHT.fetch_add(1, Ordering::Relaxed);
}

fn catch(signal: c_int) {
    // SAFETY: the handler only counts.
    unsafe { libc::signal(signal, count as extern "C" fn(c_int) as libc::sighandler_t) };
}

fn expect_to_catch(signal: c_int) {
    let before = CAUGHT.load(Ordering::Relaxed);
    // SAFETY: the signal goes to this thread, and has a handler.
    unsafe { libc::raise(signal) };
    assert_eq!(CAUGHT.load(Ordering::Relaxed), before + 1, "signal {signal}");
}

#[derive(Debug, PartialEq)]
struct Handling {
    /// Each signal with its handler, that one's flags, and whether this thread blocks it.
    signals: Vec<(c_int, usize, c_int, c_int)>,
    stack: (usize, usize, c_int),
}

fn handling() -> Handling {
    const FLAGS: c_int =
        libc::SA_ONSTACK | libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_RESETHAND;
    // SAFETY: zeros are valid for all three, and the calls only fill them in.
    unsafe {
        let (mut mask, mut stack) = (mem::zeroed(), mem::zeroed());
        libc::pthread_sigmask(libc::SIG_SETMASK, ptr::null(), &raw mut mask);
        libc::sigaltstack(ptr::null(), &raw mut stack);
        let describe = |signal| {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &raw mut action);
            let is_blocked = libc::sigismember(&raw const mask, signal);
            (signal, action.sa_sigaction, action.sa_flags & FLAGS, is_blocked)
        };
        let signals = (1..=libc::SIGRTMAX()).map(describe).collect();
        Handling { signals, stack: (stack.ss_sp.addr(), stack.ss_size, stack.ss_flags) }
    }
}

/// Uses every device for the first time.
fn use_the_devices() -> Outcome {
    [libc::SIGINT, libc::SIGUSR1, libc::SIGFPE].into_iter().for_each(catch);
    let before = handling();
    let devices = sycl::devices()?;
    assert_eq!(handling(), before, "after discovery");
    // Intel's GPU drivers keep a handler that they need.
    for device in devices.iter().filter(|it| it.has(Aspect::Cpu) || !it.vendor().contains("Intel"))
    {
        let queue = Queue::new(device)?;
        assert_eq!(handling(), before, "with a queue of {device:?}");
        let mut x = Buffer::zeroed(&queue, 4)?;
        queue.parallel_for(4, increment::bind(&mut x))?.wait()?;
        assert_eq!(handling(), before, "after a launch on {device:?}");
    }
    [libc::SIGINT, libc::SIGUSR1, libc::SIGFPE].into_iter().for_each(expect_to_catch);
    Ok(())
}

fn no_driver_changes_the_handlers() -> Outcome {
    in_child(|child| child, use_the_devices).map(drop)
}

/// Its compiler then takes the signals later.
fn pocl_changes_none_without_its_division_handler() -> Outcome {
    in_child(|child| child.env("POCL_SIGFPE_HANDLER", "0"), use_the_devices).map(drop)
}

fn hiprtc_changes_none() -> Outcome {
    let library = testbed("SYCL_TEST_HIP5")?;
    let body = || {
        let before = handling();
        hip::compile(&"it", c"__global__ void k() {}", &[], "gfx90a")?;
        assert_eq!(handling(), before);
        Ok(())
    };
    in_child(|child| child.env("SYCL_HIP_LIBRARY", library), body).map(drop)
}

fn a_handler_that_is_set_during_a_call_stays() -> Outcome {
    let body = || {
        // All this is one call, in which one handler is set before the drivers' and one after.
        sycl_core::hal::keep_signals(|| {
            thread::spawn(|| catch(libc::SIGUSR1)).join().unwrap();
            thread::sleep(Duration::from_millis(200));
            let queues = sycl::devices()?.iter().map(Queue::new).collect::<sycl::Result<Vec<_>>>();
            thread::spawn(|| catch(libc::SIGUSR2)).join().unwrap();
            queues
        })?;
        [libc::SIGUSR1, libc::SIGUSR2].into_iter().for_each(expect_to_catch);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn a_source_kernel_survives_a_division_by_zero(queue: &Queue) -> Outcome {
    let source = KernelSource::opencl("kernel void k(global int *x) { x[1] /= x[0]; x[2] = 7; }");
    let before = handling();
    // SAFETY: the source has only a kernel.
    let kernel = unsafe { KernelBundle::from_source(queue, &source)? }.kernel("k")?;
    let launch = |queue: &Queue, x: &mut Buffer<i32>| {
        // SAFETY: the one work-item stays inside the buffer.
        unsafe { queue.launch(NdRange::new(1, 1), kernel.bind().memory(x)) }.map(drop)
    };
    let [mut x, mut y] = [(); 2].map(|()| Buffer::from_slice(queue, &[0, 1, 0]).unwrap());
    launch(queue, &mut x)?;
    assert_eq!((x.to_vec()?[2], &handling()), (7, &before));
    let mut graph = queue.record(|it| launch(it, &mut y))?;
    queue.replay(&mut graph, &mut y)?;
    assert_eq!((y.to_vec()?[2], &handling()), (7, &before));
    Ok(())
}

#[kernel]
fn divide_in_a_group(item: NdItem<1>, by: &i32, x: &mut i32) {
    *x = x.checked_rem(*by).unwrap_or(1);
    item.barrier();
    *x = i32::MIN / *by;
    item.barrier();
}

#[kernel]
fn count_cells(item: Item<2>, cells: &mut Reducer<u32, Plus>) {
    cells.combine(1 + item.id()[1] as u32);
}

/// A division that did happen would end the process on a CPU, where no handler steps over it.
fn a_rust_kernel_never_divides_by_zero(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 64, 1)?;
    queue.parallel_for(64, divide::bind(0, &mut x))?;
    expect_error(queue.wait(), Errc::Kernel, &["divide by zero"]);
    for (bad, words) in [(0, "divide by zero"), (-1, "divide with overflow")] {
        let (by, mut x) = (Buffer::from_slice(queue, &[1, bad, 2, 3])?, Buffer::zeroed(queue, 4)?);
        queue.parallel_for(NdRange::new(4, 4), divide_in_a_group::bind(&by, &mut x))?;
        expect_error(queue.wait(), Errc::Kernel, &[words]);
    }
    let mut cells = Buffer::zeroed(queue, 1)?;
    for empty in [[0, 0], [3, 0], [0, 3]] {
        queue.parallel_for(empty, count_cells::bind(&mut cells))?;
    }
    assert_eq!(cells.to_vec()?, [0]);
    Ok(())
}

fn a_launch_runs_or_is_refused_while_children_are_ignored(queue: &Queue) -> Outcome {
    let body = || {
        let mut x = Buffer::zeroed(queue, 2)?;
        // SAFETY: neither action is a function.
        let set = |action| unsafe { libc::signal(libc::SIGCHLD, action) };
        set(libc::SIG_IGN);
        if queue.device().platform().name() == "Portable Computing Language" {
            let refused = queue.parallel_for(2, increment::bind(&mut x));
            expect_error(
                refused,
                Errc::Runtime,
                &["`increment`", "ignores SIGCHLD", "default action"],
            );
            set(libc::SIG_DFL);
        }
        queue.parallel_for(2, increment::bind(&mut x))?;
        assert_eq!(x.to_vec()?, [1, 1]);
        Ok(())
    };
    in_child(|child| child.env("POCL_KERNEL_CACHE", "0"), body).map(drop)
}

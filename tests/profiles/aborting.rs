//! Causes the fault that its argument names, and then aborts if the fault has not. `run` checks its output.

use sycl::prelude::*;

#[kernel]
fn index(values: &[u32], out: &mut u32) {
    *out = values[5];
}

#[kernel]
fn between_barriers(item: NdItem<1>) {
    item.barrier();
    assert!(item.local_linear_id() != 2, "the third work-item");
    item.barrier();
}

#[kernel]
fn diverge(item: NdItem<1>) {
    if item.local_linear_id() != 2 {
        item.barrier();
    }
}

#[kernel]
fn unchecked(values: &[u32], out: &mut u32) {
    // SAFETY: this is launched only in a debug build, whose check ends the process before the read.
    *out = unsafe { *values.get_unchecked(5) };
}

#[cfg(unix)]
fn handle_aborts() {
    extern "C" fn handler(_: libc::c_int) {
        let line = "the program's own handler ran\n";
        // SAFETY: the bytes are live.
        unsafe { libc::write(libc::STDERR_FILENO, line.as_ptr().cast(), line.len()) };
    }
    // SAFETY: the handler calls only what a signal handler may.
    unsafe { libc::signal(libc::SIGABRT, handler as extern "C" fn(_) as libc::sighandler_t) };
}

fn main() -> sycl::Result<()> {
    #[cfg(unix)]
    handle_aborts();
    let is_native = |device: &Device| device.backend() == Backend::ExtOneapiNativeCpu;
    let queue = Queue::new(&sycl::devices()?.into_iter().find(is_native).unwrap())?;
    let (many, group) = (1 << 20, NdRange::new(4, 4));
    let (values, mut out) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, many)?);
    // A brief launch runs on this thread only if the queue is idle.
    queue.wait()?;
    match std::env::args().nth(1).as_deref() {
        Some("brief") => queue.single_task(index::bind(&values, &mut out.slice_mut(..1)?)),
        Some("pool") => queue.parallel_for(many, index::bind(&values, &mut out)),
        Some("fiber") => queue.parallel_for(group, between_barriers::bind()),
        Some("divergent") => queue.parallel_for(group, diverge::bind()),
        Some("unchecked") if cfg!(debug_assertions) => {
            queue.parallel_for(many, unchecked::bind(&values, &mut out))
        }
        other => panic!("{other:?} names no fault"),
    }?;
    eprintln!("caught: {:?}", queue.wait().map_err(|error| error.code()));
    std::process::abort()
}

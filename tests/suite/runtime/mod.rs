//! Slices, graphs, host tasks, native commands, events, and buffers that cross contexts.

pub mod awaiting;
pub mod capture;
pub mod contexts;
pub mod exit;
pub mod graphs;
pub mod handlers;
pub mod host_tasks;
pub mod long_runs;
pub mod memory;
pub mod misuse;
pub mod model;
pub mod native_commands;
pub mod process;
pub mod profiling;
pub mod scale;
pub mod signals;
pub mod slices;
pub mod soak;
pub mod temporaries;

use std::sync::mpsc;

use sycl::prelude::*;

use crate::interop::foreign::{Gate, has_gates};

/// What is held back runs on a thread. Oclgrind aborts if two run its kernels, and the Level Zero
/// loader's check of lifetimes has no locks.
pub fn takes_threads(device: &Device) -> bool {
    !device.has(Aspect::Emulated) && std::env::var_os("ZE_ENABLE_HANDLE_LIFETIME").is_none()
}

fn takes_foreign_work_and_threads(device: &Device) -> bool {
    has_gates(device) && takes_threads(device)
}

/// Holds the queue behind a host task until the result is dropped.
pub fn hold(queue: &Queue) -> sycl::Result<Gate> {
    let (open, opened) = mpsc::channel::<()>();
    queue.host_task((), move |()| {
        let _ = opened.recv();
        Ok(())
    })?;
    Ok(Gate::new(move || drop(open)))
}

/// A queue in a new context of the same device, if the backend has more than one.
pub fn apart(queue: &Queue) -> sycl::Result<Queue> {
    Queue::with_context(&Context::new(queue.device())?, queue.device())
}

pub fn native_queue() -> sycl::Result<Queue> {
    Queue::new(&sycl::platforms_of(Backend::ExtOneapiNativeCpu)?[0].devices()[0])
}

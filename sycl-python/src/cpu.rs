//! Runs a launch on the native CPU, and waits for it.

use std::sync::Mutex;

use sycl::{Event, Queue, Result};

use crate::lock;

/// Each running call has a queue to itself, so that threads neither wait for each other nor get each
/// other's faults.
static IDLE: Mutex<Vec<Queue>> = Mutex::new(Vec::new());

/// Returns only once the kernel has finished. Nothing can stop it sooner, and it uses the caller's arrays.
pub fn run(launch: impl FnOnce(&Queue) -> Result<Event>) -> Result<()> {
    let idle = lock(&IDLE).pop();
    let queue = match idle {
        Some(queue) => queue,
        None => Queue::new(&sycl_native_cpu::platforms()?[0].devices()[0])?,
    };
    let outcome = launch(&queue).map(drop).and_then(|()| queue.wait());
    lock(&IDLE).push(queue);
    outcome
}

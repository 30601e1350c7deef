//! Kernels in the vendors' own languages and formats.

pub mod building;
pub mod handles;
pub mod launching;
pub mod sources;

use sycl::prelude::*;
use sycl::{Kernel, Result};

/// Runs the kernel `advance` on a whole buffer.
pub fn advance(queue: &Queue, kernel: &Kernel, numbers: &mut Buffer<u32>) -> Result<Event> {
    // SAFETY: the kernel takes one pointer, and each work-item writes its own element.
    unsafe { queue.launch(NdRange::new(numbers.len(), 1), kernel.bind().memory(numbers)) }
}

/// Returns what `advance` adds.
pub fn step_of(queue: &Queue, kernel: &Kernel) -> Result<u32> {
    let mut numbers = Buffer::zeroed(queue, 2)?;
    advance(queue, kernel, &mut numbers)?;
    Ok(numbers.to_vec()?[1])
}

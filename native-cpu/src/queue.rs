//! Commands as jobs for the pool.

use std::ops::Range;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rayon::prelude::*;
use sycl_core::Result;
use sycl_core::hal::{
    Address, Command, EventImpl, Fence, Handle, MemoryImpl, QueueImpl, Timestamp, ours,
};

use crate::kernel::submit;
use crate::strand::{HostFence, Job, Strand};

/// The bytes that one thread fills or copies at a time. A multiple of every pattern's length.
const BYTES_PER_PIECE: usize = 1 << 20;

const MAX_FILL_PATTERN: usize = 128;

pub struct HostQueue(pub Arc<Strand>);

/// `0..len` as parallel ranges of at most `piece` elements.
pub fn pieces(len: usize, piece: usize) -> impl ParallelIterator<Item = Range<usize>> {
    (0..len.div_ceil(piece)).into_par_iter().map(move |i| i * piece..len.min((i + 1) * piece))
}

fn pointer(address: Address, offset: usize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address.pointer() + offset)
}

/// # Safety
/// `to` is writable for `bytes` bytes, a non-zero multiple of the pattern's length.
unsafe fn fill(to: *mut u8, bytes: usize, pattern: &[u8]) {
    // SAFETY: every write is inside the range, and each copy reads only what is already written.
    unsafe {
        if let [byte] = pattern {
            return to.write_bytes(*byte, bytes);
        }
        ptr::copy_nonoverlapping(pattern.as_ptr(), to, pattern.len());
        let mut done = pattern.len();
        while done < bytes {
            ptr::copy_nonoverlapping(to, to.add(done), done.min(bytes - done));
            done *= 2;
        }
    }
}

impl QueueImpl for HostQueue {
    fn handle(&self) -> Handle {
        Arc::as_ptr(&self.0).addr()
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        self.0.push(match command {
            Command::Launch(launch) => {
                // SAFETY: the caller's promise.
                unsafe { submit(&self.0, &launch) };
                return Ok(());
            }
            Command::Fill { to, bytes, pattern } => {
                let pattern = pattern.to_vec();
                Job::Run(Box::new(move || {
                    pieces(bytes, BYTES_PER_PIECE).for_each(|piece| {
                        // SAFETY: the caller's promise, and the pieces are disjoint.
                        unsafe { fill(pointer(to, piece.start), piece.len(), &pattern) }
                    });
                }))
            }
            Command::Copy { from, to, bytes } => Job::Run(Box::new(move || {
                pieces(bytes, BYTES_PER_PIECE).for_each(|piece| {
                    let (from, to) = (pointer(from, piece.start), pointer(to, piece.start));
                    // SAFETY: the caller's promise, and the pieces are disjoint.
                    unsafe { ptr::copy_nonoverlapping(from, to, piece.len()) }
                });
            })),
            Command::Rows(rows) => Job::Run(Box::new(move || {
                pieces(rows.count, BYTES_PER_PIECE.div_ceil(rows.bytes)).for_each(|piece| {
                    for row in piece {
                        let from = pointer(rows.from, row * rows.from_pitch);
                        let to = pointer(rows.to, row * rows.to_pitch);
                        // SAFETY: the caller's promise, and the rows are disjoint.
                        unsafe { ptr::copy_nonoverlapping(from, to, rows.bytes) }
                    }
                });
            })),
            Command::Dispatch(_) => unreachable!("the native CPU loads no bundle"),
            Command::Replay(_) => unreachable!("the native CPU captures no graph"),
            Command::Wait(fence) => Job::After(ours::<HostFence>(&**fence).clone()),
        });
        Ok(())
    }

    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        Ok(Arc::new(HostFence { queue: self.0.clone(), jobs: self.0.submitted() }))
    }

    fn finish(&self) -> Result<()> {
        self.0.wait(self.0.submitted());
        Ok(())
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        let reading = Arc::new(OnceLock::new());
        let slot = reading.clone();
        self.0.push(Job::Run(Box::new(move || _ = slot.set(Instant::now()))));
        Ok(Box::new(HostTimestamp(reading)))
    }

    /// Frees dropped memory as soon as the queue's earlier jobs have finished. The core would otherwise
    /// free it only at a later sweep or when an allocation fails, and on a system that overcommits memory
    /// no allocation ever fails.
    fn hold(&self, memory: &Arc<dyn MemoryImpl>) -> bool {
        let memory = memory.clone();
        self.0.push(Job::Run(Box::new(move || drop(memory))));
        true
    }

    fn max_fill_pattern(&self) -> usize {
        MAX_FILL_PATTERN
    }

    fn may_drop_in_use(&self) -> bool {
        true
    }
}

impl EventImpl for HostFence {
    fn handle(&self) -> Handle {
        ptr::from_ref(self).addr()
    }

    fn wait(&self) -> Result<()> {
        self.queue.wait(self.jobs);
        Ok(())
    }

    fn is_complete(&self) -> Result<bool> {
        Ok(self.queue.has_finished(self.jobs))
    }
}

struct HostTimestamp(Arc<OnceLock<Instant>>);

impl Timestamp for HostTimestamp {
    fn wait(&self) -> Result<()> {
        self.0.wait();
        Ok(())
    }

    fn since(&self, other: &dyn Timestamp) -> Result<f64> {
        let [this, other] = [self, ours(other)].map(|it| *it.0.wait());
        Ok((this - other).as_secs_f64() - (other - this).as_secs_f64())
    }
}

//! The memory in which kernels report faults.
//!
//! A CPU driver delays even a tiny transfer while a kernel occupies all of the driver's threads. So the
//! host never writes a fault page, and where possible reads it by a command on the queue that ran the
//! page's launches.

use std::mem;

use std::sync::Arc;

use cl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, create_buffer};
use cl3::types::CL_NON_BLOCKING;
use sycl_core::Result;
use sycl_core::hal::{
    Address, EventImpl, FAULT_SLOTS, Fault, FaultPage, Handle, MemoryImpl, QueueImpl,
};

use crate::driver::Explain;
use crate::enqueue;
use crate::exit::Call;
use crate::memory::ClMemory;
use crate::object::{Kind, Object, raw};
use crate::queue::{ClEvent, ClQueue};

const ACTION: &str = "allocate memory for fault reports";
const BYTES: usize = FAULT_SLOTS * size_of::<u32>();

pub struct ClFaultPage {
    /// The event of a read of the page into `codes` that has not been waited for yet.
    prefetch: Option<ClEvent>,
    /// The host's copy of the page. It is a `Vec` because moving a `Box` asserts unique access,
    /// while the driver may be writing.
    codes: Vec<u32>,
    memory: ClMemory,
    context: Object,
}

/// Allocates a page of empty slots. A page that has held a fault is replaced by a new one, because clearing
/// it would take a write from the host.
fn zeros(context: &Object) -> Result<Object> {
    let (flags, mut zeros) = (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, [0_u8; BYTES]);
    // SAFETY: the driver copies that many bytes at once, and the new buffer's reference is ours.
    unsafe {
        let create = || create_buffer(context.raw(), flags, BYTES, zeros.as_mut_ptr().cast());
        Object::create(Kind::MEMORY, Call::FollowUp, create).or_cannot(ACTION)
    }
}

impl ClFaultPage {
    pub fn allocate(context: &Object, transfers: Arc<ClQueue>) -> Result<Self> {
        let context = context.try_clone().or_cannot(ACTION)?;
        let memory = ClMemory::new(zeros(&context)?, transfers);
        Ok(Self { prefetch: None, codes: vec![0; FAULT_SLOTS], memory, context })
    }

    /// Waits for a read into `codes`. If the wait fails, as it does at exit, the driver may still
    /// write there, so that memory is leaked and replaced.
    fn wait_for(&mut self, read: &ClEvent) -> Result<()> {
        read.wait()
            .inspect_err(|_| mem::forget(mem::replace(&mut self.codes, vec![0; FAULT_SLOTS])))
    }
}

impl FaultPage for ClFaultPage {
    fn handle(&self) -> Handle {
        self.memory.handle()
    }

    fn prefetch(&mut self, queue: &dyn QueueImpl) {
        let (queue, from) = (raw(queue.handle()), Address { memory: self.handle(), offset: 0 });
        let codes = self.codes.as_mut_ptr().cast();
        // SAFETY: `codes` is as long as the memory, and is left alone until the read has finished.
        let read = || unsafe { enqueue::read(queue, CL_NON_BLOCKING, from, codes, BYTES) };
        // If the read cannot be enqueued, `collect` reads the page itself.
        self.prefetch = Call::FollowUp.run(read).ok();
    }

    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>> {
        match self.prefetch.take() {
            Some(read) => self.wait_for(&read)?,
            // SAFETY: `codes` is as long as the memory, whose launches have finished.
            None => unsafe { self.memory.read(0, bytemuck::cast_slice_mut(&mut self.codes))? },
        }
        let reported = self.codes[..used].iter().enumerate().filter(|(_, code)| **code != 0);
        let faults = Vec::from_iter(reported.map(|(slot, &code)| (slot, Fault::Code(code))));
        if !faults.is_empty() {
            self.memory.object = zeros(&self.context)?;
        }
        Ok(faults)
    }
}

impl Drop for ClFaultPage {
    fn drop(&mut self) {
        let _ = self.prefetch.take().map(|read| self.wait_for(&read));
    }
}

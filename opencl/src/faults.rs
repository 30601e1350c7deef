//! The memory in which kernels report faults.
//!
//! A CPU driver delays even a tiny transfer while a kernel has all of its threads. So a page is
//! never written from the host, and is read in the order of its own queue where that is possible.

use std::mem;
use std::ptr::null;
use std::sync::Arc;

use cl3::command_queue::enqueue_read_buffer;
use cl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, create_buffer};
use cl3::types::CL_NON_BLOCKING;
use sycl_core::hal::{EventImpl, FAULT_SLOTS, Fault, FaultPage, Handle, MemoryImpl, QueueImpl};
use sycl_core::{Ownership, Result};

use crate::driver::Explain;
use crate::exit::Call;
use crate::memory::ClMemory;
use crate::object::{Kind, Object, raw};
use crate::queue::{ClEvent, ClQueue};

const ACTION: &str = "allocate memory for fault reports";
const BYTES: usize = FAULT_SLOTS * size_of::<u32>();

pub struct ClFaultPage {
    /// The read that is filling `codes`.
    prefetch: Option<ClEvent>,
    /// A `Vec` and not a `Box`, which would claim sole access each time the page moves.
    codes: Vec<u32>,
    memory: ClMemory,
    context: Object,
}

fn zeros(context: &Object) -> Result<Object> {
    let _admitted = Call::FollowUp.admit().or_cannot(ACTION)?;
    let (flags, mut zeros) = (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, [0_u8; BYTES]);
    // SAFETY: the driver copies that many bytes at once, and the new buffer's reference is ours.
    unsafe {
        let memory = create_buffer(context.raw(), flags, BYTES, zeros.as_mut_ptr().cast());
        Ok(Object::adopt(Kind::MEMORY, memory.or_cannot(ACTION)?))
    }
}

impl ClFaultPage {
    pub fn allocate(context: &Object, transfers: Arc<ClQueue>) -> Result<Self> {
        // SAFETY: the context is alive.
        let context = unsafe { Object::import(Kind::CONTEXT, context.raw(), Ownership::Keep) };
        let context = context.or_cannot(ACTION)?;
        let memory = ClMemory::new(zeros(&context)?, transfers);
        Ok(Self { prefetch: None, codes: vec![0; FAULT_SLOTS], memory, context })
    }

    /// If the wait fails, as it does at exit, the read may still come, so its target is never freed.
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
        let (queue, memory) = (raw(queue.handle()), self.memory.object.raw());
        let codes = self.codes.as_mut_ptr().cast();
        // SAFETY: `codes` is as long as the memory, and is left alone until the read has finished.
        let read = Call::FollowUp.run(|| unsafe {
            let read =
                enqueue_read_buffer(queue, memory, CL_NON_BLOCKING, 0, BYTES, codes, 0, null());
            ClEvent::adopt(read)
        });
        // After a failure `collect` reads the page itself.
        self.prefetch = read.ok();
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

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::{enqueue_read_buffer, enqueue_write_buffer};
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer};
use opencl3::types::CL_BLOCKING;
use sycl_core::hal::{EventImpl, Handle, MemoryImpl};
use sycl_core::{Ownership, Result};

use crate::driver::{Explain, Status};
use crate::object::{Kind, Object};
use crate::queue::{ClEvent, ClQueue};

pub struct ClMemory {
    pub object: Object,
    pub transfers: Arc<ClQueue>,
}

impl ClMemory {
    pub fn allocate(context: &Object, transfers: Arc<ClQueue>, bytes: usize) -> Status<Self> {
        // SAFETY: there is no host pointer, and the new buffer's reference is ours.
        let object = unsafe {
            Object::adopt(
                Kind::MEMORY,
                create_buffer(context.raw(), CL_MEM_READ_WRITE, bytes, ptr::null_mut())?,
            )
        };
        Ok(Self { object, transfers })
    }
}

impl MemoryImpl for ClMemory {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    unsafe fn read(&self, to: &mut [u8]) -> Result<()> {
        let (queue, memory, host) =
            (self.transfers.raw(), self.object.raw(), to.as_mut_ptr().cast());
        // SAFETY: the caller's promise. The call blocks, and returns an event that is ours.
        unsafe {
            let read =
                enqueue_read_buffer(queue, memory, CL_BLOCKING, 0, to.len(), host, 0, ptr::null());
            ClEvent::adopt(read).map(drop).or_cannot("read a buffer")
        }
    }

    unsafe fn write(&self, from: &[u8]) -> Result<()> {
        let (queue, memory) = (self.transfers.raw(), self.object.raw());
        let (bytes, host) = (from.len(), from.as_ptr().cast::<c_void>());
        // SAFETY: the caller's promise. The call blocks, and returns an event that is ours.
        let written = unsafe {
            ClEvent::adopt(enqueue_write_buffer(
                queue,
                memory,
                CL_BLOCKING,
                0,
                bytes,
                host,
                0,
                ptr::null(),
            ))
        };
        // Blocking promises only that the host's bytes have been taken.
        written.or_cannot("write a buffer")?.wait()
    }

    fn is_owned(&self) -> bool {
        self.object.is_owned()
    }

    fn give_up(&mut self) -> Result<Ownership> {
        self.object.give_up().or_cannot("give a buffer up")
    }

    fn may_drop_in_use(&self) -> bool {
        self.object.may_drop_in_use()
    }
}

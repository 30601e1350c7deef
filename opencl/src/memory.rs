//! Buffers, their sub-buffers, and the shared virtual memory behind those that need an address.

use std::collections::HashMap;

use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};

use cl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, DLOPEN_FUNCTION_NOT_AVAILABLE};
use cl3::memory::*;
use cl3::types::CL_BLOCKING;
use sycl_core::hal::{Address, EventImpl, Handle, MemoryImpl, MemoryOwner, lock};
use sycl_core::{Ownership, Placement, Result};

use crate::driver::{Explain, Status, number};
use crate::enqueue;
use crate::exit::Call;
use crate::object::{Kind, Object, raw};
use crate::queue::ClQueue;

// The fields drop in this order: the sub-buffers, the buffer, and then the buffer's storage.
pub struct ClMemory {
    /// The sub-buffers that foreign code has been given, by their range of bytes. They live as long
    /// as the buffer.
    parts: Mutex<HashMap<Range<usize>, Object>>,
    pub object: Object,
    _storage: Option<Svm>,
    transfers: Arc<ClQueue>,
}

/// Shared virtual memory. The core frees it after its last use, and before its context.
struct Svm {
    context: Handle,
    pointer: Handle,
}

impl Drop for Svm {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and the buffer over it has been released.
        let _ = Call::FollowUp.run(|| unsafe { svm_free(raw(self.context), raw(self.pointer)) });
    }
}

impl ClMemory {
    pub fn new(object: Object, transfers: Arc<ClQueue>) -> Self {
        Self { parts: Mutex::default(), object, _storage: None, transfers }
    }

    /// Allocates a buffer whose storage is shared virtual memory, and returns the storage's address too.
    pub fn allocate_pointer(
        context: &Object,
        transfers: Arc<ClQueue>,
        bytes: usize,
        placement: Placement,
    ) -> Status<(Self, Handle)> {
        let _guard = Call::NewWork.admit()?;
        let grain = if placement == Placement::Device { 0 } else { CL_MEM_SVM_FINE_GRAIN_BUFFER };
        // SAFETY: the buffer has the size of its storage and is dropped before it. The new reference is
        // ours.
        unsafe {
            let start = svm_alloc(context.raw(), CL_MEM_READ_WRITE | grain, bytes, 0);
            // `clSVMAlloc` has no status and only returns null, which is taken to mean that memory
            // ran out.
            let start = start.map_err(|status| match status {
                DLOPEN_FUNCTION_NOT_AVAILABLE => status,
                _ => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            })?;
            let pointer = start.expose_provenance();
            let _storage = Some(Svm { context: context.handle(), pointer });
            let flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
            let object =
                Object::adopt(Kind::MEMORY, create_buffer(context.raw(), flags, bytes, start)?);
            Ok((Self { _storage, ..Self::new(object, transfers) }, pointer))
        }
    }

    /// Allocates a buffer. The driver moves any buffer to where it is used, so the shared placement
    /// needs no flag of its own.
    pub fn allocate(
        context: &Object,
        transfers: Arc<ClQueue>,
        bytes: usize,
        placement: Placement,
    ) -> Status<Self> {
        let pinned = if placement == Placement::Host { CL_MEM_ALLOC_HOST_PTR } else { 0 };
        // SAFETY: there is no host pointer, and the new buffer's reference is ours.
        let object = unsafe {
            let create =
                || create_buffer(context.raw(), CL_MEM_READ_WRITE | pinned, bytes, ptr::null_mut());
            Object::create(Kind::MEMORY, Call::NewWork, create)?
        };
        Ok(Self::new(object, transfers))
    }

    /// A sub-buffer over these bytes. OpenCL has no sub-buffers of sub-buffers, so if this buffer is itself
    /// an imported sub-buffer, the new one is made from its parent.
    fn sub_buffer(&self, bytes: &Range<usize>) -> Status<Object> {
        let _guard = Call::NewWork.admit()?;
        let ask = |name| number::<usize>(get_mem_object_data(self.object.raw(), name));
        let parent = Some(ask(CL_MEM_ASSOCIATED_MEMOBJECT)?).filter(|&parent| parent != 0);
        let start = parent.map_or(Ok(0), |_| ask(CL_MEM_OFFSET))?;
        let (parent, region) =
            (raw(parent.unwrap_or(self.handle())), [start + bytes.start, bytes.len()]);
        // SAFETY: a region is an origin and a size, and the new buffer's reference is ours.
        unsafe {
            let part =
                create_sub_buffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, region.as_ptr().cast());
            Ok(Object::adopt(Kind::MEMORY, part?))
        }
    }
}

impl MemoryImpl for ClMemory {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    fn part(&self, bytes: Range<usize>) -> Result<Handle> {
        let mut parts = lock(&self.parts);
        if let Some(part) = parts.get(&bytes) {
            return Ok(part.handle());
        }
        let action = format_args!("give foreign code a slice at byte {}", bytes.start);
        let part = self.sub_buffer(&bytes).or_cannot(action)?;
        Ok(parts.entry(bytes).or_insert(part).handle())
    }

    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        let from = Address { memory: self.handle(), offset };
        // SAFETY: the caller's promise, and the call blocks.
        let read = Call::FollowUp.run(|| unsafe {
            enqueue::read(self.transfers.raw(), CL_BLOCKING, from, to.as_mut_ptr().cast(), to.len())
        });
        read.map(drop).or_cannot("read a buffer")
    }

    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        let to = Address { memory: self.handle(), offset };
        // SAFETY: the caller's promise, and the call blocks.
        let written = Call::FollowUp.run(|| unsafe {
            enqueue::write(self.transfers.raw(), CL_BLOCKING, from.as_ptr().cast(), to, from.len())
        });
        // A blocking write promises only that the host's bytes have been copied. The wait makes
        // them visible to other queues.
        written.or_cannot("write a buffer")?.wait()
    }

    fn owner(&self) -> MemoryOwner {
        self.object.owner()
    }

    fn give_up(&mut self) -> Result<Ownership> {
        self.object.give_up().or_cannot("give a buffer up")
    }

    fn may_drop_in_use(&self) -> bool {
        self.object.may_drop_in_use()
    }
}

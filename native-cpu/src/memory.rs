use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use sycl_core::hal::{Handle, MAX_ALIGNMENT, MemoryImpl};
use sycl_core::{Errc, Error, Result};

use crate::BACKEND;

pub struct HostMemory {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns plain bytes, and the core orders every access to them.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn allocate(bytes: usize) -> Result<Self> {
        let memory = Layout::from_size_align(bytes.max(1), MAX_ALIGNMENT).ok().and_then(|layout| {
            // SAFETY: the layout's size is not zero.
            NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Self { start, layout })
        });
        memory.ok_or_else(|| {
            let message = format!(
                "cannot allocate {bytes} bytes: the host is out of memory. Drop buffers, or use \
                 smaller ones."
            );
            Error::of(BACKEND, Errc::MemoryAllocation, message)
        })
    }
}

impl MemoryImpl for HostMemory {
    fn handle(&self) -> Handle {
        self.start.as_ptr().expose_provenance()
    }

    unsafe fn read(&self, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise, and no reference points into this memory.
        unsafe { ptr::copy_nonoverlapping(self.start.as_ptr(), to.as_mut_ptr(), to.len()) };
        Ok(())
    }

    unsafe fn write(&self, from: &[u8]) -> Result<()> {
        // SAFETY: as in `read`.
        unsafe { ptr::copy_nonoverlapping(from.as_ptr(), self.start.as_ptr(), from.len()) };
        Ok(())
    }

    fn may_drop_in_use(&self) -> bool {
        false
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: allocated with this layout, and the core drops it after its last use.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

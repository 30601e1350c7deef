//! Buffers on the native CPU, which are plain zeroed allocations.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use sycl_core::hal::{Handle, MAX_ALIGNMENT, MemoryImpl};
use sycl_core::{Errc, Error, Result};

use crate::BACKEND;

pub struct HostMemory {
    /// The allocation. The buffer starts at its first multiple of [`MAX_ALIGNMENT`].
    block: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a `HostMemory` owns plain bytes, and the core orders every access to them.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn allocate(bytes: usize) -> Result<Self> {
        // The block is padded and aligned by hand. With a small alignment the allocator uses
        // `calloc`, which gives zeroed pages without writing them.
        let layout = Layout::array::<u8>(bytes.saturating_add(MAX_ALIGNMENT)).ok();
        let memory = layout.and_then(|layout| {
            // SAFETY: the layout's size is not zero.
            NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).map(|block| Self { block, layout })
        });
        memory.ok_or_else(|| {
            let message = format!(
                "cannot allocate {bytes} bytes: the host is out of memory. Drop buffers, or use \
                 smaller ones."
            );
            Error::of(BACKEND, Errc::MemoryAllocation, message)
        })
    }

    pub fn at(&self, offset: usize) -> *mut u8 {
        self.block.as_ptr().map_addr(|block| block.next_multiple_of(MAX_ALIGNMENT) + offset)
    }
}

impl MemoryImpl for HostMemory {
    fn handle(&self) -> Handle {
        self.at(0).expose_provenance()
    }

    fn host_address(&self) -> Option<*mut u8> {
        Some(self.at(0))
    }

    fn starts_zeroed(&self) -> bool {
        true
    }

    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `to` does not overlap this memory.
        unsafe { ptr::copy_nonoverlapping(self.at(offset), to.as_mut_ptr(), to.len()) };
        Ok(())
    }

    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `from` does not overlap this memory.
        unsafe { ptr::copy_nonoverlapping(from.as_ptr(), self.at(offset), from.len()) };
        Ok(())
    }

    fn may_drop_in_use(&self) -> bool {
        false
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: allocated with this layout, and the core drops it after its last use.
        unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
    }
}

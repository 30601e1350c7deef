//! Buffers on the native CPU, which are plain zeroed allocations.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use sycl_core::hal::{Handle, MAX_ALIGNMENT, MemoryImpl};
use sycl_core::{Errc, Error, Result};

use crate::BACKEND;

#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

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
        memory.inspect(|it| it.ask_for_huge_pages()).ok_or_else(|| {
            let message = format!(
                "cannot allocate {bytes} bytes: the host is out of memory. Drop buffers, or use \
                 smaller ones."
            );
            Error::of(BACKEND, Errc::MemoryAllocation, message)
        })
    }

    /// A kernel streams through a large buffer, and with small pages it would miss the TLB every 4 KiB. Most Linux
    /// systems give huge pages only on request.
    fn ask_for_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        if self.layout.size() >= 2 * HUGE_PAGE {
            let skipped = self.block.as_ptr().align_offset(HUGE_PAGE);
            let bytes = (self.layout.size() - skipped) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the pages are inside the block, and the advice changes no byte. It may be refused.
            unsafe {
                libc::madvise(self.block.as_ptr().add(skipped).cast(), bytes, libc::MADV_HUGEPAGE)
            };
        }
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

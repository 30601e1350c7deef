//! Fault codes in host memory that kernels can write, so that checking for a fault needs no copy.

use std::ffi::c_void;
use std::slice;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use sycl_core::hal::{FAULT_SLOTS, Fault};

/// The slots of one fault page. The backend allocates and frees the memory.
pub struct FaultCodes(*mut u32);

// SAFETY: the host reaches the memory only through atomics.
unsafe impl Send for FaultCodes {}
// SAFETY: as for `Send`.
unsafe impl Sync for FaultCodes {}

impl FaultCodes {
    pub const BYTES: usize = FAULT_SLOTS * size_of::<u32>();

    /// Sets every slot in `memory` to zero, which means no fault.
    ///
    /// # Safety
    /// `memory` is an aligned allocation of [`FaultCodes::BYTES`] that nothing else uses.
    pub unsafe fn clear(memory: *mut c_void) -> Self {
        // SAFETY: the caller's promise.
        unsafe { memory.write_bytes(0, Self::BYTES) };
        Self(memory.cast())
    }

    pub fn address(&self) -> *mut c_void {
        self.0.cast()
    }

    /// The first `used` slots. They are atomics, because a running kernel may be writing one.
    ///
    /// # Safety
    /// The memory has not been freed, by the backend or by a driver that has shut down.
    pub unsafe fn slots(&self, used: usize) -> &[AtomicU32] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.0.cast(), used.min(FAULT_SLOTS)) }
    }

    /// Empties the first `used` slots, and returns the faults that were in them, each with its
    /// slot.
    ///
    /// # Safety
    /// As for [`FaultCodes::slots`].
    pub unsafe fn collect(&mut self, used: usize) -> Vec<(usize, Fault)> {
        // SAFETY: the caller's promise.
        let codes = unsafe { self.slots(used) };
        let reported = codes.iter().enumerate().filter(|(_, code)| code.load(Relaxed) != 0);
        reported.map(|(slot, code)| (slot, Fault::Code(code.swap(0, Relaxed)))).collect()
    }
}

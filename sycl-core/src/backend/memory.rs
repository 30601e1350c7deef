//! A driver's allocations, and the pages in which kernels report faults.

use std::any::Any;
use std::ops::Range;

use super::{Handle, Ownership, Placement, QueueImpl, Result};

/// One allocation, which the backend made or imported.
pub trait MemoryImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// A handle for foreign code to reach these bytes by, which lives as long as the memory.
    fn part(&self, bytes: Range<usize>) -> Result<Handle> {
        Ok(self.handle() + bytes.start)
    }

    /// The memory's address, if the host may use one part of it while a device uses another.
    fn host_address(&self) -> Option<*mut u8> {
        None
    }

    /// Whether the memory held zeros when it was allocated.
    fn starts_zeroed(&self) -> bool {
        false
    }

    /// Copies bytes out, and returns when they have arrived.
    ///
    /// # Safety
    /// The bytes are inside the memory, and nothing writes them meanwhile.
    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()>;

    /// Replaces bytes, and returns when any queue would see them.
    ///
    /// # Safety
    /// The bytes are inside the memory, and nothing else uses them meanwhile.
    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()>;

    /// As `write`, from some bytes of a `peer` in another context. `None` if the driver cannot
    /// reach that memory.
    ///
    /// # Safety
    /// As for `write`, and as for `read` of the peer.
    unsafe fn fetch(
        &self,
        _offset: usize,
        _peer: &dyn MemoryImpl,
        _bytes: Range<usize>,
    ) -> Option<Result<()>> {
        None
    }

    fn owner(&self) -> MemoryOwner {
        MemoryOwner::Runtime
    }

    /// Hands over the duty to free the memory, or the guard, so that dropping the object leaves the
    /// memory alone. A backend with no native handles is never asked.
    fn give_up(&mut self) -> Result<Ownership> {
        Ok(Ownership::Keep)
    }

    /// As [`QueueImpl::may_drop_in_use`].
    fn may_drop_in_use(&self) -> bool;
}

/// What a driver tells of the memory at some address.
#[derive(Clone, Copy, Debug)]
pub struct PointerInfo {
    pub placement: Placement,
    /// The device that the memory was allocated for, if the driver tells.
    pub device: Option<Handle>,
}

/// Who frees a [`MemoryImpl`]'s memory: an [`Ownership`] without the guard's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOwner {
    /// Dropping the object frees the memory.
    Runtime,
    /// The memory was imported, and dropping the object leaves it alone.
    Caller,
    /// Dropping the object drops the guard that the memory was imported with, which runs the user's code.
    Guard,
}

/// The slots in a [`FaultPage`].
pub const FAULT_SLOTS: usize = 256;

/// Memory in which launches report faults, each in a slot of its own.
pub trait FaultPage: Any + Send + Sync {
    /// The handle of the page's array of fault codes, which kernels receive.
    fn handle(&self) -> Handle;

    /// Enqueues a read of the page on `queue`, behind its launches, so that `collect` need not wait
    /// for a busy device. The core records a fence or finishes the queue right afterwards.
    fn prefetch(&mut self, _queue: &dyn QueueImpl) {}

    /// Empties the first `used` slots, and returns their faults. Their launches have finished, unless
    /// they are in a driver's graph.
    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>>;

    /// The faults that are in the first `used` slots so far, which stay there. Their launches may be running.
    /// A page that the host cannot read so early gives none.
    fn peek(&self, _used: usize) -> Result<Vec<(usize, Fault)>> {
        Ok(Vec::new())
    }
}

/// What a work-item that faulted has left in its launch's slot.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The code that generated source stores: one more than an index into the IR's fault sites.
    Code(u32),
    /// A panic in the kernel's own function, with its file and line if they are known.
    Panic { message: String, source: Option<(String, u32)> },
}

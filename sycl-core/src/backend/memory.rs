//! A driver's allocations, and the pages in which kernels report faults.

use std::any::Any;
use std::ops::Range;

use super::{Handle, Ownership, QueueImpl, Result};

pub trait MemoryImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// A handle for foreign code to reach these bytes by, which lives as long as the memory.
    fn part(&self, bytes: Range<usize>) -> Result<Handle> {
        Ok(self.handle() + bytes.start)
    }

    /// Where the host may use one part of the memory while a device uses another.
    fn host_address(&self) -> Option<*mut u8> {
        None
    }

    /// Whether it held zeros when it was allocated.
    fn starts_zeroed(&self) -> bool {
        false
    }

    /// Copies bytes out, and returns when they have arrived.
    ///
    /// # Safety
    /// They are inside the memory, and nothing writes them meanwhile.
    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()>;

    /// Replaces bytes, and returns when any queue would see them.
    ///
    /// # Safety
    /// They are inside the memory, and nothing else uses them meanwhile.
    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()>;

    /// As `write`, from these bytes of another context's memory, if the driver can reach that.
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

    /// Hands over whatever would free the memory. A backend with no handles is never asked.
    fn give_up(&mut self) -> Result<Ownership> {
        Ok(Ownership::Keep)
    }

    /// As [`QueueImpl::may_drop_in_use`].
    fn may_drop_in_use(&self) -> bool;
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
    /// What a kernel receives as its pointer to the codes.
    fn handle(&self) -> Handle;

    /// Starts to read the page after its launches on `queue`, so that `collect` need not wait for a
    /// busy device. A fence or a wait follows at once.
    fn prefetch(&mut self, _queue: &dyn QueueImpl) {}

    /// Empties the first `used` slots, and returns their faults. Their launches have finished, unless
    /// they are in a driver's graph.
    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>>;
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// The code that generated source stores: one more than an index into the IR's fault sites.
    Code(u32),
    /// A panic in the kernel's own function, with its file and line if they are known.
    Panic { message: String, source: Option<(String, u32)> },
}

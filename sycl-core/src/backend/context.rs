//! A driver's context, which makes queues, memory and kernels.

use std::any::Any;
use std::sync::Arc;

use super::{
    BackendDevice, BundleImpl, Code, FaultPage, Handle, MemoryImpl, Placement, PointerInfo,
    QueueImpl, Result, Toolchain,
};

pub trait ContextImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// The bytes from native `memory` to the end of its allocation. It is zero if the driver did not
    /// allocate the memory.
    ///
    /// # Safety
    /// A handle that is no address is of live memory.
    unsafe fn bytes_from(&self, _memory: Handle) -> Result<usize> {
        Ok(0)
    }

    /// A new in-order queue. The core asks the queue for timestamps only if `is_timed` is set.
    fn create_queue(&self, device: &BackendDevice, is_timed: bool) -> Result<Arc<dyn QueueImpl>>;
    /// Uninitialised memory of at least one byte, aligned for any kernel type.
    fn allocate(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<Box<dyn MemoryImpl>>;

    /// As `allocate`, but it also returns the memory's address. The host can use that address
    /// unless the placement is `Device`.
    fn allocate_pointer(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<(Box<dyn MemoryImpl>, Handle)> {
        let memory = self.allocate(device, bytes, placement)?;
        let pointer = memory.handle();
        Ok((memory, pointer))
    }

    /// What is at any address, if the driver allocated or registered it.
    fn pointer_info(&self, _pointer: Handle) -> Result<Option<PointerInfo>> {
        Ok(None)
    }

    /// Where the driver has placed memory that the application allocated. The core asks only for a
    /// device that lacks atomics in some placement.
    ///
    /// # Safety
    /// The handle is of live memory that this context's kernels can use.
    unsafe fn placement_of(&self, memory: Handle) -> Result<Placement> {
        Ok(self.pointer_info(memory)?.map_or(Placement::Host, |it| it.placement))
    }

    /// Whether allocating and freeing cost enough for the core to keep a pool.
    fn wants_a_pool(&self) -> bool {
        true
    }

    /// Whether the driver keeps a whole allocation on one device at a time, so that its parts cannot
    /// be used side by side.
    fn moves_whole_allocations(&self) -> bool {
        false
    }

    /// Whether a memory handle is an address, to which an offset can be added. A `cl_mem` is not. The
    /// core asks once.
    fn has_pointers(&self) -> bool {
        true
    }

    /// Whether the driver's queues can be captured into graphs, by the core or by the application.
    fn has_graphs(&self) -> bool {
        false
    }

    /// Whether work that is still running at exit could crash the process, so that the core must wait
    /// for it. Otherwise the driver is asked nothing at exit, since the application may have reset the
    /// device by then.
    fn must_finish_before_exit(&self) -> bool {
        false
    }

    fn toolchain(&self) -> Toolchain<'_>;
    /// # Safety
    /// The code is sound to load, and a binary is as its compiler wrote it.
    unsafe fn load(&self, device: &BackendDevice, code: Code<'_>) -> Result<Box<dyn BundleImpl>>;
    /// A page of [`FAULT_SLOTS`](super::FAULT_SLOTS) empty slots.
    fn create_fault_page(&self, device: &BackendDevice) -> Result<Box<dyn FaultPage>>;
}

//! An OpenCL context, which makes queues, memory and programs.

use std::ptr;
use std::sync::Arc;

use cl3::command_queue::CL_QUEUE_PROFILING_ENABLE;
use cl3::context::{CL_CONTEXT_PLATFORM, create_context};
use cl3::memory::{
    CL_MEM_ALLOC_HOST_PTR, CL_MEM_FLAGS, CL_MEM_READ_ONLY, CL_MEM_USE_HOST_PTR,
    CL_MEM_USES_SVM_POINTER, create_buffer, get_mem_object_data,
};
use sycl_core::hal::{
    BackendDevice, BundleImpl, Code, ContextImpl, FaultPage, Handle, MemoryImpl, PointerInfo,
    QueueImpl, Toolchain,
};
use sycl_core::{Placement, Result};
use sycl_driver::transfers::TransferQueues;

use crate::compile::ClProgram;
use crate::driver::{Explain, Status, number};
use crate::exit::Call;
use crate::faults::ClFaultPage;
use crate::memory::ClMemory;
use crate::object::{Kind, Object, raw};
use crate::queue::ClQueue;

// The fields drop in this order: queues before their context.
pub struct ClContext {
    transfer_queues: TransferQueues<ClQueue>,
    device_count: usize,
    pub object: Object,
}

impl ClContext {
    pub fn new(object: Object, device_count: usize) -> Self {
        Self { transfer_queues: TransferQueues::default(), device_count, object }
    }

    pub fn create(platform: Handle, device: Handle) -> Status<Self> {
        let properties = [CL_CONTEXT_PLATFORM, platform.cast_signed(), 0];
        let create = || create_context(&[raw(device)], properties.as_ptr(), None, ptr::null_mut());
        // SAFETY: the new context's reference is ours.
        Ok(Self::new(unsafe { Object::create(Kind::CONTEXT, Call::NewWork, create)? }, 1))
    }

    /// The queue that carries the host's reads and writes of `device`'s memory.
    pub fn transfer_queue(&self, device: &BackendDevice) -> Result<Arc<ClQueue>> {
        let properties = 0;
        self.transfer_queues
            .get_or_create(device, || ClQueue::create(&self.object, device, properties))
    }
}

impl ContextImpl for ClContext {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    unsafe fn bytes_from(&self, memory: Handle) -> Result<usize> {
        crate::interop::size_in_bytes(raw(memory))
    }

    fn create_queue(&self, device: &BackendDevice, is_timed: bool) -> Result<Arc<dyn QueueImpl>> {
        let properties = if is_timed { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        Ok(ClQueue::create(&self.object, device, properties)?)
    }

    fn allocate(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<Box<dyn MemoryImpl>> {
        let memory =
            ClMemory::allocate(&self.object, self.transfer_queue(device)?, bytes, placement);
        Ok(Box::new(memory.or_cannot(format_args!("allocate {bytes} bytes"))?))
    }

    fn allocate_pointer(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<(Box<dyn MemoryImpl>, Handle)> {
        let transfers = self.transfer_queue(device)?;
        let allocated = ClMemory::allocate_pointer(&self.object, transfers, bytes, placement);
        let (memory, pointer) = allocated.or_cannot(format_args!("allocate {bytes} bytes"))?;
        Ok((Box::new(memory), pointer))
    }

    /// OpenCL has no query for a pointer. But a buffer over one tells whether it is shared virtual memory.
    fn pointer_info(&self, pointer: Handle) -> Result<Option<PointerInfo>> {
        let _guard = Call::NewWork.admit().or_cannot("find where the memory is")?;
        let flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
        // SAFETY: no command uses the new buffer, whose reference is ours.
        let buffer = unsafe {
            let created = create_buffer(self.object.raw(), flags, 1, raw(pointer));
            created.map(|buffer| Object::adopt(Kind::MEMORY, buffer))
        };
        let ask =
            |it: Object| number::<u32>(get_mem_object_data(it.raw(), CL_MEM_USES_SVM_POINTER));
        let is_shared = buffer.and_then(ask).is_ok_and(|answer| answer != 0);
        Ok(is_shared.then_some(PointerInfo { placement: Placement::Device, device: None }))
    }

    unsafe fn placement_of(&self, memory: Handle) -> Result<Placement> {
        let flags =
            number::<u64>(Call::FollowUp.run(|| get_mem_object_data(raw(memory), CL_MEM_FLAGS)));
        let flags = flags.or_cannot("find where the memory is")?;
        let is_on_host = flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR) != 0;
        Ok(if is_on_host { Placement::Host } else { Placement::Device })
    }

    /// A memory pool would gain nothing. The driver itself frees a released buffer after its last use, and
    /// may put off allocating a new buffer until its first use.
    fn wants_a_pool(&self) -> bool {
        false
    }

    fn moves_whole_allocations(&self) -> bool {
        self.device_count > 1
    }

    fn has_pointers(&self) -> bool {
        false
    }

    fn must_finish_before_exit(&self) -> bool {
        true
    }

    fn toolchain(&self) -> Toolchain<'_> {
        Toolchain::Driver(self)
    }

    unsafe fn load(&self, device: &BackendDevice, code: Code<'_>) -> Result<Box<dyn BundleImpl>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { ClProgram::load(&self.object, device, code)? }))
    }

    fn create_fault_page(&self, device: &BackendDevice) -> Result<Box<dyn FaultPage>> {
        Ok(Box::new(ClFaultPage::allocate(&self.object, self.transfer_queue(device)?)?))
    }
}

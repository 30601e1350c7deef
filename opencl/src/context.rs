use std::ptr;
use std::sync::Arc;

use cl3::context::{CL_CONTEXT_PLATFORM, create_context};
use cl3::memory::{CL_MEM_ALLOC_HOST_PTR, CL_MEM_FLAGS, CL_MEM_USE_HOST_PTR, get_mem_object_data};
use sycl_core::hal::{
    BackendDevice, BundleImpl, Code, ContextImpl, FaultPage, Handle, MemoryImpl, QueueImpl,
    Toolchain,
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
use crate::stack::with_room;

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
        let _admitted = Call::NewWork.admit()?;
        let properties = [CL_CONTEXT_PLATFORM, platform.cast_signed(), 0];
        let create = || create_context(&[raw(device)], properties.as_ptr(), None, ptr::null_mut());
        let context = with_room(create)?;
        // SAFETY: the new context's reference is ours.
        Ok(Self::new(unsafe { Object::adopt(Kind::CONTEXT, context) }, 1))
    }

    fn queue(&self, device: &BackendDevice, is_timed: bool) -> Result<Arc<ClQueue>> {
        Ok(Arc::new(ClQueue::create(&self.object, device, is_timed).or_cannot("create a queue")?))
    }

    pub fn transfer_queue(&self, device: &BackendDevice) -> Result<Arc<ClQueue>> {
        self.transfer_queues.get_or_create(device, || self.queue(device, false))
    }
}

impl ContextImpl for ClContext {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    fn create_queue(&self, device: &BackendDevice, is_timed: bool) -> Result<Arc<dyn QueueImpl>> {
        Ok(self.queue(device, is_timed)?)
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
        let (memory, pointer) = ClMemory::allocate_pointer(
            &self.object,
            self.transfer_queue(device)?,
            bytes,
            placement,
        )
        .or_cannot(format_args!("allocate {bytes} bytes"))?;
        Ok((Box::new(memory), pointer))
    }

    unsafe fn placement_of(&self, memory: Handle) -> Result<Placement> {
        let flags =
            number::<u64>(Call::FollowUp.run(|| get_mem_object_data(raw(memory), CL_MEM_FLAGS)));
        let flags = flags.or_cannot("find where the memory is")?;
        let is_on_host = flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR) != 0;
        Ok(if is_on_host { Placement::Host } else { Placement::Device })
    }

    /// A driver frees a buffer after its last use by itself, and may allocate only at the first.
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

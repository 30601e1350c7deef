use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::context::context::{CL_CONTEXT_PLATFORM, create_context};
use sycl_core::hal::{
    BundleImpl, Code, ContextImpl, FaultPage, Handle, KernelImpl, MemoryImpl, Program, QueueImpl,
    lock,
};
use sycl_core::{Device, Result};

use crate::compile::ClProgram;
use crate::driver::{Explain, Status};
use crate::faults::ClFaultPage;
use crate::memory::ClMemory;
use crate::object::{Kind, Object, raw};
use crate::queue::ClQueue;

// The fields drop in this order: queues before their context.
pub struct ClContext {
    /// By device. They carry the host's reads and writes, whose dependencies have already finished.
    transfer_queues: Mutex<Vec<(Handle, Arc<ClQueue>)>>,
    object: Object,
}

impl ClContext {
    pub fn new(object: Object) -> Self {
        Self { transfer_queues: Mutex::default(), object }
    }

    pub fn create(platform: Handle, device: Handle) -> Status<Self> {
        let properties = [CL_CONTEXT_PLATFORM, platform.cast_signed(), 0];
        let context = create_context(&[raw(device)], properties.as_ptr(), None, ptr::null_mut())?;
        // SAFETY: the new context's reference is ours.
        Ok(Self::new(unsafe { Object::adopt(Kind::CONTEXT, context) }))
    }

    pub fn transfer_queue(&self, device: &Device) -> Result<Arc<ClQueue>> {
        let mut queues = lock(&self.transfer_queues);
        if let Some((_, queue)) = queues.iter().find(|(known, _)| *known == device.handle()) {
            return Ok(queue.clone());
        }
        let queue = Arc::new(ClQueue::create(&self.object, device).or_cannot("create a queue")?);
        queues.push((device.handle(), queue.clone()));
        Ok(queue)
    }
}

impl ContextImpl for ClContext {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    fn create_queue(&self, device: &Device) -> Result<Arc<dyn QueueImpl>> {
        Ok(Arc::new(ClQueue::create(&self.object, device).or_cannot("create a queue")?))
    }

    fn allocate(&self, device: &Device, bytes: usize) -> Result<Box<dyn MemoryImpl>> {
        let memory = ClMemory::allocate(&self.object, self.transfer_queue(device)?, bytes);
        Ok(Box::new(memory.or_cannot(format_args!("allocate {bytes} bytes"))?))
    }

    fn build(&self, device: &Device, program: &'static Program) -> Result<Box<dyn KernelImpl>> {
        Ok(Box::new(ClProgram::compile(&self.object, device, program)?))
    }

    unsafe fn load(&self, device: &Device, code: Code<'_>) -> Result<Box<dyn BundleImpl>> {
        // SAFETY: the caller's promise.
        Ok(Box::new(unsafe { ClProgram::load(&self.object, device, code)? }))
    }

    fn create_fault_page(&self, device: &Device) -> Result<Box<dyn FaultPage>> {
        Ok(Box::new(ClFaultPage::allocate(&self.object, self.transfer_queue(device)?)?))
    }
}

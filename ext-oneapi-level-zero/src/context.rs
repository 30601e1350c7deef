//! A Level Zero context, which makes queues, memory and modules.

use std::fmt::Display;
use std::ptr::with_exposed_provenance_mut as native;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use sycl_core::hal::{
    BackendDevice, BundleImpl, Code, ContextImpl, FaultPage, Handle, MemoryImpl, PointerInfo,
    QueueImpl, Toolchain, lock,
};
use sycl_core::{Context, Placement, Result};
use sycl_driver::fetch;
use sycl_driver::raw::exposed;
use sycl_driver::status::{Status, StickyError};
use sycl_driver::transfers::TransferQueues;

use crate::BACKEND;
use crate::compile::{Bundle, Module};
use crate::device::Gpu;
use crate::driver::Loader;
use crate::event::EventPools;
use crate::interop::make_device;
use crate::memory::{HostPage, ZeMemory, type_and_device};
use crate::queue::ZeQueue;
use crate::structure::blank;
use crate::sys::ze::*;

/// A native context, kept alive by every object in it.
pub struct NativeContext {
    pub loader: &'static Loader,
    pub devices: Vec<Handle>,
    pub events: Mutex<EventPools>,
    handle: Handle,
    destroys: AtomicBool,
    sticky_error: StickyError,
}

impl NativeContext {
    pub fn raw(&self) -> ze_context_handle_t {
        native(self.handle)
    }

    /// Makes `calls`, unless the device has been lost. A failure becomes the error "cannot
    /// `action`".
    #[inline]
    pub fn run<T>(&self, action: impl Display, calls: impl FnOnce() -> Status<T>) -> Result<T> {
        self.sticky_error.run(self.loader, action, calls)
    }
}

impl Drop for NativeContext {
    fn drop(&mut self) {
        lock(&self.events).destroy(self.loader, self.raw());
        if *self.destroys.get_mut() {
            // SAFETY: the context is ours, and nothing in it is left.
            unsafe { self.loader.library.zeContextDestroy(self.raw()) };
        }
    }
}

pub struct ZeContext {
    transfer_queues: TransferQueues<ZeQueue>,
    pub ctx: Arc<NativeContext>,
}

impl ZeContext {
    /// Wraps a context, which stays the caller's until [`ZeContext::take_ownership`].
    ///
    /// # Safety
    /// The context has these devices, and outlives the result and every object made from it.
    pub unsafe fn new(loader: &'static Loader, handle: Handle, devices: Vec<Handle>) -> Self {
        let (events, destroys, sticky_error) = Default::default();
        let ctx =
            Arc::new(NativeContext { loader, devices, events, handle, destroys, sticky_error });
        Self { transfer_queues: TransferQueues::default(), ctx }
    }

    /// Arranges for the context to be destroyed after its last use. Returns `false` if that was arranged
    /// already.
    ///
    /// # Safety
    /// Nothing else destroys the context.
    pub unsafe fn take_ownership(&self) -> bool {
        !self.ctx.destroys.swap(true, Ordering::Relaxed)
    }

    pub fn create(gpu: &Gpu) -> Status<Self> {
        let (loader, driver) = (gpu.driver.loader, native(gpu.driver.handle));
        let description: ze_context_desc_t = blank();
        // SAFETY: a driver lives until exit, and the new context is ours alone.
        unsafe {
            let handle = fetch!(loader, zeContextCreate(driver, &description; _))?;
            let context = Self::new(loader, exposed(handle), vec![gpu.handle]);
            context.take_ownership();
            Ok(context)
        }
    }

    pub fn of(context: &Context) -> Result<&Self> {
        context.hal(BACKEND)
    }

    /// The queue that carries the host's reads and writes of `device`'s memory.
    pub fn transfer_queue(&self, device: &BackendDevice) -> Result<Arc<ZeQueue>> {
        let gpu = Gpu::of(device)?;
        self.transfer_queues
            .get_or_create(device, || ZeQueue::create(&self.ctx, gpu, gpu.copy_ordinal))
    }
}

impl ContextImpl for ZeContext {
    fn handle(&self) -> Handle {
        self.ctx.handle
    }

    unsafe fn bytes_from(&self, memory: Handle) -> Result<usize> {
        let find = || crate::memory::address_range(&self.ctx, memory);
        Ok(self.ctx.run("import the memory", find)?.end.saturating_sub(memory))
    }

    fn create_queue(&self, device: &BackendDevice, is_timed: bool) -> Result<Arc<dyn QueueImpl>> {
        let gpu = Gpu::of(device)?;
        // A timed queue stays on the compute engine, whose clock its timestamps read.
        Ok(ZeQueue::create(&self.ctx, gpu, gpu.copy_ordinal.filter(|_| !is_timed))?)
    }

    fn allocate(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<Box<dyn MemoryImpl>> {
        let transfers = self.transfer_queue(device)?;
        let allocate = || ZeMemory::allocate(transfers, bytes, placement);
        Ok(Box::new(self.ctx.run(format_args!("allocate {bytes} bytes"), allocate)?))
    }

    fn pointer_info(&self, pointer: Handle) -> Result<Option<PointerInfo>> {
        let (kind, device) =
            self.ctx.run("find where the memory is", || type_and_device(&self.ctx, pointer))?;
        let placement = match kind {
            ZE_MEMORY_TYPE_DEVICE => Placement::Device,
            ZE_MEMORY_TYPE_SHARED => Placement::Shared,
            ZE_MEMORY_TYPE_HOST => Placement::Host,
            _ => return Ok(None),
        };
        // The device may be a tile, which the core knows only once it has been imported.
        let device = (!device.is_null()).then(|| make_device(device).ok()).flatten();
        Ok(Some(PointerInfo { placement, device: device.map(|it| it.handle()) }))
    }

    fn toolchain(&self) -> Toolchain<'_> {
        Toolchain::Driver(self)
    }

    unsafe fn load(&self, device: &BackendDevice, code: Code<'_>) -> Result<Box<dyn BundleImpl>> {
        let Code::Binary(bytes) = code else {
            unreachable!("no source is in this backend's language")
        };
        // SAFETY: the caller's promise.
        Ok(Box::new(Bundle(unsafe { Module::load(&self.ctx, device, bytes)? })))
    }

    fn create_fault_page(&self, _: &BackendDevice) -> Result<Box<dyn FaultPage>> {
        let allocate = || HostPage::allocate(&self.ctx);
        Ok(Box::new(self.ctx.run("allocate memory for fault reports", allocate)?))
    }
}

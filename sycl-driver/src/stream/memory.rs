use std::sync::Arc;

use sycl_core::hal::{Fault, FaultPage, Handle, MemoryImpl};
use sycl_core::{Ownership, Result};

use super::StreamApi;
use super::context::Scope;
use crate::faults::HostCodes;
use crate::import::Owner;
use crate::status::Status;

pub(super) struct DeviceMemory<A: StreamApi> {
    pub pointer: Handle,
    pub owner: Owner,
    pub scope: Arc<Scope<A>>,
}

impl<A: StreamApi> DeviceMemory<A> {
    fn transfer(&self, action: &str, copy: impl FnOnce(&A, Handle) -> Status) -> Result<()> {
        self.scope.run(action, |api| {
            let stream = self.scope.transfer_stream()?;
            copy(api, stream)?;
            // SAFETY: the stream lives as long as the context.
            unsafe { api.synchronize_stream(stream) }
        })
    }
}

impl<A: StreamApi> MemoryImpl for DeviceMemory<A> {
    fn handle(&self) -> Handle {
        self.pointer
    }

    unsafe fn read(&self, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `transfer` waits for the copy.
        self.transfer("read a buffer", |api, stream| unsafe {
            api.download(stream, self.pointer, to)
        })
    }

    unsafe fn write(&self, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `transfer` waits for the copy.
        self.transfer("write a buffer", |api, stream| unsafe {
            api.upload(stream, from, self.pointer)
        })
    }

    fn is_owned(&self) -> bool {
        self.owner.destroys()
    }

    fn give_up(&mut self) -> Result<Ownership> {
        Ok(self.owner.take())
    }

    fn may_drop_in_use(&self) -> bool {
        self.owner.is_kept()
    }
}

impl<A: StreamApi> Drop for DeviceMemory<A> {
    fn drop(&mut self) {
        if self.owner.destroys() && self.pointer != 0 {
            // SAFETY: the memory is ours, and the core drops it after its last use.
            self.scope.release(|api| unsafe { api.free(self.pointer) });
        }
    }
}

pub(super) struct MappedPage<A: StreamApi> {
    codes: HostCodes,
    device_address: Handle,
    scope: Arc<Scope<A>>,
}

impl<A: StreamApi> MappedPage<A> {
    pub fn allocate(scope: &Arc<Scope<A>>) -> Result<Self> {
        // SAFETY: the allocation has room for the codes, and `page` frees it if the rest fails.
        scope.run("allocate memory for fault reports", |api| unsafe {
            let mapped = api.allocate_mapped(HostCodes::BYTES)?;
            let codes = HostCodes::clear(mapped);
            let mut page = Self { codes, device_address: 0, scope: scope.clone() };
            page.device_address = api.device_address(mapped)?;
            Ok(page)
        })
    }
}

impl<A: StreamApi> FaultPage for MappedPage<A> {
    fn handle(&self) -> Handle {
        self.device_address
    }

    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>> {
        // SAFETY: the launches have finished, and entering fails once the driver has shut down and
        // taken the memory with it.
        self.scope.run("read fault reports", |_| Ok(unsafe { self.codes.collect(used) }))
    }
}

impl<A: StreamApi> Drop for MappedPage<A> {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and its launches have finished.
        self.scope.release(|api| unsafe { api.free_mapped(self.codes.address()) });
    }
}

//! Device, managed and pinned memory, and the pinned pages in which kernels report faults.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use sycl_core::hal::{
    BackendDevice, Fault, FaultPage, FromHandle, Handle, MemoryImpl, MemoryOwner,
};
use sycl_core::{Ownership, Placement, Result};

use super::context::NativeContext;
use super::{Peer, StreamApi};
use crate::faults::FaultCodes;
use crate::import::Owner;
use crate::raw::exposed;
use crate::status::Status;

pub(super) struct DeviceMemory<A: StreamApi> {
    pointer: Handle,
    /// The memory's address on the host, if the host may use the memory while the device is busy.
    on_host: Option<Handle>,
    is_pinned: bool,
    owner: Owner,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> DeviceMemory<A> {
    pub fn new(ctx: Arc<NativeContext<A>>, pointer: Handle, owner: Owner) -> Self {
        Self { pointer, on_host: None, is_pinned: false, owner, ctx }
    }

    pub fn allocate(
        ctx: &Arc<NativeContext<A>>,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<Self> {
        let mut memory = Self::new(ctx.clone(), 0, Owner::Runtime);
        // SAFETY: `device_address` gets a fresh allocation, which `memory` frees if that call fails.
        ctx.run(format_args!("allocate {bytes} bytes"), |api| unsafe {
            match placement {
                Placement::Host => {
                    let mapped = api.allocate_mapped(bytes)?;
                    (memory.on_host, memory.is_pinned) = (Some(exposed(mapped)), true);
                    memory.pointer = api.device_address(mapped)?;
                }
                Placement::Shared => {
                    memory.pointer = api.allocate_managed(bytes)?;
                    memory.on_host = api.shares_managed_memory(device).then_some(memory.pointer);
                }
                _ => memory.pointer = api.allocate(bytes)?,
            }
            Ok(())
        })?;
        Ok(memory)
    }

    /// Has `copy` enqueue a copy on the context's transfer stream, and waits for it.
    fn transfer(&self, action: &str, copy: impl FnOnce(&A, Handle) -> Status) -> Result<()> {
        self.ctx.run(action, |api| {
            let stream = self.ctx.transfer_stream()?;
            copy(api, stream)?;
            // SAFETY: the stream lives as long as the context.
            unsafe { api.wait_for_copy(stream) }
        })
    }
}

impl<A: StreamApi> MemoryImpl for DeviceMemory<A> {
    fn handle(&self) -> Handle {
        self.pointer
    }

    fn host_address(&self) -> Option<*mut u8> {
        self.on_host.filter(|_| self.ctx.is_alive()).map(FromHandle::from_handle)
    }

    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `transfer` waits for the copy.
        self.transfer("read a buffer", |api, stream| unsafe {
            let from = self.pointer + offset;
            self.ctx.staged_download(from, to).unwrap_or_else(|| api.download(stream, from, to))
        })
    }

    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `transfer` waits for the copy.
        self.transfer("write a buffer", |api, stream| unsafe {
            let to = self.pointer + offset;
            self.ctx.staged_upload(from, to).unwrap_or_else(|| api.upload(stream, from, to))
        })
    }

    /// Copies from another context of this backend. The driver goes through the host if the devices
    /// have no link, so peer access need not be enabled.
    unsafe fn fetch(
        &self,
        offset: usize,
        peer: &dyn MemoryImpl,
        bytes: Range<usize>,
    ) -> Option<Result<()>> {
        let peer: &Self = <dyn Any>::downcast_ref(peer)?;
        let from = Peer { pointer: peer.pointer + bytes.start, context: peer.ctx.handle };
        let to = Peer { pointer: self.pointer + offset, context: self.ctx.handle };
        // SAFETY: the caller's promise, and `transfer` waits for the copy.
        Some(self.transfer("copy a buffer from another context", |api, stream| unsafe {
            api.copy_peer(stream, from, to, bytes.len())
        }))
    }

    fn owner(&self) -> MemoryOwner {
        self.owner.kind()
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
        // SAFETY: the memory is ours, and the core drops it after its last use.
        unsafe {
            if let Some(mapped) = self.on_host.filter(|_| self.is_pinned) {
                self.ctx.release(|api| api.free_mapped(FromHandle::from_handle(mapped)));
            } else if self.owner.destroys() && self.pointer != 0 {
                self.ctx.release(|api| api.free(self.pointer));
            }
        }
    }
}

/// A fault page in pinned host memory, which kernels write directly.
pub(super) struct MappedPage<A: StreamApi> {
    codes: FaultCodes,
    device_address: Handle,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> MappedPage<A> {
    pub fn allocate(ctx: &Arc<NativeContext<A>>) -> Result<Self> {
        // SAFETY: the allocation has room for the codes, and `page` frees it if the rest fails.
        ctx.run("allocate memory for fault reports", |api| unsafe {
            let mapped = api.allocate_mapped(FaultCodes::BYTES)?;
            let codes = FaultCodes::clear(mapped);
            let mut page = Self { codes, device_address: 0, ctx: ctx.clone() };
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
        // SAFETY: the memory is still mapped. Once the driver has shut down and unmapped it, `submit` fails
        // to enter the context and does not run the closure.
        self.ctx.submit("read fault reports", |_| Ok(unsafe { self.codes.collect(used) }))
    }

    fn peek(&self, used: usize) -> Result<Vec<(usize, Fault)>> {
        self.ctx.submit("read fault reports", |_| {
            // SAFETY: as in `collect`.
            let codes =
                unsafe { self.codes.slots(used) }.iter().map(|it| it.load(Ordering::Relaxed));
            Ok(codes
                .enumerate()
                .filter(|it| it.1 != 0)
                .map(|it| (it.0, Fault::Code(it.1)))
                .collect())
        })
    }
}

impl<A: StreamApi> Drop for MappedPage<A> {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and its launches have finished.
        self.ctx.release(|api| unsafe { api.free_mapped(self.codes.address()) });
    }
}

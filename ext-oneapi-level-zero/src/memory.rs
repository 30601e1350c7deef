//! Device, host and shared memory, and the host pages in which kernels report faults.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::{Fault, FaultPage, Handle, MemoryImpl, MemoryOwner};
use sycl_core::{Ownership, Placement, Result};
use sycl_driver::faults::FaultCodes;
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::{Failure, Status};
use sycl_driver::{call, fetch};

use crate::context::NativeContext;
use crate::driver::Explain;
use crate::queue::ZeQueue;
use crate::structure::blank;
use crate::sys::ze::*;

/// The alignment of every allocation. It covers the longest pattern in a fill, and the largest
/// vector type.
const ALIGNMENT: usize = 128;

/// The addresses of the allocation that holds `pointer`. The range is empty if the driver did not
/// allocate it.
pub fn address_range(ctx: &NativeContext, pointer: Handle) -> Status<Range<usize>> {
    let (mut start, mut size) = (null_mut(), 0);
    // SAFETY: the driver takes any address.
    let asked = unsafe {
        let (context, pointer) = (ctx.raw(), native(pointer));
        call!(ctx.loader, zeMemGetAddressRange(context, pointer, &raw mut start, &raw mut size))
    };
    match asked {
        Err(Failure {
            status: ZE_RESULT_ERROR_UNKNOWN | ZE_RESULT_ERROR_INVALID_ARGUMENT, ..
        }) => Ok(0..0),
        other => other.map(|()| start.addr()..start.addr() + size),
    }
}

/// The type of the memory at any address, and its device or null. The host's ordinary memory is of the
/// unknown type.
pub fn type_and_device(
    ctx: &NativeContext,
    pointer: Handle,
) -> Status<(ze_memory_type_t, ze_device_handle_t)> {
    let mut properties: ze_memory_allocation_properties_t = blank();
    let (context, pointer, to) = (ctx.raw(), native(pointer), &raw mut properties);
    // SAFETY: the driver takes any address, and the call gets room for what it writes.
    let device = unsafe { fetch!(ctx.loader, zeMemGetAllocProperties(context, pointer, to; _))? };
    Ok((properties.type_, device))
}

pub struct ZeMemory {
    pub pointer: Handle,
    pub owner: Owner,
    pub is_on_host: bool,
    pub transfers: Arc<ZeQueue>,
}

impl ZeMemory {
    pub fn allocate(transfers: Arc<ZeQueue>, bytes: usize, placement: Placement) -> Status<Self> {
        let ZeQueue { gpu, ctx, .. } = &*transfers;
        let relaxed = ze_relaxed_allocation_limits_exp_desc_t {
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
            ..blank()
        };
        let is_large = bytes as u64 > gpu.plain_allocation_limit;
        let limits = if is_large { (&raw const relaxed).cast() } else { null() };
        let on_device = &ze_device_mem_alloc_desc_t { pNext: limits, ..blank() };
        let on_host = &ze_host_mem_alloc_desc_t { pNext: limits, ..blank() };
        let (loader, context, device) = (ctx.loader, ctx.raw(), native(gpu.handle));
        // SAFETY: the device is the context's, and the descriptions outlive the call.
        let pointer = unsafe {
            match placement {
                Placement::Host => {
                    fetch!(loader, zeMemAllocHost(context, on_host, bytes, ALIGNMENT; _))
                }
                Placement::Shared => {
                    fetch!(loader, zeMemAllocShared(context, on_device, on_host, bytes, ALIGNMENT, device; _))
                }
                _ => {
                    fetch!(loader, zeMemAllocDevice(context, on_device, bytes, ALIGNMENT, device; _))
                }
            }
        };
        // Shared memory does not count as host memory. The driver moves a shared allocation as a whole, so
        // the host cannot use one part while a kernel uses another.
        let is_on_host = placement == Placement::Host;
        let memory =
            Self { pointer: exposed(pointer?), owner: Owner::Runtime, is_on_host, transfers };
        if placement == Placement::Device {
            memory.make_resident(bytes)?;
        }
        Ok(memory)
    }

    /// Makes the driver commit device memory now. On Battlemage GPUs the driver would wait until the first
    /// use, and a lack of memory would then fail a later command, when it is too late to free dropped
    /// buffers and try again.
    fn make_resident(&self, bytes: usize) -> Status {
        let ZeQueue { gpu, ctx, .. } = &*self.transfers;
        let (device, pointer) = (native(gpu.handle), native(self.pointer));
        // SAFETY: the memory is this long, and of this context and device.
        match unsafe {
            call!(ctx.loader, zeContextMakeMemoryResident(ctx.raw(), device, pointer, bytes))
        } {
            // A driver that lacks this call makes the memory resident for the first command that needs it.
            Err(Failure {
                status: ZE_RESULT_ERROR_UNSUPPORTED_FEATURE | ZE_RESULT_ERROR_UNINITIALIZED,
                ..
            }) => Ok(()),
            other => other,
        }
    }
}

/// A small allocation of the host's that the device can write.
pub fn allocate_on_host(ctx: &NativeContext, bytes: usize) -> Status<*mut c_void> {
    let description: ze_host_mem_alloc_desc_t = blank();
    // SAFETY: the context is alive.
    unsafe { fetch!(ctx.loader, zeMemAllocHost(ctx.raw(), &description, bytes, ALIGNMENT; _)) }
}

impl MemoryImpl for ZeMemory {
    fn handle(&self) -> Handle {
        self.pointer
    }

    /// The address of host memory. `address_range` is called only to check that the driver has not shut
    /// down at exit, which unmaps the memory.
    fn host_address(&self) -> Option<*mut u8> {
        let is_there = self.is_on_host && address_range(&self.transfers.ctx, self.pointer).is_ok();
        is_there.then(|| native(self.pointer))
    }

    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfers.ctx.run("read a buffer", || unsafe {
            self.transfers.transfer(native(self.pointer + offset), to.as_mut_ptr(), to.len())
        })
    }

    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfers.ctx.run("write a buffer", || unsafe {
            self.transfers.transfer(from.as_ptr(), native(self.pointer + offset), from.len())
        })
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

impl Drop for ZeMemory {
    fn drop(&mut self) {
        let ctx = &self.transfers.ctx;
        if self.owner.destroys() && self.pointer != 0 {
            // SAFETY: the memory is ours, and the core drops it after its last use.
            unsafe { ctx.loader.library.zeMemFree(ctx.raw(), native(self.pointer)) };
        }
    }
}

pub struct HostPage {
    codes: FaultCodes,
    ctx: Arc<NativeContext>,
}

impl HostPage {
    pub fn allocate(ctx: &Arc<NativeContext>) -> Status<Self> {
        // SAFETY: the new allocation has room for the codes.
        let codes = unsafe { FaultCodes::clear(allocate_on_host(ctx, FaultCodes::BYTES)?) };
        Ok(Self { codes, ctx: ctx.clone() })
    }
}

impl FaultPage for HostPage {
    fn handle(&self) -> Handle {
        exposed(self.codes.address())
    }

    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>> {
        // The query only checks that the driver has not shut down at exit, which unmaps the memory.
        address_range(&self.ctx, self.handle()).or_cannot("read fault reports")?;
        // SAFETY: the memory is there, and its launches have finished.
        Ok(unsafe { self.codes.collect(used) })
    }
}

impl Drop for HostPage {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and its launches have finished.
        unsafe { self.ctx.loader.library.zeMemFree(self.ctx.raw(), self.codes.address()) };
    }
}

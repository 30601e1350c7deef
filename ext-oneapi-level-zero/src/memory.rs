use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::{Fault, FaultPage, Handle, MemoryImpl, MemoryOwner};
use sycl_core::{Ownership, Placement, Result};
use sycl_driver::faults::HostCodes;
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::{Failure, Status};
use sycl_driver::{call, fetch};

use crate::context::Scope;
use crate::driver::{Explain, typed};
use crate::queue::ZeQueue;
use crate::sys::ze::*;

/// The longest pattern in a fill, and the largest vector.
const ALIGNMENT: usize = 128;

/// The allocation around any address, or an empty range.
pub fn address_range(scope: &Scope, pointer: Handle) -> Status<Range<usize>> {
    let (mut start, mut size) = (null_mut(), 0);
    // SAFETY: the driver takes any address.
    let asked = unsafe {
        let (context, pointer) = (scope.raw(), native(pointer));
        call!(scope.loader, zeMemGetAddressRange(context, pointer, &raw mut start, &raw mut size))
    };
    match asked {
        Err(Failure {
            status: ZE_RESULT_ERROR_UNKNOWN | ZE_RESULT_ERROR_INVALID_ARGUMENT, ..
        }) => Ok(0..0),
        other => other.map(|()| start.addr()..start.addr() + size),
    }
}

/// The type of the memory at any address. The host's ordinary memory is of the unknown type.
pub fn memory_type(scope: &Scope, pointer: Handle) -> Status<ze_memory_type_t> {
    let mut properties =
        typed!(ze_memory_allocation_properties_t, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    let (context, pointer, to) = (scope.raw(), native(pointer), &raw mut properties);
    // SAFETY: the driver takes any address, and the call gets room for what it writes.
    unsafe { call!(scope.loader, zeMemGetAllocProperties(context, pointer, to, null_mut()))? };
    Ok(properties.type_)
}

pub struct ZeMemory {
    pub pointer: Handle,
    pub owner: Owner,
    pub is_on_host: bool,
    pub transfers: Arc<ZeQueue>,
}

impl ZeMemory {
    pub fn allocate(transfers: Arc<ZeQueue>, bytes: usize, placement: Placement) -> Status<Self> {
        let ZeQueue { gpu, scope, .. } = &*transfers;
        let relaxed = typed!(
            ze_relaxed_allocation_limits_exp_desc_t,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
        );
        let is_large = bytes as u64 > gpu.plain_allocation_limit;
        let limits = if is_large { (&raw const relaxed).cast() } else { null() };
        let there = &typed!(
            ze_device_mem_alloc_desc_t,
            ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
            pNext: limits,
        );
        let here =
            &typed!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, pNext: limits);
        let (loader, context, device) = (scope.loader, scope.raw(), native(gpu.handle));
        // SAFETY: the device is the context's, and the descriptions outlive the call.
        let pointer = unsafe {
            match placement {
                Placement::Host => {
                    fetch!(loader, zeMemAllocHost(context, here, bytes, ALIGNMENT; _))
                }
                Placement::Shared => {
                    fetch!(loader, zeMemAllocShared(context, there, here, bytes, ALIGNMENT, device; _))
                }
                _ => fetch!(loader, zeMemAllocDevice(context, there, bytes, ALIGNMENT, device; _)),
            }
        };
        // The driver moves shared memory whole, so the host cannot use a part beside a kernel.
        let is_on_host = placement == Placement::Host;
        let memory =
            Self { pointer: exposed(pointer?), owner: Owner::RUNTIME, is_on_host, transfers };
        if placement == Placement::Device {
            memory.make_resident(bytes)?;
        }
        Ok(memory)
    }

    /// Battlemage's driver finds room for an allocation only when it must. Without this, a lack of memory
    /// would fail a later command, when it is too late to free dropped buffers and try again.
    fn make_resident(&self, bytes: usize) -> Status {
        let ZeQueue { gpu, scope, .. } = &*self.transfers;
        let (device, pointer) = (native(gpu.handle), native(self.pointer));
        // SAFETY: the memory is this long, and of this context and device.
        match unsafe {
            call!(scope.loader, zeContextMakeMemoryResident(scope.raw(), device, pointer, bytes))
        } {
            // A driver that cannot do it now does so for the first command that needs the memory.
            Err(Failure {
                status: ZE_RESULT_ERROR_UNSUPPORTED_FEATURE | ZE_RESULT_ERROR_UNINITIALIZED,
                ..
            }) => Ok(()),
            other => other,
        }
    }
}

/// A small allocation of the host's that the device can write.
pub fn allocate_on_host(scope: &Scope, bytes: usize) -> Status<*mut c_void> {
    let description = typed!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    // SAFETY: the context is alive.
    unsafe { fetch!(scope.loader, zeMemAllocHost(scope.raw(), &description, bytes, ALIGNMENT; _)) }
}

impl MemoryImpl for ZeMemory {
    fn handle(&self) -> Handle {
        self.pointer
    }

    /// Asking fails once the driver has shut down and taken the memory with it.
    fn host_address(&self) -> Option<*mut u8> {
        let is_there =
            self.is_on_host && address_range(&self.transfers.scope, self.pointer).is_ok();
        is_there.then(|| native(self.pointer))
    }

    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfers.scope.run("read a buffer", || unsafe {
            self.transfers.transfer(native(self.pointer + offset), to.as_mut_ptr(), to.len())
        })
    }

    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfers.scope.run("write a buffer", || unsafe {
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
        let scope = &self.transfers.scope;
        if self.owner.destroys() && self.pointer != 0 {
            // SAFETY: the memory is ours, and the core drops it after its last use.
            unsafe { scope.loader.library.zeMemFree(scope.raw(), native(self.pointer)) };
        }
    }
}

pub struct HostPage {
    codes: HostCodes,
    scope: Arc<Scope>,
}

impl HostPage {
    pub fn allocate(scope: &Arc<Scope>) -> Status<Self> {
        // SAFETY: the new allocation has room for the codes.
        let codes = unsafe { HostCodes::clear(allocate_on_host(scope, HostCodes::BYTES)?) };
        Ok(Self { codes, scope: scope.clone() })
    }
}

impl FaultPage for HostPage {
    fn handle(&self) -> Handle {
        exposed(self.codes.address())
    }

    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>> {
        // Asking fails once the driver has shut down and taken the memory with it.
        address_range(&self.scope, self.handle()).or_cannot("read fault reports")?;
        // SAFETY: the memory is there, and its launches have finished.
        Ok(unsafe { self.codes.collect(used) })
    }
}

impl Drop for HostPage {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and its launches have finished.
        unsafe { self.scope.loader.library.zeMemFree(self.scope.raw(), self.codes.address()) };
    }
}

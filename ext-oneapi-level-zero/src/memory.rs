use std::ops::Range;
use std::ptr::{null, null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::{Fault, FaultPage, Handle, MemoryImpl};
use sycl_core::{Ownership, Result};
use sycl_driver::faults::HostCodes;
use sycl_driver::import::Owner;
use sycl_driver::status::{Failure, Status, exposed};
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

pub struct ZeMemory {
    pub pointer: Handle,
    pub owner: Owner,
    pub transfers: Arc<ZeQueue>,
}

impl ZeMemory {
    pub fn allocate(transfers: Arc<ZeQueue>, bytes: usize) -> Status<Self> {
        let ZeQueue { gpu, scope, .. } = &*transfers;
        let relaxed = typed!(
            ze_relaxed_allocation_limits_exp_desc_t,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
        );
        let is_large = bytes as u64 > gpu.plain_allocation_limit;
        let description = typed!(
            ze_device_mem_alloc_desc_t,
            ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
            pNext: if is_large { (&raw const relaxed).cast() } else { null() },
        );
        let (loader, context, device) = (scope.loader, scope.raw(), native(gpu.handle));
        // SAFETY: the device is the context's, and both descriptions outlive the call.
        let pointer = unsafe {
            fetch!(loader, zeMemAllocDevice(context, &description, bytes, ALIGNMENT, device; _))?
        };
        Ok(Self { pointer: exposed(pointer), owner: Owner::RUNTIME, transfers })
    }
}

impl MemoryImpl for ZeMemory {
    fn handle(&self) -> Handle {
        self.pointer
    }

    unsafe fn read(&self, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfers.transfer(native(self.pointer), to.as_mut_ptr(), to.len()) }
            .or_cannot("read a buffer")
    }

    unsafe fn write(&self, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfers.transfer(from.as_ptr(), native(self.pointer), from.len()) }
            .or_cannot("write a buffer")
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
        let description = typed!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        let (context, bytes) = (scope.raw(), HostCodes::BYTES);
        // SAFETY: the new allocation has room for the codes.
        let codes = unsafe {
            HostCodes::clear(fetch!(
                scope.loader,
                zeMemAllocHost(context, &description, bytes, ALIGNMENT; _)
            )?)
        };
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

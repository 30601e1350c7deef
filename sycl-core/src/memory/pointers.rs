//! SYCL's unified shared memory: plain pointers, whose uses nothing tracks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use sycl_abi::Aspect;

use super::{bytes_for, retry_if_out_of_memory};
use crate::backend::{
    Address, Errc, Error, Handle, MAX_ALIGNMENT, MemoryImpl, Placement, PointerInfo, Result, fork,
    lock,
};
use crate::context::Context;
use crate::device::Device;

/// One context's allocations, by the pointers that were given out.
#[derive(Default)]
struct Pointers(Mutex<BTreeMap<Handle, Pointee>>);

/// One allocation that was given out as a pointer.
#[derive(Clone)]
struct Pointee {
    memory: Arc<dyn MemoryImpl>,
    /// The bytes that were skipped at the start of the memory, to align the pointer.
    skipped: usize,
    len: usize,
    placement: Placement,
    device: Device,
}

impl Pointers {
    /// The allocation that `pointer` points into, and the pointer's offset in it.
    fn find(&self, pointer: Handle) -> Option<(Pointee, usize)> {
        let all = lock(&self.0);
        let (start, pointee) = all.range(..=pointer).next_back()?;
        (pointer - start < pointee.len).then(|| (pointee.clone(), pointer - start))
    }
}

impl Device {
    /// Whether [`Context::malloc`] takes this placement.
    #[doc(hidden)]
    pub fn has_pointers_to(&self, placement: Placement) -> bool {
        self.native().has_pointers_to(placement)
    }
}

impl Context {
    fn pointers(&self) -> &Pointers {
        self.extensions().get()
    }

    /// Uninitialised memory, which lives until it is freed or the context goes. A size of zero gives a
    /// null pointer.
    #[doc(hidden)]
    pub fn malloc(
        &self,
        device: &Device,
        layout: std::alloc::Layout,
        placement: Placement,
    ) -> Result<Handle> {
        fork::expect_parent()?;
        self.expect_device(device)?;
        if !device.has_pointers_to(placement) {
            let message = format!(
                "`{}` has no pointers to {} memory. Use a buffer, or another device.",
                device.name(),
                format!("{placement:?}").to_lowercase()
            );
            return Err(Error::of(self.backend(), Errc::FeatureNotSupported, message));
        } else if layout.size() == 0 {
            return Ok(0);
        }
        let slack = if layout.align() > MAX_ALIGNMENT { layout.align() } else { 0 };
        let (len, bytes) = (layout.size(), bytes_for(device, layout.size() + slack, 1)?);
        self.wait_for_room()?;
        let (memory, start) = retry_if_out_of_memory(device, || {
            self.native().allocate_pointer(device.hal(), bytes, placement)
        })?;
        let pointer = start.next_multiple_of(layout.align());
        let (memory, skipped, device) = (memory.into(), pointer - start, device.clone());
        let pointee = Pointee { memory, skipped, len, placement, device };
        lock(&self.pointers().0).insert(pointer, pointee);
        Ok(pointer)
    }

    /// Frees the memory after all commands that the context's queues have now. The driver may wait
    /// for the device when it does that.
    #[doc(hidden)]
    pub fn free(&self, pointer: Handle) -> Result<()> {
        if pointer == 0 || fork::is_child() {
            return Ok(());
        }
        let pointee = lock(&self.pointers().0).remove(&pointer).ok_or_else(|| {
            let message = format!(
                "cannot free {pointer:#x}: this context has no allocation that starts there. Free \
                 each once, in the context that allocated it."
            );
            Error::of(self.backend(), Errc::Invalid, message)
        })?;
        let uses = self.last_commands();
        self.throttle().add(&uses, pointee.len);
        self.releases().inert_after(uses, Box::new(pointee.memory));
        Ok(())
    }

    /// Where the memory at `pointer` is, whether the runtime or the application got it from the driver. It
    /// may point anywhere into its allocation. `None` for the host's ordinary memory, and for the memory of a
    /// device outside this context.
    ///
    /// OpenCL does not tell the kind of the application's shared virtual memory, which so counts as
    /// [`Placement::Device`].
    pub fn pointer_type<T>(&self, pointer: *const T) -> Result<Option<Placement>> {
        Ok(self.identify(pointer.expose_provenance())?.map(|found| found.0))
    }

    /// The device that the memory at `pointer` was allocated for. It is the context's first if the memory
    /// is the host's, or the driver does not tell. `None` if [`Context::pointer_type`] gives that.
    pub fn pointer_device<T>(&self, pointer: *const T) -> Result<Option<Device>> {
        Ok(self.identify(pointer.expose_provenance())?.map(|found| found.1))
    }

    /// The placement and the device of the memory at any address.
    pub(crate) fn identify(&self, pointer: Handle) -> Result<Option<(Placement, Device)>> {
        fork::expect_parent()?;
        let first = &self.devices()[0];
        let (placement, device) = match self.pointers().find(pointer) {
            Some((own, _)) => (own.placement, Some(own.device)),
            None if pointer == 0 || !first.has_pointers_to(Placement::Device) => return Ok(None),
            None => match self.native().pointer_info(pointer)? {
                Some(PointerInfo { placement, device: Some(handle) }) => {
                    (placement, self.devices().iter().find_map(|it| it.find_part(handle)))
                }
                Some(PointerInfo { placement, device: None }) => (placement, Some(first.clone())),
                None => return Ok(None),
            },
        };
        Ok(match (placement, device) {
            (Placement::Device, None) => None,
            (Placement::Host, _) | (_, None) => Some((placement, first.clone())),
            (_, Some(device)) => Some((placement, device)),
        })
    }

    /// Succeeds if `device` can use `pointer` itself, on a backend whose handles are not pointers. A CPU can
    /// use any, and PoCL recognises only the start of the application's allocations.
    pub(crate) fn expect_reachable(&self, device: &Device, pointer: Handle) -> Result<()> {
        let takes_any = device.has(Aspect::Cpu) && device.has_pointers_to(Placement::Device);
        if takes_any || self.identify(pointer)?.is_some() {
            Ok(())
        } else {
            Err(self.unknown(pointer))
        }
    }

    /// The error for a pointer that the driver does not know.
    #[cold]
    pub(crate) fn unknown(&self, pointer: Handle) -> Error {
        let message = format!(
            "the device cannot reach {pointer:#x}, which the driver did not allocate for it. Use device, \
             pinned or shared memory of the queue's context."
        );
        Error::of(self.backend(), Errc::Invalid, message)
    }

    /// The placement of an address from `address_of`, if the memory is from [`Context::malloc`].
    pub(crate) fn placement_at(&self, address: Address) -> Option<Placement> {
        if self.has_pointers() {
            return self.pointers().find(address.pointer()).map(|found| found.0.placement);
        }
        let all = lock(&self.pointers().0);
        all.values().find(|it| it.memory.handle() == address.memory).map(|it| it.placement)
    }

    /// The address that a command takes for the `bytes` at `pointer`. `None` if the driver takes no
    /// pointers, and this context did not allocate them.
    #[inline]
    pub(crate) fn locate(&self, pointer: Handle, bytes: usize) -> Result<Option<Address>> {
        if self.has_pointers() {
            return Ok(Some(Address { memory: pointer, offset: 0 }));
        }
        fork::expect_parent()?;
        let Some((pointee, before)) = self.pointers().find(pointer) else { return Ok(None) };
        if bytes > pointee.len - before {
            let message = format!(
                "cannot use {bytes} bytes at {pointer:#x}, where its allocation has {} left. Check the \
                 length.",
                pointee.len - before
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        Ok(Some(Address { memory: pointee.memory.handle(), offset: pointee.skipped + before }))
    }

    /// As `locate`, for a Rust kernel, which takes memory only by its handle.
    #[inline]
    pub(crate) fn address_of(&self, pointer: Handle, bytes: usize) -> Result<Address> {
        if bytes == 0 {
            return Ok(Address::default());
        }
        self.locate(pointer, bytes)?.ok_or_else(|| {
            let message = format!(
                "a Rust kernel cannot reach {pointer:#x}, which this context did not allocate. Use \
                 `malloc_device`, a buffer or a `cl_mem`, which CL_MEM_USE_HOST_PTR makes of your own \
                 shared virtual memory."
            );
            Error::of(self.backend(), Errc::Invalid, message)
        })
    }
}

//! A Level Zero kernel, and its launches.

use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use sycl_core::hal::{
    BackendDevice, Dispatch, Handle, KernelImpl, Launch, NativeArgument, NativeKernelImpl,
    Resources, lock,
};
use sycl_core::{Ownership, Result};
use sycl_driver::call;
use sycl_driver::import::Owner;
use sycl_driver::launch::{expect_argument_count, grid, group_counts, raw_arguments};
use sycl_driver::raw::text_in;
use sycl_driver::status::Status;

use crate::BACKEND;
use crate::compile::Module;
use crate::driver::{Explain, text};
use crate::immediate::CommandKind;
use crate::queue::ZeQueue;
use crate::structure::blank;
use crate::sys::ze::*;

// The fields drop in this order, so a guard in `owner` is dropped before the module.
pub struct ZeKernel {
    handle: Handle,
    name: String,
    parameters: usize,
    max_group_size: usize,
    resources: Resources,
    /// Whether this is a Rust kernel whose handle foreign code has not been given, so that the group size
    /// stays as our last launch set it.
    is_private: AtomicBool,
    /// Level Zero stores the arguments and the group size in the kernel object, so this is locked
    /// from setting them until the launch is appended. It holds the group size that was last set on
    /// a private kernel, so that an unchanged one need not be set again.
    launching: Mutex<Option<[usize; 3]>>,
    owner: Owner,
    module: Arc<Module>,
}

impl KernelImpl for ZeKernel {
    fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    fn resources(&self) -> Result<Resources> {
        Ok(self.resources)
    }

    fn export(&self) -> Handle {
        let mut known_size = lock(&self.launching);
        self.is_private.store(false, Ordering::Relaxed);
        *known_size = None;
        self.handle
    }

    fn binary(&self) -> Option<Vec<u8>> {
        self.module.native_binary().ok()
    }
}

impl NativeKernelImpl for ZeKernel {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl ZeKernel {
    /// Takes ownership of a new kernel. If describing it fails, the kernel is destroyed.
    ///
    /// # Safety
    /// `handle` is a kernel of `module` that nothing else destroys.
    pub unsafe fn adopt(module: &Arc<Module>, handle: Handle) -> Status<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            Self::import(module, handle, Ownership::Transfer).inspect_err(|_| {
                module.ctx.loader.library.zeKernelDestroy(native(handle));
            })
        }
    }

    /// # Safety
    /// `handle` is a kernel of `module`, which lives as `ownership` says.
    pub unsafe fn import(
        module: &Arc<Module>,
        handle: Handle,
        ownership: Ownership,
    ) -> Status<Self> {
        let (loader, kernel) = (module.ctx.loader, native(handle));
        let mut preferred: ze_kernel_preferred_group_size_properties_t = blank();
        let mut properties =
            ze_kernel_properties_t { pNext: (&raw mut preferred).cast(), ..blank() };
        // SAFETY: the caller's promise, and each call gets room for what it writes.
        let name = unsafe {
            call!(loader, zeKernelGetProperties(kernel, &raw mut properties))?;
            text(|size, to| call!(loader, zeKernelGetName(kernel, size, to)))?
        };
        let most = properties.maxSubgroupSize as usize * properties.maxNumSubgroups as usize;
        Ok(Self {
            handle,
            name: text_in(&name),
            parameters: properties.numKernelArgs as usize,
            max_group_size: if most == 0 { usize::MAX } else { most },
            resources: Resources {
                group_size_multiple: match preferred.preferredMultiple {
                    0 => properties.maxSubgroupSize,
                    multiple => multiple,
                } as usize,
                private_bytes: u64::from(properties.privateMemSize)
                    + u64::from(properties.spillMemSize),
                local_bytes: properties.localMemSize.into(),
                registers: None,
            },
            is_private: false.into(),
            launching: Mutex::new(None),
            owner: ownership.into(),
            module: module.clone(),
        })
    }

    /// Prepares the kernel of the Rust function `name`.
    pub fn for_rust(mut self, name: &str, device: &BackendDevice) -> Self {
        (self.name, self.is_private) = (name.into(), true.into());
        self.max_group_size = self.max_group_size.min(device.info.max_work_group_size);
        self
    }

    /// Sets the size of the kernel's groups. The caller holds the lock `launching`.
    fn set_group_size(&self, size: [usize; 3]) -> Status {
        let ([x, y, z], loader) = (size.map(|extent| extent as u32), self.module.ctx.loader);
        // SAFETY: the kernel lives as long as `self`.
        unsafe { call!(loader, zeKernelSetGroupSize(native(self.handle), x, y, z)) }
    }

    /// Launches a Rust kernel.
    ///
    /// # Safety
    /// As for `QueueImpl::enqueue`, on a queue of this kernel's context and device.
    pub unsafe fn launch(&self, queue: &ZeQueue, launch: &Launch<'_>) -> Result<()> {
        let groups = grid(BACKEND, &self.name, launch.groups, queue.gpu.max_group_counts)?;
        // SAFETY: the caller's promise.
        unsafe { self.append(queue, groups, [launch.group_size, 1, 1], raw_arguments(launch)) }
    }

    /// Launches a native kernel, after checking the number of its arguments and of its groups.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn dispatch(&self, queue: &ZeQueue, dispatch: &Dispatch<'_>) -> Result<()> {
        expect_argument_count(BACKEND, &self.name, self.parameters, dispatch.arguments.len())?;
        let groups =
            group_counts(BACKEND, &self.name, dispatch.groups, queue.gpu.max_group_counts)?;
        let arguments = dispatch.arguments.iter().map(NativeArgument::as_raw);
        // SAFETY: the caller's promise.
        unsafe { self.append(queue, groups, dispatch.group_size, arguments) }
    }

    /// Sets the kernel's arguments and group size, and submits its launch to `queue`.
    ///
    /// # Safety
    /// As for `launch`, and each argument is a size with the address of that many bytes, or with
    /// null.
    unsafe fn append(
        &self,
        queue: &ZeQueue,
        [x, y, z]: [u32; 3],
        group_size: [usize; 3],

        arguments: impl Iterator<Item = (usize, *const c_void)>,
    ) -> Result<()> {
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        let (loader, kernel, name) = (queue.ctx.loader, native(self.handle), &self.name);
        let mut known_size = lock(&self.launching);
        // SAFETY: the caller's promise, and the kernel is locked.
        unsafe {
            for (index, (size, value)) in (0..).zip(arguments) {
                call!(loader, zeKernelSetArgumentValue(kernel, index, size, value))
                    .or_cannot(format_args!("set argument {} of kernel `{name}`", index + 1))?;
            }
            let (signal, waits) = (null_mut(), null_mut());
            // The group size is remembered only for a private kernel. Foreign code may change any other's.
            let sized = match known_size.take() {
                Some(size) if size == group_size => Ok(()),
                _ => self.set_group_size(group_size),
            };
            *known_size =
                (self.is_private.load(Ordering::Relaxed) && sized.is_ok()).then_some(group_size);
            let append = |list| {
                call!(
                    loader,
                    zeCommandListAppendLaunchKernel(list, kernel, &groups, signal, 0, waits)
                )
            };
            let action = format_args!("launch kernel `{name}`");
            queue
                .ctx
                .run(action, || sized.and_then(|()| queue.submit(CommandKind::Compute, append)))
        }
    }
}

impl Drop for ZeKernel {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the kernel is ours, and the core drops it after its last launch.
            unsafe { self.module.ctx.loader.library.zeKernelDestroy(native(self.handle)) };
        }
    }
}

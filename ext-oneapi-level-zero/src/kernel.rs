use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::{Arc, Mutex};

use sycl_core::hal::{
    Dispatch, Handle, KernelImpl, Launch, NativeArgument, NativeKernelImpl, lock,
};
use sycl_core::{Device, Ownership, Result};
use sycl_driver::call;
use sycl_driver::import::Owner;
use sycl_driver::launch::{WORK_GROUP_SIZE, expect_argument_count, group_counts, raw_word};
use sycl_driver::status::{Status, text_in};

use crate::BACKEND;
use crate::compile::Module;
use crate::driver::{Explain, text, typed};
use crate::queue::ZeQueue;
use crate::sys::ze::*;

// The fields drop in this order: a guard goes before the module.
pub struct ZeKernel {
    handle: Handle,
    name: String,
    parameters: usize,
    /// What a Rust kernel is launched with.
    group_size: usize,
    /// Arguments live on the kernel, so it is locked from setting them until the append.
    launching: Mutex<()>,
    owner: Owner,
    module: Arc<Module>,
}

impl KernelImpl for ZeKernel {}

impl NativeKernelImpl for ZeKernel {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl ZeKernel {
    /// Takes the kernel, and destroys it if that fails.
    ///
    /// # Safety
    /// `handle` is a kernel of `module` that nothing else destroys.
    pub unsafe fn adopt(module: &Arc<Module>, handle: Handle) -> Status<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            Self::import(module, handle, Ownership::Transfer).inspect_err(|_| {
                module.scope.loader.library.zeKernelDestroy(native(handle));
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
        let (loader, kernel) = (module.scope.loader, native(handle));
        let mut properties = typed!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
        // SAFETY: the caller's promise, and each call gets room for what it writes.
        let name = unsafe {
            call!(loader, zeKernelGetProperties(kernel, &raw mut properties))?;
            text(|size, to| call!(loader, zeKernelGetName(kernel, size, to)))?
        };
        Ok(Self {
            handle,
            name: text_in(&name),
            parameters: properties.numKernelArgs as usize,
            group_size: match properties.maxSubgroupSize as usize
                * properties.maxNumSubgroups as usize
            {
                0 => WORK_GROUP_SIZE,
                most => most.min(WORK_GROUP_SIZE),
            },
            launching: Mutex::new(()),
            owner: ownership.into(),
            module: module.clone(),
        })
    }

    /// Prepares the kernel of the Rust function `name`, whose group size never changes.
    pub fn for_rust(mut self, name: &str, device: &Device) -> Result<Self> {
        self.name = name.into();
        self.group_size = self.group_size.min(device.max_work_group_size());
        self.set_group_size([self.group_size, 1, 1])
            .or_cannot(format_args!("load kernel `{name}`"))?;
        Ok(self)
    }

    /// The caller has the kernel to itself.
    fn set_group_size(&self, size: [usize; 3]) -> Status {
        let ([x, y, z], loader) = (size.map(|extent| extent as u32), self.module.scope.loader);
        // SAFETY: the kernel lives as long as `self`.
        unsafe { call!(loader, zeKernelSetGroupSize(native(self.handle), x, y, z)) }
    }

    /// # Safety
    /// As for `QueueImpl::enqueue`, on a queue of this kernel's context and device.
    pub unsafe fn launch(&self, queue: &ZeQueue, launch: &Launch<'_>) -> Result<()> {
        let groups = [launch.items.div_ceil(self.group_size), 1, 1];
        // SAFETY: the caller's promise.
        unsafe { self.append(queue, groups, None, launch.words.iter().map(raw_word)) }
    }

    /// # Safety
    /// As for `launch`.
    pub unsafe fn dispatch(&self, queue: &ZeQueue, dispatch: &Dispatch<'_>) -> Result<()> {
        expect_argument_count(BACKEND, &self.name, self.parameters, dispatch.arguments.len())?;
        let arguments = dispatch.arguments.iter().map(NativeArgument::as_raw);
        // SAFETY: the caller's promise.
        unsafe { self.append(queue, dispatch.groups, Some(dispatch.group_size), arguments) }
    }

    /// # Safety
    /// As for `launch`, and each argument is a size with the address of that many bytes, or with
    /// null.
    unsafe fn append(
        &self,
        queue: &ZeQueue,
        groups: [usize; 3],
        group_size: Option<[usize; 3]>,
        arguments: impl Iterator<Item = (usize, *const c_void)>,
    ) -> Result<()> {
        let [x, y, z] = group_counts(BACKEND, &self.name, groups, queue.gpu.max_group_counts)?;
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        let (loader, kernel, name) = (queue.scope.loader, native(self.handle), &self.name);
        let _launching = lock(&self.launching);
        // SAFETY: the caller's promise, and the kernel is locked.
        unsafe {
            for (index, (size, value)) in (0..).zip(arguments) {
                call!(loader, zeKernelSetArgumentValue(kernel, index, size, value))
                    .or_cannot(format_args!("set argument {} of kernel `{name}`", index + 1))?;
            }
            let (signal, waits) = (null_mut(), null_mut());
            let sized = group_size.map_or(Ok(()), |size| self.set_group_size(size));
            let append = |list| {
                call!(
                    loader,
                    zeCommandListAppendLaunchKernel(list, kernel, &groups, signal, 0, waits)
                )
            };
            sized
                .and_then(|()| queue.submit(append))
                .or_cannot(format_args!("launch kernel `{name}`"))
        }
    }
}

impl Drop for ZeKernel {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the kernel is ours, and the core drops it after its last launch.
            unsafe { self.module.scope.loader.library.zeKernelDestroy(native(self.handle)) };
        }
    }
}

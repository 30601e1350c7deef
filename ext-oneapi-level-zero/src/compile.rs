//! Modules, which the driver compiles from SPIR-V.

use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::ptr::{null, null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::options::{ZE_EXACT_DIVISION, ZE_LARGE_BUFFERS};
use sycl_core::hal::{
    BackendDevice, BuildRequest, BundleImpl, CompilerSettings, DeviceImpl, Dump, Handle,
    KernelBuilder, KernelImpl, NativeKernelImpl,
};
use sycl_driver::binary::{Binary, Format};
use sycl_driver::import::Owner;
use sycl_driver::launch::no_such_kernel;
use sycl_driver::options::{joined, settings_in_environment};
use sycl_driver::raw::{exposed, text_at};
use sycl_driver::status::{Failure, Status, with_log};
use sycl_driver::{call, fetch};

use crate::BACKEND;
use crate::context::{NativeContext, ZeContext};
use crate::device::Gpu;
use crate::driver::{Explain, list, text};
use crate::kernel::ZeKernel;
use crate::structure::blank;
use crate::sys::ze::*;

/// The compiler's flag for 64-bit offsets, if the device can have a buffer of 4 GiB or more.
fn addressing_flags(device: &BackendDevice) -> Vec<CString> {
    Vec::from_iter(
        (device.info.max_mem_alloc_size > u32::MAX.into()).then(|| ZE_LARGE_BUFFERS.into()),
    )
}

impl KernelBuilder for ZeContext {
    fn settings(&self, BuildRequest { device, .. }: BuildRequest<'_>) -> Result<CompilerSettings> {
        let (gpu, mut options) = (Gpu::of(device)?, addressing_flags(device));
        gpu.check_compiler()?;
        options.extend(gpu.rounds_correctly.then(|| ZE_EXACT_DIVISION.into()));
        // The compiler is part of the driver, so only its settings need to be added to the cache's key.
        Ok(CompilerSettings::new(options, Some(settings_in_environment(&["IGC_"]))))
    }

    unsafe fn compile(
        &self,
        request: BuildRequest<'_>,
        code: &[u8],
        options: &[CString],
    ) -> Result<Box<dyn KernelImpl>> {
        Dump::of(request, "spv", code, options);
        let code = Binary::new(BACKEND, code)?;
        let action = format_args!("compile kernel `{}`", request.name());
        // SAFETY: the caller's promise.
        unsafe { Module::create(&self.ctx, request.device, &code, options, &action) }?
            .rust_kernel(request)
    }

    unsafe fn load_binary(
        &self,
        request: BuildRequest<'_>,
        binary: &[u8],
    ) -> Result<Box<dyn KernelImpl>> {
        // SAFETY: the caller's promise.
        unsafe { Module::load(&self.ctx, request.device, binary) }?.rust_kernel(request)
    }
}

pub struct Module {
    pub handle: Handle,
    pub owner: Owner,
    pub ctx: Arc<NativeContext>,
}

impl Module {
    /// # Safety
    /// The bytes are as their compiler wrote them.
    pub unsafe fn load(
        ctx: &Arc<NativeContext>,
        device: &BackendDevice,
        bytes: &[u8],
    ) -> Result<Arc<Self>> {
        let binary = Binary::new(BACKEND, bytes)?;
        let (flags, action) = (addressing_flags(device), format!("load {}", binary.format));
        // SAFETY: the caller's promise.
        unsafe { Self::create(ctx, device, &binary, &flags, &action) }
    }

    /// # Safety
    /// As for `load`.
    unsafe fn create(
        ctx: &Arc<NativeContext>,
        device: &BackendDevice,
        binary: &Binary,
        flags: &[CString],
        action: &dyn Display,
    ) -> Result<Arc<Self>> {
        let flags = joined(flags);
        let description = ze_module_desc_t {
            format: match binary.format {
                Format::Spirv => ZE_MODULE_FORMAT_IL_SPIRV,
                _ => ZE_MODULE_FORMAT_NATIVE,
            },
            inputSize: binary.bytes().len(),
            pInputModule: binary.bytes().as_ptr(),
            pBuildFlags: flags.as_ptr(),
            ..blank()
        };
        let (loader, context, device) = (ctx.loader, ctx.raw(), native(device.info.handle));
        let (mut module, mut log, mut messages) = (null_mut(), null_mut(), Vec::new());
        // SAFETY: the caller's promise, and the log is destroyed after its last use.
        let created = unsafe {
            let (module, to_log) = (&raw mut module, &raw mut log);
            let created =
                call!(loader, zeModuleCreate(context, device, &description, module, to_log));
            if !log.is_null() {
                let read = text(|size, to| call!(loader, zeModuleBuildLogGetString(log, size, to)));
                messages = read.unwrap_or_default();
                loader.library.zeModuleBuildLogDestroy(log);
            }
            created
        };
        created.or_cannot(action).map_err(|error| with_log(error, &messages))?;
        Ok(Arc::new(Self { handle: exposed(module), owner: Owner::Runtime, ctx: ctx.clone() }))
    }

    fn rust_kernel(self: &Arc<Self>, request: BuildRequest<'_>) -> Result<Box<dyn KernelImpl>> {
        Ok(Box::new(self.kernel(&request.symbol())?.for_rust(request.name(), request.device)))
    }

    fn kernel(self: &Arc<Self>, symbol: &CStr) -> Result<ZeKernel> {
        let description = ze_kernel_desc_t { pKernelName: symbol.as_ptr(), ..blank() };
        // SAFETY: the module lives as long as `self`.
        match unsafe {
            fetch!(self.ctx.loader, zeKernelCreate(native(self.handle), &description; _))
        } {
            Err(Failure { status: ZE_RESULT_ERROR_INVALID_KERNEL_NAME, .. }) => {
                Err(no_such_kernel(BACKEND, symbol, &self.kernel_names()))
            }
            created => {
                let action = format_args!("load kernel `{}`", symbol.to_string_lossy());
                let handle = exposed(created.or_cannot(action)?);
                // SAFETY: the new kernel is this module's, and ours alone.
                unsafe { ZeKernel::adopt(self, handle) }.or_cannot(action)
            }
        }
    }

    pub fn native_binary(&self) -> Status<Vec<u8>> {
        let (loader, module, mut size) = (self.ctx.loader, native(self.handle), 0);
        // SAFETY: the module lives as long as `self`, and the buffer has the size that it needs.
        unsafe {
            call!(loader, zeModuleGetNativeBinary(module, &raw mut size, null_mut()))?;
            let mut binary = vec![0; size];
            call!(loader, zeModuleGetNativeBinary(module, &raw mut size, binary.as_mut_ptr()))?;
            Ok(binary)
        }
    }

    fn kernel_names(&self) -> Vec<String> {
        let (loader, module) = (self.ctx.loader, native(self.handle));
        // SAFETY: the module lives as long as `self`, and the names live as long as the module.
        unsafe {
            let names =
                list(null(), |count, to| call!(loader, zeModuleGetKernelNames(module, count, to)));
            names.unwrap_or_default().into_iter().filter_map(|name| text_at(name)).collect()
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the module is ours, and each of its kernels has kept it until now.
            unsafe { self.ctx.loader.library.zeModuleDestroy(native(self.handle)) };
        }
    }
}

pub struct Bundle(pub Arc<Module>);

impl BundleImpl for Bundle {
    fn handle(&self) -> Handle {
        self.0.handle
    }

    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>> {
        let kernel = self.0.kernel(symbol)?;
        // Unlike a Rust kernel, a user's kernel may follow a stored pointer into any allocation, so
        // the driver must keep them all resident.
        let all = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
        // SAFETY: the kernel is new, and ours alone.
        unsafe {
            call!(self.0.ctx.loader, zeKernelSetIndirectAccess(native(kernel.handle()), all))
        }
        .or_cannot("prepare a kernel")?;
        Ok(Arc::new(kernel))
    }
}

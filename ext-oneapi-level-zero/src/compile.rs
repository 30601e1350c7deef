//! Modules, which the driver compiles from SPIR-V.

use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::ptr::{null, null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::{BundleImpl, Handle, NativeKernelImpl, Program, spirv};
use sycl_core::{Device, Result};
use sycl_driver::binary::{Binary, Format};
use sycl_driver::import::Owner;
use sycl_driver::launch::{no_such_kernel, with_dump_hint};
use sycl_driver::status::{Failure, exposed, text_at, with_log};
use sycl_driver::{call, fetch};

use crate::BACKEND;
use crate::context::Scope;
use crate::device::Gpu;
use crate::driver::{Explain, list, text, typed};
use crate::kernel::ZeKernel;
use crate::sys::ze::*;

/// Without it, Intel's compiler addresses a buffer with 32-bit offsets.
const LARGE_BUFFERS: &str = "-ze-opt-greater-than-4GB-buffer-required";
const EXACT_DIVISION: &str = "-ze-fp32-correctly-rounded-divide-sqrt";

pub struct Module {
    pub handle: Handle,
    pub owner: Owner,
    pub scope: Arc<Scope>,
}

impl Module {
    pub fn compile(scope: &Arc<Scope>, device: &Device, program: &Program) -> Result<ZeKernel> {
        let name = program.info.short_name();
        let binary = Binary::new(BACKEND, &spirv(&program.ir, true))?;
        let flag = Gpu::of(device)?.rounds_correctly.then_some(EXACT_DIVISION);
        let action = format_args!("compile kernel `{name}`");
        // SAFETY: the module is the emitter's.
        let module = unsafe { Self::create(scope, device, &binary, flag, &action) }
            .map_err(with_dump_hint)?;
        let symbol = CString::new(&*program.ir.symbol).expect("a symbol is a C identifier");
        Ok(module.kernel(&symbol)?.for_rust(name, device))
    }

    /// # Safety
    /// The bytes are as their compiler wrote them.
    pub unsafe fn load(scope: &Arc<Scope>, device: &Device, bytes: &[u8]) -> Result<Arc<Self>> {
        let binary = Binary::new(BACKEND, bytes)?;
        // SAFETY: the caller's promise.
        unsafe {
            Self::create(scope, device, &binary, None, &format_args!("load {}", binary.format))
        }
    }

    /// # Safety
    /// As for `load`.
    unsafe fn create(
        scope: &Arc<Scope>,
        device: &Device,
        binary: &Binary,
        flag: Option<&str>,
        action: &dyn Display,
    ) -> Result<Arc<Self>> {
        let has_large_buffers = device.max_mem_alloc_size() > u32::MAX.into();
        let flags =
            Vec::from_iter(flag.into_iter().chain(has_large_buffers.then_some(LARGE_BUFFERS)));
        let flags = CString::new(flags.join(" ")).unwrap_or_default();
        let description = typed!(
            ze_module_desc_t,
            ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: match binary.format {
                Format::Spirv => ZE_MODULE_FORMAT_IL_SPIRV,
                _ => ZE_MODULE_FORMAT_NATIVE,
            },
            inputSize: binary.bytes().len(),
            pInputModule: binary.bytes().as_ptr(),
            pBuildFlags: flags.as_ptr(),
        );
        let (loader, context, device) = (scope.loader, scope.raw(), native(device.handle()));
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
        Ok(Arc::new(Self { handle: exposed(module), owner: Owner::RUNTIME, scope: scope.clone() }))
    }

    fn kernel(self: &Arc<Self>, symbol: &CStr) -> Result<ZeKernel> {
        let description =
            typed!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: symbol.as_ptr());
        // SAFETY: the module lives as long as `self`.
        match unsafe {
            fetch!(self.scope.loader, zeKernelCreate(native(self.handle), &description; _))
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

    fn kernel_names(&self) -> Vec<String> {
        let (loader, module) = (self.scope.loader, native(self.handle));
        // SAFETY: the module lives as long as `self`, and its names as long as it.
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
            unsafe { self.scope.loader.library.zeModuleDestroy(native(self.handle)) };
        }
    }
}

pub struct Bundle(pub Arc<Module>);

impl BundleImpl for Bundle {
    fn handle(&self) -> Handle {
        self.0.handle
    }

    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>> {
        Ok(Arc::new(self.0.kernel(symbol)?))
    }
}

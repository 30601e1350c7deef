//! Builds a kernel with the driver's compiler, and launches it.

use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::Mutex;

use opencl3::command_queue::enqueue_nd_range_kernel;
use opencl3::device::{
    CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, get_device_data,
};
use opencl3::kernel::{
    CL_KERNEL_WORK_GROUP_SIZE, create_kernel, get_kernel_work_group_data, set_kernel_arg,
};
use opencl3::program::{
    CL_PROGRAM_BUILD_LOG, build_program, create_program_with_source, get_program_build_data,
};
use sycl_core::hal::{Dialect, KernelImpl, Launch, Program, c_source, lock};
use sycl_core::{Device, Error, Result};

use crate::driver::{Explain, Status, number, text};
use crate::object::{Kind, Object, raw};

/// One size for every range, since some drivers compile again for each.
const WORK_GROUP_SIZE: usize = 256;

pub struct ClKernel {
    pub name: &'static str,
    /// Arguments live on the kernel, so it is locked from setting them until the enqueue.
    kernel: Mutex<Object>,
    work_group_size: usize,
}

impl KernelImpl for ClKernel {}

impl ClKernel {
    pub fn build(context: &Object, device: &Device, program: &Program) -> Result<Self> {
        let name = program.info.short_name();
        let action = format!("compile kernel `{name}`");
        let is_oclgrind = device.platform().name() == "Oclgrind";
        let device = raw(device.handle());
        let source = c_source(&program.ir, Dialect::OpenCl);
        let created = create_program_with_source(context.raw(), &[&source]).or_cannot(&action)?;
        // SAFETY: the new program's reference is ours.
        let built = unsafe { Object::adopt(Kind::PROGRAM, created) };

        let floats: u64 =
            number(get_device_data(device, CL_DEVICE_SINGLE_FP_CONFIG)).or_cannot(&action)?;
        // Some drivers print warnings to the program's standard error, hence `-w`.
        let options = match floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT {
            // It cannot run all that its own optimiser produces.
            _ if is_oclgrind => c"-w -cl-opt-disable",
            0 => c"-w",
            _ => c"-w -cl-fp32-correctly-rounded-divide-sqrt",
        };
        build_program(built.raw(), &[device], options, None, ptr::null_mut())
            .or_cannot(&action)
            .map_err(|error| {
                let log = text(get_program_build_data(built.raw(), device, CL_PROGRAM_BUILD_LOG));
                Error::new(error.code(), format!("{error} Its log:\n{}", log.unwrap_or_default()))
            })?;

        let symbol = CString::new(&*program.ir.symbol).expect("a symbol is a C identifier");
        let created = create_kernel(built.raw(), &symbol).or_cannot(&action)?;
        // SAFETY: the new kernel's reference is ours. It keeps the program alive.
        let kernel = unsafe { Object::adopt(Kind::KERNEL, created) };
        let limit: usize =
            number(get_kernel_work_group_data(kernel.raw(), device, CL_KERNEL_WORK_GROUP_SIZE))
                .or_cannot(&action)?;
        Ok(Self {
            name,
            kernel: Mutex::new(kernel),
            work_group_size: limit.clamp(1, WORK_GROUP_SIZE),
        })
    }

    /// Returns the launch's event, whose reference is the caller's.
    ///
    /// # Safety
    /// As for `QueueImpl::enqueue`, on a live queue of this kernel's context and device.
    pub unsafe fn launch(&self, queue: *mut c_void, launch: &Launch<'_>) -> Status<*mut c_void> {
        let kernel = lock(&self.kernel);
        let (local, global) =
            (self.work_group_size, launch.items.next_multiple_of(self.work_group_size));
        // SAFETY: the caller's promise. The host is little-endian, so a narrow argument starts where
        // its word does.
        unsafe {
            for (index, word) in (0..).zip(launch.words) {
                set_kernel_arg(kernel.raw(), index, word.size, (&raw const word.bits).cast())?;
            }
            let (global, local) = (&raw const global, &raw const local);
            enqueue_nd_range_kernel(
                queue,
                kernel.raw(),
                1,
                ptr::null(),
                global,
                local,
                0,
                ptr::null(),
            )
        }
    }
}

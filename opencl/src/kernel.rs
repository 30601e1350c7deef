use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

use cl3::error_codes::{CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE};
use cl3::kernel::*;
use sycl_core::Result;
use sycl_core::hal::{
    BackendDevice, Dispatch, Handle, KernelImpl, Launch, NativeArgument, NativeKernelImpl,
    Resources, lock,
};
use sycl_driver::launch::{expect_argument_count, grid, raw_arguments};

use crate::BACKEND;
use crate::compile::binary_of;
use crate::driver::{Explain, Status, number, text};
use crate::exit::Call;
use crate::object::{Object, raw};
use crate::pocl::{linker, overlap};
use crate::queue::ClQueue;

/// The most work-items in a row of a range. Intel's CPU compiler takes a global id for a signed number of
/// 32 bits, and AMD's driver refuses a size that does not fit an unsigned one.
const MAX_ROW: usize = 1 << 31;

/// The most groups of this size that every driver takes, since OpenCL has no query for that. The fixed
/// limits are NVIDIA's.
fn max_groups(group_size: usize) -> [u32; 3] {
    [(MAX_ROW / group_size).min(i32::MAX as usize) as u32, u16::MAX.into(), 1]
}

enum Setting {
    /// A size, with the address of that many bytes or with null.
    Bytes((usize, *const c_void)),
    Pointer(*const c_void),
}

pub struct ClKernel {
    object: Object,
    name: String,
    parameters: usize,
    /// Known only for a Rust kernel, as are the next two.
    max_group_size: usize,
    resources: Resources,
    device: Handle,
    /// Arguments live on the kernel, so it is locked from setting them until the enqueue.
    launching: Mutex<()>,
    program: Option<Arc<Object>>,
}

impl KernelImpl for ClKernel {
    fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    fn resources(&self) -> Result<Resources> {
        Ok(self.resources)
    }

    fn binary(&self) -> Option<Vec<u8>> {
        let program = self.program.as_ref()?;
        Call::FollowUp.run(|| binary_of(program, self.device)).ok()
    }
}

impl NativeKernelImpl for ClKernel {
    fn handle(&self) -> Handle {
        self.object.handle()
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn group_limits(&self, device: &BackendDevice) -> (usize, Option<[usize; 3]>) {
        let (kernel, device) = (self.object.raw(), raw(device.info.handle));
        let ask = |name| Call::FollowUp.run(|| get_kernel_work_group_data(kernel, device, name));
        let required = number::<[usize; 3]>(ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)).ok();
        (number(ask(CL_KERNEL_WORK_GROUP_SIZE)).unwrap_or(1), required.filter(|it| it[0] > 0))
    }
}

impl ClKernel {
    /// `take` gives the reference to `kernel`. It runs last, so that a failure leaves the handle
    /// alone.
    pub fn new(
        kernel: *mut c_void,
        program: Option<Arc<Object>>,
        take: impl FnOnce() -> Status<Object>,
    ) -> Status<Self> {
        Ok(Self {
            name: text(get_kernel_data(kernel, CL_KERNEL_FUNCTION_NAME))?,
            parameters: number::<u32>(get_kernel_data(kernel, CL_KERNEL_NUM_ARGS))? as usize,
            max_group_size: 1,
            resources: Resources::default(),
            device: 0,
            launching: Mutex::new(()),
            program,
            object: take()?,
        })
    }

    /// Prepares the kernel of the Rust function `name`, for groups of at most `limit` work-items.
    pub fn for_rust(mut self, name: &str, device: &BackendDevice, limit: usize) -> Status<Self> {
        (self.name, self.device) = (name.into(), device.info.handle);
        let ask = |name| get_kernel_work_group_data(self.object.raw(), raw(self.device), name);
        self.max_group_size = number::<usize>(ask(CL_KERNEL_WORK_GROUP_SIZE))?.clamp(1, limit);
        // Once arguments are set, the local memory would count theirs too.
        self.resources = Resources {
            group_size_multiple: number(ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))?,
            private_bytes: number(ask(CL_KERNEL_PRIVATE_MEM_SIZE))?,
            local_bytes: number(ask(CL_KERNEL_LOCAL_MEM_SIZE))?,
        };
        Ok(self)
    }

    /// # Safety
    /// As for `QueueImpl::enqueue`, on a live queue of this kernel's context and device.
    pub unsafe fn launch(&self, queue: &ClQueue, launch: &Launch<'_>) -> Result<()> {
        let [columns, rows, _] =
            grid(BACKEND, &self.name, launch.groups, max_groups(launch.group_size))?;
        let (global, local) =
            ([columns as usize * launch.group_size, rows as usize], [launch.group_size, 1]);
        let dimensions = if rows > 1 { 2 } else { 1 };
        // SAFETY: the caller's promise.
        unsafe {
            self.enqueue(
                queue,
                &global[..dimensions],
                &local[..dimensions],
                raw_arguments(launch).map(Setting::Bytes),
            )
        }
    }

    /// # Safety
    /// As for `launch`.
    pub unsafe fn dispatch(&self, queue: &ClQueue, dispatch: &Dispatch<'_>) -> Result<()> {
        let Dispatch { dimensions, groups, group_size, arguments, .. } = *dispatch;
        expect_argument_count(BACKEND, &self.name, self.parameters, arguments.len())?;
        let global = [0, 1, 2].map(|axis| groups[axis] * group_size[axis]);
        let arguments = arguments.iter().map(|argument| match *argument {
            NativeArgument::Pointer(pointer) => Setting::Pointer(raw(pointer)),
            _ => Setting::Bytes(argument.as_raw()),
        });
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(queue, &global[..dimensions], &group_size[..dimensions], arguments) }
    }

    /// # Safety
    /// As for `launch`.
    unsafe fn enqueue(
        &self,
        queue: &ClQueue,
        global: &[usize],
        local: &[usize],
        arguments: impl Iterator<Item = Setting>,
    ) -> Result<()> {
        let (kernel, name, dimensions) = (self.object.raw(), &self.name, global.len() as u32);
        if queue.pocl.waits_for_a_linker {
            linker::expect_waitable_children(name)?;
        }
        let _launching = lock(&self.launching);
        // SAFETY: the caller's promise. The kernel is locked.
        unsafe {
            for (index, setting) in (0..).zip(arguments) {
                match setting {
                    Setting::Bytes((size, value)) => set_kernel_arg(kernel, index, size, value),
                    Setting::Pointer(pointer) => set_kernel_arg_svm_pointer(kernel, index, pointer),
                }
                .or_cannot(format_args!("set argument {} of kernel `{name}`", index + 1))?;
            }
            let enqueue = |event| {
                let launched = cl3::load_library().as_ref().ok().and_then(|it| {
                    it.clEnqueueNDRangeKernel(
                        queue.raw(),
                        kernel,
                        dimensions,
                        null(),
                        global.as_ptr(),
                        local.as_ptr(),
                        0,
                        null(),
                        event,
                    )
                });
                match launched.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
                    CL_SUCCESS => Ok(()),
                    status => Err(status),
                }
            };
            match queue.pocl.aborts_on_overlap {
                true => overlap::enqueue_apart(queue, name, global, local, enqueue),
                false => enqueue(null_mut()),
            }
            .or_cannot(format_args!("launch kernel `{name}`"))
        }
    }
}

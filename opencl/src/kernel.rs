//! An OpenCL kernel, and its launches.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use cl3::kernel::*;
use sycl_core::Result;
use sycl_core::hal::{
    BackendDevice, BuildRequest, Dispatch, GroupLimits, Handle, KernelImpl, Launch, NativeArgument,
    NativeKernelImpl, Resources, lock,
};
use sycl_driver::launch::{expect_argument_count, grid, raw_arguments};

use crate::compile::binary_of;
use crate::driver::{Explain, Status, number, text};
use crate::exit::Call;
use crate::object::{Object, raw};
use crate::pocl::{linker, overlap};
use crate::queue::ClQueue;
use crate::{BACKEND, enqueue};

/// The most work-items in the first dimension of a launch. Intel's CPU compiler treats a global id as a
/// signed 32-bit number, and AMD's driver refuses a size that does not fit in an unsigned one.
const MAX_ROW: usize = 1 << 31;

/// The most groups of this size in each dimension that every driver takes. OpenCL has no query for
/// that, so the fixed limits are NVIDIA's, which are the lowest.
fn max_groups(group_size: usize) -> [u32; 3] {
    [(MAX_ROW / group_size).min(i32::MAX as usize) as u32, u16::MAX.into(), 1]
}

/// One argument, in the form that `clSetKernelArg` or `clSetKernelArgSVMPointer` takes.
enum Argument {
    /// The size and the address of a value. A null address asks for that much local memory.
    Bytes((usize, *const c_void)),
    /// An address in shared virtual memory.
    Pointer(*const c_void),
}

pub struct ClKernel {
    object: Object,
    name: String,
    parameters: usize,
    /// The largest work-group. This and the next three are filled in only for a Rust kernel.
    max_group_size: usize,
    resources: Resources,
    device: Handle,
    loops_over_groups: bool,
    /// OpenCL stores the arguments in the kernel object, so this is locked from setting them until
    /// the launch is enqueued.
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

    fn export(&self) -> Handle {
        self.object.handle()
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

    fn group_limits(&self, device: &BackendDevice) -> Result<GroupLimits> {
        let limits = Call::FollowUp.run(|| {
            let ask =
                |name| get_kernel_work_group_data(self.object.raw(), raw(device.info.handle), name);
            let required: [usize; 3] = number(ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?;
            let max_size = number(ask(CL_KERNEL_WORK_GROUP_SIZE))?;
            Ok(GroupLimits { max_size, required: (required[0] > 0).then_some(required) })
        });
        limits.or_cannot(format_args!("launch kernel `{}`", self.name))
    }
}

impl ClKernel {
    /// Wraps `kernel`. It queries the kernel first, and only then calls `take` for a reference to it, so
    /// that a failed import leaves the handle with the caller.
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
            loops_over_groups: false,
            launching: Mutex::new(()),
            program,
            object: take()?,
        })
    }

    /// Prepares the kernel of a Rust function, for groups of at most `limit` work-items.
    pub fn for_rust(mut self, request: BuildRequest<'_>, limit: usize) -> Status<Self> {
        (self.name, self.device) = (request.name().into(), request.device.info.handle);
        self.loops_over_groups = request.plan.loops_over_groups;
        let ask = |name| get_kernel_work_group_data(self.object.raw(), raw(self.device), name);
        self.max_group_size = match self.loops_over_groups {
            true => request.device.info.max_work_group_size,
            false => number::<usize>(ask(CL_KERNEL_WORK_GROUP_SIZE))?.clamp(1, limit),
        };
        // The resources are queried now, because once arguments are set the kernel's local memory size
        // would include the arguments' local memory.
        self.resources = Resources {
            group_size_multiple: number(ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))?,
            private_bytes: number(ask(CL_KERNEL_PRIVATE_MEM_SIZE))?,
            local_bytes: number(ask(CL_KERNEL_LOCAL_MEM_SIZE))?,
            registers: None,
        };
        Ok(self)
    }

    /// Launches a Rust kernel.
    ///
    /// # Safety
    /// As for `QueueImpl::enqueue`, on a live queue of this kernel's context and device.
    pub unsafe fn launch(&self, queue: &ClQueue, launch: &Launch<'_>) -> Result<()> {
        let size = if self.loops_over_groups { 1 } else { launch.group_size };
        let [columns, rows, _] = grid(BACKEND, &self.name, launch.groups, max_groups(size))?;
        let (global, local) = ([columns as usize * size, rows as usize], [size, 1]);
        let dimensions = if rows > 1 { 2 } else { 1 };
        let arguments = raw_arguments(launch).map(Argument::Bytes);
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(queue, &global[..dimensions], &local[..dimensions], arguments) }
    }

    /// Launches a native kernel, after checking the number of its arguments.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn dispatch(&self, queue: &ClQueue, dispatch: &Dispatch<'_>) -> Result<()> {
        let Dispatch { dimensions, groups, group_size, arguments, .. } = *dispatch;
        expect_argument_count(BACKEND, &self.name, self.parameters, arguments.len())?;
        let global = [0, 1, 2].map(|axis| groups[axis] * group_size[axis]);
        let arguments = arguments.iter().map(|argument| match *argument {
            NativeArgument::Pointer(pointer) => Argument::Pointer(raw(pointer)),
            _ => Argument::Bytes(argument.as_raw()),
        });
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(queue, &global[..dimensions], &group_size[..dimensions], arguments) }
    }

    /// Sets the kernel's arguments, and enqueues it over the `global` range in groups of size `local`.
    ///
    /// # Safety
    /// As for `launch`.
    unsafe fn enqueue(
        &self,
        queue: &ClQueue,
        global: &[usize],
        local: &[usize],
        arguments: impl Iterator<Item = Argument>,
    ) -> Result<()> {
        let (kernel, name) = (self.object.raw(), &self.name);
        if queue.pocl.waits_for_a_linker {
            linker::expect_waitable_children(name)?;
        }
        let _launching = lock(&self.launching);
        // SAFETY: the caller's promise. The kernel is locked.
        unsafe {
            for (index, setting) in (0..).zip(arguments) {
                match setting {
                    Argument::Bytes((size, value)) => set_kernel_arg(kernel, index, size, value),
                    Argument::Pointer(pointer) => {
                        set_kernel_arg_svm_pointer(kernel, index, pointer)
                    }
                }
                .or_cannot(format_args!("set argument {} of kernel `{name}`", index + 1))?;
            }
            let enqueue = |event| enqueue::launch(queue.raw(), kernel, global, local, event);
            match queue.pocl.aborts_on_overlap {
                true => overlap::enqueue_without_overlap(queue, name, global, local, enqueue),
                false => enqueue(null_mut()),
            }
            .or_cannot(format_args!("launch kernel `{name}`"))
        }
    }
}

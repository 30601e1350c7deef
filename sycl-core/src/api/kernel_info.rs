//! What a program can ask about a kernel on a device.

use sycl_abi::plan::Variant;
use sycl_kernel::KernelId;

use crate::backend::{FromHandle, Interop, Result};
use crate::command::Queue;
use crate::device::Device;
use crate::program::{CodeOrigin, check, program_of};

/// A kernel as it was built for one device, from [`Queue::kernel_device_info`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelDeviceInfo {
    work_group_size: usize,
    preferred_work_group_size_multiple: usize,
    private_mem_size: u64,
    local_mem_size: u64,
    registers: Option<u32>,
    origin: CodeOrigin,
}

impl KernelDeviceInfo {
    /// The most work-items in one work-group, or the number that the kernel requires.
    pub fn work_group_size(&self) -> usize {
        self.work_group_size
    }

    /// Work-groups whose size is a multiple of this use the hardware best. It is at least 1.
    pub fn preferred_work_group_size_multiple(&self) -> usize {
        self.preferred_work_group_size_multiple
    }

    /// The bytes of memory that each work-item takes besides registers, as the driver counts them.
    /// They hold spilled registers, and arrays whose indices are not constants.
    /// The native CPU keeps them on a thread's stack, and gives 0.
    pub fn private_mem_size(&self) -> u64 {
        self.private_mem_size
    }

    /// The bytes of local memory that the largest work-group takes besides its `Local` arguments.
    /// That includes what the runtime needs for faults, group functions and reducers.
    pub fn local_mem_size(&self) -> u64 {
        self.local_mem_size
    }

    /// The registers that each work-item takes. Only CUDA and HIP tell.
    pub fn registers(&self) -> Option<u32> {
        self.registers
    }

    /// Where the code came from.
    pub fn origin(&self) -> CodeOrigin {
        self.origin
    }
}

impl Queue {
    /// Does the work of the kernel's first launch in advance. It compiles the kernel, and allocates what
    /// the kernel needs to report a fault from a graph that the application captures.
    ///
    /// It builds the kernel's general form, which is right for any sizes. A launch of 4,096 work-items or
    /// more may still compile a specialised form, unless it is being captured or `SYCL_SPECIALIZE` is `never`.
    /// A launch with a view, or on OpenCL with a slice at an offset, has code of its own.
    pub fn prepare(&self, kernel: KernelId) -> Result<()> {
        let program = program_of(self.backend(), kernel.entry(), Variant::PLAIN)?;
        self.built(program).and_then(|_| self.prepare_for_capture(program))
    }

    /// What the driver says of a kernel on this queue's device.
    ///
    /// It describes the general form, which a small launch with no view takes. It builds that form if
    /// necessary, and fails if the build does. A large launch may run a specialised form, whose registers,
    /// memory and origin can differ.
    pub fn kernel_device_info(&self, kernel: KernelId) -> Result<KernelDeviceInfo> {
        let program = program_of(self.backend(), kernel.entry(), Variant::PLAIN)?;
        let built = self.built(program)?;
        let (most, resources) = (built.tiling.max_group_size, built.kernel.resources()?);
        let work_group_size = program.info.reqd_group_items().unwrap_or(most);
        let largest =
            if program.info.has_groups() { work_group_size } else { built.tiling.group_size };
        Ok(KernelDeviceInfo {
            work_group_size,
            preferred_work_group_size_multiple: resources.group_size_multiple.max(1),
            private_mem_size: resources.private_bytes,
            local_mem_size: resources.local_bytes + built.plan.own_local_bytes(largest) as u64,
            registers: resources.registers,
            origin: built.origin,
        })
    }

    /// Lends the driver's function for a Rust kernel on this queue's device, for as long as the context
    /// lives. It is for the driver's queries, such as occupancy, and for attributes. Do not launch it: its
    /// parameters are private, and change between releases.
    ///
    /// It is the general form, as [`kernel_device_info`](Queue::kernel_device_info) describes it. A large
    /// launch, or one with a view, may run another form. On CUDA, what you set with `cuFuncSetAttribute`
    /// holds for those too, in every later launch of the kernel in this context.
    pub fn native_kernel<B: Interop>(&self, kernel: KernelId) -> Result<B::Kernel> {
        B::BACKEND.expect(self.backend(), "queue")?;
        let program = program_of(self.backend(), kernel.entry(), Variant::PLAIN)?;
        Ok(FromHandle::from_handle(self.built(program)?.kernel.export()))
    }
}

impl Device {
    /// Succeeds if the device has all that the kernel requires, and either an installed image of it
    /// or a compiler. Otherwise the error is the one that a launch would give.
    ///
    /// It gives the driver no code, so it cannot tell whether the driver would reject an image.
    pub fn check_kernel(&self, kernel: KernelId) -> Result<()> {
        let program = program_of(self.backend(), kernel.entry(), Variant::PLAIN)?;
        check(self, program)
    }
}

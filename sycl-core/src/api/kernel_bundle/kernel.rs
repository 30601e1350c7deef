use std::fmt;
use std::sync::Arc;

use sycl_kernel::NdRange;

use super::{Given, KernelArguments};
use crate::backend::{
    Address, Backend, Command, Dispatch, Errc, Error, FromHandle, Interop, NativeArgument,
    NativeKernelImpl, Result,
};
use crate::command::{
    Kernel, LoadedKernel, Objection, Queue, Use, expect_local_memory, group_size,
};
use crate::context::Context;
use crate::device::Device;
use crate::memory::PendingTransfers;
use crate::order::{Event, UsageTracker};

impl Kernel {
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        context: &Context,
        devices: Vec<Device>,
        native: Arc<dyn NativeKernelImpl>,
    ) -> Self {
        let usage = UsageTracker::of_an_object();
        Self(Arc::new(LoadedKernel { native, usage, devices, context: context.clone() }))
    }

    /// The kernel's symbol, or its handle in hexadecimal if an old driver cannot tell.
    pub fn name(&self) -> &str {
        self.0.native.name()
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.context.backend()
    }

    /// The context whose queues can launch the kernel.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Starts a list of arguments for [`Queue::launch`].
    pub fn bind(&self) -> KernelArguments<'_> {
        KernelArguments { kernel: self, arguments: Vec::new(), values: Vec::new() }
    }

    /// Lends the driver's handle for as long as the kernel lives. It adds no reference.
    pub fn get_native<B: Interop>(&self) -> Result<B::Kernel> {
        B::BACKEND.expect(self.backend(), "kernel")?;
        Ok(FromHandle::from_handle(self.0.native.handle()))
    }

    #[cold]
    pub(crate) fn cannot_launch(&self, (code, why): Objection) -> Error {
        Error::cannot_launch(self.backend(), self.name(), code, why)
    }

    /// The number of groups and their size, with the contiguous dimension first, as drivers count.
    fn shape(&self, device: &Device, global: &[usize], local: &[usize]) -> Result<[[usize; 3]; 2]> {
        if global.contains(&0) {
            return Ok([[0; 3], [1; 3]]);
        }
        group_size(global, local, device.max_work_group_size())
            .map_err(|it| self.cannot_launch(it))?;
        let (mut groups, mut group_size) = ([1; 3], [1; 3]);
        for (axis, (global, &local)) in global.iter().zip(local).rev().enumerate() {
            (groups[axis], group_size[axis]) = (global / local, local);
        }
        Ok([groups, group_size])
    }

    fn expect_local_memory(&self, device: &Device, arguments: &[Given<'_>]) -> Result<()> {
        let bytes = arguments.iter().fold(0_u64, |total, given| match given {
            Given::Local(bytes) => total.saturating_add(*bytes as u64),
            _ => total,
        });
        expect_local_memory(bytes, device.local_mem_size()).map_err(|it| self.cannot_launch(it))
    }
}

impl Queue {
    /// Runs a [`Kernel`], in order with the other commands on its buffers.
    ///
    /// The range's last dimension is the contiguous one: `x` in CUDA and HIP, and 0 in OpenCL. It
    /// counts work-items, not blocks.
    ///
    /// # Safety
    /// - The arguments have the number, the types and the order of the kernel's parameters. The
    ///   number and the sizes are checked only where the driver tells them.
    /// - For this range the kernel stays inside its memory, has no data race, and writes nothing
    ///   that was given as `&`.
    pub unsafe fn launch<const D: usize>(
        &self,
        range: NdRange<D>,
        kernel: KernelArguments<'_>,
    ) -> Result<Event> {
        // SAFETY: the caller's promise.
        unsafe { self.dispatch(&range.global(), &range.local(), &kernel) }
    }

    /// # Safety
    /// As for [`Queue::launch`].
    pub(crate) unsafe fn dispatch(
        &self,
        global: &[usize],
        local: &[usize],
        KernelArguments { kernel, arguments, values }: &KernelArguments<'_>,
    ) -> Result<Event> {
        let (name, device) = (kernel.name(), self.device());
        self.context().expect(kernel.context(), format_args!("kernel `{name}`"))?;
        if !kernel.0.devices.contains(device) {
            let why = format!("it has no code for `{}`. Build it for that device.", device.name());
            return Err(kernel.cannot_launch((Errc::KernelNotSupported, why)));
        }
        let [groups, group_size] = kernel.shape(device, global, local)?;
        kernel.expect_local_memory(device, arguments)?;

        let mut uses = vec![Use::Kernel(kernel)];
        let mut native_arguments = Vec::with_capacity(arguments.len());
        let mut pending = PendingTransfers::default();
        for given in arguments {
            native_arguments.push(match given {
                Given::Value(bytes) => NativeArgument::Bytes(&values[bytes.clone()]),
                Given::Local(bytes) => NativeArgument::Local(*bytes),
                Given::Pointer(pointer) => NativeArgument::Pointer(*pointer),
                Given::Memory(memory, intent) => {
                    // A kernel from a bundle takes memory as a single handle, so the address has no
                    // offset.
                    uses.extend(memory.use_on(self, *intent, |region| {
                        let memory = region.handle_on(self.ordered(), *intent, &mut pending)?;
                        Ok(Address { memory, offset: 0 })
                    })?);
                    NativeArgument::Memory(memory.address.get().memory)
                }
            });
        }
        let dispatch = Dispatch {
            kernel: &*kernel.0.native,
            dimensions: global.len(),
            groups,
            group_size,
            arguments: &native_arguments,
        };
        self.submit(name, &uses, pending, |submission| {
            if groups.contains(&0) {
                return Ok(());
            }
            submission.allow_for_foreign_kernels();
            // SAFETY: the caller's promise, and `submit` orders and retains the buffers and the
            // kernel.
            unsafe { submission.deferred.enqueue(Command::Dispatch(dispatch)) }
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({}: {})", self.backend(), self.name())
    }
}

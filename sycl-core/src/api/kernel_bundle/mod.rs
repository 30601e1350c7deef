//! SYCL's kernel bundles: kernels in a vendor's own language or binary format, which a driver loads as they are.
//!
//! The runtime knows nothing of what such a kernel does, so launching one is unsafe. Rust kernels never come
//! this way, not even from a bundle *file*: see `program`.

mod arguments;
mod kernel;
mod source;

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use arguments::Given;
pub use arguments::{KernelArguments, KernelMemory};
pub use source::KernelSource;

use crate::backend::{
    Backend, BundleImpl, Code, Errc, Error, FromHandle, Interop, Result, fork, keep_signals,
};
use crate::command::{Kernel, Queue};
use crate::context::Context;
use crate::device::Device;
use crate::memory::retry_if_out_of_memory;
use crate::trace;

/// Compiled kernels that were not written in Rust: a CUDA, HIP or Level Zero module, or an OpenCL
/// program.
///
/// ```no_run
/// # use sycl_core::{Buffer, KernelBundle, KernelSource, NdRange, Queue, Result};
/// # fn scale(queue: &Queue, x: &mut Buffer<f32>) -> Result<()> {
/// let source = KernelSource::cuda(
///     r#"extern "C" __global__ void scale(float by, float *x) {
///         x[blockIdx.x * blockDim.x + threadIdx.x] *= by;
///     }"#,
/// );
/// // SAFETY: the source has only a kernel.
/// let scale = unsafe { KernelBundle::from_source(queue, &source)? }.kernel("scale")?;
/// let range = NdRange::new(x.len(), 64);
/// // SAFETY: the arguments have the kernel's types, and each work-item writes its own element.
/// unsafe { queue.launch(range, scale.bind().value(2.0_f32).memory(x))? };
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct KernelBundle(Arc<Inner>);

// The fields drop in this order: the native bundle goes before its context.
struct Inner {
    native: Box<dyn BundleImpl>,
    devices: Vec<Device>,
    context: Context,
}

compare_by_identity!(KernelBundle);

impl KernelBundle {
    /// Compiles `source` for the queue's device and context. A compile error has the vendor's log.
    ///
    /// # Safety
    /// The source is sound to load. A driver may run its constructors, on a CPU inside this
    /// process, and a compiler's internal options can crash it.
    pub unsafe fn from_source(queue: &Queue, source: &KernelSource) -> Result<Self> {
        let (text, options) = source.to_c(queue.backend())?;
        // SAFETY: the caller's promise.
        unsafe { Self::load(queue, Code::Source { text: &text, options: &options }) }
    }

    /// Loads compiled code for the queue's device and context.
    ///
    /// | Backend | Takes |
    /// |---|---|
    /// | CUDA | PTX, a cubin or a fatbin |
    /// | HIP | An hsaco code object, or a bundle of them |
    /// | Level Zero, OpenCL | SPIR-V, or the driver's own binary |
    ///
    /// # Safety
    /// The bytes are as a compiler wrote them, from source that is sound to load. A file that was
    /// cut short is usually refused, but drivers trust the offsets inside one.
    pub unsafe fn from_binary(queue: &Queue, binary: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::load(queue, Code::Binary(binary)) }
    }

    /// # Safety
    /// As for [`KernelBundle::from_source`] or [`KernelBundle::from_binary`].
    unsafe fn load(queue: &Queue, code: Code<'_>) -> Result<Self> {
        fork::expect_parent()?;
        let (context, device) = (queue.context(), queue.device());
        let _span = trace::span(format_args!("compile a bundle"));
        context.wait_for_room()?;
        // SAFETY: the caller's promise.
        let load = || keep_signals(|| unsafe { context.native().load(device.hal(), code) });
        let native = retry_if_out_of_memory(device, load)?;
        // SAFETY: the backend has just made it in this context.
        Ok(unsafe { Self::from_hal(context, vec![device.clone()], native) })
    }

    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        context: &Context,
        devices: Vec<Device>,
        native: Box<dyn BundleImpl>,
    ) -> Self {
        Self(Arc::new(Inner { native, devices, context: context.clone() }))
    }

    /// The backend's own object.
    #[doc(hidden)]
    pub fn hal<T: BundleImpl>(&self, backend: Backend) -> Result<&T> {
        backend.downcast(self.backend(), &*self.0.native, "kernel bundle")
    }

    /// The kernel with this symbol. It keeps the code loaded, so the bundle may be dropped.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        fork::expect_parent()?;
        let symbol = CString::new(name.trim()).map_err(|_| {
            let message = format!("no kernel is named {name:?}. Remove the zero byte.");
            Error::of(self.backend(), Errc::Invalid, message)
        })?;
        let native = self.0.native.kernel(&symbol)?;
        // SAFETY: the backend has just made it in this context.
        Ok(unsafe { Kernel::from_hal(self.context(), self.devices().to_vec(), native) })
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.context.backend()
    }

    /// The context whose queues can launch the kernels.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The devices that the bundle has code for.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// Lends the driver's handle for as long as the bundle lives. It adds no reference.
    pub fn get_native<B: Interop>(&self) -> Result<B::KernelBundle> {
        B::BACKEND.expect(self.backend(), "kernel bundle")?;
        Ok(FromHandle::from_handle(self.0.native.handle()))
    }
}

leak_in_a_forked_child!(KernelBundle.0);

impl fmt::Debug for KernelBundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelBundle({}: {:#x})", self.backend(), self.0.native.handle())
    }
}

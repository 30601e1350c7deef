//! The backends' own conversions, chosen at run time among those that this build has.

#![allow(unused, reason = "that depends on the features")]

use std::cell::RefCell;
use std::convert::Infallible;

use sycl::hal::{FromHandle, Handle};
use sycl::untyped::{BufferAccess, Launchable, Used};
use sycl::{
    Backend, Buffer, Context, Device, Errc, Error, Event, Graph, Kernel, KernelBundle, Ownership,
    Platform, Queue, Refused, Result,
};

use super::arguments::invalid;
use super::handle::Object;
use super::native::SYCL_NATIVE_COMMAND_QUEUE;

/// A driver's handle, with its `SYCL_NATIVE_*` flags.
#[derive(Clone, Copy, Default)]
pub struct Native {
    pub handle: Handle,
    pub flags: u32,
}

impl Native {
    fn get<T: FromHandle>(self) -> T {
        T::from_handle(self.handle)
    }
}

/// A backend's own type of handle, as C sees it.
trait ToNative: Sized {
    /// Fails by default, for what has no handle: CUDA's and HIP's platforms, HIP's contexts, and the
    /// graphs of the other backends.
    fn to_native(self, backend: Backend) -> Result<Native> {
        Err(has_none(backend))
    }
}

impl ToNative for Vec<i32> {}
impl ToNative for Infallible {}

impl<T> ToNative for *mut T {
    fn to_native(self, _: Backend) -> Result<Native> {
        Ok(Native { handle: self.expose_provenance(), flags: 0 })
    }
}

/// A device's ordinal, on CUDA and HIP.
impl ToNative for i32 {
    fn to_native(self, _: Backend) -> Result<Native> {
        Ok(Native { handle: self as Handle, flags: 0 })
    }
}

/// An address on CUDA.
impl ToNative for u64 {
    fn to_native(self, _: Backend) -> Result<Native> {
        Ok(Native { handle: self as Handle, flags: 0 })
    }
}

#[cfg(feature = "level-zero")]
impl ToNative for sycl::ext::oneapi::backend::level_zero::NativeQueue {
    fn to_native(self, backend: Backend) -> Result<Native> {
        match self {
            Self::ImmediateList(list) => list.to_native(backend),
            Self::CommandQueue(queue) => {
                Ok(Native { handle: queue.expose_provenance(), flags: SYCL_NATIVE_COMMAND_QUEUE })
            }
            _ => Err(has_none(backend)),
        }
    }
}

fn has_none(backend: Backend) -> Error {
    if !sycl::backends().contains(&backend) {
        let message = "this build does not have the backend. Build sycl-ffi with its feature.";
        return Error::of(backend, Errc::Platform, message);
    }
    let message =
        "the backend has no native handle for such an object. Use its device, or another backend.";
    Error::of(backend, Errc::FeatureNotSupported, message)
}

/// Returns from the function with the expression of the arm that names `$backend`, if this build
/// has that backend, and otherwise evaluates to an error. In an arm, `api` is the backend's crate
/// and `Api` its `Interop` type.
macro_rules! by_backend {
    ($backend:expr; $($($name:ident)|+ => $body:expr),+ $(,)?) => {{
        let backend = $backend;
        $($(by_backend!(@$name backend, $body);)+)+
        Err(has_none(backend).into())
    }};
    (@cuda $($rest:tt)*) => { by_backend!(@@ "cuda" ExtOneapiCuda Cuda (ext::oneapi::backend::cuda) $($rest)*) };
    (@hip $($rest:tt)*) => { by_backend!(@@ "hip" ExtOneapiHip Hip (ext::oneapi::backend::hip) $($rest)*) };
    (@opencl $($rest:tt)*) => { by_backend!(@@ "opencl" OpenCl OpenCl (backend::opencl) $($rest)*) };
    (@level_zero $($rest:tt)*) => {
        by_backend!(@@ "level-zero" ExtOneapiLevelZero LevelZero (ext::oneapi::backend::level_zero) $($rest)*)
    };
    (@@ $feature:literal $variant:ident $marker:ident ($($path:tt)*) $backend:ident, $body:expr) => {
        #[cfg(feature = $feature)]
        if $backend == Backend::$variant {
            use sycl::$($path)*::{self as api, $marker as Api};
            return $body;
        }
    };
}

thread_local! {
    /// While this thread runs a graph's native command: the graph's device, and the native queue that the
    /// command's work must go on. It is not that of the queue which recorded the command.
    static GRAPHS_QUEUE: RefCell<Option<(Device, Native)>> = const { RefCell::new(None) };
}

/// `flushes` says whether a queue first waits for the commands that it holds back.
pub fn get_native(object: &Object, backend: Backend, flushes: bool) -> Result<Native> {
    // A library such as oneMath asks its queue for the stream, and not the command's own handle.
    if let Object::Queue(queue) = object
        && let Ok(Some((device, native))) = GRAPHS_QUEUE.try_with(|it| it.borrow().clone())
        && (&device, backend) == (queue.device(), queue.backend())
    {
        return Ok(native);
    }
    by_backend!(backend; cuda | hip | level_zero | opencl => match object {
        Object::Platform(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Device(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Context(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Queue(it) if flushes => it.get_native::<Api>()?.to_native(backend),
        Object::Queue(it) => it.get_native_unflushed::<Api>()?.to_native(backend),
        Object::Event(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Bundle(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Kernel(Launchable::Native(it)) => it.get_native::<Api>()?.to_native(backend),
        Object::Kernel(_) => Err(invalid("a Rust kernel has a native handle for each device. Ask for it with `sycl_kernel_get_native`.")),
        Object::Graph(_) => Err(invalid("a graph's native handle is lent on a queue. Ask for it with `sycl_graph_get_native`.")),
        Object::Recording(_) => Err(invalid("a recording has no native handle. Make a graph of it.")),
        Object::Buffer(_) => Err(invalid("a buffer's memory is lent on a queue. Use `sycl_buffer_get_native`.")),
    })
}

/// The native queue for the view of a task, or zeros on the native CPU. Unlike `get_native`, it
/// does not tell the core that foreign work may follow at any time, since the work of a task ends
/// with the task.
pub fn queue_for_task(queue: &Queue) -> Native {
    let native = || -> Result<Native> {
        by_backend!(queue.backend(); cuda | hip | level_zero | opencl => {
            queue.native_for_a_task::<Api>()?.to_native(queue.backend())
        })
    };
    if queue.only_records() { Native::default() } else { native().unwrap_or_default() }
}

pub fn lend(buffer: &Buffer<u8>, queue: &Queue, backend: Backend) -> Result<Native> {
    by_backend!(backend; cuda | hip | level_zero | opencl => buffer.get_native::<Api>(queue)?.to_native(backend))
}

pub fn lend_kernel(kernel: &Launchable, queue: &Queue, backend: Backend) -> Result<Native> {
    by_backend!(backend; cuda | hip | level_zero | opencl => match kernel {
        Launchable::Rust(it) => queue.native_kernel::<Api>(*it)?.to_native(backend),
        Launchable::Native(it) => it.get_native::<Api>()?.to_native(backend),
    })
}

/// # Safety
/// As for `Graph::get_native_unchecked`.
pub unsafe fn lend_graph(graph: &Graph, queue: &Queue, backend: Backend) -> Result<Native> {
    // SAFETY: the caller's promise.
    unsafe {
        by_backend!(backend; cuda | hip | level_zero | opencl => graph.get_native_unchecked::<Api>(queue)?.to_native(backend))
    }
}

/// Takes the buffer out of `place`, and gives its native memory with its ownership. After an error
/// the buffer is back in `place`.
pub fn give_up(
    place: &mut Option<Buffer<u8>>,
    queue: &Queue,
    backend: Backend,
) -> Result<(Native, Ownership)> {
    by_backend!(backend; cuda | hip | level_zero | opencl => {
        match place.take().expect("the caller has checked it").into_native::<Api>(queue) {
            Ok((handle, ownership)) => Ok((handle.to_native(backend)?, ownership)),
            Err(refused) => {
                let error = refused.error().clone();
                *place = Some(refused.into_inner());
                Err(error)
            }
        }
    })
}

/// Checks that the memory has `bytes` bytes, if the driver tells that cheaply.
///
/// # Safety
/// On OpenCL it is null or a live `cl_mem`.
#[inline]
pub unsafe fn memory_of_size(queue: &Queue, memory: Handle, bytes: usize) -> Result<Handle> {
    #[cfg(feature = "opencl")]
    if queue.backend() == Backend::OpenCl {
        // SAFETY: the caller's promise, and the result is not used.
        unsafe { sycl::backend::opencl::borrow::<u8>(FromHandle::from_handle(memory), bytes)? };
    }
    Ok(memory)
}

/// # Safety
/// As for `sycl_queue_native_command`.
pub unsafe fn native_command(
    queue: &Queue,
    uses: &[Used<'_>],
    command: impl Fn(Native, &[Handle]) -> Result<()> + Send + 'static,
) -> Result<Event> {
    let (backend, recorded_for) =
        (queue.backend(), queue.only_records().then(|| queue.device().clone()));
    let command = move |native, memory: &[Handle]| {
        let Some(device) = recorded_for.clone() else { return command(native, memory) };
        let outer = GRAPHS_QUEUE.replace(Some((device, native)));
        let outcome = command(native, memory);
        GRAPHS_QUEUE.set(outer);
        outcome
    };
    // SAFETY: the caller's promise.
    unsafe {
        by_backend!(backend; cuda | hip | level_zero | opencl => {
            queue.native_command_on::<Api>(uses, move |queue, memory| command(queue.to_native(backend)?, memory))
        })
    }
}

/// A native handle that C is importing, with its checked backend and ownership.
pub struct Import {
    pub backend: Backend,
    pub native: Native,
    pub ownership: Ownership,
}

pub fn platform(backend: Backend, native: Native) -> Result<Platform> {
    by_backend!(backend; level_zero | opencl => api::make_platform(native.get()))
}

/// # Safety
/// As for `sycl_device_import`.
pub unsafe fn device(backend: Backend, native: Native) -> Result<Device> {
    let ordinal = || i32::try_from(native.handle.cast_signed()).unwrap_or(i32::MAX);
    // SAFETY: the caller's promise.
    unsafe {
        by_backend!(backend;
            cuda | hip => api::make_device(ordinal()),
            level_zero => api::make_device(native.get()),
            opencl => api::make_sub_device(native.get()),
        )
    }
}

impl Import {
    /// # Safety
    /// As for the backend's `make_context`.
    pub unsafe fn context(self, devices: &[Device]) -> Result<Context> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend;
                cuda | opencl => api::make_context(native.get(), ownership),
                level_zero => api::make_context(native.get(), devices, ownership),
            )
        }
    }

    /// # Safety
    /// As for the backend's `make_queue`.
    pub unsafe fn queue(self, context: Result<&Context>, device: &Device) -> Result<Queue> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend;
                cuda | hip | opencl => api::make_queue(native.get(), device, ownership),
                level_zero => {
                    let queue = match native.flags {
                        SYCL_NATIVE_COMMAND_QUEUE => api::NativeQueue::CommandQueue(native.get()),
                        _ => api::NativeQueue::ImmediateList(native.get()),
                    };
                    api::make_queue(queue, context?, device, ownership)
                },
            )
        }
    }

    /// # Safety
    /// As for the backend's `make_event`.
    pub unsafe fn event(self, context: &Context) -> Result<Event> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend; cuda | hip | level_zero | opencl => api::make_event(native.get(), context, ownership))
        }
    }

    /// # Safety
    /// As for the backend's `make_buffer`.
    pub unsafe fn buffer(self, bytes: usize, queue: &Queue) -> Result<Buffer<u8>> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend; cuda | hip | level_zero | opencl => api::make_buffer(native.get(), bytes, queue, ownership))
        }
    }

    /// # Safety
    /// As for the backend's `make_graph`.
    pub unsafe fn graph(self, context: &Context, buffers: Vec<BufferAccess<'_>>) -> Result<Graph> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend; cuda | hip => api::make_graph_over(native.get(), context, buffers, ownership))
        }
    }

    /// # Safety
    /// As for the backend's `make_kernel_bundle`.
    pub unsafe fn bundle(self, context: &Context, device: &Device) -> Result<KernelBundle> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend;
                cuda | hip | opencl => api::make_kernel_bundle(native.get(), context, ownership),
                level_zero => api::make_kernel_bundle(native.get(), context, device, ownership),
            )
        }
    }

    /// # Safety
    /// As for the backend's `make_kernel`.
    pub unsafe fn kernel(self, context: &Context, bundle: Result<&KernelBundle>) -> Result<Kernel> {
        let Self { backend, native, ownership } = self;
        // SAFETY: the caller's promise.
        unsafe {
            by_backend!(backend;
                cuda | hip | opencl => api::make_kernel(native.get(), context, ownership),
                level_zero => api::make_kernel(native.get(), bundle?, ownership),
            )
        }
    }
}

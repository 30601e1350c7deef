//! The backends' own conversions, chosen at run time among those that this build has.

#![allow(unused, reason = "that depends on the features")]

use std::convert::Infallible;

use sycl::hal::{FromHandle, Handle};
use sycl::untyped::{Launchable, Used};
use sycl::{
    Backend, Buffer, Context, Device, Errc, Error, Event, Kernel, KernelBundle, Ownership,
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

trait ToNative: Sized {
    /// `None` for a platform that is only its devices.
    fn bits(self) -> Option<Handle>;

    fn flags(&self) -> u32 {
        0
    }

    fn to_native(self, backend: Backend) -> Result<Native> {
        let flags = self.flags();
        self.bits().map(|handle| Native { handle, flags }).ok_or_else(|| has_none(backend))
    }
}

macro_rules! to_native {
    ($([$($generic:ident)?] $ty:ty, |$this:ident| $bits:expr;)*) => {$(
        impl<$($generic)?> ToNative for $ty {
            fn bits(self) -> Option<Handle> {
                let $this = self;
                $bits
            }
        }
    )*};
}

to_native! {
    [T] *mut T, |pointer| Some(pointer.expose_provenance());
    [] i32, |ordinal| Some(ordinal as Handle);
    [] u64, |address| Some(address as Handle);
    [] Vec<i32>, |_devices| None;
    [] Infallible, |_never| None;
}

#[cfg(feature = "level-zero")]
impl ToNative for sycl::ext::oneapi::backend::level_zero::NativeQueue {
    fn bits(self) -> Option<Handle> {
        match self {
            Self::ImmediateList(list) => list.bits(),
            Self::CommandQueue(queue) => queue.bits(),
            _ => None,
        }
    }

    fn flags(&self) -> u32 {
        if matches!(self, Self::CommandQueue(_)) { SYCL_NATIVE_COMMAND_QUEUE } else { 0 }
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

/// Returns the expression for the backend, in which `api` is its crate and `Api` its marker.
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

pub fn get_native(object: &Object, backend: Backend) -> Result<Native> {
    by_backend!(backend; cuda | hip | level_zero | opencl => match object {
        Object::Platform(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Device(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Context(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Queue(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Event(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Bundle(it) => it.get_native::<Api>()?.to_native(backend),
        Object::Kernel(Launchable::Native(it)) => it.get_native::<Api>()?.to_native(backend),
        Object::Kernel(_) => Err(invalid("a Rust kernel has no native handle. Launch it with `sycl_queue_launch`.")),
        Object::Buffer(_) => Err(invalid("a buffer's memory is lent on a queue. Use `sycl_buffer_get_native`.")),
    })
}

/// The native queue, without preparing for foreign work that outlasts a task.
pub fn peek(queue: &Queue) -> Native {
    let native = || -> Result<Native> {
        by_backend!(queue.backend(); cuda | hip | level_zero | opencl => {
            queue.native_for_a_task::<Api>()?.to_native(queue.backend())
        })
    };
    native().unwrap_or_default()
}

pub fn lend(buffer: &Buffer<u8>, queue: &Queue, backend: Backend) -> Result<Native> {
    by_backend!(backend; cuda | hip | level_zero | opencl => buffer.get_native::<Api>(queue)?.to_native(backend))
}

/// After an error the buffer is still in its place.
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
    let backend = queue.backend();
    // SAFETY: the caller's promise.
    unsafe {
        by_backend!(backend; cuda | hip | level_zero | opencl => {
            queue.native_command_on::<Api>(uses, move |queue, memory| command(queue.to_native(backend)?, memory))
        })
    }
}

/// A handle on its way in.
pub struct Import {
    pub backend: Backend,
    pub native: Native,
    pub ownership: Ownership,
}

pub fn platform(backend: Backend, native: Native) -> Result<Platform> {
    by_backend!(backend; level_zero | opencl => api::make_platform(native.get()))
}

pub fn device(backend: Backend, native: Native) -> Result<Device> {
    let ordinal = || i32::try_from(native.handle.cast_signed()).unwrap_or(i32::MAX);
    by_backend!(backend; cuda | hip => api::make_device(ordinal()), level_zero | opencl => api::make_device(native.get()))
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

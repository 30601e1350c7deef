//! Conversions between the `sycl` runtime and the types of `hip-runtime-sys`, with no copy.
//!
//! That crate has only raw handles, so each import of one with a lifetime is `unsafe`. Devices are
//! ordinals and memory is a plain pointer in both, so those functions are the backend's own.

use hip_runtime_sys::{
    hipDevice_t, hipDeviceptr_t, hipEvent_t, hipFunction_t, hipModule_t, hipStream_t,
};
use sycl_core::{Context, Device, Event, Kernel, KernelBundle, Ownership, Queue, Result, Slice};
use sycl_ext_oneapi_hip::{self as hip, Hip};
pub use sycl_ext_oneapi_hip::{borrow, make_buffer as buffer, make_device as device};

/// The device's ordinal.
pub fn to_device(device: &Device) -> Result<hipDevice_t> {
    device.get_native::<Hip>()
}

/// Lends the buffer's address, for foreign work on `queue`, as `Buffer::get_native` does.
pub fn to_pointer<T>(buffer: &Slice<T>, queue: &Queue) -> Result<hipDeviceptr_t> {
    buffer.get_native::<Hip>(queue)
}

macro_rules! conversions {
    ($($import:ident, $export:ident: $handle:ty => $object:ty, $home:ty, $make:ident;)*) => {$(
        #[doc = concat!("Imports a `", stringify!($handle), "`.")]
        ///
        /// # Safety
        #[doc = concat!("As for [`hip::", stringify!($make), "`].")]
        pub unsafe fn $import(handle: $handle, home: &$home, owner: Ownership) -> Result<$object> {
            // SAFETY: the caller's promise.
            unsafe { hip::$make(handle.cast(), home, owner) }
        }

        #[doc = concat!("Lends the `", stringify!($handle), "` for as long as the object lives.")]
        pub fn $export(object: &$object) -> Result<$handle> {
            Ok(object.get_native::<Hip>()?.cast())
        }
    )*};
}

conversions! {
    queue, to_stream: hipStream_t => Queue, Device, make_queue;
    event, to_event: hipEvent_t => Event, Context, make_event;
    kernel_bundle, to_module: hipModule_t => KernelBundle, Context, make_kernel_bundle;
    kernel, to_function: hipFunction_t => Kernel, Context, make_kernel;
}

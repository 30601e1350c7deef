//! A launch through the C interface against the same from Rust.

use std::ffi::{CStr, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};

use sycl::prelude::*;
use sycl_ffi::abi::buffer::{sycl_buffer_create, sycl_buffer_read};
use sycl_ffi::abi::device::{
    SYCL_ASPECT_GPU, SYCL_ASPECT_NATIVE, SYCL_BACKEND_ID_CUDA, sycl_select_device, sycl_selector_t,
};
use sycl_ffi::abi::handle::{Handle, sycl_release};
use sycl_ffi::abi::kernel::sycl_find_kernel;
use sycl_ffi::abi::launch::*;
use sycl_ffi::abi::memory::SYCL_PLACEMENT_DEVICE;
use sycl_ffi::abi::native::*;
use sycl_ffi::abi::queue::{sycl_queue_create, sycl_queue_wait};
use sycl_ffi::abi::status::{SYCL_SUCCESS, sycl_last_error, sycl_status_t};

use crate::report::Report;
use crate::{Arrays, Result, SCALE, TINY, launcher};

fn check(status: sycl_status_t) -> Result {
    // SAFETY: the message is a C string.
    let message = || unsafe { CStr::from_ptr(sycl_last_error()) }.to_string_lossy().into();
    if status == SYCL_SUCCESS { Ok(()) } else { Err(message()) }
}

/// One reference.
struct Owned(*mut Handle);

impl Owned {
    fn from(make: impl FnOnce(Option<&mut *mut Handle>) -> sycl_status_t) -> Result<Self> {
        let mut made = Self(null_mut());
        check(make(Some(&mut made.0))).map(|()| made)
    }

    fn get(&self) -> Option<&Handle> {
        // SAFETY: we have a reference.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { sycl_release(self.0) };
    }
}

/// The triad, as a C program launches it.
pub struct Triad {
    queue: Owned,
    kernel: Owned,
}

impl Triad {
    fn on(queue: Owned) -> Result<Self> {
        // SAFETY: the name is a C string.
        let kernel =
            Owned::from(|made| unsafe { sycl_find_kernel(c"tiny".as_ptr(), null(), made) })?;
        Ok(Self { queue, kernel })
    }

    /// # Safety
    /// The stream is of the first device, and outlives the result.
    pub unsafe fn on_stream(stream: usize) -> Result<Self> {
        let (backend, ownership, size) =
            (SYCL_BACKEND_ID_CUDA, SYCL_OWNERSHIP_KEEP, size_of::<sycl_import_t>());
        // SAFETY: a CUDA device's handle is its ordinal, which the driver checks.
        let device = Owned::from(|made| unsafe { sycl_device_import(backend, 0, made) })?;
        // SAFETY: the caller's promise, and the struct's other fields may be zeros.
        Self::on(Owned::from(|made| unsafe {
            let import =
                sycl_import_t { size, backend, ownership, handle: stream, ..std::mem::zeroed() };
            sycl_queue_import(&raw const import, None, device.get(), made)
        })?)
    }

    pub fn wait(&self) -> Result {
        check(sycl_queue_wait(self.queue.get()))
    }

    /// # Safety
    /// Each is [`TINY`] elements of this kind.
    pub unsafe fn launch(
        &self,
        kind: sycl_argument_kind_t,
        [b, c, a]: [*const c_void; 3],
    ) -> Result {
        let argument = |kind, data, count| sycl_argument_t {
            kind,
            flags: SYCL_ARGUMENT_F64,
            data,
            count,
            element_size: 8,
            offset: 0,
        };
        let arguments = [
            argument(SYCL_ARGUMENT_VALUE, std::ptr::from_ref(&SCALE).cast(), 1),
            argument(kind, b, TINY),
            argument(kind, c, TINY),
            argument(kind, a, TINY),
        ];
        let launch = sycl_launch_t {
            size: size_of::<sycl_launch_t>(),
            kernel: self.kernel.0,
            dimensions: 1,
            global: [TINY, 0, 0],
            local: [0; 3],
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
        };
        // C's call is not inlined either.
        let call = black_box(sycl_queue_launch as unsafe extern "C" fn(_, _, _) -> _);
        // SAFETY: the caller's promise.
        check(unsafe { call(self.queue.get(), &raw const launch, None) })
    }
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let kind = if device.has(Aspect::Native) { SYCL_ASPECT_NATIVE } else { SYCL_ASPECT_GPU };
    // SAFETY: a selector may be zeros, and each list and array is as long as its call says.
    let (triad, buffers) = unsafe {
        let (size, required) = (size_of::<sycl_selector_t>(), &raw const kind);
        let selector = sycl_selector_t { size, required, required_count: 1, ..std::mem::zeroed() };
        let device = Owned::from(|made| sycl_select_device(&raw const selector, made))?;
        let queue = Owned::from(|made| sycl_queue_create(None, device.get(), 0, made))?;
        let [b, c, a] = [Arrays::B, Arrays::C, 0.0].map(|value| {
            let (data, place) = ([value; TINY], SYCL_PLACEMENT_DEVICE);
            Owned::from(|made| {
                sycl_buffer_create(queue.get(), data.as_ptr().cast(), 8 * TINY, place, made)
            })
        });
        (Triad::on(queue)?, [b?, c?, a?])
    };
    let (queue, handles) =
        (Queue::new(device)?, buffers.each_ref().map(|it| it.0.cast_const().cast()));
    let mut arrays = Arrays::new(&queue)?;
    let from_c = |waits| {
        // SAFETY: they are such buffers.
        if waits { triad.wait() } else { unsafe { triad.launch(SYCL_ARGUMENT_BUFFER, handles) } }
    };
    if !report.race(
        device,
        ["launch from C", "from Rust"],
        from_c,
        launcher(&queue, &mut arrays),
    )? {
        return Ok(());
    }
    let mut result = [0.0; TINY];
    // SAFETY: it has room.
    check(unsafe { sycl_buffer_read(buffers[2].get(), 0, 8 * TINY, result.as_mut_ptr().cast()) })?;
    Arrays::check(&result).and(Arrays::check(&arrays.a.to_vec()?))
}

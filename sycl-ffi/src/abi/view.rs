//! Strided arrays, and copies of pitched ones.

use std::ffi::c_void;
use std::mem::offset_of;

use sycl::untyped::{Given, Layout, Origin};
use sycl::{Errc, Error, Queue, Result};

use super::arguments::{list, unknown};
use super::handle::{self, *};
use super::launch::*;
use super::memory::address;
use super::status::sycl_status_t;
use super::vendor;

/// The most dimensions of a view.
pub const SYCL_MAX_VIEW_DIMENSIONS: usize = 4;

/// A strided array, whose element `[i, j]` is `i * strides[0] + j * strides[1]` elements after its first. A Rust kernel
/// takes it for an `NdSlice`, an `NdScatter`, own elements or own rows, and for any other memory if it is row-major
/// with no gaps. A view that is written must not overlap itself or another argument. This struct never grows.
#[repr(C)]
pub struct sycl_view_t {
    /// `SYCL_ARGUMENT_BUFFER`, `SYCL_ARGUMENT_POINTER` or `SYCL_ARGUMENT_NATIVE`.
    pub kind: sycl_argument_kind_t,
    /// As for an argument of that kind. A pointer is that of the first element, whose indices are all zero.
    pub data: *const c_void,
    /// The elements before the first, in a buffer or in native memory. It is zero for a pointer.
    pub offset: usize,
    /// From 1 to 4. Only so many extents and strides count.
    pub dimensions: usize,
    pub extents: [usize; SYCL_MAX_VIEW_DIMENSIONS],
    /// In elements. A stride may be negative, and in a view that is only read it may be zero.
    pub strides: [isize; SYCL_MAX_VIEW_DIMENSIONS],
}

/// Where the fields start that a view shares with a `Layout`.
const LAYOUT: usize = offset_of!(sycl_view_t, dimensions);

const _: () = assert!(
    size_of::<sycl_view_t>() == LAYOUT + size_of::<Layout>()
        && offset_of!(sycl_view_t, extents) == LAYOUT + offset_of!(Layout, extents)
        && offset_of!(sycl_view_t, strides) == LAYOUT + offset_of!(Layout, strides)
);

/// The view that an argument of the kind `SYCL_ARGUMENT_VIEW` has.
///
/// # Safety
/// As for `sycl_queue_launch`.
#[inline(never)]
pub(super) unsafe fn given_view<'a>(
    queue: &Queue,
    argument: &sycl_argument_t,
) -> Result<Given<'a>> {
    let refuse = |why: &str| Err(Error::new(Errc::KernelArgument, why));
    if argument.count != 1 {
        return refuse(
            "the `count` of a view must be 1. Its extents say how many elements it has.",
        );
    }
    // SAFETY: the caller's promise, and the view ends with the fields of a layout.
    unsafe {
        let view = list(argument.data.cast::<sycl_view_t>(), 1, "data")?.as_ptr();
        let (layout, sycl_view_t { kind, data, offset, .. }) =
            (&*view.byte_add(LAYOUT).cast::<Layout>(), view.read());
        let origin = match kind {
            SYCL_ARGUMENT_BUFFER => Origin::Buffer(
                handle::buffer(data.cast::<Handle>().as_ref(), "view->data")?,
                offset,
            ),
            SYCL_ARGUMENT_POINTER if offset == 0 => Origin::Pointer(data.expose_provenance()),
            SYCL_ARGUMENT_POINTER => {
                return refuse("a view of a pointer has no offset. Advance the pointer.");
            }
            SYCL_ARGUMENT_NATIVE => {
                // The launch refuses a view that has no span, or that starts before its memory.
                let span = layout.span(argument.element_size).ok();
                let end = span.and_then(|it| it.within(offset, usize::MAX)).map_or(0, |it| it.end);
                let bytes = end.saturating_mul(argument.element_size);
                Origin::Native(
                    vendor::memory_of_size(queue, data.expose_provenance(), bytes)?,
                    offset,
                )
            }
            _ => return Err(unknown("view->kind", kind)),
        };
        Ok(Given::View(origin, layout))
    }
}

/// As `sycl_queue_memcpy`, for `height` rows of `width` bytes. A pitch is the bytes from one row to the next. The two
/// sides may be parts of one array, if they share no byte.
///
/// # Safety
/// As for `sycl_queue_memcpy`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_memcpy_2d(
    queue: Option<&sycl_queue_t>,
    to: *mut c_void,
    to_pitch: usize,
    from: *const c_void,
    from_pitch: usize,
    width: usize,
    height: usize,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    submit(queue, event, |queue| {
        let bytes = width.min(height);
        let (to, from) = (address(to, bytes, "to")?, address(from, bytes, "from")?);
        // SAFETY: the caller's promise.
        unsafe { queue.memcpy_2d((to, to_pitch), (from, from_pitch), width, height) }
    })
}

//! Launches.

use std::ffi::c_void;

use sycl::untyped::{Argument, Given, Launchable, TypeCode};
use sycl::{Errc, Error, Event, Queue, Result};

use super::arguments::{Extensible, expect_flags, list, read_extensible, unknown};
use super::buffer::part;
use super::handle::*;
use super::status::{guarded, sycl_status_t};
use super::vendor;
use super::view::given_view;

/// The most arguments in one launch.
pub const SYCL_MAX_ARGUMENTS: usize = 128;

/// What the `data` of an argument is.
pub type sycl_argument_kind_t = u32;
/// The address of a value, which is copied during the call. `count` is 1.
pub const SYCL_ARGUMENT_VALUE: sycl_argument_kind_t = 1;
/// A `sycl_buffer_t *`.
pub const SYCL_ARGUMENT_BUFFER: sycl_argument_kind_t = 2;
/// A pointer that the device can reach: from `sycl_malloc` or from the driver, but for a Rust kernel on OpenCL
/// only the former. It is only borrowed, with no allocation, tracking or wait.
/// A Rust kernel checks its indices against `count`.
pub const SYCL_ARGUMENT_POINTER: sycl_argument_kind_t = 3;
/// The driver's handle for memory, borrowed likewise: a `cl_mem`, and elsewhere a pointer.
pub const SYCL_ARGUMENT_NATIVE: sycl_argument_kind_t = 4;
/// Nothing. Each work-group gets `count` elements of local memory.
pub const SYCL_ARGUMENT_LOCAL: sycl_argument_kind_t = 5;
/// The address of a `sycl_view_t`, which is read during the call. `count` is 1.
pub const SYCL_ARGUMENT_VIEW: sycl_argument_kind_t = 6;

/// A flag of an argument: the kernel must not write the memory. A Rust kernel that would is refused.
pub const SYCL_ARGUMENT_READ_ONLY: u32 = 1;
/// A flag of an argument: a reducer replaces the element, and does not add to it.
pub const SYCL_ARGUMENT_OVERWRITE: u32 = 2;

/// One of these twelve among an argument's flags says what numbers the value or the elements are made of,
/// alone or in arrays and structs. A Rust kernel that takes others is refused, but for an integer value
/// that fits the type of the other signedness. With none of them only the size is checked.
pub const SYCL_ARGUMENT_I8: u32 = 0x100;
pub const SYCL_ARGUMENT_U8: u32 = 0x200;
pub const SYCL_ARGUMENT_I16: u32 = 0x300;
pub const SYCL_ARGUMENT_U16: u32 = 0x400;
pub const SYCL_ARGUMENT_I32: u32 = 0x500;
pub const SYCL_ARGUMENT_U32: u32 = 0x600;
pub const SYCL_ARGUMENT_I64: u32 = 0x700;
pub const SYCL_ARGUMENT_U64: u32 = 0x800;
pub const SYCL_ARGUMENT_F16: u32 = 0x900;
pub const SYCL_ARGUMENT_BF16: u32 = 0xa00;
pub const SYCL_ARGUMENT_F32: u32 = 0xb00;
pub const SYCL_ARGUMENT_F64: u32 = 0xc00;

/// An argument's flags hold the code of its element type above this many bits. The codes of structs
/// are in generated headers.
const TYPE_SHIFT: u32 = 8;

/// One argument. This struct never grows, but there may be more kinds and flags.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sycl_argument_t {
    pub kind: sycl_argument_kind_t,
    pub flags: u32,
    pub data: *const c_void,
    /// In elements.
    pub count: usize,
    /// In bytes. A Rust kernel checks it.
    pub element_size: usize,
    /// The elements to skip, of a buffer. It is zero for all else.
    pub offset: usize,
}

/// A kernel with its range and its arguments.
#[repr(C)]
pub struct sycl_launch_t {
    pub size: usize,
    pub kernel: *const sycl_kernel_t,
    /// From 1 to 3, or 0 for a single work-item.
    pub dimensions: usize,
    /// The work-items in each dimension. The last is the contiguous one: x in CUDA.
    pub global: [usize; 3],
    /// Those of a work-group, or zeros to let the runtime choose.
    pub local: [usize; 3],
    /// One for each parameter but a Rust kernel's item.
    pub arguments: *const sycl_argument_t,
    pub argument_count: usize,
}

// SAFETY: its size comes first, and every field may be zero.
unsafe impl Extensible for sycl_launch_t {
    const MIN_SIZE: usize = 88;
}

#[cold]
fn refusal(code: Errc, why: std::fmt::Arguments<'_>) -> Error {
    Error::new(code, format!("cannot launch: {why}"))
}

#[cold]
fn in_argument(index: usize, error: &Error) -> Error {
    refusal(error.code(), format_args!("in argument {index}, {error}"))
}

/// # Safety
/// As for `sycl_queue_launch`.
#[inline(always)]
unsafe fn convert<'a>(queue: &Queue, argument: &sycl_argument_t) -> Result<Argument<'a>> {
    let sycl_argument_t { kind, flags, data, count: len, element_size, offset } = *argument;
    let known = SYCL_ARGUMENT_READ_ONLY | SYCL_ARGUMENT_OVERWRITE | u32::MAX << TYPE_SHIFT;
    expect_flags(flags, known)?;
    let element_type =
        TypeCode::from_bits(flags >> TYPE_SHIFT).ok_or_else(|| unknown("flags", flags))?;
    let bytes = len.checked_mul(element_size).filter(|&bytes| isize::try_from(bytes).is_ok());
    let bytes = bytes.ok_or_else(move || {
        let why = format!("no memory has {len} elements of {element_size} bytes. Check both.");
        Error::new(Errc::KernelArgument, why)
    })?;
    if offset != 0 && kind != SYCL_ARGUMENT_BUFFER {
        let why = "only a buffer has an offset. Advance the pointer.";
        return Err(Error::new(Errc::KernelArgument, why));
    }
    // SAFETY: the caller's promise.
    let given = unsafe {
        match kind {
            SYCL_ARGUMENT_VALUE => Given::Value(list(data.cast(), bytes, "data")?),
            SYCL_ARGUMENT_BUFFER => {
                let (buffer, start) = (data.cast::<Handle>(), offset.saturating_mul(element_size));
                Given::Buffer(part(buffer.as_ref(), start, bytes, "data")?)
            }
            SYCL_ARGUMENT_POINTER => Given::Pointer(data.expose_provenance()),
            SYCL_ARGUMENT_NATIVE => {
                Given::Native(vendor::memory_of_size(queue, data.expose_provenance(), bytes)?)
            }
            SYCL_ARGUMENT_LOCAL => Given::Local,
            SYCL_ARGUMENT_VIEW => given_view(queue, argument)?,
            _ => return Err(unknown("kind", kind)),
        }
    };
    let (is_read_only, overwrites) =
        (flags & SYCL_ARGUMENT_READ_ONLY != 0, flags & SYCL_ARGUMENT_OVERWRITE != 0);
    Ok(Argument { given, len, element_size, element_type, is_read_only, overwrites })
}

/// # Safety
/// As for `sycl_queue_launch`.
#[inline]
unsafe fn launch_on(
    queue: &Queue,
    launch: &sycl_launch_t,
    gives_event: bool,
) -> Result<Option<Event>> {
    let sycl_launch_t { dimensions, argument_count, .. } = *launch;
    // SAFETY: the caller's promise.
    let kernel = get::<Launchable>(unsafe { launch.kernel.as_ref() }, "launch->kernel")?;
    let range = match (dimensions, kernel) {
        (0, Launchable::Rust(kernel)) => {
            let one = &[1; 3][..kernel.info().dimensions().unwrap_or(1)];
            (one, Some(one))
        }
        (0, Launchable::Native(_)) => (&[1][..], None),
        (1..=3, _) => {
            let local = &launch.local[..dimensions];
            (&launch.global[..dimensions], local.iter().any(|&extent| extent > 0).then_some(local))
        }
        _ => {
            let why = format_args!("the range has {dimensions} dimensions. Use at most 3.");
            return Err(refusal(Errc::NdRange, why));
        }
    };
    if argument_count > SYCL_MAX_ARGUMENTS {
        let why = format_args!(
            "there are {argument_count} arguments. Give at most {SYCL_MAX_ARGUMENTS}."
        );
        return Err(refusal(Errc::KernelArgument, why));
    }
    // SAFETY: the caller's promise.
    unsafe {
        let arguments = list(launch.arguments, argument_count, "launch->arguments")?;
        let converted = (0..arguments.len()).map(
            #[inline(always)]
            |index| convert(queue, &arguments[index]).map_err(|error| in_argument(index, &error)),
        );
        queue.launch_untyped_with(kernel, range, converted, gives_event)
    }
}

/// Runs a kernel. The first launch of a Rust kernel in a context compiles it. Its arguments are checked
/// here, and a fault comes later: from the event, from the queue, or from a read of a buffer that it wrote.
///
/// On a CUDA or HIP stream that the application shares, the cheapest launch has no buffer and a null `event`. It
/// records no native event, so `sycl_queue_poll` counts it as finished only with the foreign work that follows it.
///
/// # Safety
/// - Borrowed memory has its `count` elements, or a view's, and stays valid and free of conflicting uses until
///   the launch has finished. In a graph that is after the last replay.
/// - A kernel that is not Rust's gets the types of its parameters, stays inside its memory, and has no race.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_launch(
    queue: Option<&sycl_queue_t>,
    launch: *const sycl_launch_t,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    let gives_event = event.is_some();
    // SAFETY: the caller's promise.
    let launch = |queue: &Queue| unsafe {
        launch_on(queue, &read_extensible(launch, "launch")?, gives_event)
    };
    let launch = || with_queue(queue, launch);
    match event {
        Some(_) => create(event, || launch().map(|it| it.expect("the launch gives an event"))),
        None => guarded(|| launch().map(drop)),
    }
}

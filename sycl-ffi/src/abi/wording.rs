//! Messages in the caller's language.
//!
//! The runtime's advice names Rust's calls. On its way out to C each such phrase is replaced by C's, and
//! the C++ headers have C's replaced by theirs. `tests/suite/ffi/wording.rs` searches the runtime's
//! messages for Rust that no phrase here covers.

/// One piece of advice in each language. One that starts in the C interface has no Rust.
///
/// cbindgen:ignore
pub struct Phrase {
    pub rust: Option<&'static str>,
    pub c: &'static str,
    pub cpp: &'static str,
}

const fn phrase(rust: &'static str, c: &'static str, cpp: &'static str) -> Phrase {
    Phrase { rust: Some(rust), c, cpp }
}

const fn of_c(c: &'static str, cpp: &'static str) -> Phrase {
    Phrase { rust: None, c, cpp }
}

/// cbindgen:ignore
pub const PHRASES: &[Phrase] = &[
    phrase("Drop buffers", "Release buffers", "Destroy buffers"),
    phrase(
        "Drop that, and try again.",
        "Release that, and try again.",
        "Destroy that, and try again.",
    ),
    phrase("`Ownership::Keep`", "SYCL_OWNERSHIP_KEEP", "`ownership::keep`"),
    phrase(
        "Use its device's, and `Device::default_context`.",
        "Use its device's, and `sycl_get_context`.",
        "Use its device's, and `context(device)`.",
    ),
    phrase("as in `2.0_f32`", "as in `2.0F`, and give its `sizeof`", "as in `2.0F`"),
    phrase(
        "kernels may read and write any `Buffer`",
        "kernels may read and write any `sycl_buffer_t`",
        "kernels may read and write any `buffer`",
    ),
    phrase(
        "or use `borrow`",
        "or pass it as SYCL_ARGUMENT_NATIVE",
        "or pass it as `{memory, count}`",
    ),
    phrase(
        "`sycl::backends()` lists",
        "`sycl_get_backends` lists",
        "The header sycl/config.h lists",
    ),
    phrase(
        "the cargo features of `sycl`",
        "the cargo features of sycl-ffi",
        "the cargo features of sycl-ffi",
    ),
    phrase(
        "Lend it with `get_native`",
        "Lend it with `sycl_buffer_get_native`",
        "Lend it with `get_native`",
    ),
    phrase("Use `KernelSource::cuda`", "Give it CUDA C++", "Give it CUDA C++"),
    phrase("Use `KernelSource::hip`", "Give it HIP C++", "Give it HIP C++"),
    phrase("Use `KernelSource::opencl`", "Give it OpenCL C", "Give it OpenCL C"),
    phrase("use `from_binary`", "use `sycl_bundle_from_binary`", "use `load_binary`"),
    phrase("Check `backend()`", "Check SYCL_NUMBER_BACKEND", "Check `get_backend()`"),
    phrase("Use `NdRange::new(global, local)`", "Set `launch->local`", "Use an `nd_range`"),
    phrase("`context.devices()`", "those from `sycl_get_devices`", "`context.get_devices()`"),
    phrase(
        "Use `malloc_device`, a buffer",
        "Use `sycl_malloc`, a buffer",
        "Use `malloc_device`, a buffer",
    ),
    phrase(
        "from `Queue::builder(&device).profiling(true).build()`",
        "that has the flag SYCL_QUEUE_PROFILING",
        "that has `property::queue::enable_profiling`",
    ),
    phrase(
        "For host data use `Buffer::from_slice`",
        "For host data use `sycl_buffer_create`",
        "For host data construct a `buffer` from it",
    ),
    phrase(
        "Transfer that with `make_kernel_bundle`",
        "Transfer that with `sycl_bundle_import`",
        "Transfer that with `make_kernel_bundle`",
    ),
    phrase(
        "only inside the closure that is given to `record`",
        "only until `sycl_queue_end_recording`",
        "only until `end_recording`",
    ),
    phrase("use `make_sub_device`", "use `sycl_device_import`", "use `make_device`"),
    of_c("with `sycl_kernel_get_native`", "with `ext::rust::get_native` and a queue"),
    of_c("Use `sycl_buffer_get_native`", "Use `get_native`"),
    of_c(
        "is null. Check the call that was to set it.",
        "is null. Check the pointer, or whether the object was moved from.",
    ),
    of_c("`handle` has no answer to question", "the object has no answer to question"),
    of_c("See sycl.h for which it has.", "A Rust kernel, for one, has no backend."),
    of_c("`handle` is ", "the object is "),
    of_c("`launch->kernel` is ", "the kernel is "),
    of_c("Use one of its constants in sycl.h.", "Use one of its enumerators."),
    of_c("List those bytes once.", "Give their accessors the same target."),
];

pub(super) fn in_c(message: String) -> String {
    let rows = PHRASES.iter().filter_map(|it| Some((it.rust?, it.c)));
    rows.fold(message, |message, (rust, c)| message.replace(rust, c))
}

/// `message` is in C's wording.
pub(super) fn in_cpp(message: String) -> String {
    PHRASES.iter().fold(message, |message, it| message.replace(it.c, it.cpp))
}

//! What objects tell of themselves.

use std::ffi::c_char;
use std::sync::LazyLock;
use std::time::Instant;

use sycl::hal::TextProperty;
use sycl::untyped::Launchable;
use sycl::{Backend, Device, Errc, Error, Result};

use super::arguments::{answer_list, invalid};
use super::descriptors;
use super::device::id_of;
use super::handle::*;
use super::status::{c_text, sycl_status_t};

/// What `sycl_get_text` can ask.
pub type sycl_text_t = u32;
/// Of a platform, a device or a kernel.
pub const SYCL_TEXT_NAME: sycl_text_t = 1;
/// These two are of a platform or a device.
pub const SYCL_TEXT_VENDOR: sycl_text_t = 2;
pub const SYCL_TEXT_VERSION: sycl_text_t = 3;
/// These four are of a device. The last two are empty if the driver does not tell.
pub const SYCL_TEXT_DRIVER_VERSION: sycl_text_t = 4;
pub const SYCL_TEXT_ARCHITECTURE: sycl_text_t = 5;
pub const SYCL_TEXT_PCI_ADDRESS: sycl_text_t = 6;
/// As 32 hexadecimal digits.
pub const SYCL_TEXT_UUID: sycl_text_t = 7;
/// Of a Rust kernel: its item, and the kind and type of each parameter, as in
/// `NdItem<2>, value {x: f32, 0: u8}, element_mut [f16; 4]`. Its spelling never changes.
pub const SYCL_TEXT_SIGNATURE: sycl_text_t = 8;
/// Of a platform or a device: OpenCL's extensions, parted by spaces. Other backends have none.
pub const SYCL_TEXT_EXTENSIONS: sycl_text_t = 9;
/// Of a platform or a device of OpenCL.
pub const SYCL_TEXT_PROFILE: sycl_text_t = 10;

/// What `sycl_get_number` can ask.
pub type sycl_number_t = u32;
/// A `sycl_backend_t`, of anything but a Rust kernel.
pub const SYCL_NUMBER_BACKEND: sycl_number_t = 1;
/// These six are of a device. Sizes of memory are in bytes.
pub const SYCL_NUMBER_MAX_COMPUTE_UNITS: sycl_number_t = 2;
pub const SYCL_NUMBER_MAX_WORK_GROUP_SIZE: sycl_number_t = 3;
pub const SYCL_NUMBER_GLOBAL_MEM_SIZE: sycl_number_t = 4;
pub const SYCL_NUMBER_LOCAL_MEM_SIZE: sycl_number_t = 5;
pub const SYCL_NUMBER_MAX_MEM_ALLOC_SIZE: sycl_number_t = 6;
pub const SYCL_NUMBER_FREE_MEMORY: sycl_number_t = 7;
/// Of a buffer.
pub const SYCL_NUMBER_BYTES: sycl_number_t = 8;
/// Of a Rust kernel, without its item.
pub const SYCL_NUMBER_PARAMETER_COUNT: sycl_number_t = 9;
/// Of an event: 1 once its command has finished, even if that failed. It does not block.
pub const SYCL_NUMBER_IS_FINISHED: sycl_number_t = 10;
/// These three are of an event from a queue that profiles, and wait for it. All devices share the clock.
pub const SYCL_NUMBER_SUBMITTED_NANOSECONDS: sycl_number_t = 11;
pub const SYCL_NUMBER_STARTED_NANOSECONDS: sycl_number_t = 12;
pub const SYCL_NUMBER_ENDED_NANOSECONDS: sycl_number_t = 13;
/// Of a queue: the `SYCL_NATIVE_*` flags that describe its native handle.
pub const SYCL_NUMBER_NATIVE_FLAGS: sycl_number_t = 14;
/// Of a queue: the flags of `sycl_queue_create` that it has.
pub const SYCL_NUMBER_QUEUE_FLAGS: sycl_number_t = 15;
/// Of a queue: 1 while its commands go into a recording.
pub const SYCL_NUMBER_IS_RECORDING: sycl_number_t = 40;
/// Of a graph: 1 if it is a CUDA or HIP graph, so that a replay is one call into the driver.
pub const SYCL_NUMBER_IS_NATIVE: sycl_number_t = 41;

/// The instant from which events' times are counted. Creating a queue sets it, so it is earlier
/// than any command.
pub(super) static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

fn cannot_ask(what: u32) -> Error {
    invalid(format_args!("`handle` has no answer to question {what}. See sycl.h for which it has."))
}

fn text_of(object: &Object, what: sycl_text_t) -> Result<String> {
    let extensions = |of: &Device, which| of.text_property(which).map(Option::unwrap_or_default);
    let profile = |of: &Device, which| {
        of.text_property(which)?.ok_or_else(|| descriptors::untold(of, "OpenCL profile"))
    };
    Ok(match (object, what) {
        (Object::Platform(it), SYCL_TEXT_EXTENSIONS) => {
            extensions(&it.devices()[0], TextProperty::PlatformExtensions)?
        }
        (Object::Platform(it), SYCL_TEXT_PROFILE) => {
            profile(&it.devices()[0], TextProperty::PlatformProfile)?
        }
        (Object::Device(it), SYCL_TEXT_EXTENSIONS) => extensions(it, TextProperty::Extensions)?,
        (Object::Device(it), SYCL_TEXT_PROFILE) => profile(it, TextProperty::Profile)?,
        (Object::Platform(it), SYCL_TEXT_NAME) => it.name().into(),
        (Object::Platform(it), SYCL_TEXT_VENDOR) => it.vendor().into(),
        (Object::Platform(it), SYCL_TEXT_VERSION) => it.version().into(),
        (Object::Device(it), SYCL_TEXT_NAME) => it.name().into(),
        (Object::Device(it), SYCL_TEXT_VENDOR) => it.vendor().into(),
        (Object::Device(it), SYCL_TEXT_VERSION) => it.version().into(),
        (Object::Device(it), SYCL_TEXT_DRIVER_VERSION) => it.driver_version().into(),
        (Object::Device(it), SYCL_TEXT_ARCHITECTURE) => it.architecture().to_string(),
        (Object::Device(it), SYCL_TEXT_PCI_ADDRESS) => it.pci_address().unwrap_or_default().into(),
        (Object::Device(it), SYCL_TEXT_UUID) => {
            it.uuid().into_iter().flatten().map(|byte| format!("{byte:02x}")).collect()
        }
        (Object::Kernel(Launchable::Native(it)), SYCL_TEXT_NAME) => it.name().into(),
        (Object::Kernel(Launchable::Rust(it)), SYCL_TEXT_NAME) => it.info().instance().into(),
        (Object::Kernel(Launchable::Rust(it)), SYCL_TEXT_SIGNATURE) => {
            super::kernel::signature_of(*it)
        }
        _ => return Err(cannot_ask(what)),
    })
}

fn backend_of(object: &Object) -> Option<Backend> {
    Some(match object {
        Object::Platform(it) => it.backend(),
        Object::Device(it) => it.backend(),
        Object::Context(it) => it.backend(),
        Object::Queue(it) => it.backend(),
        Object::Event(it) => it.backend(),
        Object::Buffer(it) => it.0.as_ref()?.backend(),
        Object::Bundle(it) => it.backend(),
        Object::Kernel(Launchable::Native(it)) => it.backend(),
        Object::Recording(it) => it.0.queue().backend(),
        Object::Graph(it) => it.context.backend(),
        Object::Kernel(Launchable::Rust(_)) => return None,
    })
}

fn number_of(handle: Option<&Handle>, what: sycl_number_t) -> Result<u64> {
    let nanoseconds = |instant: Instant| instant.duration_since(*EPOCH).as_nanos() as u64;
    Ok(match (object(handle, "handle")?, what) {
        (it, SYCL_NUMBER_BACKEND) => id_of(backend_of(it).ok_or_else(|| cannot_ask(what))?).into(),
        (Object::Device(it), SYCL_NUMBER_MAX_COMPUTE_UNITS) => it.max_compute_units().into(),
        (Object::Device(it), SYCL_NUMBER_MAX_WORK_GROUP_SIZE) => it.max_work_group_size() as u64,
        (Object::Device(it), SYCL_NUMBER_GLOBAL_MEM_SIZE) => it.global_mem_size(),
        (Object::Device(it), SYCL_NUMBER_LOCAL_MEM_SIZE) => it.local_mem_size(),
        (Object::Device(it), SYCL_NUMBER_MAX_MEM_ALLOC_SIZE) => it.max_mem_alloc_size(),
        (Object::Device(it), SYCL_NUMBER_FREE_MEMORY) => it.free_memory().ok_or_else(|| {
            let message = "the driver does not tell how much memory is free. Ask for the total.";
            Error::of(it.backend(), Errc::FeatureNotSupported, message)
        })?,
        (Object::Device(it), _) => {
            descriptors::number_of(it, what).ok_or_else(|| cannot_ask(what))??
        }
        (Object::Buffer(_), SYCL_NUMBER_BYTES) => buffer(handle, "handle")?.len() as u64,
        (Object::Kernel(Launchable::Rust(it)), SYCL_NUMBER_PARAMETER_COUNT) => {
            it.info().params().len() as u64
        }
        (Object::Event(it), SYCL_NUMBER_IS_FINISHED) => it.is_finished()?.into(),
        (Object::Event(it), SYCL_NUMBER_SUBMITTED_NANOSECONDS) => {
            nanoseconds(it.profile()?.submitted())
        }
        (Object::Event(it), SYCL_NUMBER_STARTED_NANOSECONDS) => {
            nanoseconds(it.profile()?.started())
        }
        (Object::Event(it), SYCL_NUMBER_ENDED_NANOSECONDS) => nanoseconds(it.profile()?.ended()),
        (Object::Queue(it), SYCL_NUMBER_NATIVE_FLAGS) => {
            super::vendor::queue_for_task(it).flags.into()
        }
        (Object::Queue(it), SYCL_NUMBER_IS_RECORDING) => {
            super::recording::recorder_for(it).is_some().into()
        }
        (Object::Graph(it), SYCL_NUMBER_IS_NATIVE) => it.is_native.into(),
        (Object::Queue(it), SYCL_NUMBER_QUEUE_FLAGS) => {
            u64::from(if it.is_profiled() { super::queue::SYCL_QUEUE_PROFILING } else { 0 })
        }
        _ => return Err(cannot_ask(what)),
    })
}

/// A text, as a list of UTF-8 bytes. `count` includes the final zero, and a text that is cut short ends in
/// one too.
///
/// # Safety
/// `list` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_get_text(
    handle: Option<&sycl_object_t>,
    what: sycl_text_t,
    list: *mut c_char,
    capacity: usize,
    count: Option<&mut usize>,
) -> sycl_status_t {
    let bytes = || {
        let mut bytes = c_text(&text_of(object(handle, "handle")?, what)?).into_bytes_with_nul();
        if let Some(last) = bytes.get_mut(capacity.wrapping_sub(1)) {
            *last = 0;
        }
        Ok(bytes.into_iter())
    };
    // SAFETY: the caller's promise.
    unsafe { answer_list(list.cast(), capacity, count, bytes) }
}

/// A number.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_number(
    handle: Option<&sycl_object_t>,
    what: sycl_number_t,
    result: Option<&mut u64>,
) -> sycl_status_t {
    answer(result, || number_of(handle, what))
}

/// The sizes of a warp, wavefront or sub-group. There are none if the driver does not tell.
///
/// # Safety
/// `list` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_device_get_sub_group_sizes(
    device: Option<&sycl_device_t>,
    list: *mut usize,
    capacity: usize,
    count: Option<&mut usize>,
) -> sycl_status_t {
    let sizes = || Ok(get::<Device>(device, "device")?.sub_group_sizes().iter().copied());
    // SAFETY: the caller's promise.
    unsafe { answer_list(list, capacity, count, sizes) }
}

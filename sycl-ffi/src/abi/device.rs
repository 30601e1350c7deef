//! Finding and choosing devices, and their contexts.

use std::ffi::c_void;

use sycl::{Aspect, Backend, Context, Device, Errc, Error, Placement, Result};

use super::arguments::{Extensible, answer_list, list, lookup, read_extensible};
use super::handle::{self, *};
use super::status::{guarded, sycl_status_t};

/// A driver API.
pub type sycl_backend_t = u32;
/// Only for `sycl_get_platforms`.
pub const SYCL_BACKEND_ID_ALL: sycl_backend_t = 0;
pub const SYCL_BACKEND_ID_OPENCL: sycl_backend_t = 1;
pub const SYCL_BACKEND_ID_CUDA: sycl_backend_t = 2;
pub const SYCL_BACKEND_ID_HIP: sycl_backend_t = 3;
pub const SYCL_BACKEND_ID_LEVEL_ZERO: sycl_backend_t = 4;
pub const SYCL_BACKEND_ID_NATIVE_CPU: sycl_backend_t = 5;

const BACKENDS: [(sycl_backend_t, Backend); 5] = [
    (SYCL_BACKEND_ID_OPENCL, Backend::OpenCl),
    (SYCL_BACKEND_ID_CUDA, Backend::ExtOneapiCuda),
    (SYCL_BACKEND_ID_HIP, Backend::ExtOneapiHip),
    (SYCL_BACKEND_ID_LEVEL_ZERO, Backend::ExtOneapiLevelZero),
    (SYCL_BACKEND_ID_NATIVE_CPU, Backend::ExtOneapiNativeCpu),
];

pub(super) fn backend_of(id: sycl_backend_t) -> Result<Backend> {
    lookup(&BACKENDS, id, "backend")
}

pub(super) fn id_of(backend: Backend) -> sycl_backend_t {
    BACKENDS.iter().find(|row| row.1 == backend).expect("every backend has an id").0
}

/// A capability that a device has or lacks.
pub type sycl_aspect_t = u32;
pub const SYCL_ASPECT_CPU: sycl_aspect_t = 1;
pub const SYCL_ASPECT_GPU: sycl_aspect_t = 2;
pub const SYCL_ASPECT_ACCELERATOR: sycl_aspect_t = 3;
pub const SYCL_ASPECT_CUSTOM: sycl_aspect_t = 4;
pub const SYCL_ASPECT_EMULATED: sycl_aspect_t = 5;
pub const SYCL_ASPECT_HOST_DEBUGGABLE: sycl_aspect_t = 6;
pub const SYCL_ASPECT_FP16: sycl_aspect_t = 7;
pub const SYCL_ASPECT_FP64: sycl_aspect_t = 8;
pub const SYCL_ASPECT_ATOMIC64: sycl_aspect_t = 9;
pub const SYCL_ASPECT_ONLINE_COMPILER: sycl_aspect_t = 10;
/// The device runs code from the host's compiler. Every other has the next.
pub const SYCL_ASPECT_NATIVE: sycl_aspect_t = 11;
pub const SYCL_ASPECT_OFFLOAD: sycl_aspect_t = 12;
pub const SYCL_ASPECT_QUEUE_PROFILING: sycl_aspect_t = 13;
/// These three say which placements `sycl_malloc` takes.
pub const SYCL_ASPECT_USM_DEVICE_ALLOCATIONS: sycl_aspect_t = 14;
pub const SYCL_ASPECT_USM_HOST_ALLOCATIONS: sycl_aspect_t = 15;
pub const SYCL_ASPECT_USM_SHARED_ALLOCATIONS: sycl_aspect_t = 16;
/// No device has these five, for which the runtime has no interface.
pub const SYCL_ASPECT_IMAGE: sycl_aspect_t = 17;
pub const SYCL_ASPECT_ONLINE_LINKER: sycl_aspect_t = 18;
pub const SYCL_ASPECT_USM_ATOMIC_HOST_ALLOCATIONS: sycl_aspect_t = 19;
pub const SYCL_ASPECT_USM_ATOMIC_SHARED_ALLOCATIONS: sycl_aspect_t = 20;
pub const SYCL_ASPECT_USM_SYSTEM_ALLOCATIONS: sycl_aspect_t = 21;

/// How to tell whether a device has one of C's aspects. Those that Rust's `Aspect` lacks carry
/// their name.
#[derive(Clone, Copy)]
enum AspectQuery {
    Has(Aspect),
    /// Whether the device can allocate pointers with this placement.
    Pointers(&'static str, Placement),
    /// The same answer for every device.
    Fixed(&'static str, bool),
}

const ASPECTS: [(sycl_aspect_t, AspectQuery); 21] = [
    (SYCL_ASPECT_CPU, AspectQuery::Has(Aspect::Cpu)),
    (SYCL_ASPECT_GPU, AspectQuery::Has(Aspect::Gpu)),
    (SYCL_ASPECT_ACCELERATOR, AspectQuery::Has(Aspect::Accelerator)),
    (SYCL_ASPECT_CUSTOM, AspectQuery::Has(Aspect::Custom)),
    (SYCL_ASPECT_EMULATED, AspectQuery::Has(Aspect::Emulated)),
    (SYCL_ASPECT_HOST_DEBUGGABLE, AspectQuery::Has(Aspect::HostDebuggable)),
    (SYCL_ASPECT_FP16, AspectQuery::Has(Aspect::Fp16)),
    (SYCL_ASPECT_FP64, AspectQuery::Has(Aspect::Fp64)),
    (SYCL_ASPECT_ATOMIC64, AspectQuery::Has(Aspect::Atomic64)),
    (SYCL_ASPECT_ONLINE_COMPILER, AspectQuery::Has(Aspect::OnlineCompiler)),
    (SYCL_ASPECT_NATIVE, AspectQuery::Has(Aspect::Native)),
    (SYCL_ASPECT_OFFLOAD, AspectQuery::Has(Aspect::Offload)),
    (SYCL_ASPECT_QUEUE_PROFILING, AspectQuery::Fixed("queue_profiling", true)),
    (
        SYCL_ASPECT_USM_DEVICE_ALLOCATIONS,
        AspectQuery::Pointers("usm_device_allocations", Placement::Device),
    ),
    (
        SYCL_ASPECT_USM_HOST_ALLOCATIONS,
        AspectQuery::Pointers("usm_host_allocations", Placement::Host),
    ),
    (
        SYCL_ASPECT_USM_SHARED_ALLOCATIONS,
        AspectQuery::Pointers("usm_shared_allocations", Placement::Shared),
    ),
    (SYCL_ASPECT_IMAGE, AspectQuery::Fixed("image", false)),
    (SYCL_ASPECT_ONLINE_LINKER, AspectQuery::Fixed("online_linker", false)),
    (
        SYCL_ASPECT_USM_ATOMIC_HOST_ALLOCATIONS,
        AspectQuery::Fixed("usm_atomic_host_allocations", false),
    ),
    (
        SYCL_ASPECT_USM_ATOMIC_SHARED_ALLOCATIONS,
        AspectQuery::Fixed("usm_atomic_shared_allocations", false),
    ),
    (SYCL_ASPECT_USM_SYSTEM_ALLOCATIONS, AspectQuery::Fixed("usm_system_allocations", false)),
];

impl AspectQuery {
    fn of(aspect: sycl_aspect_t) -> Result<Self> {
        lookup(&ASPECTS, aspect, "aspect")
    }

    fn holds_for(self, device: &Device) -> bool {
        match self {
            Self::Has(aspect) => device.has(aspect),
            Self::Pointers(_, placement) => device.has_pointers_to(placement),
            Self::Fixed(_, answer) => answer,
        }
    }

    fn name(self) -> String {
        match self {
            Self::Has(aspect) => aspect.to_string(),
            Self::Pointers(name, _) | Self::Fixed(name, _) => name.into(),
        }
    }
}

/// What `sycl_select_device` looks for.
#[repr(C)]
pub struct sycl_selector_t {
    pub size: usize,
    pub required: *const sycl_aspect_t,
    pub required_count: usize,
    pub denied: *const sycl_aspect_t,
    pub denied_count: usize,
    /// The highest score wins, and a negative one rejects the device, which is only lent. It may be null.
    pub score: Option<unsafe extern "C" fn(data: *mut c_void, device: *const sycl_device_t) -> i32>,
    pub data: *mut c_void,
}

// SAFETY: its size comes first, and every field may be zero.
unsafe impl Extensible for sycl_selector_t {
    const MIN_SIZE: usize = 56;
}

/// The backends of this build, whether or not their drivers are installed.
///
/// # Safety
/// `list` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_get_backends(
    list: *mut sycl_backend_t,
    capacity: usize,
    count: Option<&mut usize>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe { answer_list(list, capacity, count, || Ok(sycl::backends().into_iter().map(id_of))) }
}

/// The platforms that ONEAPI_DEVICE_SELECTOR leaves. If one backend is asked for and has none, the
/// error says why.
///
/// # Safety
/// `list` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_get_platforms(
    backend: sycl_backend_t,
    list: *mut *mut sycl_platform_t,
    capacity: usize,
    count: Option<&mut usize>,
) -> sycl_status_t {
    let platforms = || match backend {
        SYCL_BACKEND_ID_ALL => sycl::platforms(),
        one => sycl::platforms_of(backend_of(one)?),
    };
    // SAFETY: the caller's promise.
    unsafe { answer_list(list, capacity, count, || Ok(platforms()?.into_iter().map(handle::new))) }
}

/// The devices of a platform, a context or a bundle, or the one of a queue.
///
/// # Safety
/// `list` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_get_devices(
    handle: Option<&sycl_object_t>,
    list: *mut *mut sycl_device_t,
    capacity: usize,
    count: Option<&mut usize>,
) -> sycl_status_t {
    let devices = || match object(handle, "handle")? {
        Object::Platform(it) => Ok(it.devices()),
        Object::Context(it) => Ok(it.devices()),
        Object::Bundle(it) => Ok(it.devices()),
        Object::Queue(it) => Ok(std::slice::from_ref(it.device())),
        other => Err(other.is_not("handle", "a platform, context, bundle or queue")),
    };
    let handles = || Ok(devices()?.iter().cloned().map(handle::new));
    // SAFETY: the caller's promise.
    unsafe { answer_list(list, capacity, count, handles) }
}

/// The best device that can run kernels: a GPU, or else an OpenCL CPU, or else the native CPU.
/// `selector` may be null.
///
/// # Safety
/// The selector's lists are as long as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_select_device(
    selector: *const sycl_selector_t,
    result: Option<&mut *mut sycl_device_t>,
) -> sycl_status_t {
    create(result, || {
        if selector.is_null() {
            return sycl::default_device();
        }
        // SAFETY: the caller's promise.
        let (it, required, denied) = unsafe {
            let it = read_extensible(selector, "selector")?;
            let required = list(it.required, it.required_count, "selector->required")?;
            let denied = list(it.denied, it.denied_count, "selector->denied")?;
            (it, required, denied)
        };
        let queries = |aspects: &[_]| {
            aspects.iter().map(|&it| AspectQuery::of(it)).collect::<Result<Vec<_>>>()
        };
        let (required, denied) = (queries(required)?, queries(denied)?);
        let score = |device: &Device| {
            let has = |aspect: &AspectQuery| aspect.holds_for(device);
            (required.iter().all(has) && !denied.iter().any(has)).then(|| {
                let Some(score) = it.score else { return 0 };
                let lent = handle::new(device.clone());
                // SAFETY: the caller's promise, and the reference is ours.
                unsafe { (score(it.data, lent), sycl_release(lent)).0 }
            })
        };
        sycl::default_device_by(score).map_err(|error| {
            let note =
                |how, it: &AspectQuery| format!("\nA device {how} `{}` has no score.", it.name());
            let notes = required.iter().map(|it| note("without", it));
            let notes = String::from_iter(notes.chain(denied.iter().map(|it| note("with", it))));
            Error::new(error.code(), format!("{error}{notes}"))
        })
    })
}

/// Whether the device has `aspect`.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_device_has(
    device: Option<&sycl_device_t>,
    aspect: sycl_aspect_t,
    result: Option<&mut bool>,
) -> sycl_status_t {
    answer(result, || Ok(AspectQuery::of(aspect)?.holds_for(get(device, "device")?)))
}

/// The platform that has the device.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_device_get_platform(
    device: Option<&sycl_device_t>,
    result: Option<&mut *mut sycl_platform_t>,
) -> sycl_status_t {
    create(result, || Ok(get::<Device>(device, "device")?.platform().clone()))
}

/// The device that an imported sub-device is a part of. It fails for any other device.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_device_get_parent(
    device: Option<&sycl_device_t>,
    result: Option<&mut *mut sycl_device_t>,
) -> sycl_status_t {
    create(result, || {
        let message = "the device is no sub-device, so it has no parent. Use the device itself.";
        let parent = get::<Device>(device, "device")?.parent().cloned();
        parent.ok_or_else(|| Error::new(Errc::Invalid, message))
    })
}

/// The context of a queue, an event, a buffer, a graph, a bundle or a bundle's kernel. A device gives its
/// default context, which on CUDA is the primary one.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_get_context(
    handle: Option<&sycl_object_t>,
    result: Option<&mut *mut sycl_context_t>,
) -> sycl_status_t {
    create(result, || match object(handle, "handle")? {
        Object::Device(it) => it.default_context(),
        Object::Queue(it) => Ok(it.context().clone()),
        Object::Event(it) => Ok(it.context().clone()),
        Object::Buffer(_) => Ok(buffer(handle, "handle")?.context().clone()),
        Object::Bundle(it) => Ok(it.context().clone()),
        Object::Graph(it) => Ok(it.context.clone()),
        Object::Kernel(sycl::untyped::Launchable::Native(it)) => Ok(it.context().clone()),
        other => Err(other.is_not("handle", "a device, or something that is in one context")),
    })
}

/// A context apart from the default ones. On CUDA that is costly, and the CUDA runtime does not use it.
/// This release makes one only for a single device.
///
/// # Safety
/// `devices` has `device_count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_context_create(
    devices: *const *mut sycl_device_t,
    device_count: usize,
    result: Option<&mut *mut sycl_context_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    create(result, || match unsafe { devices_in(devices, device_count)? }.as_slice() {
        [device] => Context::new(device),
        others => {
            let code = if others.is_empty() { Errc::Invalid } else { Errc::FeatureNotSupported };
            Err(Error::new(
                code,
                "a new context has exactly one device. Make one for each, or import one.",
            ))
        }
    })
}

/// # Safety
/// As for `sycl_context_create`.
pub(super) unsafe fn devices_in(devices: *const *mut Handle, count: usize) -> Result<Vec<Device>> {
    // SAFETY: the caller's promise.
    unsafe {
        let handles = list(devices, count, "devices")?;
        handles.iter().map(|it| get(it.as_ref(), "devices[]").cloned()).collect()
    }
}

/// Gives the memory of released buffers back to the driver.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_context_trim_memory(context: Option<&sycl_context_t>) -> sycl_status_t {
    guarded(|| get(context, "context").map(Context::trim_memory))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_aspect_has_a_constant() {
        let has_one = |aspect: &Aspect| ASPECTS.iter().any(|it| it.1.name() == aspect.to_string());
        assert!(Aspect::ALL.iter().all(has_one));
    }
}

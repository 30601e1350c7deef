//! The counted handles. All are one type here, so that each call can check what it is given.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::{mem, ptr};

use sycl::untyped::Launchable;
use sycl::{Buffer, Context, Device, Error, Event, KernelBundle, Platform, Queue, Result};

use super::arguments::{given, invalid};
use super::graph::HeldGraph;
use super::recording::{HeldRecording, recorder_for};
use super::status::{guarded, sycl_status_t};

/// An address that tells this copy of the library from any other in the process, whose objects may
/// have another layout.
#[inline]
fn library_tag() -> usize {
    static TAG: u8 = 1;
    (&raw const TAG).addr()
}

/// cbindgen:ignore
#[repr(C)]
pub struct Handle {
    tag: usize,
    object: Object,
}

/// The buffer behind a handle, which is `None` once `sycl_buffer_into_native` has given its memory
/// up.
pub(super) struct HeldBuffer(pub Option<Buffer<u8>>);

/// Makes each of these types equal only to itself.
macro_rules! compare_by_address {
    ($($ty:ty),*) => {$(
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                ptr::eq(self, other)
            }
        }

        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                ptr::hash(self, state);
            }
        }
    )*};
}
compare_by_address!(HeldBuffer, HeldGraph, HeldRecording);

/// A type of object that a handle can hold.
pub(super) trait Kind: Sized {
    const NAME: &str;

    fn wrap(self) -> Object;
    fn of(object: &Object) -> Option<&Self>;
}

macro_rules! kinds {
    ($($variant:ident($ty:ty) = $alias:ident $name:literal,)*) => {
        #[derive(PartialEq, Hash)]
        pub(super) enum Object {
            $($variant($ty),)*
        }

        impl Object {
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }
        }

        pub type sycl_object_t = Handle;

        $(
            pub type $alias = Handle;

            impl Kind for $ty {
                const NAME: &str = $name;

                fn wrap(self) -> Object {
                    Object::$variant(self)
                }

                #[inline]
                fn of(object: &Object) -> Option<&Self> {
                    if let Object::$variant(it) = object { Some(it) } else { None }
                }
            }
        )*
    };
}

kinds! {
    Platform(Platform) = sycl_platform_t "a platform",
    Device(Device) = sycl_device_t "a device",
    Context(Context) = sycl_context_t "a context",
    Queue(Queue) = sycl_queue_t "a queue",
    Event(Event) = sycl_event_t "an event",
    Buffer(HeldBuffer) = sycl_buffer_t "a buffer",
    Bundle(KernelBundle) = sycl_bundle_t "a bundle",
    Kernel(Launchable) = sycl_kernel_t "a kernel",
    Recording(HeldRecording) = sycl_recording_t "a recording",
    Graph(HeldGraph) = sycl_graph_t "a graph",
}

impl Object {
    /// The error for an object that is not `wanted`.
    #[cold]
    pub(super) fn is_not(&self, name: &str, wanted: &str) -> Error {
        invalid(format_args!(
            "`{name}` is {}, and must be {wanted}. Check the arguments.",
            self.name()
        ))
    }
}

#[inline]
pub(super) fn object<'a>(handle: Option<&'a Handle>, name: &str) -> Result<&'a Object> {
    match given(handle, name)? {
        Handle { tag, object } if *tag == library_tag() => Ok(object),
        _ => Err(invalid(format_args!(
            "`{name}` is no handle of this library. Check the arguments."
        ))),
    }
}

#[inline]
pub(super) fn get<'a, T: Kind>(handle: Option<&'a Handle>, name: &str) -> Result<&'a T> {
    let object = object(handle, name)?;
    T::of(object).ok_or_else(|| object.is_not(name, T::NAME))
}

/// As [`get`], for a handle that may be null.
pub(super) fn get_if_given<'a, T: Kind>(
    handle: Option<&'a Handle>,
    name: &str,
) -> Result<Option<&'a T>> {
    handle.map(|handle| get(Some(handle), name)).transpose()
}

#[inline]
pub(super) fn buffer<'a>(handle: Option<&'a Handle>, name: &str) -> Result<&'a Buffer<u8>> {
    let held = get::<HeldBuffer>(handle, name)?.0.as_ref();
    held.ok_or_else(|| invalid(format_args!("`{name}` has given its memory up. Only release it.")))
}

/// The buffer, mutably, if `handle` is the only reference to it.
///
/// # Safety
/// `handle` is a buffer's, which no other thread is using.
pub(super) unsafe fn sole_buffer<'a>(handle: *mut Handle) -> Option<&'a mut HeldBuffer> {
    // SAFETY: the caller's promise, and the count stays as it is.
    unsafe {
        let is_sole = Arc::strong_count(&mem::ManuallyDrop::new(Arc::from_raw(handle))) == 1;
        match is_sole.then(|| &mut (*handle).object) {
            Some(Object::Buffer(held)) => Some(held),
            _ => None,
        }
    }
}

pub(super) fn new(object: impl Kind) -> *mut Handle {
    Arc::into_raw(Arc::new(Handle { tag: library_tag(), object: object.wrap() })).cast_mut()
}

/// The body of a function that makes a handle.
pub(super) fn create<T: Kind>(
    result: Option<&mut *mut Handle>,
    make: impl FnOnce() -> Result<T>,
) -> sycl_status_t {
    guarded(|| {
        let result = given(result, "result")?;
        *result = ptr::null_mut();
        make().map(|made| *result = new(made))
    })
}

/// Calls `call` with the queue that takes this handle's commands now. That is a recording's own queue while
/// this one records.
#[inline]
pub(super) fn with_queue<T>(
    queue: Option<&Handle>,
    call: impl FnOnce(&Queue) -> Result<T>,
) -> Result<T> {
    let queue = get(queue, "queue")?;
    call(recorder_for(queue).as_ref().unwrap_or(queue))
}

/// The body of a function that submits a command.
#[inline]
pub(super) fn submit(
    queue: Option<&Handle>,
    event: Option<&mut *mut Handle>,
    command: impl FnOnce(&Queue) -> Result<Event>,
) -> sycl_status_t {
    let command = || with_queue(queue, command);
    if event.is_some() { create(event, command) } else { guarded(|| command().map(drop)) }
}

/// The body of a function that gives a plain value.
pub(super) fn answer<T>(result: Option<&mut T>, ask: impl FnOnce() -> Result<T>) -> sycl_status_t {
    guarded(|| given(result, "result").and_then(|result| ask().map(|it| *result = it)))
}

/// Adds a reference.
///
/// # Safety
/// The caller has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_retain(handle: *const sycl_object_t) -> sycl_status_t {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        object(handle.as_ref(), "handle").map(|_| Arc::increment_strong_count(handle))
    })
}

/// Gives a reference up, or does nothing with null. Other objects and commands keep what they need.
/// A queue's last release waits for its commands, unless it was imported.
///
/// # Safety
/// The caller has one, and does not use it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_release(handle: *const sycl_object_t) -> sycl_status_t {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        if !handle.is_null() {
            object(handle.as_ref(), "handle")?;
            Arc::decrement_strong_count(handle);
        }
        Ok(())
    })
}

/// Whether two handles are of one object. Their pointers may differ even so.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_equal(
    first: Option<&sycl_object_t>,
    second: Option<&sycl_object_t>,
    result: Option<&mut bool>,
) -> sycl_status_t {
    answer(result, || Ok(object(first, "first")? == object(second, "second")?))
}

/// A number that equal handles share.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_hash(
    handle: Option<&sycl_object_t>,
    result: Option<&mut usize>,
) -> sycl_status_t {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    answer(result, || Ok(hasher.hash_one(object(handle, "handle")?) as usize))
}

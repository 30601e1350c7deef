//! Collections of mixed types, on which kernels make virtual calls.

use std::any::type_name;
use std::{fmt, ptr};

use sycl_abi::Aspect;
use sycl_compiler::syntax::{Identity, Type, without_modules};
use sycl_kernel::param::MAX_ALIGNMENT;
use sycl_kernel::staging::{registered_as, type_of};
use sycl_kernel::{Element, IndirectlyCallable};

use super::Buffer;
use crate::backend::{Errc, Error, Result};
use crate::command::{MemoryArgument, Queue};
use crate::context::Context;

/// The size of an entry in an [`ObjectBuffer`]'s table. An entry is a `&dyn` on the native CPU, and
/// a type's number and an offset on other devices.
const ENTRY_BYTES: usize = 16;

/// Objects of mixed types that implement one trait, gathered on the host for an [`ObjectBuffer`].
///
/// ```
/// # use sycl_core::prelude::*;
/// # use sycl_core::{ObjectBuffer, ObjectVec};
/// #[device]
/// trait Force {
///     fn at(&self, x: f32) -> f32;
/// }
///
/// #[device]
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Spring(f32);
///
/// #[device(indirectly_callable)]
/// impl Force for Spring {
///     fn at(&self, x: f32) -> f32 {
///         -self.0 * x
///     }
/// }
///
/// #[kernel(assume_indirect_calls)]
/// fn total(forces: &[&dyn Force], x: &f32, out: &mut f32) {
///     *out = forces.iter().map(|force| force.at(*x)).sum();
/// }
///
/// fn run(queue: &Queue, x: &Buffer<f32>, out: &mut Buffer<f32>) -> sycl_core::Result<Event> {
///     let mut forces = ObjectVec::<dyn Force>::new();
///     forces.push(Spring(2.0));
///     queue.parallel_for(x.len(), total::bind(&ObjectBuffer::new(queue, &forces)?, x, out))
/// }
/// ```
pub struct ObjectVec<D: ?Sized> {
    types: Vec<(Type, Unsize<D>)>,
    /// Each object's index into `types`, and its offset in `bytes`.
    objects: Vec<(usize, usize)>,
    bytes: Vec<u8>,
}

/// Makes a pointer to an object of one type into a `*const dyn Trait`.
type Unsize<D> = fn(*const u8) -> *const D;

impl<D: ?Sized> ObjectVec<D> {
    /// No objects.
    pub const fn new() -> Self {
        Self { types: Vec::new(), objects: Vec::new(), bytes: Vec::new() }
    }

    /// Adds `object` at the end.
    pub fn push<T: Element + IndirectlyCallable<D>>(&mut self, object: T) {
        const { assert!(align_of::<T>() <= MAX_ALIGNMENT, "an object is aligned to at most 64 bytes") };
        let ty = type_of::<T>();
        let index = self.types.iter().position(|known| known.0.id == ty.id).unwrap_or_else(|| {
            self.types.push((ty, |address| T::__unsize(address.cast())));
            self.types.len() - 1
        });
        self.bytes.resize(self.bytes.len().next_multiple_of(align_of::<T>()), 0);
        self.objects.push((index, self.bytes.len()));
        self.bytes.extend_from_slice(bytemuck::bytes_of(&object));
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }
}

impl<D: ?Sized> Default for ObjectVec<D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D: ?Sized> Clone for ObjectVec<D> {
    fn clone(&self) -> Self {
        Self { types: self.types.clone(), objects: self.objects.clone(), bytes: self.bytes.clone() }
    }
}

impl<D: ?Sized, T: Element + IndirectlyCallable<D>> Extend<T> for ObjectVec<D> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, objects: I) {
        objects.into_iter().for_each(|object| self.push(object));
    }
}

impl<D: ?Sized> fmt::Debug for ObjectVec<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ObjectVec<{}>({} objects)", type_name::<D>(), self.len())
    }
}

/// A copy of an [`ObjectVec`] in a device's memory. A kernel reads it as a `&[&dyn Trait]`.
///
/// A launch is refused with [`Errc::KernelArgument`] if an object's impl is outside the kernel's sets.
pub struct ObjectBuffer<D: ?Sized> {
    /// An entry for each object, and then the objects. Nothing can write this buffer, so kernels need not
    /// check the entries.
    bytes: Buffer<u8>,
    len: usize,
    types: Vec<Identity>,
    objects: std::marker::PhantomData<fn(&D) -> &D>,
}

impl<D: ?Sized> ObjectBuffer<D> {
    /// A copy of `objects` on the queue's device.
    pub fn new(queue: &Queue, objects: &ObjectVec<D>) -> Result<Self> {
        const { assert!(size_of::<&D>() == ENTRY_BYTES, "the objects' type is `dyn Trait`") };
        let look_up = |&(ty, _): &(Type, _)| {
            registered_as(type_of::<D>(), ty).ok_or_else(|| {
                let message = format!(
                    "cannot copy a `{}` to the device: its generic impl is in no set for that type. \
                     Add it to the impl's `instances(..)`.",
                    without_modules(ty.name)
                );
                Error::of(queue.backend(), Errc::Invalid, message)
            })
        };
        let types = objects.types.iter().map(look_up).collect::<Result<Vec<_>>>()?;
        let start = (ENTRY_BYTES * objects.len()).next_multiple_of(MAX_ALIGNMENT);
        let entries =
            objects.objects.iter().flat_map(|&(ty, offset)| [types[ty].1, start + offset]);
        let mut bytes = Vec::from_iter(entries.flat_map(usize::to_le_bytes));
        bytes.resize(start, 0);
        bytes.extend_from_slice(&objects.bytes);
        let bytes = Buffer::from_slice(queue, &bytes)?;
        bytes.region().freeze();
        if queue.device().has(Aspect::Native) {
            let base =
                ptr::with_exposed_provenance_mut::<u8>(bytes.region().home_address().pointer());
            for (position, &(ty, offset)) in objects.objects.iter().enumerate() {
                let object = objects.types[ty].1(base.wrapping_add(start + offset));
                // SAFETY: a native device's handle is the aligned address of memory that never moves,
                // and nothing else has this buffer yet.
                unsafe { base.cast::<*const D>().add(position).write(object) };
            }
        }
        let types = types.into_iter().map(|ty| ty.0).collect();
        Ok(Self { bytes, len: objects.len(), types, objects: std::marker::PhantomData })
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The context whose queues can use this buffer.
    pub fn context(&self) -> &Context {
        self.bytes.context()
    }

    /// The table of entries as a kernel's argument, and the types of the objects.
    pub(crate) fn as_memory(&self) -> (MemoryArgument<'_>, &[Identity]) {
        let mut memory = self.bytes.as_memory();
        memory.len = self.len;
        (memory, &self.types)
    }
}

impl<D: ?Sized> fmt::Debug for ObjectBuffer<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (objects, backend) = (type_name::<D>(), self.bytes.backend());
        write!(f, "ObjectBuffer<{objects}>({backend}: {} objects)", self.len)
    }
}

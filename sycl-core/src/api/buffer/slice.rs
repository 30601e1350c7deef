use std::marker::PhantomData;
use std::{fmt, ptr, slice};

use bytemuck::Pod;

use crate::backend::{Backend, Errc, Error, FromHandle, Interop, Placement, Result};
use crate::command::Queue;
use crate::context::Context;
use crate::memory::{Intent, Region, zeroed_vec};

/// Some or all of a [`Buffer`](crate::Buffer)'s elements. It is to a buffer what `[T]` is to a `Vec<T>`,
/// so a function that takes a `&Slice<T>` can be given a `&Buffer<T>`.
///
/// Commands conflict only where their slices overlap, and only those elements move between contexts.
// The type is unsized so that `mem::swap` cannot move a borrowed region into a buffer.
#[repr(transparent)]
pub struct Slice<T>(PhantomData<fn() -> T>, [Region]);

impl<T> Slice<T> {
    #[inline]
    pub(crate) fn of(region: &Region) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*(ptr::from_ref(slice::from_ref(region)) as *const Self) }
    }

    #[inline]
    pub(crate) fn of_mut(region: &mut Region) -> &mut Self {
        // SAFETY: the type is transparent.
        unsafe { &mut *(ptr::from_mut(slice::from_mut(region)) as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.1[0]
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region().len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.context().backend()
    }

    /// The context that has the buffer's own memory. Others get copies.
    pub fn context(&self) -> &Context {
        self.region().context()
    }

    /// Where the buffer's own memory is. An imported or an empty buffer's counts as the device's.
    pub fn placement(&self) -> Placement {
        self.region().placement()
    }

    /// Lends the driver's handle for as long as the buffer lives, for foreign work on `queue`.
    ///
    /// It orders `queue` after the earlier uses of these elements. The host waits only for what is [held
    /// back](Queue::flush). From then on, whatever is in that native queue counts as a write: the host
    /// and other queues use the elements after it. After using the elements on another queue, call this
    /// again before more foreign work. Do no foreign work on them while a `ReadGuard` or a `WriteGuard`
    /// has them.
    ///
    /// The call adds no reference to the handle. A buffer that was created empty has a null handle. On
    /// OpenCL, a part of a buffer gives a sub-buffer, which on most drivers must start at a multiple of
    /// the device's base alignment.
    pub fn get_native<B: Interop>(&self, queue: &Queue) -> Result<B::Buffer> {
        B::BACKEND.expect(self.backend(), "buffer")?;
        self.region().lend(queue.ordered()).map(FromHandle::from_handle)
    }

    /// A check that a slice on the host is as long as this one. It borrows nothing, so a task can
    /// keep it.
    pub(crate) fn length_check(&self) -> impl Fn(usize) -> Result<()> + use<T> {
        let (backend, len) = (self.backend(), self.len());
        move |given| {
            if given == len {
                return Ok(());
            }
            let message = format!(
                "cannot copy between a buffer of {len} elements and a slice of {given}. Make their \
                 lengths equal."
            );
            Err(Error::of(backend, Errc::Invalid, message))
        }
    }
}

impl<T: Pod> Slice<T> {
    /// Waits for the last write, and returns the elements. If that write failed, returns its error.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.len())?;
        self.copy_to_slice(&mut elements)?;
        Ok(elements)
    }

    /// As [`Slice::to_vec`], into a slice of the same length.
    pub fn copy_to_slice(&self, elements: &mut [T]) -> Result<()> {
        self.length_check()(elements.len())?;
        let segments = self.region().acquire(Intent::Read)?;
        // SAFETY: writes have finished, and a new one needs `&mut`.
        unsafe { segments.read(bytemuck::cast_slice_mut(elements)) }
    }

    /// Waits for earlier uses, and replaces the elements with a slice of the same length.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        self.length_check()(elements.len())?;
        let segments = self.region().acquire(Intent::Replace)?;
        // SAFETY: every use has finished, and `&mut` keeps out new ones.
        self.region().note_host_write(unsafe { segments.write(bytemuck::cast_slice(elements)) })
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, start) = (std::any::type_name::<T>(), self.region().bytes.start);
        write!(f, "Slice<{element}>({}: {} elements at byte {start})", self.backend(), self.len())
    }
}

//! Buffers, and the slices and guards that borrow them. Each is a typed wrapper around a
//! [`Region`], and lends its elements by Rust's rules: many readers, or one writer.

mod guard;
mod parts;
mod slice;

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
pub use guard::{ReadGuard, WriteGuard};
pub(super) use parts::within;
pub use parts::{SliceMut, SliceRef};
pub use slice::Slice;

use crate::backend::{
    Errc, Error, Interop, MemoryImpl, MemoryOwner, Ownership, Placement, Refused, Result,
};
use crate::command::Queue;
use crate::memory::{Allocation, Region, Reuse, retry_if_out_of_memory};

/// An array in a device's memory. Most of its methods are those of [`Slice`].
///
/// In a command, `&buffer` is a read and `&mut buffer` is a write. The borrow ends when the call
/// returns: the runtime orders conflicting commands across all queues, copies the data to another
/// context when a command there needs it, and frees the memory after its last use.
pub struct Buffer<T> {
    region: Region,
    // The elements are plain bytes, so a buffer is `Send` and `Sync` whatever `T` is.
    elements: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer that reads as zeros. The zeros are written only when a use could see them.
    fn blank(queue: &Queue, len: usize, placement: Placement, reuse: Reuse) -> Result<Self> {
        let region =
            Region::blank(queue.creator()?.ordered(), len, size_of::<T>(), placement, reuse)?;
        Ok(Self { region, elements: PhantomData })
    }

    /// A buffer of `len` zeros on the queue's device. The host does not wait for them to be written.
    ///
    /// Like each way to make a buffer, it waits for the device while dropped buffers that are still in use
    /// hold too much memory.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::zeroed_in(queue, len, Placement::Device)
    }

    /// As [`Buffer::zeroed`], with this placement.
    pub fn zeroed_in(queue: &Queue, len: usize, placement: Placement) -> Result<Self> {
        let region = queue.zeroed_region(len, size_of::<T>(), placement)?;
        Ok(Self { region, elements: PhantomData })
    }

    /// As [`Buffer::zeroed`], but the zeros are written only when the buffer is first used, and not at
    /// all if that use replaces every element.
    ///
    /// A fill, a copy and a write from the host replace every element that they cover. So does a kernel
    /// that cannot fault, takes no `NdItem` or `Reducer`, and always assigns its `&mut T`, a number,
    /// without reading it. If such a use fails after it was submitted, the elements have unspecified
    /// values.
    pub fn for_output(queue: &Queue, len: usize) -> Result<Self> {
        Self::blank(queue, len, Placement::Device, Reuse::InOrder)
    }

    /// A buffer of `len` copies of `value` on the queue's device. The host does not wait for them to be
    /// written.
    pub fn filled(queue: &Queue, len: usize, value: T) -> Result<Self> {
        let mut buffer = Self::for_output(queue, len)?;
        // An OpenCL driver may allocate only for the first write, so memory can run out here.
        retry_if_out_of_memory(queue.device(), || queue.creator()?.fill(&mut buffer, value))?;
        Ok(buffer)
    }

    /// A copy of `elements` on the queue's device.
    pub fn from_slice(queue: &Queue, elements: &[T]) -> Result<Self> {
        Self::from_slice_in(queue, elements, Placement::Device)
    }

    /// As [`Buffer::from_slice`], with this placement.
    pub fn from_slice_in(queue: &Queue, elements: &[T], placement: Placement) -> Result<Self> {
        let mut buffer = Self::blank(queue, elements.len(), placement, Reuse::Idle)?;
        retry_if_out_of_memory(queue.device(), || buffer.copy_from_slice(elements))?;
        Ok(buffer)
    }

    /// Wraps imported memory of `len` elements, on which foreign code works through `queue`.
    ///
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(queue: &Queue, len: usize, memory: Box<dyn MemoryImpl>) -> Self {
        // A failed wait is ignored: the memory is allocated already, so refusing the import would save
        // none.
        let _ = queue.context().throttle().wait_for_room();
        let bytes = len * size_of::<T>();
        let home = Some(Allocation::new(memory, bytes, None));
        let region = Region::new(queue.context(), len, bytes, home, Vec::new());
        let lender = queue.recorder().map_or(queue, |recorder| recorder.parent());
        region.lend_on(&lender.ordered().timeline);
        Self { region, elements: PhantomData }
    }

    /// As [`Slice::cast`], but it turns the buffer itself into one of the other type.
    pub fn into_cast<U: Pod>(self) -> Result<Buffer<U>, Refused<Self>> {
        match self.cast_region::<U>() {
            Ok(region) => Ok(Buffer { region, elements: PhantomData }),
            Err(error) => Err(Refused::new(error, self)),
        }
    }
}

impl<T> Buffer<T> {
    /// Whether the runtime frees the memory: it does if it allocated the memory, or an import transferred
    /// ownership.
    pub fn owns_memory(&self) -> bool {
        self.region.owner() == MemoryOwner::Runtime
    }

    /// Gives up the memory for foreign work on `queue`, and orders `queue` after the buffer's uses as
    /// [`Slice::get_native`] does. The memory must not be freed until `queue` has reached this point. For
    /// memory that was imported with a `Guard`, the call itself waits for `queue`.
    ///
    /// The [`Ownership`] is the reverse of an import's: with `Transfer` the caller now frees the
    /// memory, with `Keep` whoever kept it still does, and a `Guard` is the value that the import
    /// was given. Transferred memory needs its context, which the caller keeps alive.
    ///
    /// Memory of [`Placement::Host`] is refused, since drivers free it in another way.
    pub fn into_native<B: Interop>(
        mut self,
        queue: &Queue,
    ) -> Result<(B::Buffer, Ownership), Refused<Self>> {
        let given_up = match self.placement() {
            Placement::Host => {
                let message = "cannot give up pinned host memory. Lend it with `get_native`, or copy \
                               it to a buffer on the device.";
                Err(Error::of(self.backend(), Errc::Invalid, message))
            }
            _ => self.get_native::<B>(queue).and_then(|handle| {
                // Safe code may drop the returned guard at once, which may free the memory. So the queue
                // must finish first.
                if self.region.owner() == MemoryOwner::Guard {
                    queue.finish()?;
                }
                Ok((handle, self.region.give_up()?))
            }),
        };
        given_up.map_err(|error| Refused::new(error, self))
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        Slice::of(&self.region)
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        Slice::of_mut(&mut self.region)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        write!(f, "Buffer<{element}>({}: {} elements)", self.backend(), self.len())
    }
}

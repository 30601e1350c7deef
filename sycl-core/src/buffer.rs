use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::hal::{FromHandle, MemoryImpl};
use crate::storage::{Storage, allocate, bytes_for, zeroed_vec};
use crate::{Backend, Context, Errc, Error, Interop, Ownership, Pod, Queue, Refused, Result};

/// An array in a device's memory.
///
/// In a command, `&buffer` is a read and `&mut buffer` is a write. The borrow ends when the call
/// returns: the runtime orders conflicting commands across all queues, copies the data to another
/// context when a command there needs it, and frees the memory after its last use.
pub struct Buffer<T> {
    storage: Storage,
    len: usize,
    // The elements are plain bytes, so a buffer is `Send` and `Sync` whatever `T` is.
    elements: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    fn new(queue: &Queue, len: usize, memory: Option<Arc<dyn MemoryImpl>>) -> Self {
        let storage = Storage::new(queue.context(), len * size_of::<T>(), memory);
        Self { storage, len, elements: PhantomData }
    }

    /// The caller writes every element before the buffer leaves this crate.
    fn uninitialised(queue: &Queue, len: usize) -> Result<Self> {
        let bytes = bytes_for(queue, len, size_of::<T>())?;
        Ok(Self::new(queue, len, (bytes > 0).then(|| allocate(queue, bytes)).transpose()?))
    }

    /// A buffer of `len` zeros on the queue's device. The host does not wait.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::filled(queue, len, T::zeroed())
    }

    /// A buffer of `len` copies of `value` on the queue's device. The host does not wait.
    pub fn filled(queue: &Queue, len: usize, value: T) -> Result<Self> {
        let mut buffer = Self::uninitialised(queue, len)?;
        queue.fill(&mut buffer, value)?;
        Ok(buffer)
    }

    /// A copy of `elements` on the queue's device.
    pub fn from_slice(queue: &Queue, elements: &[T]) -> Result<Self> {
        let mut buffer = Self::uninitialised(queue, elements.len())?;
        buffer.copy_from_slice(elements)?;
        Ok(buffer)
    }

    /// Wraps imported memory of `len` elements, on which foreign code works through `queue`.
    #[doc(hidden)]
    pub fn from_hal(queue: &Queue, len: usize, memory: Box<dyn MemoryImpl>) -> Self {
        let buffer = Self::new(queue, len, Some(memory.into()));
        buffer.storage.usage().lend_on(queue.timeline());
        buffer
    }

    /// Waits for the last write, and returns the elements. If that write failed, returns its error.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = zeroed_vec(self.len)?;
        self.copy_to_slice(&mut elements)?;
        Ok(elements)
    }

    /// As [`Buffer::to_vec`], into a slice of the same length.
    pub fn copy_to_slice(&self, elements: &mut [T]) -> Result<()> {
        self.expect_len(elements.len())?;
        self.storage.read(bytemuck::cast_slice_mut(elements))
    }

    /// Waits for earlier uses, and replaces the elements with a slice of the same length.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        self.expect_len(elements.len())?;
        self.storage.write(bytemuck::cast_slice(elements))
    }

    fn expect_len(&self, slice_len: usize) -> Result<()> {
        if slice_len == self.len {
            return Ok(());
        }
        let message = format!(
            "cannot copy between a buffer of {} elements and a slice of {slice_len}. \
             Make their lengths equal.",
            self.len
        );
        Err(Error::of(self.backend(), Errc::Invalid, message))
    }
}

impl<T> Buffer<T> {
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.context().backend()
    }

    /// The context that has the buffer's own memory. Others get copies.
    pub fn context(&self) -> &Context {
        self.storage.context()
    }

    /// Lends the driver's handle for as long as the buffer lives, for foreign work on `queue`.
    ///
    /// It orders `queue` after the buffer's earlier uses. The host waits only for what is
    /// [held back](Queue::flush). From then on,
    /// whatever is in that native queue counts as a write: the host and other queues use the buffer
    /// after it. After using the buffer on another queue, call this again before more foreign work.
    ///
    /// It adds no reference. A buffer that was created empty has a null handle.
    pub fn get_native<B: Interop>(&self, queue: &Queue) -> Result<B::Buffer> {
        B::BACKEND.expect(self.backend(), "buffer")?;
        self.storage.lend(queue).map(FromHandle::from_handle)
    }

    /// Whether the runtime frees the memory: it allocated it, or the import transferred it.
    pub fn owns_memory(&self) -> bool {
        self.storage.owns_memory()
    }

    /// Gives the memory up, for foreign work on `queue`, which it orders after the buffer's uses
    /// as [`Buffer::get_native`] does. The memory must stay alive until that queue has reached this
    /// point.
    ///
    /// The [`Ownership`] is the reverse of an import's: with `Transfer` the caller now frees the
    /// memory, with `Keep` whoever kept it still does, and a `Guard` is the value that the import
    /// was given. Transferred memory needs its context, which the caller keeps alive.
    pub fn into_native<B: Interop>(
        mut self,
        queue: &Queue,
    ) -> Result<(B::Buffer, Ownership), Refused<Self>> {
        let given_up =
            self.get_native::<B>(queue).and_then(|handle| Ok((handle, self.storage.give_up()?)));
        given_up.map_err(|error| Refused::new(error, self))
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buffer<{}>({}: {} elements)",
            std::any::type_name::<T>(),
            self.backend(),
            self.len
        )
    }
}

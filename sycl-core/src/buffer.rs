use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::hal::{Address, FromHandle, Handle, MemoryImpl, lock};
use crate::order::{Access, Usage};
use crate::queue::Use;
use crate::{Backend, Context, Errc, Error, Interop, Ownership, Pod, Queue, Refused, Result};

/// An array in a device's memory.
///
/// In a command, `&buffer` is a read and `&mut buffer` is a write. The borrow ends when the call
/// returns: the runtime orders conflicting commands across the queues of the buffer's context, and
/// frees the memory after its last use.
pub struct Buffer<T> {
    storage: Storage,
    len: usize,
    // The elements are plain bytes, so a buffer is `Send` and `Sync` whatever `T` is.
    elements: PhantomData<fn() -> T>,
}

/// A buffer without its element type.
pub struct Storage {
    /// `None` if there was nothing to allocate.
    memory: Option<Box<dyn MemoryImpl>>,
    bytes: usize,
    usage: Mutex<Usage>,
    context: Context,
}

impl<T: Pod> Buffer<T> {
    fn new(queue: &Queue, len: usize, memory: Option<Box<dyn MemoryImpl>>) -> Self {
        let (bytes, context) = (len * size_of::<T>(), queue.context().clone());
        let storage = Storage { memory, bytes, usage: Mutex::default(), context };
        Self { storage, len, elements: PhantomData }
    }

    /// The caller writes every element before the buffer leaves this crate.
    fn uninitialised(queue: &Queue, len: usize) -> Result<Self> {
        Ok(Self::new(queue, len, allocate(queue, len, size_of::<T>())?))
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
        let buffer = Self::new(queue, len, Some(memory));
        buffer.storage.usage().lend_on(queue.timeline());
        buffer
    }

    /// Waits for the last write, and returns the elements. If that write failed, returns its error.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = bytemuck::try_zeroed_vec(self.len).map_err(|()| {
            let message = format!(
                "cannot read a buffer of {} bytes: the host is out of memory. \
                 Free some, or reuse a slice with `copy_to_slice`.",
                self.storage.bytes
            );
            Error::of(self.backend(), Errc::MemoryAllocation, message)
        })?;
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
        self.storage.context.backend()
    }

    /// The context whose queues can use this buffer.
    pub fn context(&self) -> &Context {
        &self.storage.context
    }

    /// Lends the driver's handle for as long as the buffer lives, for foreign work on `queue`.
    ///
    /// It orders `queue` after the buffer's earlier uses, without a wait on the host. From then on,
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
        self.storage.memory.as_ref().is_none_or(|memory| memory.is_owned())
    }

    /// Gives the memory up, for foreign work on `queue`, which it orders after the buffer's uses
    /// without a wait on the host. The memory must stay alive until that queue has reached this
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
            self.get_native::<B>(queue).and_then(|handle| match &mut self.storage.memory {
                Some(memory) => Ok((handle, memory.give_up()?)),
                None => Ok((handle, Ownership::Transfer)),
            });
        given_up.map_err(|error| Refused::new(error, self))
    }
}

fn allocate(queue: &Queue, len: usize, element_size: usize) -> Result<Option<Box<dyn MemoryImpl>>> {
    let (context, device) = (queue.context(), queue.device());
    let limit = device.max_mem_alloc_size();
    let Some(bytes) = len.checked_mul(element_size).filter(|&bytes| bytes as u64 <= limit) else {
        let message = format!(
            "cannot allocate {len} elements of {element_size} bytes: a buffer on `{}` holds at \
             most {limit} bytes. Split the data, or use a device with more memory.",
            device.name()
        );
        return Err(Error::of(device.backend(), Errc::MemoryAllocation, message));
    };
    if bytes == 0 {
        return Ok(None);
    }
    context.releases().sweep();
    match context.native().allocate(device, bytes) {
        // Dropped buffers that are still in use may be all that is in the way.
        Err(error) if error.code() == Errc::MemoryAllocation && context.releases().drain() => {
            context.native().allocate(device, bytes).map(Some)
        }
        result => result.map(Some),
    }
}

impl Storage {
    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    #[inline]
    pub(crate) fn handle(&self) -> Handle {
        self.memory.as_ref().map_or(0, |memory| memory.handle())
    }

    pub(crate) fn start(&self) -> Address {
        Address { memory: self.handle(), offset: 0 }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn use_for(&self, access: Access) -> Use<'_> {
        (&self.usage, access)
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    fn non_empty_memory(&self) -> Option<&dyn MemoryImpl> {
        self.memory.as_deref().filter(|_| self.bytes > 0)
    }

    fn wait_for_host(&self, access: Access) -> Result<()> {
        let mut conflicts = Vec::new();
        self.usage().conflicts(access, None, &mut conflicts)?;
        conflicts.iter().try_for_each(|stamp| stamp.timeline.wait(stamp.serial))
    }

    fn read(&self, to: &mut [u8]) -> Result<()> {
        self.wait_for_host(Access::Read)?;
        let last_write = self.usage().last_write();
        let outcome = last_write.map_or(Ok(()), |write| write.timeline.outcome(write.serial));
        self.context.releases().sweep();
        outcome?;
        // SAFETY: the lengths are equal, writes have finished, and a new one needs `&mut`.
        self.non_empty_memory().map_or(Ok(()), |memory| unsafe { memory.read(to) })
    }

    fn write(&mut self, from: &[u8]) -> Result<()> {
        self.wait_for_host(Access::Write)?;
        if let Some(memory) = self.non_empty_memory() {
            // SAFETY: the lengths are equal, every use has finished, and `&mut` keeps out new ones.
            unsafe { memory.write(from)? };
        }
        self.usage().record_host_write();
        Ok(())
    }

    fn lend(&self, queue: &Queue) -> Result<Handle> {
        self.context.backend().expect(queue.backend(), "queue")?;
        queue.context().expect(&self.context, "the buffer to export")?;
        let mut conflicts = Vec::new();
        self.usage().conflicts(Access::Write, Some(queue.timeline()), &mut conflicts)?;
        queue.follow(conflicts)?;
        self.usage().lend_on(queue.timeline());
        Ok(self.handle())
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let Some(memory) = self.memory.take().filter(|memory| !memory.may_drop_in_use()) else {
            return;
        };
        let mut uses = Vec::new();
        // It fails only for foreign work that the driver can no longer run.
        let _ = self.usage().conflicts(Access::Write, None, &mut uses);
        let memory: Arc<dyn MemoryImpl> = memory.into();
        uses.retain(|stamp| !stamp.timeline.try_hold(&memory));
        self.context.releases().after(uses, Box::new(memory));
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

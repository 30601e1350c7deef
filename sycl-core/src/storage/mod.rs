//! A buffer without its element type.

mod copies;
mod place;

use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use copies::Copies;
pub(crate) use copies::{Intent, Placements};
pub use place::Place;
pub(crate) use place::zeroed_vec;

use crate::hal::{Handle, MemoryImpl, lock};
use crate::order::{Access, Stamp, Usage};
use crate::queue::Use;
use crate::{Context, Errc, Error, Ownership, Queue, Result};

pub struct Storage {
    /// The home allocation, which never moves. `None` if there was nothing to allocate.
    memory: Option<Arc<dyn MemoryImpl>>,
    bytes: usize,
    /// Of all copies together.
    usage: Mutex<Usage>,
    has_copies: AtomicBool,
    copies: Mutex<Copies>,
    context: Context,
}

/// The bytes in `len` elements, if a buffer on the queue's device can have so many.
pub(crate) fn bytes_for(queue: &Queue, len: usize, element_size: usize) -> Result<usize> {
    let (device, limit) = (queue.device(), queue.device().max_mem_alloc_size());
    len.checked_mul(element_size).filter(|&bytes| bytes as u64 <= limit).ok_or_else(|| {
        let message = format!(
            "cannot allocate {len} elements of {element_size} bytes: a buffer on `{}` holds at \
             most {limit} bytes. Split the data, or use a device with more memory.",
            device.name()
        );
        Error::of(device.backend(), Errc::MemoryAllocation, message)
    })
}

/// At least one byte, uninitialised.
pub(crate) fn allocate(queue: &Queue, bytes: usize) -> Result<Arc<dyn MemoryImpl>> {
    let (context, device, bytes) = (queue.context(), queue.device(), bytes_for(queue, bytes, 1)?);
    context.releases().sweep();
    let memory = match context.native().allocate(device, bytes) {
        // Dropped buffers that are still in use may be all that is in the way.
        Err(error) if error.code() == Errc::MemoryAllocation && context.releases().make_room() => {
            context.native().allocate(device, bytes)
        }
        result => result,
    };
    memory.map(Arc::from)
}

impl Storage {
    pub(crate) fn new(
        context: &Context,
        bytes: usize,
        memory: Option<Arc<dyn MemoryImpl>>,
    ) -> Self {
        let (usage, has_copies, copies) = Default::default();
        Self { memory, bytes, usage, has_copies, copies, context: context.clone() }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// That of the home allocation.
    #[inline]
    pub(crate) fn handle(&self) -> Handle {
        self.memory.as_ref().map_or(0, |memory| memory.handle())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn use_for(&self, access: Access) -> Use<'_> {
        (&self.usage, access)
    }

    pub(crate) fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    fn place(&self, memory: Arc<dyn MemoryImpl>, context: &Context) -> Place {
        Place { memory, bytes: self.bytes, context: context.clone() }
    }

    fn home(&self) -> Option<Place> {
        let memory = self.memory.clone().filter(|_| self.bytes > 0)?;
        Some(self.place(memory, &self.context))
    }

    fn wait_for_host(&self, access: Access) -> Result<()> {
        let mut conflicts = Vec::new();
        self.usage().conflicts(access, None, &mut conflicts)?;
        conflicts.iter().try_for_each(|stamp| stamp.timeline.wait(stamp.serial))
    }

    /// `to` is as long as the buffer.
    pub(crate) fn read(&self, to: &mut [u8]) -> Result<()> {
        self.wait_for_host(Access::Read)?;
        let last_write = self.usage().last_write();
        let outcome = last_write.map_or(Ok(()), |write| write.timeline.outcome(write.serial));
        self.context.releases().sweep();
        outcome?;
        // SAFETY: the lengths are equal, writes have finished, and a new one needs `&mut`.
        self.primary().map_or(Ok(()), |place| unsafe { place.memory.read(to) })
    }

    /// `from` is as long as the buffer.
    pub(crate) fn write(&mut self, from: &[u8]) -> Result<()> {
        self.wait_for_host(Access::Write)?;
        if let Some(place) = self.primary() {
            // SAFETY: the lengths are equal, every use has finished, and `&mut` keeps out new ones.
            unsafe { place.memory.write(from)? };
        }
        let copies = &mut *lock(&self.copies);
        copies.note_write(copies.primary);
        self.usage().record_host_write();
        Ok(())
    }

    pub(crate) fn lend(&self, queue: &Queue) -> Result<Handle> {
        self.context.backend().expect(queue.backend(), "queue")?;
        queue.context().expect(&self.context, "the buffer to export")?;
        self.bring_home(queue)?;
        let mut conflicts = Vec::new();
        self.usage().conflicts(Access::Write, Some(queue.timeline()), &mut conflicts)?;
        queue.follow(conflicts)?;
        queue.flush()?;
        self.usage().lend_on(queue.timeline());
        Ok(self.handle())
    }

    pub(crate) fn owns_memory(&self) -> bool {
        self.memory.as_ref().is_none_or(|memory| memory.is_owned())
    }

    /// Hands over whatever would free the memory, which has just been lent.
    pub(crate) fn give_up(&mut self) -> Result<Ownership> {
        self.release_copies();
        match self.memory.as_mut().map(Arc::get_mut) {
            Some(Some(memory)) => memory.give_up(),
            Some(None) => {
                let message = "a host task still has the buffer. Wait for it, and try again.";
                Err(Error::of(self.context.backend(), Errc::Invalid, message))
            }
            None => Ok(Ownership::Transfer),
        }
    }

    fn unfinished_uses(&self) -> Vec<Stamp> {
        let mut uses = Vec::new();
        // It fails only for foreign work that the driver can no longer run.
        let _ = self.usage().conflicts(Access::Write, None, &mut uses);
        uses
    }

    fn release(&self, memory: Arc<dyn MemoryImpl>, context: &Context) {
        // A driver cannot keep memory for a command that it has not seen yet.
        if memory.may_drop_in_use() && !self.usage().is_held_back() {
            return;
        }
        let mut uses = self.unfinished_uses();
        // A use in another context stands for the earlier ones in this.
        uses.retain(|stamp| !(stamp.timeline.is_in(context) && stamp.timeline.try_hold(&memory)));
        context.releases().after(uses, Box::new(memory));
    }

    fn release_copies(&mut self) {
        let copies = mem::take(&mut *lock(&self.copies));
        *self.has_copies.get_mut() = false;
        for copy in copies.all.into_iter().skip(1) {
            self.release(copy.place.memory, &copy.place.context);
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.release_copies();
        if let Some(memory) = self.memory.take() {
            self.release(memory, &self.context);
        }
    }
}

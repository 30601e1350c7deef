//! The host's reads and writes of a buffer.

use std::slice;

use bytemuck::Pod;

use super::{Intent, PendingTransfers, Region, Segments, zeroed_vec};
use crate::backend::{FromHandle, Handle, Result, fork};
use crate::order::{Access, LastWrites, OrderedQueue};

impl Region {
    pub(crate) fn wait_for_host(&self, access: Access) -> Result<()> {
        let mut conflicts = Vec::new();
        self.usage().conflicts(&self.bytes, access, None, &mut conflicts)?;
        conflicts.iter().try_for_each(|point| point.timeline.wait(point.serial))
    }

    pub(crate) fn last_writes(&self) -> LastWrites {
        self.usage().last_writes(&self.bytes)
    }

    /// Waits until the host may do what it intends, and returns where the elements are. If their
    /// last write failed it returns that error, unless the host replaces them.
    pub(crate) fn acquire(&self, intent: Intent) -> Result<Segments> {
        fork::expect_parent()?;
        if intent != Intent::Replace || !self.is_whole() {
            self.clear_on_host()?;
        }
        self.wait_for_host(intent.access())?;
        // The error is read before the sweep, which could hand it to a dropped queue's handler.
        let outcome = if intent == Intent::Replace { Ok(()) } else { self.last_writes().outcome() };
        self.context().releases().sweep();
        outcome?;
        if intent != Intent::Read {
            self.outdate_copies();
        }
        Ok(self.primaries())
    }

    /// Records and returns the outcome of the host's write after [`Region::acquire`].
    pub(crate) fn note_host_write(&self, outcome: Result<()>) -> Result<()> {
        self.usage().record_host_write(&self.bytes, &outcome);
        if outcome.is_ok() && self.is_whole() {
            self.note_written();
        }
        outcome
    }

    /// Where a host task that is submitted next to `queue` finds the elements.
    pub(crate) fn segments_for_a_task<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Segments> {
        self.clear_on(queue, intent, pending)?;
        pending.transfers().written.extend((intent != Intent::Read).then_some((self, None)));
        Ok(self.primaries())
    }
}

/// A buffer's elements where the host can reach them: in place if possible, and otherwise in a
/// copy.
pub struct Staged<T> {
    /// `None` if the host works on the memory itself.
    copy: Option<Vec<T>>,
    /// The address of the first element, if there is no copy.
    first: Handle,
    segments: Segments,
    len: usize,
}

impl<T: Pod> Staged<T> {
    /// # Safety
    /// The segments have `len` initialised elements. For as long as the result lives nothing else
    /// writes them, and if it is written, nothing else uses them.
    pub(crate) unsafe fn new(segments: Segments, len: usize) -> Result<Self> {
        if let Some(first) = segments.on_host().filter(|first| first.cast::<T>().is_aligned()) {
            return Ok(Self { copy: None, first: first.expose_provenance(), segments, len });
        }
        let mut copy = zeroed_vec::<T>(len)?;
        // SAFETY: the caller's promise.
        unsafe { segments.read(bytemuck::cast_slice_mut(&mut copy))? };
        Ok(Self { copy: Some(copy), first: 0, segments, len })
    }

    fn first(&self) -> *mut T {
        FromHandle::from_handle(self.first)
    }

    pub(crate) fn elements(&self) -> &[T] {
        // SAFETY: the elements are aligned and initialised, and the caller of `new` keeps writes out.
        self.copy
            .as_deref()
            .unwrap_or_else(|| unsafe { slice::from_raw_parts(self.first(), self.len) })
    }

    pub(crate) fn elements_mut(&mut self) -> &mut [T] {
        match self.copy {
            Some(ref mut copy) => copy,
            // SAFETY: as in `elements`, and for elements that are written, the caller of `new` keeps all
            // other uses out.
            None => unsafe { slice::from_raw_parts_mut(self.first(), self.len) },
        }
    }

    pub(crate) fn write_back(&self) -> Result<()> {
        // SAFETY: for elements that are written, the caller of `new` keeps other uses out.
        self.copy
            .iter()
            .try_for_each(|copy| unsafe { self.segments.write(bytemuck::cast_slice(copy)) })
    }
}

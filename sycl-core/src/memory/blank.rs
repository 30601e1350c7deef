//! Blank buffers: new ones, whose zeros are written only if something could see them.

use std::sync::atomic::Ordering;

use super::{Intent, PendingTransfers, Region, Reuse, TransferError, allocate, bytes_for};
use crate::backend::{Command, Placement, Result, lock};
use crate::order::{Access, OrderedQueue};
use crate::release::PostponedCallbacks;

/// The bytes that the host clears at a time.
const PIECE: usize = 1 << 20;

impl Region {
    /// A new buffer of `len` elements of `size` bytes. It reads as zeros, which are written only when a
    /// use could see them.
    pub(crate) fn blank(
        queue: &OrderedQueue,
        len: usize,
        size: usize,
        placement: Placement,
        reuse: Reuse,
    ) -> Result<Self> {
        let bytes = bytes_for(queue.device(), len, size)?;
        let block = (bytes > 0).then(|| allocate(queue, bytes, placement, reuse)).transpose()?;
        let (home, earlier) = block.map(|it| (it.allocation, it.uses)).unzip();
        let is_dirty = home.as_ref().is_some_and(|it| !it.memory.starts_zeroed());
        let region = Self::new(queue.context(), len, bytes, home, earlier.unwrap_or_default());
        region.storage.is_blank.store(is_dirty, Ordering::Relaxed);
        Ok(region)
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.storage.is_blank.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn is_whole(&self) -> bool {
        self.bytes == self.storage.all()
    }

    /// Notes that the buffer is no longer blank.
    pub(crate) fn note_written(&self) {
        self.storage.is_blank.store(false, Ordering::Release);
    }

    /// Calls `clear` with the whole buffer if the buffer is still blank. Every other use waits here, so
    /// `clear` has the buffer to itself. An empty region skips this, since it can be borrowed while
    /// another use replaces the whole buffer, and clearing would race with that use.
    fn clear_once(&self, clear: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if self.is_blank() && !self.bytes.is_empty() {
            let _postponed = PostponedCallbacks::begin();
            let _alone = lock(&self.storage.clearing);
            if self.is_blank() {
                clear(&self.at(self.storage.all(), self.storage.bytes))?;
                self.note_written();
            }
        }
        Ok(())
    }

    /// Writes the zeros before the next command on `queue`, unless the command replaces the whole buffer.
    pub(super) fn clear_on<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<()> {
        if intent == Intent::Replace && self.is_whole() {
            if self.is_blank() {
                pending.transfers().replaced.push(self);
            }
            return Ok(());
        }
        self.clear_once(|whole| {
            let mut of_fill = PendingTransfers::default();
            let error = of_fill.transfers().own.insert(TransferError::default());
            pending.transfers().needed.push(error.clone());
            let segment = whole.segment_among_copies(queue, Intent::Replace, &mut of_fill)?;
            let fill =
                Command::Fill { to: segment.address(), bytes: whole.bytes.len(), pattern: &[0] };
            let uses = [whole.tracked(Access::Write)].into_iter();
            // SAFETY: the fill stays inside the buffer, and the submission orders the use and keeps the
            // buffer alive.
            of_fill.submit(queue, "fill", uses, |it| unsafe { it.deferred.enqueue(fill) }).map(drop)
        })
    }

    /// Writes the zeros from the host, before the host uses the buffer.
    pub(super) fn clear_on_host(&self) -> Result<()> {
        self.clear_once(|whole| {
            whole.wait_for_host(Access::Write)?;
            let (zeros, len) = (vec![0; PIECE.min(whole.bytes.end)], whole.bytes.end);
            whole.home().into_iter().try_for_each(|home| {
                (0..len).step_by(PIECE).try_for_each(|offset| {
                    // SAFETY: the piece is inside the buffer, which nothing else is using.
                    unsafe { home.memory.write(offset, &zeros[..PIECE.min(len - offset)]) }
                })
            })
        })
    }
}

//! A buffer whose zeros are written only if something could see them.

use std::sync::atomic::Ordering;

use super::settlement::Outcome;
use super::{Intent, Region, Settlement};
use crate::hal::lock;
use crate::order::{Access, PostponedCallbacks};
use crate::{Queue, Result};

/// The bytes that the host clears at a time.
const PIECE: usize = 1 << 20;

impl Region {
    /// Makes a new buffer stand for zeros.
    pub(crate) fn leave_blank(&self) {
        let is_dirty = self.storage.home.as_ref().is_some_and(|it| !it.memory.starts_zeroed());
        self.storage.is_blank.store(is_dirty, Ordering::Relaxed);
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.storage.is_blank.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn is_whole(&self) -> bool {
        self.bytes == self.storage.all()
    }

    pub(crate) fn note_written(&self) {
        self.storage.is_blank.store(false, Ordering::Release);
    }

    /// No other use of any part gets past this, so `clear` has the whole buffer to itself. Only an empty
    /// part can exist beside one that replaces everything.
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

    /// Writes the zeros before the next command on `queue`, unless that replaces them all.
    pub(super) fn clear_on<'a>(
        &'a self,
        queue: &Queue,
        intent: Intent,
        settlement: &mut Settlement<'a>,
    ) -> Result<()> {
        if intent == Intent::Replace && self.is_whole() {
            if self.is_blank() {
                settlement.duties().replaced.push(self);
            }
            return Ok(());
        }
        self.clear_once(|whole| {
            let mut of_fill = Settlement::default();
            settlement
                .duties()
                .needed
                .push(of_fill.duties().own.insert(Outcome::default()).clone());
            let place = whole.place_among_copies(queue, Intent::Replace, &mut of_fill)?;
            queue.fill_at(whole, place.address(), of_fill, &[0]).map(drop)
        })
    }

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

//! Copies and fills of memory that the caller gives as plain pointers, whose uses nothing tracks.

use std::ptr;

use crate::backend::{Address, Command, Errc, Error, Handle, Result};
use crate::command::{Queue, fill};
use crate::memory::PendingTransfers;
use crate::order::Event;

impl Queue {
    /// Copies between any two kinds of memory, the host's ordinary one included.
    ///
    /// # Safety
    /// Both runs stay valid, and free of conflicting uses, until the command has finished.
    #[doc(hidden)]
    pub unsafe fn memcpy(&self, to: Handle, from: Handle, bytes: usize) -> Result<Event> {
        if bytes == 0 {
            return self.marker();
        } else if to.abs_diff(from) < bytes {
            let message = "cannot copy between runs that overlap. Copy through other memory.";
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        let (source, target) =
            (self.context().locate(from, bytes)?, self.context().locate(to, bytes)?);
        if source.is_none() && target.is_none() {
            return self.host_task((), move |()| {
                let (from, to) =
                    (ptr::with_exposed_provenance(from), ptr::with_exposed_provenance_mut(to));
                // SAFETY: the caller's promise, and the runs are apart.
                unsafe { ptr::copy_nonoverlapping::<u8>(from, to, bytes) };
                Ok(())
            });
        }
        let (from, to) =
            (source.unwrap_or(Address::on_host(from)), target.unwrap_or(Address::on_host(to)));
        // SAFETY: the caller's promise.
        self.submit("copy", &[], PendingTransfers::default(), |it| unsafe {
            it.deferred.enqueue(Command::Copy { from, to, bytes })
        })
    }

    /// Repeats `pattern` over memory that the device can reach.
    ///
    /// # Safety
    /// As for [`Queue::memcpy`].
    #[doc(hidden)]
    pub unsafe fn fill_pointer(&self, to: Handle, bytes: usize, pattern: &[u8]) -> Result<Event> {
        self.expect_pattern(pattern, bytes)?;
        let start = self.context().address_of(to, bytes)?;
        let commands = fill::commands(start, bytes, pattern, self.longest_pattern_at(start));
        // SAFETY: the caller's promise.
        self.submit("fill", &[], PendingTransfers::default(), |it| unsafe {
            it.enqueue_all(false, commands)
        })
    }
}

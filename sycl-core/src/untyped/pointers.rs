//! Copies and fills of memory that the caller gives as plain pointers, whose uses nothing tracks.

use std::ptr;

use bytemuck::Pod;

use crate::backend::{Address, Command, Errc, Error, Handle, Placement, Result};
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
        let is_foreign = source.is_none() || target.is_none();
        // A pointer that is not ours may be the application's shared virtual memory, which the driver
        // copies only if both sides are bare pointers.
        let (source, target) = match is_foreign && self.device().has_pointers_to(Placement::Device)
        {
            true => (Some(Address::on_host(from)), Some(Address::on_host(to))),
            false => (source, target),
        };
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
        if bytes == 0 {
            return self.marker();
        }
        let context = self.context();
        let start = match context.locate(to, bytes)? {
            Some(start) => start,
            None => context.expect_reachable(self.device(), to).map(|()| Address::on_host(to))?,
        };
        let commands = fill::commands(start, bytes, pattern, self.longest_pattern_at(start));
        // SAFETY: the caller's promise.
        let filled = self.submit("fill", &[], PendingTransfers::default(), |it| unsafe {
            it.enqueue_all(false, commands)
        });
        // The driver is asked about the pointer only now, since it may fill memory that it cannot describe.
        filled.map_err(|error| match context.identify(to) {
            Ok(None) if error.code() == Errc::Invalid && context.has_pointers() => {
                context.unknown(to)
            }
            _ => error,
        })
    }

    /// Copies `len` elements between any two kinds of memory, the application's own and the host's ordinary
    /// memory included. The two runs must not overlap.
    ///
    /// # Safety
    /// Both runs stay valid, and free of conflicting uses, until the command has finished. Nothing but the
    /// order of the queue protects them.
    pub unsafe fn copy_raw<T: Pod>(&self, from: *const T, to: *mut T, len: usize) -> Result<Event> {
        // SAFETY: the caller's promise, by which the size does not overflow.
        unsafe {
            self.memcpy(to.expose_provenance(), from.expose_provenance(), len * size_of::<T>())
        }
    }

    /// Sets `len` elements of device, pinned or shared memory to `value`. The memory may be the
    /// application's own.
    ///
    /// # Safety
    /// As for [`Queue::copy_raw`].
    pub unsafe fn fill_raw<T: Pod>(&self, to: *mut T, len: usize, value: T) -> Result<Event> {
        let (to, bytes) = (to.expose_provenance(), len * size_of::<T>());
        // SAFETY: the caller's promise, by which the size does not overflow.
        unsafe { self.fill_pointer(to, bytes, bytemuck::bytes_of(&value)) }
    }
}

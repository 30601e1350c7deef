//! Copies and fills of memory that the caller gives as plain pointers, whose uses nothing tracks.

use std::ptr;

use bytemuck::Pod;
use sycl_abi::layout::Layout;
use sycl_abi::overlap::Footprint;

use crate::backend::{Address, Command, Errc, Error, Handle, Placement, Result, Rows};
use crate::command::{Queue, fill};
use crate::memory::PendingTransfers;
use crate::order::Event;

impl Queue {
    /// Where the driver finds the source and the target of a copy, each of which is a pointer and its bytes. `None` if
    /// the host must copy.
    fn sides_of_a_copy(&self, runs: [(Handle, usize); 2]) -> Result<Option<[Address; 2]>> {
        let [source, target] = runs.map(|(pointer, bytes)| self.context().locate(pointer, bytes));
        let bare @ [from, to] = runs.map(|run| Address::on_host(run.0));
        Ok(match (source?, target?) {
            (Some(source), Some(target)) => Some([source, target]),
            // A pointer that is not ours may be the application's shared virtual memory, which the driver
            // copies only if both sides are bare pointers.
            _ if self.device().has_pointers_to(Placement::Device) => Some(bare),
            (None, None) => None,
            (source, target) => Some([source.unwrap_or(from), target.unwrap_or(to)]),
        })
    }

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
        let Some([from, to]) = self.sides_of_a_copy([(from, bytes), (to, bytes)])? else {
            return self.host_task((), move |()| {
                let (from, to) =
                    (ptr::with_exposed_provenance(from), ptr::with_exposed_provenance_mut(to));
                // SAFETY: the caller's promise, and the runs are apart.
                unsafe { ptr::copy_nonoverlapping::<u8>(from, to, bytes) };
                Ok(())
            });
        };
        // SAFETY: the caller's promise.
        self.submit("copy", &[], PendingTransfers::default(), |it| unsafe {
            it.deferred.enqueue(Command::Copy { from, to, bytes })
        })
    }

    /// As [`Queue::memcpy`], for `height` rows of `width` bytes. A pitch is the bytes from one row to the next.
    ///
    /// # Safety
    /// As for [`Queue::memcpy`], for each row.
    #[doc(hidden)]
    pub unsafe fn memcpy_2d(
        &self,
        (to, to_pitch): (Handle, usize),
        (from, from_pitch): (Handle, usize),
        width: usize,
        height: usize,
    ) -> Result<Event> {
        let refuse = |why: &str| {
            let message = format!(
                "cannot copy {height} rows of {width} bytes from a pitch of {from_pitch} to one of \
                 {to_pitch}: {why}"
            );
            Error::of(self.backend(), Errc::Invalid, message)
        };
        if width > to_pitch.min(from_pitch) {
            return Err(refuse(
                "a row is longer than its pitch. Check the order of the arguments.",
            ));
        } else if width == 0 || height == 0 {
            return self.marker();
        }
        let side = |start: Handle, pitch: usize| {
            let layout =
                Layout::new(&[height, width], &[pitch.try_into().unwrap_or(isize::MAX), 1]);
            let span = layout.span(1).ok().filter(|it| start.checked_add(it.len).is_some());
            let span = span.ok_or_else(|| refuse("no memory is so large. Check the sizes."))?;
            Ok::<_, Error>((Footprint { start, element_size: 1, layout }, (start, span.len)))
        };
        let ((read, source), (written, target)) = (side(from, from_pitch)?, side(to, to_pitch)?);
        if written.overlaps(&read) != Some(false) {
            return Err(refuse("the rows overlap. Copy through other memory."));
        }
        let Some([from, to]) = self.sides_of_a_copy([source, target])? else {
            return self.host_task((), move |()| {
                for row in 0..height {
                    let from = ptr::with_exposed_provenance(from + row * from_pitch);
                    let to = ptr::with_exposed_provenance_mut(to + row * to_pitch);
                    // SAFETY: the caller's promise, and the rows are apart.
                    unsafe { ptr::copy_nonoverlapping::<u8>(from, to, width) };
                }
                Ok(())
            });
        };
        let rows = Rows { from, to, from_pitch, to_pitch, bytes: width, count: height };
        // SAFETY: the caller's promise, and the rows are apart.
        self.submit("copy", &[], PendingTransfers::default(), |it| unsafe {
            it.copy_rows(rows, false)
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
            Ok(None) if matches!(error.code(), Errc::Invalid | Errc::Runtime) => {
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

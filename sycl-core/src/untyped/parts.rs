//! Commands on runs of a buffer's bytes, which the caller has not borrowed.

use std::borrow::Cow;
use std::sync::Arc;

use crate::api::Slice;
use crate::backend::{Errc, Error, Handle, Interop, QueueImpl, Result, fork};
use crate::command::{BufferAccess, NativeWork, Queue, TaskSegments, Use, caught};
use crate::memory::{PendingTransfers, Region, Staged};
use crate::order::{Access, Event};

/// Some of a buffer's bytes.
pub struct Part<'a>(pub(super) Cow<'a, Region>);

#[cold]
fn outside(buffer: &Slice<u8>, offset: usize, len: usize) -> Error {
    let message = format!(
        "cannot take {len} bytes at byte {offset} of a buffer that has {}. Stay inside it.",
        buffer.len()
    );
    Error::of(buffer.backend(), Errc::Invalid, message)
}

impl<'a> Part<'a> {
    #[inline]
    pub fn new(buffer: &'a Slice<u8>, offset: usize, len: usize) -> Result<Self> {
        let region = buffer.region();
        match offset.checked_add(len).filter(|&end| end <= buffer.len()) {
            Some(_) if len == buffer.len() => Ok(Self(Cow::Borrowed(region))),
            Some(end) => {
                let start = region.bytes.start;
                Ok(Self(Cow::Owned(region.at(start + offset..start + end, len))))
            }
            None => Err(outside(buffer, offset, len)),
        }
    }

    pub fn as_slice(&self) -> &Slice<u8> {
        Slice::of(&self.0)
    }

    /// # Safety
    /// No other call uses these bytes while the result lives.
    pub unsafe fn as_mut_slice(&mut self) -> &mut Slice<u8> {
        Slice::of_mut(self.0.to_mut())
    }

    /// Blocks until every command that uses these bytes has finished, or has failed.
    pub fn finish(&self) -> Result<()> {
        fork::expect_parent().and_then(|()| self.0.wait_for_host(Access::Write))
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.0.bytes, &other.0.bytes);
        self.0.buffer_id() == other.0.buffer_id()
            && ours.start.max(theirs.start) < ours.end.min(theirs.end)
    }
}

/// What a host task or a native command does with a part.
pub struct Used<'a> {
    pub part: Part<'a>,
    pub is_written: bool,
}

impl Used<'_> {
    fn access(&self) -> Access {
        if self.is_written { Access::Write } else { Access::Read }
    }
}

/// Calls `task` with the address on the host of each of the `segments`, and then writes back those
/// that are `written`.
///
/// # Safety
/// The caller is a task that is ordered as the segments' use.
unsafe fn with_addresses(
    segments: TaskSegments,
    written: Vec<bool>,
    task: impl FnOnce(Vec<Handle>) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let staged = segments.map(|(segments, len)| unsafe { Staged::<u8>::new(segments, len) });
    let mut staged = Vec::from_iter(staged.collect::<Result<Vec<_>>>()?.into_iter().zip(written));
    let addresses = Vec::from_iter(staged.iter_mut().map(|(it, is_written)| match is_written {
        true => it.elements_mut().as_mut_ptr().expose_provenance(),
        false => it.elements().as_ptr().expose_provenance(),
    }));
    let outcome = caught(|| task(addresses));
    outcome.and(staged.iter().filter(|it| it.1).try_for_each(|it| it.0.write_back()))
}

impl Queue {
    /// The parts as a command's accesses. It fails if two overlap and one of them is written.
    fn accesses<'a>(&self, uses: &'a [Used<'_>]) -> Result<Vec<BufferAccess<'a>>> {
        for (second, one) in uses.iter().enumerate() {
            let clashes =
                |it: &Used<'_>| (it.is_written || one.is_written) && it.part.overlaps(&one.part);
            if let Some(first) = uses[..second].iter().position(clashes) {
                let message = format!(
                    "accesses {first} and {second} overlap, and one of them writes. List those bytes once."
                );
                return Err(Error::of(self.backend(), Errc::Invalid, message));
            }
        }
        Ok(uses.iter().map(|it| BufferAccess { region: &it.part.0, access: it.access() }).collect())
    }

    /// As [`Queue::marker`], but ordered as a command with these uses. It moves no data.
    ///
    /// # Safety
    /// No call that conflicts on these parts runs beside this one.
    #[doc(hidden)]
    pub unsafe fn marker_on(&self, uses: &[Used<'_>]) -> Result<Event> {
        let uses = Vec::from_iter(uses.iter().map(|it| Use::Buffer(&it.part.0, it.access())));
        self.submit("marker", &uses, PendingTransfers::default(), |_| Ok(()))
    }

    /// As [`Queue::fill`], with a pattern that divides the slice.
    #[doc(hidden)]
    pub fn fill_bytes(&self, bytes: &mut Slice<u8>, pattern: &[u8]) -> Result<Event> {
        self.expect_pattern(pattern, bytes.len())?;
        self.fill_region(bytes.region(), pattern)
    }

    pub(super) fn expect_pattern(&self, pattern: &[u8], bytes: usize) -> Result<()> {
        if bytes.checked_rem(pattern.len()) == Some(0) {
            return Ok(());
        }
        let message = format!(
            "cannot fill {bytes} bytes with a pattern of {}. Give a pattern that divides them.",
            pattern.len()
        );
        Err(Error::of(self.backend(), Errc::Invalid, message))
    }

    /// As [`Queue::host_task`]. The task gets the address of each part.
    ///
    /// # Safety
    /// No call that conflicts on these parts runs beside this one. The task writes only the parts whose
    /// `is_written` is set.
    #[doc(hidden)]
    pub unsafe fn host_task_on(
        &self,
        uses: &[Used<'_>],
        task: impl FnOnce(&[Handle]) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        let written = Vec::from_iter(uses.iter().map(|it| it.is_written));
        self.host_task_over(self.accesses(uses)?, |segments| {
            // SAFETY: the task is ordered as these segments' use.
            move || unsafe { with_addresses(segments, written, |addresses| task(&addresses)) }
        })
    }

    /// As [`Queue::host_task_on`], for a task that calls the driver. It runs as the closure of a native
    /// command does, and gets the native handle of each part but those that are `on_host`.
    ///
    /// # Safety
    /// As for `host_task_on`. The task waits for the work that it gives the driver.
    #[doc(hidden)]
    pub unsafe fn interop_task_on(
        &self,
        uses: &[Used<'_>],
        on_host: Vec<bool>,
        task: impl Fn(&[Handle]) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        let (mut list, mut native) = (Vec::new(), Vec::new());
        for (access, &is_on_host) in self.accesses(uses)?.into_iter().zip(&on_host) {
            if is_on_host { &mut list } else { &mut native }.push(access);
        }
        let written = Vec::from_iter(list.iter().map(|it| it.access == Access::Write));
        let queue = Arc::clone(self.ordered().native());
        self.mixed_task_over(list, native, |segments, handles| {
            let run = move |addresses: Vec<Handle>| {
                let mut lists = [handles.into_iter(), addresses.into_iter()];
                let memory = on_host.iter().filter_map(|&it| lists[usize::from(it)].next());
                let (memory, mut outcome) = (Vec::from_iter(memory), Ok(()));
                queue.lend(&mut || outcome = caught(|| task(&memory))).and(outcome)
            };
            // SAFETY: the task is ordered as these segments' use.
            move || unsafe { with_addresses(segments, written, run) }
        })
    }

    /// As [`Queue::native_command`]. The closure gets the handle of each part.
    ///
    /// # Safety
    /// As for `Queue::native_command` and for [`Queue::host_task_on`].
    #[doc(hidden)]
    pub unsafe fn native_command_on<I: Interop>(
        &self,
        uses: &[Used<'_>],
        mut command: impl FnMut(I::Queue, &[Handle]) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        I::BACKEND.expect(self.backend(), "queue")?;
        self.native_command_over(self.accesses(uses)?, |handles| {
            NativeWork::new(move |native: &dyn QueueImpl| command(I::queue(native), &handles))
        })
    }
}

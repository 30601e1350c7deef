//! Commands on runs of a buffer's bytes, which the caller has not borrowed.

use std::borrow::Cow;
use std::ptr::NonNull;

use crate::api::Slice;
use crate::backend::{Errc, Error, Handle, Interop, QueueImpl, Result};
use crate::command::{BufferAccess, NativeWork, Queue, caught};
use crate::memory::{Region, Staged};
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
        let access = |it: &Used<'_>| if it.is_written { Access::Write } else { Access::Read };
        Ok(uses.iter().map(|it| BufferAccess { region: &it.part.0, access: access(it) }).collect())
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
        task: impl FnOnce(&[NonNull<u8>]) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        let written = Vec::from_iter(uses.iter().map(|it| it.is_written));
        self.host_task_over(self.accesses(uses)?, |segments| {
            move || {
                // SAFETY: the task is ordered as these segments' use.
                let staged =
                    segments.map(|(segments, len)| unsafe { Staged::<u8>::new(segments, len) });
                let mut staged =
                    Vec::from_iter(staged.collect::<Result<Vec<_>>>()?.into_iter().zip(written));
                let addresses =
                    Vec::from_iter(staged.iter_mut().map(|(it, is_written)| match is_written {
                        true => NonNull::from(it.elements_mut()).cast(),
                        false => NonNull::from(it.elements()).cast(),
                    }));
                let outcome = caught(|| task(&addresses));
                outcome.and(staged.iter().filter(|it| it.1).try_for_each(|it| it.0.write_back()))
            }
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

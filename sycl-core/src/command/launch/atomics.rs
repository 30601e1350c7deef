//! Atomics on memory where the device has none.
//!
//! Across the bus a GPU may lose an atomic update, or abort. So such a launch works on a copy in the
//! device's memory. The copies in and out are part of its command, and so of a graph that records it.

use std::cell::Cell;

use sycl_abi::{KernelInfo, ParamKind};

use crate::backend::{Address, Command, Placement, Result};
use crate::command::argument::{Erased, MemoryArgument, Source};
use crate::command::queue::{Queue, Use};
use crate::memory::{Region, Reuse};
use crate::order::{Access, Mode, Submission};

/// The atomic arguments that one launch uses through a copy on the device. Nearly always there are none.
pub(super) struct AtomicCopies<'a>(Vec<DeviceCopy<'a>>);

struct DeviceCopy<'a> {
    /// The argument's address, which points at the copy during the launch.
    argument: &'a Cell<Address>,
    original: Address,
    copy: Address,
    bytes: usize,
    /// The copy's memory. It is `None` while the application captures a graph, since the context then keeps it.
    buffer: Option<Region>,
}

impl<'a> AtomicCopies<'a> {
    /// Points each argument that needs a copy at one. The arguments' addresses are known already.
    #[inline]
    pub fn new(queue: &Queue, info: &KernelInfo, arguments: &'a [Erased<'_>]) -> Result<Self> {
        let mut copies = Vec::new();
        for (param, argument) in info.params().iter().zip(arguments) {
            if let (ParamKind::Atomics, Source::Memory(memory)) = (param.kind(), &argument.0)
                && lacks_atomics(queue, memory)
            {
                copies.push(DeviceCopy::new(queue, memory, memory.len * param.element_size())?);
            }
        }
        Ok(Self(copies))
    }

    /// Points the arguments at their own memory again, for a launch that is tried once more.
    pub fn restore_arguments(&self) {
        self.0.iter().for_each(|it| it.argument.set(it.original));
    }

    #[inline]
    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        let buffers = self.0.iter().filter_map(|it| it.buffer.as_ref());
        buffers.map(|buffer| Use::Buffer(buffer, Access::Write))
    }

    /// Enqueues the launch between the copies in and out. The submission has the launch's uses and
    /// [`AtomicCopies::uses`].
    #[inline(always)]
    pub fn around(
        &self,
        submission: &mut Submission<'_>,
        launch: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.0.is_empty() {
            return launch(submission);
        }
        let enqueued = self
            .enqueue(submission, |it| (it.original, it.copy))
            .and_then(|()| launch(submission))
            .and_then(|()| self.enqueue(submission, |it| (it.copy, it.original)));
        // After an error nothing may be in flight, since nothing would keep its buffers.
        enqueued.inspect_err(|_| drop(submission.deferred.finish()))
    }

    #[cold]
    fn enqueue(
        &self,
        submission: &Submission<'_>,
        from_and_to: fn(&DeviceCopy<'_>) -> (Address, Address),
    ) -> Result<()> {
        self.0.iter().try_for_each(|it| {
            let (from, to) = from_and_to(it);
            // SAFETY: both sides have that many bytes, and the submission orders and retains them.
            unsafe { submission.deferred.enqueue(Command::Copy { from, to, bytes: it.bytes }) }
        })
    }
}

fn lacks_atomics(queue: &Queue, memory: &MemoryArgument<'_>) -> bool {
    let device = queue.device().native();
    // The device is asked first, since finding a pointer's placement takes a lock.
    !(device.has_atomics_in(Placement::Host) && device.has_atomics_in(Placement::Shared))
        && memory.len > 0
        && !device.has_atomics_in(memory.placement_in(queue.context()))
}

impl<'a> DeviceCopy<'a> {
    #[cold]
    fn new(queue: &Queue, memory: &'a MemoryArgument<'_>, bytes: usize) -> Result<Self> {
        let (copy, buffer) = if matches!(queue.ordered().mode()?, Mode::Captured) {
            (Address { memory: queue.scratch_for_the_capture(bytes)?, offset: 0 }, None)
        } else {
            // The new buffer's zeros are never written, since the copy in replaces them all.
            let buffer = Region::blank(
                queue.creator()?.ordered(),
                bytes,
                1,
                Placement::Device,
                Reuse::InOrder,
            )?;
            buffer.note_written();
            (buffer.home_address(), Some(buffer))
        };
        let argument = &memory.address;
        Ok(Self { argument, original: argument.replace(copy), copy, bytes, buffer })
    }
}

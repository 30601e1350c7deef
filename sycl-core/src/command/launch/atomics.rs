//! Atomics on memory where the device has none.
//!
//! Across the bus a GPU may lose an atomic update, or abort. So such a launch works on a copy in the
//! device's memory. The copies in and out are part of its command, and so of a graph that records it.
//!
//! Two such launches on the same atomics would overwrite each other's updates. A buffer orders them,
//! and [`BorrowedAtomics`] does so for pointers.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use sycl_abi::{KernelInfo, ParamKind};

use crate::backend::{Address, Command, Handle, Placement, Result, lock};
use crate::command::argument::{Erased, MemoryArgument};
use crate::command::queue::{Queue, Use};
use crate::memory::{Region, Reuse};
use crate::order::{Access, Mode, Submission, TrackedUse, Usage, UsageTracker};
use crate::release::PostponedCallbacks;

/// The atomic arguments that one launch uses through a copy on the device. Nearly always there are none.
pub(super) struct AtomicCopies<'a>(Option<Box<Copies<'a>>>);

struct Copies<'a> {
    copies: Vec<DeviceCopy>,
    /// Each argument's address, which points into a copy during the launch, and its own value.
    arguments: Vec<(&'a Cell<Address>, Address)>,
    borrowed: &'a BorrowedAtomics,
    /// Held until the launch is submitted, if it has borrowed atomics.
    turn: Cell<Option<(MutexGuard<'a, ()>, PostponedCallbacks)>>,
}

/// One copy serves all arguments that overlap, as pointers from C may.
struct DeviceCopy {
    original: Address,
    copy: Address,
    bytes: usize,
    /// The copy's memory. It is `None` while the application captures a graph, since the context then keeps it.
    buffer: Option<Region>,
    /// What the original is in [`BorrowedAtomics::usage`], unless a buffer tracks it.
    borrowed: Option<Range<usize>>,
}

/// The launches of one context that copy atomics from borrowed memory.
struct BorrowedAtomics {
    /// It has a byte for each address. Where handles are not addresses, one byte stands for all of a
    /// handle's memory.
    usage: UsageTracker,
    /// Stands in for a buffer's borrow, so that no two threads submit such launches at once.
    turn: Mutex<()>,
}

impl Default for BorrowedAtomics {
    fn default() -> Self {
        let usage = UsageTracker::new(Usage::new(usize::MAX, Vec::new(), false));
        Self { usage, turn: Mutex::new(()) }
    }
}

impl<'a> AtomicCopies<'a> {
    /// Points each argument that needs a copy at one. The arguments' addresses are known already.
    #[inline]
    pub fn new(queue: &'a Queue, info: &KernelInfo, arguments: &'a [Erased<'_>]) -> Result<Self> {
        let mut needy = Vec::new();
        for (param, argument) in info.params().iter().zip(arguments) {
            if let (ParamKind::Atomics, Erased::Memory(memory)) = (param.kind(), argument)
                && lacks_atomics(queue, memory)?
            {
                needy.push((memory, memory.len * param.element_size()));
            }
        }
        Ok(Self(if needy.is_empty() { None } else { Some(Copies::new(queue, needy)?) }))
    }

    /// Points the arguments at their own memory again, for a launch that is tried once more.
    pub fn restore_arguments(&self) {
        if let Some(it) = &self.0 {
            it.arguments.iter().for_each(|(argument, original)| argument.set(*original));
            it.turn.take();
        }
    }

    #[inline]
    pub fn add_uses<'b>(&'b self, uses: &mut impl Extend<Use<'b>>) {
        if let Some(all) = &self.0 {
            uses.extend(all.copies.iter().flat_map(|it| it.uses(&all.borrowed.usage)));
        }
    }

    /// Enqueues the launch between the copies in and out. The submission has the launch's uses and
    /// those of [`AtomicCopies::add_uses`].
    #[inline(always)]
    pub fn around(
        &self,
        submission: &mut Submission<'_>,
        launch: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(copies) = &self.0 else { return launch(submission) };
        let enqueued = copies
            .enqueue(submission, |it| (it.original, it.copy))
            .and_then(|()| launch(submission))
            .and_then(|()| copies.enqueue(submission, |it| (it.copy, it.original)));
        // After an error nothing may be in flight, since nothing would keep its buffers.
        enqueued.inspect_err(|_| drop(submission.deferred.finish()))
    }
}

impl<'a> Copies<'a> {
    /// Takes the arguments that need a copy, each with its length in bytes.
    #[cold]
    fn new(queue: &'a Queue, mut needy: Vec<(&'a MemoryArgument<'_>, usize)>) -> Result<Box<Self>> {
        let has_pointers = queue.context().has_pointers();
        // Only places with the same handle can overlap.
        let place = |memory: &MemoryArgument<'_>| -> (Handle, usize) {
            let address = memory.address.get();
            if has_pointers { (0, address.pointer()) } else { (address.memory, address.offset) }
        };
        needy.sort_by_key(|it| place(it.0));
        let (mut copies, mut arguments, mut rest) = (Vec::new(), Vec::new(), &needy[..]);
        while let Some(&(first, _)) = rest.first() {
            let (handle, start) = place(first);
            let (mut end, mut count) = (start + 1, 0);
            while let Some(&(next, bytes)) =
                rest.get(count).filter(|it| place(it.0) < (handle, end))
            {
                (end, count) = (end.max(place(next).1 + bytes), count + 1);
            }
            let key = if has_pointers { start..end } else { handle..handle + 1 };
            let borrowed = first.is_borrowed().then_some(key);
            let shared = DeviceCopy::new(queue, first.address.get(), end - start, borrowed)?;
            for (memory, _) in &rest[..count] {
                let inside = Address { offset: place(memory).1 - start, ..shared.copy };
                arguments.push((&memory.address, memory.address.replace(inside)));
            }
            copies.push(shared);
            rest = &rest[count..];
        }
        let borrowed: &BorrowedAtomics = queue.context().extensions().get();
        let turn = copies.iter().any(|it| it.borrowed.is_some()).then(|| {
            let postponed = PostponedCallbacks::begin();
            (lock(&borrowed.turn), postponed)
        });
        Ok(Box::new(Self { copies, arguments, borrowed, turn: turn.into() }))
    }

    #[cold]
    fn enqueue(
        &self,
        submission: &Submission<'_>,
        from_and_to: fn(&DeviceCopy) -> (Address, Address),
    ) -> Result<()> {
        self.copies.iter().try_for_each(|it| {
            let (from, to) = from_and_to(it);
            // SAFETY: both sides have that many bytes, and the submission orders and retains them.
            unsafe { submission.deferred.enqueue(Command::Copy { from, to, bytes: it.bytes }) }
        })
    }
}

fn lacks_atomics(queue: &Queue, memory: &MemoryArgument<'_>) -> Result<bool> {
    let device = queue.device().native();
    // The device is asked first, since finding a pointer's placement takes a lock or a driver's call.
    Ok(!(device.has_atomics_in(Placement::Host) && device.has_atomics_in(Placement::Shared))
        && memory.len > 0
        && !device.has_atomics_in(memory.placement_in(queue.context())?))
}

impl DeviceCopy {
    fn new(
        queue: &Queue,
        original: Address,
        bytes: usize,
        borrowed: Option<Range<usize>>,
    ) -> Result<Self> {
        let (copy, buffer) = if matches!(queue.ordered().mode()?, Mode::Captured) {
            (Address { memory: queue.scratch_for_the_capture(bytes)?, offset: 0 }, None)
        } else {
            // The new buffer's zeros are never written, since the copy in replaces them all.
            let creator = queue.creator()?.ordered();
            let buffer = Region::blank(creator, bytes, 1, Placement::Device, Reuse::InOrder)?;
            queue.note_scratch(&buffer)?;
            buffer.note_written();
            (buffer.home_address(), Some(buffer))
        };
        Ok(Self { original, copy, bytes, buffer, borrowed })
    }

    fn uses<'a>(&'a self, tracker: &'a UsageTracker) -> impl Iterator<Item = Use<'a>> {
        let access = Access::Write;
        let original = self.borrowed.as_ref().map(|bytes| TrackedUse { tracker, bytes, access });
        let copy = self.buffer.as_ref().map(|buffer| Use::Buffer(buffer, access));
        copy.into_iter().chain(original.map(Use::Other))
    }
}

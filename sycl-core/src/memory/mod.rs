//! Memory: buffers without their element types, and the allocations behind them.
//!
//! A buffer is a [`Storage`], and a [`Region`] is some of its bytes. Its *home* is the allocation
//! in its own context, from the `pool`. A command in another context uses a copy there (`copies`).
//!
//! - The home never moves, so native handles and graphs can keep its address.
//! - One tracker has the uses of the home and of all copies, and no allocation is freed or reused
//!   before its uses have finished.
//! - Safe code never sees uninitialised memory. A new buffer is `blank`: it gets its zeros before
//!   the first use that could see them.
//! - Whoever uses a region holds a borrow that suits the access, so nothing conflicting is
//!   submitted meanwhile.

mod blank;
mod capture;
mod copies;
mod host;
mod pending;
mod pointers;
mod pool;
mod segment;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use capture::lend_to_the_capture;
use copies::Copies;
pub use host::Staged;
pub(crate) use pending::PendingTransfers;
use pending::{TemporaryCopy, TransferError, first_error};
pub(crate) use pool::{
    Allocation, Reuse, allocate, bytes_for, has_made_room, retry_if_out_of_memory,
};
use segment::Segment;
pub use segment::Segments;
pub(crate) use segment::zeroed_vec;

use crate::backend::{
    Address, Errc, Error, Handle, MemoryOwner, Ownership, Placement, Result, fork,
};
use crate::context::Context;
use crate::order::{
    Access, Mode, OrderedQueue, SyncPoint, Timeline, TrackedUse, Usage, UsageTracker,
};

/// What all regions of one buffer share.
pub(crate) struct Storage {
    /// The buffer's own memory, which never moves. `None` if there was nothing to allocate.
    home: Option<Allocation>,
    bytes: usize,
    /// The uses of the buffer's own memory and of all its copies together.
    usage: UsageTracker,
    /// Whether the buffer must read as zeros, but the zeros are not in its memory yet.
    is_blank: AtomicBool,
    /// Held while a blank buffer's zeros are being written.
    clearing: Mutex<()>,
    /// Whether nothing can write the buffer any more, as for an `ObjectBuffer`.
    is_frozen: AtomicBool,
    /// Whether `copies` is `Some`, so that a launch can tell with no lock.
    has_copies: AtomicBool,
    copies: Mutex<Option<Copies>>,
    context: Context,
}

/// Some consecutive elements of a buffer. It keeps the buffer alive.
///
/// Whoever submits a command or reads on the host has a borrow of the elements that suits the
/// access, so nothing conflicting is submitted meanwhile.
#[derive(Clone)]
pub struct Region {
    storage: Arc<Storage>,
    pub(crate) bytes: Range<usize>,
    pub(crate) len: usize,
}

/// What a command does with the elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Update,
    /// The command writes all elements and reads none, so no data has to move.
    Replace,
}

impl Intent {
    #[inline]
    pub fn access(self) -> Access {
        if self == Self::Read { Access::Read } else { Access::Write }
    }

    pub fn of(access: Access) -> Self {
        if access == Access::Read { Self::Read } else { Self::Update }
    }
}

impl Storage {
    #[inline]
    fn all(&self) -> Range<usize> {
        0..self.bytes
    }
}

impl Region {
    /// All of a new buffer. The `earlier` commands may still be using its memory.
    pub(crate) fn new(
        context: &Context,
        len: usize,
        bytes: usize,
        home: Option<Allocation>,
        earlier: Vec<SyncPoint>,
    ) -> Self {
        let is_indivisible = context.native().moves_whole_allocations();
        let usage = UsageTracker::new(Usage::new(bytes, earlier, is_indivisible));
        let (is_blank, clearing, is_frozen, has_copies, copies) = Default::default();
        let context = context.clone();
        let storage = Storage {
            home,
            bytes,
            usage,
            is_blank,
            clearing,
            is_frozen,
            has_copies,
            copies,
            context,
        };
        Self { storage: Arc::new(storage), bytes: 0..bytes, len }
    }

    /// These bytes of the same buffer.
    pub(crate) fn at(&self, bytes: Range<usize>, len: usize) -> Self {
        Self { storage: self.storage.clone(), bytes, len }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.storage.context
    }

    /// The placement that the buffer was made with. An imported one counts as the device's.
    pub(crate) fn placement(&self) -> Placement {
        self.known_placement().unwrap_or_default()
    }

    /// As `placement`, but `None` for an imported buffer.
    pub(crate) fn known_placement(&self) -> Option<Placement> {
        self.storage.home.as_ref().map_or(Some(Placement::Device), |home| home.placement)
    }

    /// Where the region starts in the buffer's own memory.
    #[inline]
    pub(crate) fn home_address(&self) -> Address {
        let memory = self.storage.home.as_ref().map_or(0, |home| home.handle);
        Address { memory, offset: self.bytes.start }
    }

    /// A number that is a multiple of an alignment only if the region's start has that alignment in
    /// every context.
    #[inline]
    pub(crate) fn alignment_bits(&self) -> usize {
        let address = self.home_address();
        address.offset | if self.context().has_pointers() { address.pointer() } else { 0 }
    }

    #[inline]
    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.storage.usage.lock()
    }

    /// A command's use of these bytes.
    #[inline]
    pub(crate) fn tracked(&self, access: Access) -> TrackedUse<'_> {
        TrackedUse { tracker: &self.storage.usage, bytes: &self.bytes, access }
    }

    /// As [`UsageTracker::lend_on`].
    pub(crate) fn lend_on(&self, timeline: &Arc<Timeline>) {
        self.storage.usage.lend_on(&self.bytes, timeline);
    }

    /// A number that is equal for the regions of one buffer, and unique while that lives.
    pub(crate) fn buffer_id(&self) -> usize {
        Arc::as_ptr(&self.storage).addr()
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.buffer_id() == other.buffer_id()
            && self.bytes.start <= other.bytes.start
            && other.bytes.end <= self.bytes.end
    }

    /// How many regions of the buffer there are, this one included.
    pub(crate) fn holders(&self) -> usize {
        Arc::strong_count(&self.storage)
    }

    pub(crate) fn freeze(&self) {
        self.storage.is_frozen.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.storage.is_frozen.load(Ordering::Relaxed)
    }

    fn home(&self) -> Option<Segment> {
        let home = self.storage.home.as_ref().filter(|_| !self.bytes.is_empty())?;
        Some(home.segment(self.bytes.clone(), self.context()))
    }

    /// Whether a command on `queue` can use the buffer's own memory with no fill or transfer first.
    /// An empty region never can, since a use of no bytes would not keep the memory alive.
    #[inline]
    pub(crate) fn is_ready_for(&self, queue: &OrderedQueue) -> bool {
        let Storage { is_blank, has_copies, context, .. } = &*self.storage;
        !self.bytes.is_empty()
            && !is_blank.load(Ordering::Acquire)
            && !has_copies.load(Ordering::Relaxed)
            && queue.context() == context
    }

    /// The memory that the next command on `queue` must use. Orders the queue after any transfer
    /// into it.
    #[inline]
    pub(crate) fn address_on<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Address> {
        if self.is_ready_for(queue) {
            return Ok(self.home_address());
        }
        Ok(self.segment_on(queue, intent, pending)?.map(|it| it.address()).unwrap_or_default())
    }

    /// As `address_on`, for foreign code, which takes a single handle and no offset.
    pub(crate) fn handle_on<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Handle> {
        let segment = match self.is_ready_for(queue) {
            true => self.home(),
            false => self.segment_on(queue, intent, pending)?,
        };
        segment.map_or(Ok(0), |segment| self.handle_of(&segment))
    }

    fn handle_of(&self, segment: &Segment) -> Result<Handle> {
        let Segment { memory, bytes, .. } = segment;
        if self.is_whole() { Ok(memory.handle()) } else { memory.part(bytes.clone()) }
    }

    /// The slow path of `address_on`, which may submit a fill or transfers. `None` for an empty
    /// region.
    #[cold]
    fn segment_on<'a>(
        &'a self,
        queue: &OrderedQueue,
        intent: Intent,
        pending: &mut PendingTransfers<'a>,
    ) -> Result<Option<Segment>> {
        fork::expect_parent()?;
        let Some(home) = self.home() else { return Ok(None) };
        if self.is_for_a_graph(queue)? {
            return Ok(Some(home));
        }
        self.clear_on(queue, intent, pending)?;
        self.segment_among_copies(queue, intent, pending).map(Some)
    }

    /// Gives foreign work on `queue` the buffer's own memory.
    pub(crate) fn lend(&self, queue: &OrderedQueue) -> Result<Handle> {
        self.context().backend().expect(queue.backend(), "queue")?;
        queue.context().expect(self.context(), "the buffer to export")?;
        let handle = match self.home() {
            Some(home) => self.handle_of(&home)?,
            None if self.bytes.start == 0 => self.home_address().memory,
            None => 0,
        };
        if queue.mode()? == Mode::Captured {
            self.is_for_a_graph(queue)?;
            lend_to_the_capture(queue, [self.tracked(Access::Write)])?;
        } else {
            queue.expect_running("export a buffer on it")?;
            self.bring_home(queue)?;
            queue.follow(queue.conflicts([self.tracked(Access::Write)])?)?;
            queue.deferred.flush()?;
            self.lend_on(&queue.timeline);
        }
        Ok(handle)
    }

    pub(crate) fn owner(&self) -> MemoryOwner {
        self.storage.home.as_ref().map_or(MemoryOwner::Runtime, |home| home.memory.owner())
    }

    /// Hands over the duty to free the memory, or its guard. The caller has just exported the
    /// buffer with [`Region::lend`].
    pub(crate) fn give_up(&mut self) -> Result<Ownership> {
        let backend = self.context().backend();
        let refuse = |message| Err(Error::of(backend, Errc::Invalid, message));
        let Some(storage) = Arc::get_mut(&mut self.storage) else {
            return refuse("a graph or a slice still has the buffer. Drop that, and try again.");
        };
        storage.release_copies();
        match storage.home.as_mut().map(|home| Arc::get_mut(&mut home.memory)) {
            Some(Some(memory)) => memory.give_up(),
            Some(None) => refuse("a host task still has the buffer. Wait for it, and try again."),
            None => Ok(Ownership::Transfer),
        }
    }
}

impl Storage {
    /// Lets go of the buffer's own memory or of a copy, which is freed or reused after its last
    /// use.
    fn release(&self, mut allocation: Allocation, context: &Context) {
        let usage = self.usage.lock();
        // Some drivers put off a free until the memory's commands have finished. A driver knows nothing
        // of the commands that we still hold back, so there must be none.
        if allocation.memory.may_drop_in_use() && !usage.has_a_deferred_use() {
            let is_owned = allocation.memory.owner() == MemoryOwner::Runtime;
            let uses = if is_owned { usage.unfinished() } else { Vec::new() };
            drop(usage);
            return context.throttle().add(&uses, allocation.bytes);
        }
        if usage.is_lent(&self.all()) {
            allocation.keep_out_of_the_pool();
        }
        let uses = usage.unfinished();
        drop(usage);
        allocation.retire(context, uses);
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.release_copies();
        if let Some(home) = self.home.take() {
            self.release(home, &self.context);
        }
    }
}

leak_in_a_forked_child!(Region.storage);

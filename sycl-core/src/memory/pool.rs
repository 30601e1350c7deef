//! Allocation, and the memory that dropped buffers leave for new ones.
//!
//! A driver takes long to allocate, and may wait for the device in order to free. So a context keeps the
//! memory of dropped buffers, each block with the commands that still use it. A queue runs in order, so
//! the queue that has those commands can use the block again at once.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::Segment;
use crate::backend::{Errc, Error, Handle, MemoryImpl, MemoryOwner, Placement, Result, lock};
use crate::context::Context;
use crate::device::Device;
use crate::order::{OrderedQueue, SyncPoint, Timeline};

/// A pool keeps at most a device's memory divided by this.
const SHARE: u64 = 16;

/// Sizes are rounded up to one of this many steps between two powers of two.
const SIZES_PER_DOUBLING: usize = 8;
/// The smallest step between two sizes, in bytes.
const SMALLEST: usize = 256;

/// What allocations must have in common to stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SizeClass {
    bytes: usize,
    device: Handle,
    placement: u8,
    /// The most bytes that the pool may hold once it has taken such an allocation.
    limit: usize,
}

pub(crate) struct Allocation {
    pub memory: Arc<dyn MemoryImpl>,
    pub handle: Handle,
    /// `None` if the memory was imported, so that only the driver knows.
    pub placement: Option<Placement>,
    pub(super) bytes: usize,
    /// The allocation's class in the pool. `None` if the pool must not take it.
    class: Option<SizeClass>,
}

/// Which of the pool's blocks an allocation may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    /// Only those that no command uses any more.
    Idle,
    /// Also those that only the allocating queue still uses.
    InOrder,
}

/// An allocation, with the commands that may still use it for the buffer that had it before.
pub(crate) struct Block {
    pub allocation: Allocation,
    pub uses: Vec<SyncPoint>,
}

#[derive(Default)]
pub(crate) struct Pool(Mutex<FreeLists>);

#[derive(Default)]
struct FreeLists {
    /// The free blocks of each class, oldest first. No list is empty.
    blocks: BTreeMap<SizeClass, VecDeque<Block>>,
    bytes: usize,
}

impl FreeLists {
    fn take(
        &mut self,
        class: SizeClass,
        pick: impl FnOnce(&mut VecDeque<Block>) -> Option<Block>,
    ) -> Option<Block> {
        let list = self.blocks.get_mut(&class)?;
        let block = pick(list)?;
        if list.is_empty() {
            self.blocks.remove(&class);
        }
        self.bytes -= class.bytes;
        Some(block)
    }
}

impl Pool {
    pub fn bytes(&self) -> usize {
        lock(&self.0).bytes
    }

    /// A block that no queue but `user` still uses. Only the newest and the oldest of the class are
    /// looked at, so a large pool is no slower.
    fn take(&self, class: SizeClass, user: Option<&Arc<Timeline>>) -> Option<Block> {
        let is_behind = |point: &SyncPoint| {
            user.is_some_and(|user| Arc::ptr_eq(user, &point.timeline))
                || point.timeline.has_completed(point.serial)
        };
        let is_over = |point: &SyncPoint| {
            is_behind(point) || point.timeline.poll(point.serial).unwrap_or(false)
        };
        lock(&self.0).take(class, |list| {
            let newest = list.pop_back_if(|block| block.uses.iter().all(is_behind));
            newest.or_else(|| list.pop_front_if(|block| block.uses.iter().all(is_over)))
        })
    }

    /// Adds a block. If that would pass the limit, it first takes out blocks of the largest
    /// classes, and returns them.
    fn put(&self, class: SizeClass, block: Block) -> Vec<Block> {
        let (mut lists, mut evicted) = (lock(&self.0), Vec::new());
        while lists.bytes + class.bytes > class.limit
            && let Some(&largest) = lists.blocks.keys().next_back()
        {
            evicted.extend(lists.take(largest, VecDeque::pop_front));
        }
        lists.bytes += class.bytes;
        lists.blocks.entry(class).or_default().push_back(block);
        evicted
    }

    /// Frees all blocks, each after its last use. Returns whether there were any.
    pub fn trim(&self, context: &Context) -> bool {
        let FreeLists { blocks, bytes } = mem::take(&mut *lock(&self.0));
        blocks.into_values().flatten().for_each(|it| it.allocation.free(context, it.uses));
        bytes > 0
    }
}

impl Allocation {
    /// An allocation that the pool will not take.
    pub fn new(memory: Box<dyn MemoryImpl>, bytes: usize, placement: Option<Placement>) -> Self {
        Self { handle: memory.handle(), memory: memory.into(), placement, bytes, class: None }
    }

    pub(super) fn keep_out_of_the_pool(&mut self) {
        self.class = None;
    }

    pub(super) fn segment(&self, bytes: Range<usize>, context: &Context) -> Segment {
        Segment { memory: self.memory.clone(), bytes, context: context.clone() }
    }

    /// Gives the allocation to the pool, or back to the driver once these `uses` have finished.
    pub(super) fn retire(self, context: &Context, uses: Vec<SyncPoint>) {
        // The pool takes no block that another context still uses, since a context waits only for
        // its own queues before it drops its pool.
        let is_only_here = Arc::strong_count(&self.memory) == 1
            && uses.iter().all(|point| point.timeline.is_in(context));
        match self.class.filter(|_| is_only_here) {
            Some(class) => {
                let evicted = context.pool().put(class, Block { allocation: self, uses });
                evicted.into_iter().for_each(|it| it.allocation.free(context, it.uses));
            }
            None => self.free(context, uses),
        }
    }

    fn free(self, context: &Context, mut uses: Vec<SyncPoint>) {
        // A queue of this context may keep the memory itself, and free it in order. A queue of another
        // context is not asked, since that queue's use also stands for earlier uses in this context.
        uses.retain(|SyncPoint { timeline, .. }| {
            let held = timeline.is_in(context).then(|| timeline.try_hold(&self.memory)).flatten();
            let drop = held.map(|serial| SyncPoint { timeline: timeline.clone(), serial });
            context.throttle().add(drop.as_slice(), self.bytes);
            drop.is_none()
        });
        context.throttle().add(&uses, self.bytes);
        match self.memory.owner() == MemoryOwner::Guard {
            true => context.releases().after(uses, Box::new(self.memory)),
            false => context.releases().inert_after(uses, Box::new(self.memory)),
        }
    }
}

/// The bytes in `len` elements, if a buffer on the device can have so many.
pub(crate) fn bytes_for(device: &Device, len: usize, element_size: usize) -> Result<usize> {
    let limit = device.max_mem_alloc_size();
    len.checked_mul(element_size).filter(|&bytes| bytes as u64 <= limit).ok_or_else(|| {
        let message = format!(
            "cannot allocate {len} elements of {element_size} bytes: a buffer on `{}` holds at \
             most {limit} bytes. Split the data, or use a device with more memory.",
            device.name()
        );
        Error::of(device.backend(), Errc::MemoryAllocation, message)
    })
}

/// Uninitialised memory of `bytes`, at least one, from the pool if that has a block that `reuse`
/// allows.
pub(crate) fn allocate(
    queue: &OrderedQueue,
    bytes: usize,
    placement: Placement,
    reuse: Reuse,
) -> Result<Block> {
    let (context, device) = (queue.context(), queue.device());
    let bytes = bytes_for(device, bytes, 1)?;
    let limit = (device.global_mem_size() / SHARE).min(device.max_mem_alloc_size()) as usize;
    let step = ((1 << bytes.ilog2()) / SIZES_PER_DOUBLING).max(SMALLEST);
    let class = SizeClass {
        bytes: bytes.next_multiple_of(step),
        device: device.handle(),
        placement: placement as u8,
        limit,
    };
    let class = Some(class).filter(|class| class.bytes <= limit && context.native().wants_a_pool());
    context.releases().sweep();
    // A queue that is deferring gets only idle blocks, or the new buffer would come to wait for a
    // host task that has nothing to do with it.
    let user = Some(&queue.timeline).filter(|it| reuse == Reuse::InOrder && !it.is_deferring());
    if let Some(block) = class.and_then(|class| context.pool().take(class, user)) {
        return Ok(block);
    }
    context.wait_for_room()?;
    let bytes = class.map_or(bytes, |class| class.bytes);
    let memory = retry_if_out_of_memory(device, || {
        context.native().allocate(device.hal(), bytes, placement)
    })?;
    let allocation = Allocation { class, ..Allocation::new(memory, bytes, Some(placement)) };
    Ok(Block { allocation, uses: Vec::new() })
}

/// Makes an `attempt` that takes memory of the device. If memory runs out, it frees dropped objects
/// and tries once more.
pub(crate) fn retry_if_out_of_memory<T>(
    device: &Device,
    mut attempt: impl FnMut() -> Result<T>,
) -> Result<T> {
    attempt().or_else(|error| if has_made_room(device, &error) { attempt() } else { Err(error) })
}

/// Frees the device's dropped objects if the `error` is a lack of memory. Returns whether there were any.
pub(crate) fn has_made_room(device: &Device, error: &Error) -> bool {
    let has_freed = error.code() == Errc::MemoryAllocation && Context::make_room_on(device);
    if has_freed {
        log::debug!(target: "sycl", "freed unused memory to try again after this: {error}");
    }
    has_freed
}

impl Context {
    pub(crate) fn pool(&self) -> &Pool {
        self.extensions().get()
    }

    /// Frees the memory of dropped objects, after a wait for each timeline that `is_awaited` accepts.
    /// Returns whether there was any.
    pub(crate) fn make_room(&self, is_awaited: impl Fn(&Timeline) -> bool) -> bool {
        self.pool().trim(self)
            | self.throttle().wait_for_all(is_awaited)
            | self.releases().make_room()
    }

    /// As `make_room`, in each context of the device, of its parents and of its sub-devices.
    fn make_room_on(device: &Device) -> bool {
        let all = Self::all();
        let shares = |other: &Device| device.is_part_of(other) || other.is_part_of(device);
        let sharing = all.iter().filter(|context| context.devices().iter().any(shares));
        sharing.filter(|context| context.make_room(|_| true)).count() > 0
    }
}

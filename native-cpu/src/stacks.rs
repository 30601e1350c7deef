//! Stacks for fibers, and for kernels that need more than a pool's thread has. Each takes two of the
//! process's memory mappings, of which Linux allows 65,530. Only the pages that are touched take memory.

use std::io;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

use corosensei::stack::DefaultStack;
use sycl_core::hal::{Fault, LaunchPlan, lock};

use crate::{fault, machine};

const MAX_STACKS: usize = 16_384;

/// The stack size of a worker thread, which is as much as a main thread usually has.
pub const THREAD_STACK_SIZE: usize = 8 << 20;

/// The largest stack that counts as ordinary. A kernel that needs no more runs on the worker's own
/// stack. A larger stack is unmapped after its launch, since it may hold much memory.
const ORDINARY_SIZE: usize = THREAD_STACK_SIZE / 2;

/// The bytes of stack that every work-item gets on top of the room for its large values. They are for small
/// values, the runtime's own frames, printing and a panic.
const RESERVE: usize = 768 << 10;

/// A work-item's stack is this many times the size of the large values that the kernel's source copies. In
/// an unoptimised build, the standard library copies an array or an iterator through several functions for
/// each call.
const COPY_FACTOR: usize = 16;

/// The machine's total memory in bytes.
static MEMORY: LazyLock<usize> = LazyLock::new(|| {
    machine::total_memory().and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
});

/// The most work-items, as a power of two, whose stacks would together touch at most half of the machine's
/// memory.
pub fn max_fibers(plan: &LaunchPlan, copied_bytes: usize) -> usize {
    // An optimised build removes nearly all copies, so it touches far less of the stack.
    let copies = copied_bytes / if cfg!(debug_assertions) { 1 } else { COPY_FACTOR };
    let touched = copies.max(plan.array_bytes).max(1);
    1 << (*MEMORY / 2 / touched).max(1).ilog2()
}

/// The size of a stack that is ample for one work-item, however the kernel was compiled.
pub fn size_for(plan: &LaunchPlan, copied_bytes: usize) -> usize {
    let with_copies = |copies: usize| {
        let frames = copied_bytes.saturating_mul(copies);
        frames.saturating_add(plan.frame_bytes + RESERVE).min(isize::MAX as usize)
    };
    match with_copies(COPY_FACTOR).next_power_of_two() {
        size @ ..=ORDINARY_SIZE => size,
        // The system refuses a mapping that is larger than its memory, even if it is never touched.
        size => size.min(*MEMORY / 2).max(with_copies(2)).next_multiple_of(1 << 20),
    }
}

/// On one of the pool's threads, runs `work` on a stack of at least `size` bytes.
pub fn with_stack(size: usize, work: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
    if size <= ORDINARY_SIZE {
        return work();
    }
    let mut lease = StackLease::take(1, size)?;
    corosensei::on_stack(&mut lease.stacks[0], work)
}

/// Unmaps the spare stacks that are larger than ordinary, after a launch whose stacks had this
/// `size`.
pub fn trim(size: usize) {
    if size > ORDINARY_SIZE {
        let is_large = |spare: &mut Spare| spare.size > ORDINARY_SIZE;
        let large = Vec::from_iter(lock(&POOL).spare.extract_if(.., is_large));
        drop(large);
    }
}

struct Pool {
    spare: Vec<Spare>,
    lent: usize,
    /// The sizes of the lent stacks that are larger than ordinary, added up.
    lent_bytes: usize,
}

struct Spare {
    stack: DefaultStack,
    size: usize,
}

// SAFETY: no fiber runs on a spare stack, so it is only memory.
unsafe impl Send for Spare {}

static POOL: Mutex<Pool> = Mutex::new(Pool { spare: Vec::new(), lent: 0, lent_bytes: 0 });
static RETURNED: Condvar = Condvar::new();

/// Some stacks of one size, which go back to the pool when the lease is dropped.
pub struct StackLease {
    pub stacks: Vec<DefaultStack>,
    count: usize,
    size: usize,
    /// This lease's share of [`Pool::lent_bytes`].
    bytes: usize,
}

impl StackLease {
    /// Takes `count` stacks of `size` bytes. It blocks while other threads hold too many stacks, or stacks
    /// so large that together they might fill the memory. That cannot deadlock, since a thread that holds
    /// stacks waits for nothing.
    pub fn take(count: usize, size: usize) -> Result<Self, Fault> {
        // The stacks may add up to several times the machine's memory, because a work-item touches
        // only a small part of its own.
        let budget = || MEMORY.saturating_mul(COPY_FACTOR / 4).min(isize::MAX as usize);
        let bytes = if size > ORDINARY_SIZE { size.saturating_mul(count).min(budget()) } else { 0 };
        let is_full = |pool: &mut Pool| {
            pool.lent + count > MAX_STACKS || bytes > 0 && pool.lent_bytes + bytes > budget()
        };
        let mut pool =
            RETURNED.wait_while(lock(&POOL), is_full).unwrap_or_else(PoisonError::into_inner);
        (pool.lent, pool.lent_bytes) = (pool.lent + count, pool.lent_bytes + bytes);
        // The stacks that were returned last are taken first, since they may still be in a cache.
        let fitting = pool.spare.iter().enumerate().rev().filter(|it| it.1.size == size);
        let first = fitting.take(count).last().map_or(pool.spare.len(), |it| it.0);
        let taken = pool.spare.extract_if(first.., |spare| spare.size == size);
        let stacks = taken.map(|spare| spare.stack).collect();
        let (mut lease, room) = (Self { stacks, count, size, bytes }, MAX_STACKS - pool.lent);
        pool.spare.truncate(room);
        drop(pool);
        while lease.stacks.len() < count {
            lease.stacks.push(DefaultStack::new(size).map_err(|why| no_stack(size, &why))?);
        }
        Ok(lease)
    }
}

fn no_stack(size: usize, why: &io::Error) -> Fault {
    fault::failure(format!(
        "a work-item cannot get a stack of {size} bytes ({why}); keep large arrays in buffers, or use \
         smaller work-groups"
    ))
}

impl Drop for StackLease {
    fn drop(&mut self) {
        let (mut pool, size) = (lock(&POOL), self.size);
        pool.spare.extend(self.stacks.drain(..).map(|stack| Spare { stack, size }));
        (pool.lent, pool.lent_bytes) = (pool.lent - self.count, pool.lent_bytes - self.bytes);
        RETURNED.notify_all();
    }
}

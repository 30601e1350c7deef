//! A driver's queue, and the events, timestamps and graphs that come from it.

use std::any::Any;
use std::sync::Arc;

use super::{Command, Handle, MemoryImpl, Result, Rows};

/// An in-order queue. The core serialises every call but `finish`, `is_idle` and `is_capturing`.
pub trait QueueImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// Hands the command to the driver without waiting. After an error none of it is in flight.
    ///
    /// # Safety
    /// The command's objects belong to this queue's context, its ranges are inside their memory,
    /// and they stay alive, free of conflicting use, until it has finished.
    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()>;

    /// Records a fence after everything in the queue, the application's own work included. `spare` is an
    /// old fence of this queue that nothing refers to, and may be reused.
    fn record(&self, spare: Option<Fence>) -> Result<Fence>;

    /// Blocks until all that is in the queue has finished.
    fn finish(&self) -> Result<()>;

    /// Enqueues a reading of the device's clock, which is taken when all that is in the queue has
    /// finished.
    fn timestamp(&self) -> Result<Box<dyn Timestamp>>;

    /// Whether foreign code is capturing the queue's commands into a graph.
    fn is_capturing(&self) -> bool {
        false
    }

    /// Captures into a graph the commands that `work` puts on this queue, without running them. The queue
    /// is a new one. If the driver has no graphs, this returns `None` and does not call `work`.
    fn capture(&self, _work: &mut dyn FnMut() -> Result<()>) -> Option<Result<Box<dyn GraphImpl>>> {
        None
    }

    /// Whether enqueueing a copy within pinned memory blocks the caller, because the driver waits for the
    /// queue and copies on the spot. The core then enqueues such a copy from another thread.
    fn host_copies_block(&self) -> bool {
        false
    }

    /// Whether the driver can copy these rows as one [`Command::Rows`].
    fn takes_rows(&self, _: &Rows) -> bool {
        true
    }

    /// Calls `work`, which puts foreign work on the queue, so that the work is in order with all else.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        work();
        Ok(())
    }

    /// Whether all that is in the queue is known to have finished.
    fn is_idle(&self) -> bool {
        false
    }

    /// Whether the core may save fences. It then records none after a launch on an exposed queue, if nothing will
    /// wait for that launch alone, and it records a fence again while another queue still waits for it. The
    /// backend must also implement `is_idle` and [`FaultPage::peek`](super::FaultPage::peek).
    fn may_save_fences(&self) -> bool {
        false
    }

    /// Keeps a clone of dropped `memory` until all that is in the queue has finished, if the
    /// backend can free it at that moment. Returns whether it did. Only the native CPU is asked.
    fn hold(&self, _memory: &Arc<dyn MemoryImpl>) -> bool {
        false
    }

    /// Creates a helper queue, on which the core waits for a fence of this queue and records a
    /// replacement that outlives this queue. `None` unless the driver's fences are unusable once their
    /// queue is destroyed.
    fn relay(&self) -> Option<Result<Arc<dyn QueueImpl>>> {
        None
    }

    /// The longest pattern in a [`Command::Fill`], a power of two.
    fn max_fill_pattern(&self) -> usize;

    /// Whether the object may be dropped while work is in flight, because the driver defers its
    /// release or it is not ours to release.
    fn may_drop_in_use(&self) -> bool;
}

/// A driver's event, which is reached when all that was in its queue before it has finished.
pub type Fence = Arc<dyn EventImpl>;

/// A driver's event, which a queue has recorded or the application has imported.
pub trait EventImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    fn wait(&self) -> Result<()>;
    fn is_complete(&self) -> Result<bool>;

    /// Fails if the driver would refuse a `wait` now. The core asks before it defers a wait, so that the
    /// caller gets the error.
    fn expect_waitable(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the object may be dropped while a queue waits for it.
    fn may_drop_in_use(&self) -> bool {
        true
    }

    /// Whether an imported event may be dropped before it is reached.
    fn may_drop_unreached(&self) -> bool {
        true
    }
}

/// A reading of a device's clock. It may be dropped before it is reached.
pub trait Timestamp: Any + Send + Sync {
    /// Blocks until the device has taken the reading.
    fn wait(&self) -> Result<()>;
    /// The seconds from `other` to this reading. Both have been taken, on the same device and in
    /// the same context.
    fn since(&self, other: &dyn Timestamp) -> Result<f64>;
}

/// A driver's graph. The core drops it after its last replay.
pub trait GraphImpl: Send + Sync {
    /// The graph of nodes. An imported graph has none, and gives zero.
    fn definition(&self) -> Handle;
    /// Makes the executable graph of a captured one.
    fn instantiate(&mut self) -> Result<()>;
    /// The executable graph, once it has been instantiated or imported.
    fn handle(&self) -> Handle;
}

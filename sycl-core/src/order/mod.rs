mod deferred;
mod event;
mod exit;
mod owned_command;
mod progress;
mod queue;
mod range_map;
mod submit;
mod timeline;
mod tracker;
mod usage;

pub(crate) use deferred::{DeferredQueue, panicked};
pub use event::Event;
use event::EventState;
pub(crate) use exit::wait_for_all_queues;
pub(crate) use owned_command::OwnedCommand;
use progress::{
    DeferredFence, Position, Progress, as_a_task, is_deferred, is_in_a_step, native_fence,
};
pub(crate) use queue::{Mode, OrderedQueue, Origin};
pub(crate) use range_map::RangeMap;
pub(crate) use timeline::{Submission, SyncPoint, Timeline};
pub(crate) use tracker::{TrackedUse, UsageTracker};
pub(crate) use usage::{Access, LastWrites, Usage};

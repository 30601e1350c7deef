//! Commands that are recorded once, and replayed many times.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

use super::Buffers;
use crate::backend::{Errc, Error, Result, lock};
use crate::command::{BufferAccess, Executable, Kernel, Queue, Recorder, Recording, Use};
use crate::context::Context;
use crate::device::Device;
use crate::memory::{Intent, PendingTransfers, Region};
use crate::order::{Access, Event, OrderedQueue, Origin, UsageTracker};

/// A guess at the memory that a graph keeps for each step, since no driver tells.
const BYTES_PER_STEP: usize = 1 << 10;

/// Kernels, fills, copies and native commands, from [`Queue::record`], for [`Queue::replay`].
///
/// It keeps its buffers' memory and its closures alive.
pub struct Graph(Arc<Inner>);

// The fields drop in this order: all else goes before the context.
struct Inner {
    executable: Arc<Executable>,
    buffers: Vec<(Region, Access)>,
    /// How many regions in `buffers` belong to each buffer, by the buffer's id. If a buffer has no
    /// regions besides these, the user has dropped it.
    regions_per_buffer: HashMap<usize, usize>,
    kernels: Vec<Kernel>,
    usage: UsageTracker,
    device: Device,
    context: Context,
}

impl Queue {
    /// Makes a graph of the commands that `commands` submits to the queue that it is given. They do
    /// not run until the graph is [replayed](Queue::replay).
    ///
    /// That queue takes launches, fills, copies and native commands, on buffers of this context. A
    /// buffer that is created with it is made at once, and not by each replay. Whatever needs the
    /// host, such as a wait or a host task, is [`Errc::Invalid`].
    ///
    /// ```
    /// # use sycl_core::prelude::*;
    /// # #[kernel]
    /// # fn smooth(from: &[f32], to: &mut f32) {}
    /// # fn run(queue: &Queue, mut x: Buffer<f32>) -> sycl_core::Result<Vec<f32>> {
    /// let mut graph = queue.record(|queue| {
    ///     let mut scratch = Buffer::zeroed(queue, x.len())?;
    ///     queue.parallel_for(x.len(), smooth::bind(&x, &mut scratch))?;
    ///     queue.parallel_for(x.len(), smooth::bind(&scratch, &mut x))?;
    ///     Ok(())
    /// })?;
    /// for _ in 0..1000 {
    ///     queue.replay(&mut graph, &mut x)?;
    /// }
    /// x.to_vec()
    /// # }
    /// ```
    pub fn record(&self, commands: impl FnOnce(&Self) -> Result<()>) -> Result<Graph> {
        self.ordered().expect_running("record a graph with it")?;
        self.context().wait_for_room()?;
        let recorder = Recorder::new(self);
        let native = || Ok(recorder.clone() as _);
        let ordered = OrderedQueue::new(self.context(), self.device(), Origin::Recorder, native)?;
        let recording = Self::wrap(ordered, Some(recorder.clone()));
        let outcome = commands(&recording);
        let Recording { steps, buffers, kernels, .. } = recorder.end();
        drop(lock(recording.partial_results()).take());
        outcome?;
        let mut regions_per_buffer = HashMap::<_, usize>::new();
        for (region, _) in &buffers {
            *regions_per_buffer.entry(region.buffer_id()).or_default() += 1;
        }

        Ok(Graph(Arc::new(Inner {
            executable: Arc::new(Executable::new(self, steps)?),
            buffers,
            regions_per_buffer,
            kernels,
            usage: UsageTracker::of_an_object(),
            device: self.device().clone(),
            context: self.context().clone(),
        })))
    }

    /// Runs a graph, as one command. Any queue of its device and context can.
    ///
    /// `buffers` lends the graph the buffers that it was recorded with: a `&mut` of each that it writes,
    /// and a `&` of each other. Leave out a buffer that has been dropped. The graph then owns that
    /// buffer, so two graphs cannot share it.
    pub fn replay(&self, graph: &mut Graph, buffers: impl Buffers) -> Result<Event> {
        self.ordered().expect_running("replay a graph on it")?;
        let (graph, mut given) = (&*graph.0, Vec::new());
        buffers.list(&mut given);
        given.sort_unstable_by_key(|it| start_of(it.region));
        graph.expect_all(self, &given)?;
        // A replay counts as a write of the graph, so that only one replay of the graph runs at a time.
        let mut uses = vec![Use::Other(graph.usage.use_object(Access::Write))];
        let mut pending = PendingTransfers::default();
        for (region, access) in &graph.buffers {
            if region.address_on(self.ordered(), Intent::of(*access), &mut pending)?
                != region.home_address()
            {
                let why = "one of its buffers failed to come back from another context. Write that \
                           buffer anew";
                return Err(graph.refusal(why));
            }
            uses.push(Use::Buffer(region, *access));
        }
        self.submit("graph", &uses, pending, |submission| {
            if graph.executable.has_native_commands {
                submission.allow_for_foreign_work();
            } else if !graph.kernels.is_empty() {
                submission.allow_for_foreign_kernels();
            }
            // SAFETY: the uses are the graph's, whose drop keeps its kernels until after its replays.
            unsafe { graph.executable.enqueue(self, submission) }
        })
    }
}

/// A key that sorts regions by their buffers, and then by their first bytes.
fn start_of(region: &Region) -> (usize, usize) {
    (region.buffer_id(), region.bytes.start)
}

impl Inner {
    fn refusal(&self, why: impl fmt::Display) -> Error {
        let message = format!("cannot replay the graph: {why}.");
        Error::of(self.context.backend(), Errc::Invalid, message)
    }

    /// Succeeds if the queue suits the graph, and nothing else can be using the graph's buffers in
    /// a way that conflicts: each is lent to this replay, or dropped, or read-only. `given` is
    /// sorted by [`start_of`].
    fn expect_all(&self, queue: &Queue, given: &[BufferAccess<'_>]) -> Result<()> {
        queue.context().expect(&self.context, "the graph")?;
        if *queue.device() != self.device {
            let why = format!("it is for `{}`. Use a queue of that device", self.device.name());
            return Err(self.refusal(why));
        }
        for (region, access) in &self.buffers {
            let no_later = given.partition_point(|it| start_of(it.region) <= start_of(region));
            let is_lent = (given[..no_later].iter().rev())
                .take_while(|it| it.region.buffer_id() == region.buffer_id())
                .any(|it| it.access >= *access && it.region.covers(region));
            let is_dropped = || region.holders() == self.regions_per_buffer[&region.buffer_id()];
            if !is_lent && !is_dropped() && !region.is_frozen() {
                let (verb, borrow) =
                    if *access == Access::Read { ("reads", "&") } else { ("writes", "&mut ") };
                return Err(self.refusal(format_args!(
                    "it {verb} {} elements of a buffer that it was not lent so. Add `{borrow}buffer` to \
                     the buffers of `replay`. If it was dropped, a slice or another graph still has it",
                    region.len
                )));
            }
        }
        // Another thread may have dropped a buffer. The fence orders that thread's uses of the buffer
        // before the replay.
        fence(Ordering::Acquire);
        Ok(())
    }
}

impl Graph {
    /// The context whose queues can replay it.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The device that runs it.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Whether it is a CUDA or HIP graph, so that a replay is one call into the driver.
    pub fn is_native(&self) -> bool {
        self.0.executable.native.is_some()
    }
}

leak_in_a_forked_child!(Graph.0);

impl Drop for Inner {
    fn drop(&mut self) {
        let (replays, kernels) =
            (self.usage.lock().unfinished(), self.kernels.iter().map(|it| &it.0.native));
        let remains = (self.executable.clone(), Vec::from_iter(kernels.cloned()));
        self.context.throttle().add(&replays, self.executable.steps.len() * BYTES_PER_STEP);
        self.context.releases().after(replays, Box::new(remains));
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({}: {} steps)", self.0.context.backend(), self.0.executable.steps.len())
    }
}

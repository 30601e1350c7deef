//! Commands that are recorded once, and replayed many times.

mod native;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Mutex};

use super::Buffers;
use crate::backend::{Errc, Error, MemoryImpl, Result, lock};
use crate::command::{BufferAccess, Executable, Kernel, Queue, Recorder, Recording, Use};
use crate::context::Context;
use crate::device::Device;
use crate::memory::{Intent, PendingTransfers, Region};
use crate::order::{Access, Event, Mode, OrderedQueue, Origin, UsageTracker};

/// A guess at the memory that a graph keeps for each step, since no driver tells.
const BYTES_PER_STEP: usize = 1 << 10;

/// Kernels, fills, copies and native commands, from [`Queue::record`] or a backend's `make_graph`, for
/// [`Queue::replay`].
///
/// It keeps its buffers' memory and its closures alive.
pub struct Graph(Arc<Inner>);

// The fields drop in this order: `scratch` lets go of its memory before the buffers return that to the
// pool, and all else goes before the context.
struct Inner {
    executable: Arc<Executable>,
    /// The memory that the steps use besides the user's buffers, until the context takes it over for a
    /// graph of the application's.
    scratch: Mutex<Vec<Arc<dyn MemoryImpl>>>,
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
        let (recording, recorder) = self.begin_recording()?;
        let outcome = commands(&recording);
        let recorded = recorder.end();
        drop(lock(recording.partial_results()).take());
        outcome.and_then(|()| Graph::new(self, recorded))
    }

    /// A queue that only records, with its recorder. This queue creates its buffers.
    pub(crate) fn begin_recording(&self) -> Result<(Self, Arc<Recorder>)> {
        self.context().wait_for_room()?;
        let recorder = Recorder::new(self);
        let native = || Ok(recorder.clone() as _);
        let ordered = OrderedQueue::new(self.context(), self.device(), Origin::Recorder, native)?;
        Ok((Self::wrap(ordered, Some(recorder.clone())), recorder))
    }

    /// Runs a graph, as one command. Any queue of its device and context can.
    ///
    /// `buffers` lends the graph the buffers that it was recorded with: a `&mut` of each that it writes,
    /// and a `&` of each other. Leave out a buffer that has been dropped. The graph then owns that
    /// buffer, so two graphs cannot share it.
    ///
    /// While the application captures the queue's stream, a recorded graph's commands go into the
    /// application's graph. Keep this graph until the last launch of that one has been enqueued.
    pub fn replay(&self, graph: &mut Graph, buffers: impl Buffers) -> Result<Event> {
        graph.0.expect_lent(self, &buffers, "replay")?;
        // SAFETY: the graph is borrowed mutably, and its buffers have been checked.
        unsafe { self.replay_unchecked(graph) }
    }

    /// As [`Queue::replay`], with no buffers lent.
    ///
    /// # Safety
    /// No call that uses the graph, or conflicts on its buffers, runs beside this one.
    #[doc(hidden)]
    pub unsafe fn replay_unchecked(&self, graph: &Graph) -> Result<Event> {
        let graph = &*graph.0;
        graph.expect_queue(self, "replay")?;
        match self.ordered().mode()? {
            Mode::Captured => return graph.add_to_the_capture(self),
            Mode::Recording => self.ordered().expect_running("replay a graph on it")?,
            Mode::Running => {}
        }
        // A replay counts as a write of the graph, so that only one replay of the graph runs at a time.
        let mut uses = vec![Use::Other(graph.usage.use_object(Access::Write))];
        let mut pending = PendingTransfers::default();
        for (region, access) in &graph.buffers {
            if region.address_on(self.ordered(), Intent::of(*access), &mut pending)?
                != region.home_address()
            {
                let why = "one of its buffers failed to come back from another context. Write that \
                           buffer anew";
                return Err(graph.refusal("replay", why));
            }
            uses.push(Use::Buffer(region, *access));
        }
        self.submit("graph", &uses, pending, |submission| {
            if graph.executable.has_foreign_work {
                submission.allow_for_foreign_work();
            } else if !graph.kernels.is_empty() {
                submission.allow_for_foreign_kernels();
            }
            // SAFETY: the uses are the graph's, whose drop keeps its kernels until after its replays.
            unsafe { graph.executable.enqueue(self, submission) }
        })
    }
}

impl<'a> BufferAccess<'a> {
    /// What a command does with each of these buffers.
    #[doc(hidden)]
    pub fn list(buffers: &'a impl Buffers) -> Vec<Self> {
        let mut list = Vec::new();
        buffers.list(&mut list);
        list
    }
}

/// A key that sorts regions by their buffers, and then by their first bytes.
fn start_of(region: &Region) -> (usize, usize) {
    (region.buffer_id(), region.bytes.start)
}

impl Inner {
    /// The error "cannot `action` the graph".
    fn refusal(&self, action: &str, why: impl fmt::Display) -> Error {
        let message = format!("cannot {action} the graph: {why}.");
        Error::of(self.context.backend(), Errc::Invalid, message)
    }

    /// Whether the user has dropped the buffer of this region of the graph's.
    fn owns(&self, region: &Region) -> bool {
        region.holders() == self.regions_per_buffer[&region.buffer_id()]
    }

    fn expect_queue(&self, queue: &Queue, action: &str) -> Result<()> {
        queue.context().expect(&self.context, "the graph")?;
        if *queue.device() != self.device {
            let why = format!("it is for `{}`. Use a queue of that device", self.device.name());
            return Err(self.refusal(action, why));
        }
        Ok(())
    }

    /// Succeeds if the queue suits the graph, and nothing else can be using the graph's buffers in
    /// a way that conflicts: each is among the `lent` ones, or dropped, or read-only.
    fn expect_lent(&self, queue: &Queue, lent: &impl Buffers, action: &str) -> Result<()> {
        self.expect_queue(queue, action)?;
        let mut given = BufferAccess::list(lent);
        given.sort_unstable_by_key(|it| start_of(it.region));
        for (region, access) in &self.buffers {
            let no_later = given.partition_point(|it| start_of(it.region) <= start_of(region));
            let is_lent = (given[..no_later].iter().rev())
                .take_while(|it| it.region.buffer_id() == region.buffer_id())
                .any(|it| it.access >= *access && it.region.covers(region));
            if !is_lent && !self.owns(region) && !region.is_frozen() {
                let (verb, borrow) =
                    if *access == Access::Read { ("reads", "&") } else { ("writes", "&mut ") };
                return Err(self.refusal(action, format_args!(
                    "it {verb} {} elements of a buffer that it was not lent so. Add `{borrow}buffer` to \
                     the buffers of the call. If it was dropped, a slice or another graph still has it",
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
    /// The graph of what was recorded with `queue` as the recorder's parent.
    pub(crate) fn new(queue: &Queue, recorded: Recording) -> Result<Self> {
        let Recording { steps, buffers, kernels, scratch, .. } = recorded;
        let graph = Self::of(
            queue.context(),
            queue.device(),
            Executable::new(queue, steps)?,
            buffers,
            kernels,
        );
        lock(&graph.0.scratch).extend(scratch.iter().filter_map(Region::share_memory));
        // A capture cannot give a buffer its zeros, and the user can no longer write those of the graph.
        for (region, _) in
            graph.0.buffers.iter().filter(|it| it.0.is_blank() && graph.0.owns(&it.0))
        {
            region.address_on(queue.ordered(), Intent::Read, &mut PendingTransfers::default())?;
        }
        Ok(graph)
    }

    fn of(
        context: &Context,
        device: &Device,
        executable: Executable,
        buffers: Vec<(Region, Access)>,
        kernels: Vec<Kernel>,
    ) -> Self {
        let mut regions_per_buffer = HashMap::<_, usize>::new();
        for (region, _) in &buffers {
            *regions_per_buffer.entry(region.buffer_id()).or_default() += 1;
        }
        Self(Arc::new(Inner {
            executable: Arc::new(executable),
            scratch: Mutex::default(),
            buffers,
            regions_per_buffer,
            kernels,
            usage: UsageTracker::of_an_object(),
            device: device.clone(),
            context: context.clone(),
        }))
    }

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

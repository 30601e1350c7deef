//! Commands that are recorded once, and replayed many times.

mod recorder;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Mutex};

pub(crate) use recorder::Recorder;
use recorder::Recording;

use crate::hal::{Command, GraphImpl, lock};
use crate::launch::RecordedLaunch;
use crate::order::{Access, Held, Replays, StandingSlots, Submission, Usage};
use crate::queue::Use;
use crate::storage::{Intent, Region, Settlement};
use crate::task::{Listed, NativeWork};
use crate::{Buffers, Context, Device, Errc, Error, Event, Kernel, Queue, Result, fork};

/// A guess at the memory that a graph keeps for each step, since no driver tells.
const BYTES_PER_STEP: usize = 1 << 10;

pub(crate) enum Step {
    Plain(Held),
    Launch(RecordedLaunch),
    Native(NativeWork),
}

/// Kernels, fills, copies and native commands, from [`Queue::record`], for [`Queue::replay`].
///
/// It keeps its buffers' memory and its closures alive.
pub struct Graph(Arc<Inner>);

// The fields drop in this order: all else goes before the context.
struct Inner {
    code: Arc<Code>,
    /// Each with how many of these are of its buffer.
    buffers: Vec<(Region, Access, usize)>,
    kernels: Vec<Kernel>,
    usage: Mutex<Usage>,
    device: Device,
    context: Context,
}

/// What must outlive the last replay.
// The fields drop in this order: the driver's graph goes before what it refers to.
struct Code {
    native: Option<Box<dyn GraphImpl>>,
    /// There are some if the driver's graph has a launch that can fault.
    replays: Option<Arc<Replays>>,
    steps: Vec<Step>,
    has_native_commands: bool,
}

impl Code {
    fn new(queue: &Queue, steps: Vec<Step>) -> Result<Self> {
        let (context, device) = (queue.context(), queue.device());
        let has_native_commands = steps.iter().any(|step| matches!(step, Step::Native(_)));
        // What kernels print is read launch by launch.
        let prints = |step: &Step| matches!(step, Step::Launch(launch) if launch.prints());
        if !queue.backend().has_graphs() || steps.is_empty() || steps.iter().any(prints) {
            return Ok(Self { native: None, replays: None, steps, has_native_commands });
        }
        let (own, mut slots) =
            (context.native().create_queue(device, false)?, StandingSlots::default());
        let mut enqueue = |step: &Step| match step {
            // SAFETY: the graph keeps what its steps use, and orders each replay by that.
            Step::Plain(held) => unsafe { held.give(|command| own.enqueue(command)) },
            // SAFETY: as above.
            Step::Launch(launch) => unsafe { launch.capture(queue, &*own, &mut slots) },
            Step::Native(work) => work.run(&*own),
        };
        let native = own.capture(&mut || steps.iter().try_for_each(&mut enqueue)).transpose()?;
        let replays = (!slots.is_empty()).then(|| Arc::new(Replays::new(slots)));
        Ok(Self { native, replays, steps, has_native_commands })
    }

    /// # Safety
    /// The submission uses the graph, its kernels and its buffers.
    unsafe fn enqueue(&self, queue: &Queue, submission: &mut Submission<'_>) -> Result<()> {
        let gate = submission.gate;
        if let Some(native) = &self.native {
            // SAFETY: the caller's promise.
            let replay = || unsafe { gate.enqueue(Command::Replay(native.handle())) };
            return match &self.replays {
                Some(replays) => submission.replay(replays, replay),
                None => replay(),
            };
        }
        // SAFETY: the caller's promise.
        let enqueued = self.steps.iter().try_for_each(|step| unsafe {
            match step {
                Step::Plain(held) => held.give(|command| gate.enqueue(command)),
                Step::Launch(launch) => launch.replay(queue, submission),
                Step::Native(work) => work.clone().enqueue(submission),
            }
        });
        enqueued.unwrap_or_else(|error| submission.fail(error));
        Ok(())
    }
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
        self.expect_running("record a graph with it")?;
        self.context().wait_for_room();
        let recorder = Recorder::new(self);
        let recording = self.recording_into(&recorder)?;
        let outcome = commands(&recording);
        let Recording { steps, buffers, kernels, .. } = recorder.end();
        drop(lock(recording.partial_results()).take());
        outcome?;
        let mut counts = HashMap::<_, usize>::new();
        buffers.iter().for_each(|it| *counts.entry(it.0.buffer_id()).or_default() += 1);
        let counted = buffers.into_iter().map(|(region, access)| {
            let count = counts[&region.buffer_id()];
            (region, access, count)
        });
        Ok(Graph(Arc::new(Inner {
            code: Arc::new(Code::new(self, steps)?),
            buffers: counted.collect(),
            kernels,
            usage: Mutex::new(Usage::of_an_object()),
            device: self.device().clone(),
            context: self.context().clone(),
        })))
    }

    /// Runs a graph, as one command. Any queue of its device and context can.
    ///
    /// `buffers` lends the graph those that it was recorded with: a `&mut` of each that it writes, and
    /// a `&` of each other. Those that have been dropped are the graph's own, and are left out, so two
    /// graphs cannot share one of those.
    pub fn replay(&self, graph: &mut Graph, buffers: impl Buffers) -> Result<Event> {
        self.expect_running("replay a graph on it")?;
        let (graph, mut given) = (&*graph.0, Vec::new());
        buffers.list(&mut given);
        given.sort_unstable_by_key(|it| (it.0.buffer_id(), it.0.bytes.start));
        graph.expect_all(self, &given)?;
        let (mut uses, mut settlement) = (vec![Use::Graph(&graph.usage)], Settlement::default());
        for (region, access, _) in &graph.buffers {
            if region.address_on(self, Intent::of(*access), &mut settlement)?
                != region.home_address()
            {
                let why = "one of its buffers failed to come back from another context. Write that \
                           buffer anew";
                return Err(graph.refusal(why));
            }
            uses.push(Use::Buffer(region, *access));
        }
        self.submit("graph", &uses, settlement, |submission| {
            if graph.code.has_native_commands {
                submission.allow_for_foreign_work();
            } else if !graph.kernels.is_empty() {
                submission.allow_for_foreign_kernels();
            }
            // SAFETY: the uses are the graph's, whose drop keeps its kernels until after its replays.
            unsafe { graph.code.enqueue(self, submission) }
        })
    }
}

impl Inner {
    fn refusal(&self, why: impl fmt::Display) -> Error {
        Error::of(
            self.context.backend(),
            Errc::Invalid,
            format_args!("cannot replay the graph: {why}."),
        )
    }

    /// Succeeds if nothing else can be using the buffers in a way that conflicts. Those `given` are in
    /// order of their buffers and their starts.
    fn expect_all(&self, queue: &Queue, given: &[Listed<'_>]) -> Result<()> {
        queue.context().expect(&self.context, "the graph")?;
        if *queue.device() != self.device {
            return Err(self.refusal(format_args!(
                "it is for `{}`. Use a queue of that device",
                self.device.name()
            )));
        }
        for (region, access, count) in &self.buffers {
            let start = (region.buffer_id(), region.bytes.start);
            let no_later =
                given.partition_point(|it| (it.0.buffer_id(), it.0.bytes.start) <= start);
            let is_lent = (given[..no_later].iter().rev())
                .take_while(|it| it.0.is_of_the_same_buffer(region))
                .any(|it| it.1 >= *access && it.0.covers(region));
            if !is_lent && region.holders() != *count && !region.is_frozen() {
                let (verb, borrow) =
                    if *access == Access::Read { ("reads", "&") } else { ("writes", "&mut ") };
                return Err(self.refusal(format_args!(
                    "it {verb} {} elements of a buffer that it was not lent so. Add `{borrow}buffer` to \
                     the buffers of `replay`. If it was dropped, a slice or another graph still has it",
                    region.len
                )));
            }
        }
        // Whatever was done with a buffer before it was dropped comes first.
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
        self.0.code.native.is_some()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        fork::leak_in_child(&self.0);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let (replays, kernels) =
            (lock(&self.usage).unfinished(), self.kernels.iter().map(Kernel::native));
        let remains = (self.code.clone(), Vec::from_iter(kernels.cloned()));
        self.context.throttle().add(&replays, self.code.steps.len() * BYTES_PER_STEP);
        self.context.releases().after(replays, Box::new(remains));
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({}: {} steps)", self.0.context.backend(), self.0.code.steps.len())
    }
}

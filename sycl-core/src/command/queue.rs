//! A queue as commands see it, and the `submit` that they all go through.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::{Kernel, Recorder};
use crate::backend::{Backend, Program, Result};
use crate::context::Context;
use crate::device::Device;
use crate::memory::{PendingTransfers, Region};
use crate::order::{Access, Event, Mode, OrderedQueue, Submission, TrackedUse};
use crate::program::{Built, Forms, KernelTable, LEAST_ITEMS};

/// Runs commands on one device, in order. It is exactly one native queue.
///
/// A command reaches the driver inside the call that submits it, unless it is
/// [held back](Queue::flush), and that call does not wait. Use
/// several queues for overlap: commands that conflict on a buffer still run in submission order.
///
/// Dropping the last clone waits for the queue's commands, unless the queue was imported.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

// The fields drop in this order: the kernels go before `ordered` lets go of their context.
struct Inner {
    /// The kernels that are built for this device and context, which all of their queues share.
    kernels: Arc<KernelTable>,
    ordered: OrderedQueue,
    /// The memory in which a reduction's first launch leaves the groups' results for its second.
    partial_results: Mutex<Option<Region>>,
    /// What stands in for the native queue, if this queue only records a graph.
    recorder: Option<Arc<Recorder>>,
}

compare_by_identity!(Queue);

/// Something that a command uses. It decides what the command waits for, and outlives the command.
#[derive(Clone, Copy)]
pub(crate) enum Use<'a> {
    Buffer(&'a Region, Access),
    Kernel(&'a Kernel),
    /// A use that no graph records: of a graph that is replayed, or of atomics behind a pointer that a
    /// launch copies to the device and back.
    Other(TrackedUse<'a>),
}

impl<'a> Use<'a> {
    #[inline]
    pub fn tracked(&self) -> TrackedUse<'a> {
        match *self {
            Self::Buffer(region, access) => region.tracked(access),
            Self::Kernel(kernel) => kernel.0.usage.use_object(Access::Read),
            Self::Other(used) => used,
        }
    }
}

impl Queue {
    pub(crate) fn wrap(ordered: OrderedQueue, recorder: Option<Arc<Recorder>>) -> Self {
        let kernels = ordered.shared.extensions.get::<Arc<KernelTable>>().clone();
        Self(Arc::new(Inner { kernels, ordered, partial_results: Mutex::new(None), recorder }))
    }

    /// The driver API.
    pub fn backend(&self) -> Backend {
        self.0.ordered.backend()
    }

    /// The device that runs the commands.
    pub fn device(&self) -> &Device {
        self.0.ordered.device()
    }

    /// The context that its commands run in.
    pub fn context(&self) -> &Context {
        self.0.ordered.context()
    }

    #[inline]
    pub(crate) fn ordered(&self) -> &OrderedQueue {
        &self.0.ordered
    }

    #[inline]
    pub(crate) fn recorder(&self) -> Option<&Recorder> {
        self.0.recorder.as_deref()
    }

    pub(crate) fn partial_results(&self) -> &Mutex<Option<Region>> {
        &self.0.partial_results
    }

    #[inline]
    pub(super) fn table_number(&self) -> u64 {
        self.0.kernels.number.0
    }

    /// The kernel's general form for this device and context, which the first call builds.
    #[inline(always)]
    pub(crate) fn built(&self, program: &'static Program) -> Result<&Built> {
        self.0.kernels.built(self.context(), self.device(), program)
    }

    /// The forms that a launch of so many work-items chooses from, unless it takes the general one.
    #[inline(always)]
    pub(super) fn specialized(&self, program: &'static Program, items: usize) -> Option<&Forms> {
        let is_large = items >= *LEAST_ITEMS;
        is_large.then(|| self.0.kernels.specialized(self.context(), self.device(), program))?
    }

    /// Whether a launch may stop to build a specialised form. In a capture it may not if `prepare` has built the
    /// general one, which is there to keep compiling out of a capture.
    pub(super) fn may_specialize(&self, program: &Program) -> bool {
        !self.0.kernels.has_general_form(program)
            || !matches!(self.ordered().mode(), Ok(Mode::Captured))
    }

    /// As [`PendingTransfers::submit`], unless the queue is recording or being captured. Then `enqueue`
    /// puts the command into that graph, and the event is of a command that has not run.
    #[inline(always)]
    pub(crate) fn submit(
        &self,
        name: &str,
        uses: &[Use<'_>],
        pending: PendingTransfers<'_>,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        if self.ordered().mode()? == Mode::Running {
            return pending.submit(self.ordered(), name, uses.iter().map(Use::tracked), enqueue);
        }
        self.add_uses_to_the_graph(uses)?;
        let mut submission = Submission::begin(self.ordered())?;
        submission.is_captured = self.recorder().is_none();
        enqueue(&mut submission).map(|()| Event::not_run(self.context()))
    }
}

leak_in_a_forked_child!(Queue.0);

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handle = self.ordered().native().handle();
        write!(f, "Queue({}: {handle:#x} on {})", self.backend(), self.device().name())
    }
}

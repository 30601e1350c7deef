//! The path that every command takes, and the waits that order it.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{Inner, Mode, Queue};
use crate::hal::{Command, Fence, lock};
use crate::order::{Access, Stamp, Submission, Timeline, Usage, is_late};
use crate::profile::Times;
use crate::storage::{Region, Settlement};
use crate::{Context, Event, Kernel, Result, trace};

/// What a command uses, and so keeps alive and is ordered by.
#[derive(Clone, Copy)]
pub(crate) enum Use<'a> {
    Buffer(&'a Region, Access),
    Kernel(&'a Kernel),
    /// One replay of a graph runs at a time.
    Graph(&'a Mutex<Usage>),
}

impl Use<'_> {
    pub fn conflicts(self, user: &Arc<Timeline>, into: &mut Vec<Stamp>) -> Result<()> {
        match self {
            Self::Buffer(region, access) => region.conflicts(access, user, into),
            // Nothing writes a kernel.
            Self::Kernel(_) => Ok(()),
            Self::Graph(usage) => {
                lock(usage).conflicts((Usage::WHOLE, Access::Write), Some(user), into)
            }
        }
    }

    /// Whether it is plain, with no lock, that it has nothing to wait for.
    #[inline]
    fn is_only_on(self, timeline: &Arc<Timeline>) -> bool {
        matches!(self, Self::Buffer(region, _) if region.is_only_on(timeline))
    }

    #[inline]
    fn note(self, timeline: &Arc<Timeline>, serial: u64) -> bool {
        matches!(self, Self::Buffer(region, access) if region.note(access, timeline, serial))
    }

    fn record(self, timeline: &Arc<Timeline>, serial: u64) {
        let (usage, access) = match self {
            Self::Buffer(region, access) => return region.record(access, timeline, serial),
            Self::Kernel(kernel) => (kernel.usage(), Access::Read),
            Self::Graph(usage) => (usage, Access::Write),
        };
        lock(usage).record((Usage::WHOLE, access), timeline, serial);
    }
}

impl Queue {
    /// Submits one command, after the earlier commands that conflict with its `uses`. A trace shows
    /// it by its `name`.
    ///
    /// The caller holds the buffers' borrows, so nothing conflicting is submitted meanwhile, and no
    /// two queues' locks are ever held together.
    #[inline]
    pub(crate) fn submit(
        &self,
        name: &str,
        uses: &[Use<'_>],
        settlement: Settlement<'_>,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let Inner { gate, timeline, context, is_profiled, track, .. } = &*self.0;
        let mode = self.mode()?;
        if !matches!(mode, Mode::Running) {
            return enqueue(&mut self.begin_in_a_graph(mode, uses)?)
                .map(|()| Event::not_run(context));
        }
        let submitted = (*is_profiled || track.is_some()).then(Instant::now);
        if !uses.iter().all(|it| it.is_only_on(timeline)) {
            self.follow_conflicts(uses)?;
        }

        let mut submission = Submission::begin(timeline, gate)?;
        let start = submitted.map(|submitted| (submitted, gate.mark()));
        settlement.around(&mut submission, enqueue)?;
        let times = start.map(|(submitted, start)| Times {
            submitted,
            marks: [start, gate.mark()],
            device: self.0.shared.clone(),
        });
        let turn = submission.turn.take();
        let is_noted = uses.iter().all(|it| it.note(timeline, submission.serial()));
        let (serial, event) = submission.commit(context);
        if !is_noted {
            uses.iter().for_each(|it| it.record(timeline, serial));
        }
        if let Some(turn) = turn {
            turn.take();
        }
        let stamp = || Stamp { timeline: timeline.clone(), serial };
        settlement.settle(stamp);
        if let Some(times) = times {
            self.keep_times(times, name, &event, stamp());
        }
        Ok(event)
    }

    #[inline(never)]
    fn follow_conflicts(&self, uses: &[Use<'_>]) -> Result<()> {
        let mut conflicts = Vec::new();
        uses.iter().try_for_each(|it| it.conflicts(self.timeline(), &mut conflicts))?;
        self.follow(conflicts).map(drop)
    }

    #[cold]
    fn keep_times(&self, times: Times, name: &str, event: &Event, command: Stamp) {
        let times = Arc::new(times);
        if self.0.is_profiled {
            event.set_times(times.clone());
        }
        if let Some(track) = self.0.track {
            let entry = trace::Entry(track, name.into(), times);
            self.context().releases().inert_after(vec![command], Box::new(entry));
        }
    }

    /// Submits a command that runs on the host. The queue is [running](Queue::expect_running).
    pub(crate) fn run_on_host(
        &self,
        name: &str,
        uses: &[Use<'_>],
        settlement: Settlement<'_>,
        task: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        self.follow_up_on_host(name, uses, settlement, |drained| drained.and_then(|()| task()))
    }

    /// As `run_on_host`, for a task that runs even if the wait for the earlier commands fails, and is told.
    pub(crate) fn follow_up_on_host(
        &self,
        name: &str,
        uses: &[Use<'_>],
        settlement: Settlement<'_>,
        task: impl FnOnce(Result<()>) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        // If it is refused, the task must not be dropped under the queue's lock.
        let mut task = Some(task);
        self.submit(name, uses, settlement, |submission| {
            submission.fence_earlier_commands()?;
            task.take().map_or(Ok(()), |task| submission.gate.run_on_host(task))
        })
    }

    /// Orders the queue after `commands`. Returns the last wait's event, if any wait was needed.
    pub(crate) fn follow(&self, mut commands: Vec<Stamp>) -> Result<Option<Event>> {
        // One fence for each other timeline is enough, after the last of its commands.
        commands.retain(|stamp| !Arc::ptr_eq(&stamp.timeline, self.timeline()));
        Stamp::keep_the_last_of_each_timeline(&mut commands);
        let mut last = None;
        for Stamp { timeline, serial } in commands {
            let is_near = timeline.is_in(self.context());
            // A context that has gone has waited for its commands.
            let other = timeline.context().filter(|_| !is_near);
            if !is_near && (other.is_none() || timeline.poll(serial)?) {
                continue;
            }
            if timeline.follows_foreign_work() {
                self.timeline().note_foreign_work();
            }
            // The next wait must not find the last one's event kept.
            drop(last.take());
            let fence = timeline.fence_after(serial, !is_near || self.timeline().is_holding())?;
            last = fence.map(|fence| self.wait_for_fence(&fence, other, false)).transpose()?;
        }
        Ok(last)
    }

    /// A command that holds the queue until `fence` is reached, on the device unless it is
    /// of an `other` context.
    fn wait_for_fence(
        &self,
        fence: &Fence,
        other: Option<Context>,
        is_foreign: bool,
    ) -> Result<Event> {
        let is_near = other.is_none();
        let Inner { gate, timeline, context, .. } = &*self.0;
        let mut submission = Submission::begin(timeline, gate)?;
        if is_foreign || !is_near || is_late(fence) {
            submission.fence_earlier_commands()?;
        }
        match other {
            // SAFETY: the fence is of this context, and is kept below if the driver needs it.
            None => unsafe { gate.enqueue(Command::Wait(fence))? },
            Some(other) => gate.follow_on_host(fence, other)?,
        }
        let (serial, event) = submission.commit(context);
        if is_near && !fence.may_drop_in_use() {
            let wait = vec![Stamp { timeline: timeline.clone(), serial }];
            match is_foreign {
                true => context.releases().after(wait, Box::new(fence.clone())),
                false => context.releases().inert_after(wait, Box::new(fence.clone())),
            }
        }
        Ok(event)
    }

    /// An event that completes after all that is in the queue now, foreign work included.
    pub fn marker(&self) -> Result<Event> {
        self.submit("marker", &[], Settlement::default(), |_| Ok(()))
    }

    /// Holds this queue's later commands until `event` completes, which may be of any context. The
    /// call does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<Event> {
        self.expect_running("make it wait for an event")?;
        let waited = match event.command() {
            Some(command) => self.follow(vec![command.clone()])?,
            None => {
                let other = Some(event.context().clone()).filter(|it| it != self.context());
                self.timeline().note_foreign_work();
                Some(self.wait_for_fence(event.fence()?, other, true)?)
            }
        };
        // A bare wait has no times.
        waited.filter(|_| !self.0.is_profiled).map_or_else(|| self.marker(), Ok)
    }
}

//! The path that every command takes, and the waits that order it.

use std::sync::Arc;
use std::time::Instant;

use super::{Event, OrderedQueue, Submission, SyncPoint, Timeline, TrackedUse, is_deferred};
use crate::backend::{Command, Fence, Result};
use crate::context::Context;
use crate::profile::Times;
use crate::trace;

/// The unfinished commands that a new one must follow. Usually there are none, or only those of one queue.
#[derive(Default)]
struct Conflicts<'a> {
    /// The last of them.
    last: Option<(&'a Arc<Timeline>, u64)>,
    /// Whether they are on several queues, so that `last` does not cover them all.
    are_many: bool,
}

impl<'a> Conflicts<'a> {
    #[inline]
    fn add(&mut self, timeline: &'a Arc<Timeline>, serial: u64) {
        if !timeline.has_completed(serial) {
            let (known, last) = self.last.get_or_insert((timeline, serial));
            self.are_many |= !Arc::ptr_eq(known, timeline);
            *last = serial.max(*last);
        }
    }
}

impl OrderedQueue {
    /// Submits one command, after the earlier commands that conflict with its `uses`. `enqueue` hands it
    /// to the driver, and a trace shows it by its `name`. The queue's [mode](Self::mode) is `Running`.
    ///
    /// The caller holds the buffers' borrows, so nothing conflicting is submitted meanwhile, and no
    /// two queues' locks are ever held together.
    #[inline(always)]
    pub fn submit<'a>(
        &self,
        name: &str,
        uses: impl Iterator<Item = TrackedUse<'a>> + Clone,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<Event> {
        let Self { deferred, timeline, track, .. } = self;
        let submitted = (self.is_profiled() || track.is_some()).then(Instant::now);
        let mut conflicts = Conflicts::default();
        let mut is_known = true;
        for used in uses.clone() {
            is_known &= used.find_conflicts_without_lock(timeline, |other, serial| {
                conflicts.add(other, serial)
            });
        }
        let mut hop = None;
        if !is_known || conflicts.are_many {
            self.follow(self.conflicts(uses.clone())?)?;
        } else if let Some((other, serial)) = conflicts.last {
            hop = self.hop_from(other, serial)?;
        }

        let mut submission = Submission::begin(self)?;
        if let Some(fence) = hop {
            // SAFETY: the fence is of this context, and may be dropped while the queue waits for it.
            unsafe { deferred.enqueue(Command::Wait(&fence))? };
        }
        let start = submitted.map(|submitted| (submitted, deferred.timestamp()));
        enqueue(&mut submission)?;
        let times = start.map(|(submitted, start)| Times {
            submitted,
            start,
            end: deferred.timestamp(),
            clock: self.shared.clock.get().cloned(),
        });
        let runner = submission.runner.take();
        let mut is_recorded = true;
        for used in uses.clone() {
            is_recorded &= used.record_without_lock(timeline, submission.serial());
        }
        let (serial, event) = submission.commit();
        if !is_recorded {
            uses.for_each(|it| it.record(timeline, serial));
        }
        if let Some(runner) = runner {
            runner.run_first();
        }
        if let Some(times) = times {
            self.keep_times(times, name, &event, SyncPoint { timeline: timeline.clone(), serial });
        }
        Ok(event)
    }

    /// As `submit`, for a launch that may [omit its fence](Submission::omit_fence) and is not traced. It makes no
    /// event.
    #[inline(always)]
    pub fn submit_unobserved(
        &self,
        enqueue: impl FnOnce(&mut Submission<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut submission = Submission::begin(self)?;
        submission.omit_fence()?;
        enqueue(&mut submission)?;
        if submission.omits_fence {
            submission.number();
        } else {
            submission.commit();
        }
        Ok(())
    }

    /// The unfinished commands of other queues that a command with these `uses` must wait for.
    #[inline(never)]
    pub fn conflicts<'a>(
        &self,
        uses: impl IntoIterator<Item = TrackedUse<'a>>,
    ) -> Result<Vec<SyncPoint>> {
        let mut conflicts = Vec::new();
        for used in uses {
            let add = |other: &Arc<Timeline>, serial| {
                let point = || SyncPoint { timeline: other.clone(), serial };
                conflicts.extend((!other.has_completed(serial)).then(point));
            };
            if !used.find_conflicts_without_lock(&self.timeline, add) {
                let TrackedUse { tracker, bytes, access } = used;
                tracker.lock().conflicts(bytes, access, Some(&self.timeline), &mut conflicts)?;
            }
        }
        Ok(conflicts)
    }

    /// Prepares for a command that must follow just one of an `other` timeline. Returns the fence for that command
    /// to wait for, or orders the queue itself.
    #[inline(never)]
    fn hop_from(&self, other: &Arc<Timeline>, serial: u64) -> Result<Option<Fence>> {
        if other.is_in(self.context())
            && !other.follows_foreign_work()
            && !self.timeline.is_deferring()
            && let Some(fence) = other.passing_fence_after(serial)?
        {
            return Ok(Some(fence));
        }
        self.follow(vec![SyncPoint { timeline: other.clone(), serial }]).map(|_| None)
    }

    /// Gives the command's times to its event, to the trace, or to both.
    #[cold]
    fn keep_times(&self, times: Times, name: &str, event: &Event, command: SyncPoint) {
        let times = Arc::new(times);
        if self.is_profiled() {
            event.set_times(times.clone());
        }
        if let Some(track) = self.track {
            let entry = trace::Entry(track, name.into(), times);
            self.context().releases().inert_after(vec![command], Box::new(entry));
        }
    }

    /// Orders the queue after `commands`. Returns the last wait's event, if any wait was needed.
    pub fn follow(&self, mut commands: Vec<SyncPoint>) -> Result<Option<Event>> {
        // One fence for each other timeline is enough, after the last of its commands.
        commands.retain(|point| !Arc::ptr_eq(&point.timeline, &self.timeline));
        SyncPoint::keep_the_last_of_each_timeline(&mut commands);
        let mut last = None;
        for SyncPoint { timeline, serial } in commands {
            let is_same_context = timeline.is_in(self.context());
            // A command of another context needs no wait if it has finished. If its context has been
            // dropped, the command has finished.
            let other = timeline.context().filter(|_| !is_same_context);
            if !is_same_context && (other.is_none() || timeline.poll(serial)?) {
                continue;
            }
            if timeline.follows_foreign_work() {
                self.timeline.note_foreign_work();
            }
            // A kept event would make the next submission record a fence for it.
            drop(last.take());
            let fence =
                timeline.fence_after(serial, !is_same_context || self.timeline.is_deferring())?;
            last = fence.map(|fence| self.wait_for_fence(&fence, other, false)).transpose()?;
        }
        Ok(last)
    }

    /// Submits a command that holds the queue until `fence` is reached. The device does the waiting,
    /// unless the fence is of an `other` context. `is_foreign` is set for an imported fence.
    pub fn wait_for_fence(
        &self,
        fence: &Fence,
        other: Option<Context>,
        is_foreign: bool,
    ) -> Result<Event> {
        let is_same_context = other.is_none();
        let (deferred, timeline, context) = (&self.deferred, &self.timeline, self.context());
        let mut submission = Submission::begin(self)?;
        if is_foreign || !is_same_context || is_deferred(fence) {
            submission.fence_earlier_commands()?;
        }
        match other {
            // SAFETY: the fence is of this context, and is kept below if the driver needs it.
            None => unsafe { deferred.enqueue(Command::Wait(fence))? },
            Some(other) => deferred.follow_on_host(fence, other)?,
        }
        let (serial, event) = submission.commit();
        if is_same_context && !fence.may_drop_in_use() {
            let wait = vec![SyncPoint { timeline: timeline.clone(), serial }];
            match is_foreign {
                true => context.releases().after(wait, Box::new(fence.clone())),
                false => context.releases().inert_after(wait, Box::new(fence.clone())),
            }
        }
        Ok(event)
    }
}

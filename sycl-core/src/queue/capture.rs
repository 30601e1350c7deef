//! Queues whose commands go into a graph: ours, or one that the application is capturing.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Inner, Queue, Use};
use crate::graph::Recorder;
use crate::hal::{Handle, Program, lock};
use crate::order::{Access, Slot, StandingSlots, Submission};
use crate::storage::{Allocation, Region, Reuse, allocate};
use crate::{Backend, Context, Device, Errc, Error, Placement, Result, fork};

/// What becomes of a command that is submitted now.
#[derive(Clone, Copy)]
pub(crate) enum Mode<'a> {
    Running,
    Recording(&'a Recorder),
    Captured,
}

/// What the launches in the application's graphs need. Nothing tells when those graphs go, so it is
/// kept as long as the context.
#[derive(Default)]
pub(crate) struct Captured {
    has_slots: AtomicBool,
    /// With the faults that have been read and not reported.
    slots: Mutex<(StandingSlots, Vec<Error>)>,
    scratch: Mutex<Vec<Allocation>>,
}

impl Captured {
    pub fn slot_for(
        &self,
        program: &'static Program,
        (context, device): (&Context, &Device),
    ) -> Result<Slot<'static>> {
        if !program.ir.prints.is_empty() {
            let action = format!("launch kernel `{}`, which prints,", program.info.short_name());
            return Err(captured_refusal(device.backend(), &action));
        }
        self.has_slots.store(true, Ordering::Relaxed);
        lock(&self.slots).0.slot_for(program, (context, device))
    }

    /// A fault in any replay so far, once.
    pub(super) fn report_next(&self, device: &Device) -> Result<()> {
        if !self.has_slots.load(Ordering::Relaxed) {
            return Ok(());
        }
        let (slots, errors) = &mut *lock(&self.slots);
        if errors.is_empty() {
            errors.extend(slots.collect(device).into_iter().rev());
        }
        errors.pop().map_or(Ok(()), Err)
    }
}

#[cold]
pub(crate) fn captured_refusal(backend: Backend, action: &str) -> Error {
    let message = format!(
        "cannot {action} while the queue's stream is being captured into a graph. Do that before \
         the capture begins, or after it ends."
    );
    Error::of(backend, Errc::Invalid, message)
}

impl Queue {
    #[inline]
    pub(crate) fn mode(&self) -> Result<Mode<'_>> {
        fork::expect_parent()?;
        Ok(match self.recorder() {
            Some(recorder) => Mode::Recording(recorder),
            None if self.is_exposed() && self.0.gate.native().is_capturing() => Mode::Captured,
            None => Mode::Running,
        })
    }

    #[inline]
    pub(crate) fn recorder(&self) -> Option<&Recorder> {
        self.0.recorder.as_deref()
    }

    /// Refuses an `action` that no graph can hold.
    pub(crate) fn expect_running(&self, action: &str) -> Result<()> {
        match self.mode()? {
            Mode::Running => Ok(()),
            Mode::Captured => Err(captured_refusal(self.backend(), action)),
            Mode::Recording(_) => {
                let message = format!(
                    "this queue only records a graph, so you cannot {action}. Do that outside \
                     `record`, with the queue that replays the graph."
                );
                Err(Error::of(self.backend(), Errc::Invalid, message))
            }
        }
    }

    /// The queue that makes new buffers for this one. A graph's are made once, and not by each replay.
    pub(crate) fn creator(&self) -> Result<&Self> {
        let creator = self.recorder().map_or(self, Recorder::parent);
        creator.expect_running("create a buffer").map(|()| creator)
    }

    /// Whether the next command goes into a graph, and so must use the buffer's own memory.
    pub(crate) fn keeps_at_home(&self, region: &Region) -> Result<bool> {
        let mode = self.mode()?;
        if !matches!(mode, Mode::Running) {
            self.context().expect(region.context(), "a buffer in the graph")?;
        }
        if matches!(mode, Mode::Captured) && (region.is_blank() || !region.is_at_home()) {
            let action = "use a buffer that is unwritten, or was last written in another context,";
            return Err(captured_refusal(self.backend(), action));
        }
        Ok(!matches!(mode, Mode::Running))
    }

    /// Lends the region to the application's graph, if it is capturing one.
    pub(crate) fn captures(&self, region: &Region) -> Result<bool> {
        if !matches!(self.mode()?, Mode::Captured) {
            return self.expect_running("export a buffer on it").map(|()| false);
        }
        self.keeps_at_home(region)?;
        self.lend_to_the_capture(&[Use::Buffer(region, Access::Write)]).map(|()| true)
    }

    /// The application replays its graph unseen, which makes that foreign work.
    pub(crate) fn lend_to_the_capture(&self, uses: &[Use<'_>]) -> Result<()> {
        let mut conflicts = Vec::new();
        uses.iter().try_for_each(|it| it.conflicts(self.timeline(), &mut conflicts))?;
        for stamp in conflicts {
            if !stamp.timeline.poll(stamp.serial)? {
                let action = "wait for another queue that is still using one of the buffers";
                return Err(captured_refusal(self.backend(), action));
            }
        }
        if self.timeline().is_holding() {
            return Err(captured_refusal(self.backend(), "wait for commands that are held back"));
        }
        for used in uses {
            if let Use::Buffer(region, _) = used {
                region.lend_on(self.timeline());
            }
        }
        Ok(())
    }

    /// Begins a command that is not run, and so is never committed.
    #[cold]
    pub(super) fn begin_in_a_graph(
        &self,
        mode: Mode<'_>,
        uses: &[Use<'_>],
    ) -> Result<Submission<'_>> {
        let Inner { gate, timeline, .. } = &*self.0;
        match mode {
            Mode::Recording(recorder) => recorder.keep(uses)?,
            _ => self.lend_to_the_capture(uses)?,
        }
        let mut submission = Submission::begin(timeline, gate)?;
        submission.is_captured = matches!(mode, Mode::Captured);
        Ok(submission)
    }

    /// Memory for one captured launch alone, since graphs may be replayed side by side.
    pub(crate) fn scratch_for_the_capture(&self, bytes: usize) -> Result<Handle> {
        let (allocation, _) = allocate(self, bytes, Placement::Device, Reuse::Idle)?;
        let handle = allocation.handle;
        lock(&self.0.shared.captured.scratch).push(allocation);
        Ok(handle)
    }

    pub(crate) fn prepare_for_capture(&self, program: &'static Program) -> Result<()> {
        let needs_a_slot = program.ir.takes_fault_slot() && program.ir.prints.is_empty();
        if needs_a_slot && self.is_exposed() && self.backend().has_graphs() {
            self.0.shared.captured.slot_for(program, (self.context(), self.device()))?;
        }
        Ok(())
    }
}

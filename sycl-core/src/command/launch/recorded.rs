//! A launch in a graph, which is checked once and enqueued later.

use super::{Checked, Values, Words};
use crate::backend::{Pass, Program, QueueImpl, Result, Word};
use crate::command::queue::Queue;
use crate::fault::GraphFaultSlots;
use crate::order::Submission;
use crate::program::FormId;

pub(crate) struct RecordedLaunch {
    program: &'static Program,
    form: FormId,
    pass: Pass,
    groups: usize,
    exact_rows: Option<u32>,
    group_size: usize,
    /// The parameters' words. Each replay adds the launch's own from the `values`, with a new fault slot.
    words: Vec<Word>,
    values: Values,
}

impl RecordedLaunch {
    pub(super) fn new(launch: &Checked<'_>, words: &Words<'_>) -> Self {
        let Checked { program, form, pass, groups, exact_rows, group_size, .. } = *launch;
        let (values, words) = (*words.values, words.list[..words.of_params].to_vec());
        Self { program, form, pass, groups, exact_rows, group_size, words, values }
    }

    pub fn prints(&self) -> bool {
        !self.program.plan.prints.is_empty()
    }

    /// Calls `enqueue` with the launch and its words as they were when it was recorded.
    fn restore(
        &self,
        queue: &Queue,
        enqueue: impl FnOnce(&Checked<'_>, &mut Words<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { program, form, pass, groups, exact_rows, group_size, ref words, values } = *self;
        let built = match form {
            None => queue.built(program)?,
            Some(form) => (queue.specialized(program, usize::MAX).and_then(|it| it.get(form)))
                .expect("the context keeps its forms"),
        };
        let launch = Checked { program, form, built, pass, groups, exact_rows, group_size };
        let (list, values) = (&mut words.iter().copied().collect(), &mut { values });
        enqueue(&launch, &mut Words { list, of_params: words.len(), values, lacked_a_slot: false })
    }

    /// # Safety
    /// The queue is of the device and context that recorded the launch, and the submission uses its buffers.
    pub unsafe fn replay(&self, queue: &Queue, submission: &mut Submission<'_>) -> Result<()> {
        self.restore(queue, |launch, words| queue.enqueue(submission, launch, words))
    }

    /// Puts the launch, whose kernel does not print, in the graph that `native` is capturing.
    ///
    /// # Safety
    /// Each replay of that graph meets the conditions of `replay`, and the `slots` outlive them all.
    pub unsafe fn capture(
        &self,
        queue: &Queue,
        native: &dyn QueueImpl,
        slots: &mut GraphFaultSlots,
    ) -> Result<()> {
        let slot = || slots.slot_for(self.program, queue.context().native(), queue.device());
        let slot = self.program.plan.takes_fault_slot().then(slot).transpose()?;
        // SAFETY: the caller's promise.
        self.restore(queue, |launch, words| unsafe { native.enqueue(launch.command(words, slot)) })
    }
}

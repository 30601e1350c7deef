//! From `parallel_for` to a checked [`Launch`].

mod atomics;
mod private_memory;
mod recorded;
pub(crate) mod requirements;
pub(crate) mod shape;
mod tiling;
mod words;

use arrayvec::ArrayVec;
use atomics::AtomicCopies;
pub(crate) use recorded::RecordedLaunch;
use shape::{LaunchRange, Objection, Shape};
use sycl_compiler::ir::FAULT_FLAG_BYTES;
use sycl_kernel::entry::{Entry, MAX_PARAMS};
pub(crate) use tiling::{Tiling, free_group_size};
use words::Words;

use crate::argument::{Erased, ErasedList, Source};
use crate::build::Built;
use crate::graph::Step;
use crate::hal::{Command, Launch, Pass, Program, lock};
use crate::order::{Access, PostponedCallbacks, Slot, Submission};
use crate::queue::{Mode, Use};
use crate::storage::{Intent, Settlement, has_made_room};
use crate::{
    Backend, BoundKernel, Buffer, Errc, Error, Event, KernelInfo, ParamKind, Queue, Result, fork,
};

/// One use for each parameter and for its copy, and one for the partial results.
type Uses<'a> = ArrayVec<Use<'a>, { 2 * MAX_PARAMS + 1 }>;

/// A launch that has passed every check.
struct Checked<'a> {
    program: &'static Program,
    built: &'a Built,
    pass: Pass,
    /// Zero for an empty range.
    groups: usize,
    group_size: usize,
}

impl<'a> Checked<'a> {
    /// Adds the slot's words to the others.
    #[inline]
    fn command(&self, words: &'a mut Words<'_>, slot: Option<Slot<'a>>) -> Command<'a> {
        let Self { built, pass, groups, group_size, .. } = *self;
        let kernel = &*built.kernel;
        slot.iter().for_each(|slot| words.add_slot(slot));
        let fault_slot = slot.and_then(|slot| Some((slot.page?, slot.index)));
        let (local_bytes, words) = (words.local_bytes, &**words.list);
        Command::Launch(Launch { kernel, pass, groups, group_size, local_bytes, words, fault_slot })
    }
}

/// A kernel's plain or pitched form, or why no device runs it.
#[inline]
pub(crate) fn program_of(
    backend: Backend,
    entry: &'static Entry,
    is_pitched: bool,
) -> Result<&'static Program> {
    fork::expect_parent()?;
    entry.program(is_pitched).map_err(|refusal| {
        let why = format_args!("at {}, {}.", refusal.source, refusal.message);
        Error::cannot_launch(backend, entry.info().short_name(), Errc::Build, why)
    })
}

/// The local memory that goes before the kernel's `Local` arguments.
#[inline]
pub(crate) fn own_local_bytes(program: &Program, group_size: usize) -> usize {
    let scratch = if program.ir.has_scratch { 8 * group_size } else { 0 };
    if program.ir.has_barrier { FAULT_FLAG_BYTES + scratch } else { 0 }
}

impl Queue {
    /// Runs a kernel once for each work-item in `range`: a `usize`, an array of up to three, or an
    /// [`NdRange`](crate::NdRange).
    ///
    /// The first launch in a context compiles the kernel. Wrong arguments and a failed compile are
    /// returned here. A fault comes later, from the event, the queue, or a read of an output.
    #[inline]
    pub fn parallel_for<const D: usize>(
        &self,
        range: impl LaunchRange<D>,
        kernel: impl BoundKernel,
    ) -> Result<Event> {
        let (mut arguments, (extents, group)) = (ErasedList::new(), shape::extents_of(range));
        kernel.erase(&mut arguments);
        self.launch_entry(
            kernel.entry(),
            &extents,
            group.as_ref().map(|group| &group[..]),
            &arguments,
        )
    }

    /// Runs a kernel once, as a range of one work-item.
    pub fn single_task(&self, kernel: impl BoundKernel) -> Result<Event> {
        let (mut arguments, entry) = (ErasedList::new(), kernel.entry());
        kernel.erase(&mut arguments);
        let one = &[1; 3][..entry.info().dimensions().unwrap_or(1)];
        self.launch_entry(entry, one, Some(one), &arguments)
    }

    pub(crate) fn launch_entry(
        &self,
        entry: &'static Entry,
        extents: &[usize],
        group: Option<&[usize]>,
        arguments: &[Erased<'_>],
    ) -> Result<Event> {
        let (info, device) = (entry.info(), self.device());
        let refuse = |objection| self.cannot_launch(info, objection);
        let shape = Shape::new(info, extents, group).map_err(refuse)?;
        let (has_view, backend) = (arguments.iter().any(Erased::is_view), self.backend());
        let is_pitched =
            has_view || !backend.has_pointers() && arguments.iter().any(Erased::has_an_offset);
        let program = program_of(backend, entry, is_pitched)?;
        let built @ Built { tiling, .. } = self.built(program)?;
        if program.takes_objects {
            requirements::expect_objects_in_sets(program, arguments).map_err(refuse)?;
        }
        let (pass, (groups, group_size)) = match (shape.group, shape.items) {
            (Some(_), 0) => (Pass::Groups, (0, program.ir.group_size.unwrap_or(1))),
            (Some(group), items) => {
                let size =
                    shape::group_size(extents, group, tiling.max_group_size).map_err(refuse)?;
                (Pass::Groups, (items / size, size))
            }
            (None, items) => (Pass::Items(items), tiling.cover(items)),
        };
        // It is declared first, since the uses borrow it.
        let copies;
        let (mut uses, mut settlement) = (Uses::new(), Settlement::default());
        self.add_uses(program, arguments, (&mut uses, &mut settlement))?;
        copies = AtomicCopies::new(self, info, arguments)?;
        uses.extend(copies.uses());
        let local_bytes = own_local_bytes(program, group_size);
        let mut list = ArrayVec::new();
        let words = &mut Words { list: &mut list, local_bytes, lacked_a_slot: false };
        words
            .add(info, arguments, &shape, [is_pitched || tiling.runs_on_host, has_view])
            .map_err(refuse)?;
        shape::expect_local_memory(words.local_bytes as u64, device.local_mem_size())
            .map_err(refuse)?;

        let launch = Checked { program, built, pass, groups, group_size };
        let launched = match program.reducers {
            0 => self.submit(info.name(), &uses, settlement, |it| {
                copies.around(it, |it| self.enqueue(it, &launch, words))
            }),
            _ => self.launch_reduction(launch, words, (&uses, &copies), settlement),
        };
        match launched {
            // A slot is allocated under the queue's lock, where no room can be made for it.
            Err(error) if words.lacked_a_slot && has_made_room(device, &error) => {
                copies.restore_arguments();
                self.launch_entry(entry, extents, group, arguments)
            }
            launched => launched,
        }
    }

    #[inline]
    fn add_uses<'a>(
        &self,
        program: &Program,
        arguments: &[Erased<'a>],
        (uses, settlement): (&mut Uses<'a>, &mut Settlement<'a>),
    ) -> Result<()> {
        let params = program.info.params().iter().zip(&program.pure_outputs);
        for ((param, &is_pure_output), argument) in params.zip(arguments) {
            let (memory, intent) = match (&argument.0, param.kind()) {
                (Source::Value(_) | Source::Local { .. }, _) => continue,
                (Source::Objects(memory, _, context), _) => {
                    self.context()
                        .expect(context, format_args!("the objects for `{}`", param.name()))?;
                    (memory, Intent::Read)
                }
                (
                    Source::Memory(it) | Source::View(it, _),
                    ParamKind::Element | ParamKind::Slice,
                ) => (it, Intent::Read),
                (Source::Memory(it), _) if is_pure_output => (it, Intent::Replace),
                (Source::Memory(it) | Source::View(it, _) | Source::Overwritten(it), _) => {
                    (it, Intent::Update)
                }
            };
            if let Some(used) = memory.use_on(self, intent, settlement)? {
                uses.push(used);
            }
        }
        Ok(())
    }

    /// Adds the last words, which tell where to report, and hands the launch to the driver.
    #[inline(always)]
    fn enqueue(
        &self,
        submission: &mut Submission<'_>,
        launch: &Checked<'_>,
        words: &mut Words<'_>,
    ) -> Result<()> {
        let Checked { program, built, groups, .. } = *launch;
        if groups == 0 {
            return Ok(());
        } else if let Some(recorder) = self.recorder() {
            return recorder.push(Step::Launch(RecordedLaunch::new(launch, words)));
        }
        let (gate, is_host) = (submission.gate, built.tiling.runs_on_host);
        let mut slot = None;
        if is_host || program.ir.takes_fault_slot() {
            let needs_log = !is_host && !program.ir.prints.is_empty();
            let found = submission.fault_slot(self, program, needs_log);
            slot = Some(found.inspect_err(|_| words.lacked_a_slot = launch.pass != Pass::Combine)?);
        }
        // SAFETY: `bind` matched the types, the lengths are checked, `submit` orders
        // and retains the buffers, and the context retains the kernel.
        unsafe { gate.enqueue(launch.command(words, slot)) }
    }

    /// Each group leaves a partial result, and a second launch combines them in a fixed order.
    #[inline(never)]
    fn launch_reduction(
        &self,
        launch: Checked<'_>,
        words: &mut Words<'_>,
        (uses, copies): (&[Use<'_>], &AtomicCopies<'_>),
        settlement: Settlement<'_>,
    ) -> Result<Event> {
        let len = launch.groups.saturating_mul(launch.program.reducers).max(1);
        let _postponed = PostponedCallbacks::begin();
        let mut own = lock(self.partial_results());
        let (partials, region) = match (self.mode()?, &mut *own) {
            (Mode::Captured, _) => (self.scratch_for_the_capture(len.saturating_mul(8))?, None),
            (_, own) => {
                let region = match own {
                    Some(enough) if enough.len() >= len => enough.region(),
                    other => other.insert(Buffer::zeroed(self, len)?).region(),
                };
                (region.home_address().memory, Some(Use::Buffer(region, Access::Write)))
            }
        };
        let uses = Uses::from_iter(uses.iter().copied().chain(region));
        words.push([partials, launch.groups]);
        let common = words.list.len();
        self.submit(launch.program.info.name(), &uses, settlement, |submission| {
            words.push([0]);
            copies.around(submission, |it| self.enqueue(it, &launch, words))?;
            words.list.truncate(common);
            words.push([1]);
            let second = Checked { pass: Pass::Combine, groups: 1, ..launch };
            // After an error nothing may be in flight, since nothing would keep its buffers.
            self.enqueue(submission, &second, words).inspect_err(|_| drop(submission.gate.finish()))
        })
    }

    #[cold]
    pub(crate) fn cannot_launch(&self, info: &KernelInfo, (code, why): Objection) -> Error {
        Error::cannot_launch(self.backend(), info.short_name(), code, why)
    }
}

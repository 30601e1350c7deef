//! A launch of a Rust kernel, from its untyped arguments to a [`Launch`] in the driver's queue.
//!
//! Every check comes before the submission, so a launch that is refused leaves nothing in flight. The common
//! launch, of a built kernel on buffers that are in place, must stay free of allocations.

mod aliasing;
mod arguments;
mod atomics;
mod recorded;
mod repeated;
mod shape;
mod views;

pub(crate) use aliasing::overlapping;
use arguments::{Values, Words};
use arrayvec::ArrayVec;
use atomics::AtomicCopies;
pub(crate) use recorded::RecordedLaunch;
use shape::Shape;
pub(crate) use shape::{Objection, expect_local_memory, group_size};
use sycl_abi::arguments::{Argument, MAX_PARAMS};
use sycl_abi::plan::Variant;
use sycl_abi::{KernelInfo, ParamKind};
use sycl_compiler::syntax::{set_name, without_modules};
use sycl_kernel::entry::Entry;
use views::Views;

use super::{Erased, GraphStep, Queue, Use};
use crate::backend::{Command, Errc, Error, Launch, Pass, Placement, Program, Result, lock};
use crate::fault::FaultSlot;
use crate::memory::{Intent, PendingTransfers, Region, has_made_room};
use crate::order::{Access, Event, Mode, Submission};
use crate::program::{Built, FormId, Forms, Request, program_of};
use crate::release::PostponedCallbacks;

/// Room for a use of each parameter, of each copy for atomics, and of a reduction's partial results.
type Uses<'a> = ArrayVec<Use<'a>, { 2 * MAX_PARAMS + 1 }>;

/// A launch as its caller gives it, apart from its arguments.
pub(crate) struct Submitted<'a> {
    pub entry: &'static Entry,
    pub extents: &'a [usize],
    pub group: Option<&'a [usize]>,
    /// Whether the caller may keep the launch's event.
    pub gives_event: bool,
}

impl Submitted<'_> {
    /// Whether nothing will wait for the launch alone, which has so many `uses` of buffers.
    #[inline(always)]
    fn is_unobserved(&self, checked: &Checked<'_>, uses: usize) -> bool {
        !self.gives_event && uses == 0 && checked.built.plan.prints.is_empty()
    }
}

/// A launch that has passed every check.
#[derive(Clone, Copy)]
struct Checked<'a> {
    program: &'static Program,
    form: FormId,
    built: &'a Built,
    pass: Pass,
    /// The number of work-groups, which is zero for an empty range.
    groups: usize,
    exact_rows: Option<u32>,
    group_size: usize,
}

impl<'a> Checked<'a> {
    /// The command for the driver, which reports to `slot`.
    #[inline(always)]
    fn command(&self, words: &'a mut Words<'_>, slot: Option<FaultSlot<'a>>) -> Command<'a> {
        let Self { built, pass, groups, exact_rows, group_size, .. } = *self;
        words.values.set(Argument::IsCombining, (pass == Pass::Combine).into());
        if let Some(slot) = &slot {
            words.values.set(Argument::Log, slot.log.unwrap_or(0));
            words.values.set(Argument::FaultCodes, slot.codes);
            words.values.set(Argument::FaultSlot, slot.index);
        }
        let (kernel, fault_slot) =
            (&*built.kernel, slot.and_then(|slot| Some((slot.page?, slot.index))));
        let (local_bytes, words) = (words.values.local_bytes(), words.finish(&built.plan));
        Command::Launch(Launch {
            kernel,
            pass,
            groups,
            exact_rows,
            group_size,
            local_bytes,
            words,
            fault_slot,
        })
    }
}

impl Queue {
    #[inline(never)]
    pub(crate) fn launch_entry(
        &self,
        launch: &Submitted<'_>,
        arguments: &[Erased<'_>],
    ) -> Result<Event> {
        self.launch_again(launch, arguments)
            .unwrap_or_else(|| self.check_and_launch(launch, arguments))
    }

    #[inline(never)]
    pub(crate) fn check_and_launch(
        &self,
        submitted: &Submitted<'_>,
        arguments: &[Erased<'_>],
    ) -> Result<Event> {
        let &Submitted { entry, extents, group, .. } = submitted;
        let (info, device) = (entry.info(), self.device());
        let refuse = |objection| self.cannot_launch(info, objection);
        let shape = Shape::new(info, extents, group).map_err(refuse)?;
        let (has_pointers, checked) = (self.context().has_pointers(), &mut None);
        if arguments.iter().any(Erased::is_view) {
            *checked = Some(Views::new(info, arguments, &shape, has_pointers).map_err(refuse)?);
        }
        let views = checked.as_ref();
        let variant = match views {
            Some(views) => views.variant,
            None if !has_pointers && arguments.iter().any(Erased::has_an_offset) => {
                Variant::PITCHED
            }
            None => Variant::PLAIN,
        };
        let program = program_of(self.backend(), entry, variant)?;
        // A specialised form is chosen by the words, so it is known only after them.
        let forms = self.specialized(program, shape.items);
        let general = forms.is_none().then(|| self.built(program)).transpose()?;
        let plan = general.map_or(&program.plan, |it| &it.plan);
        if program.takes_objects {
            expect_objects_in_sets(program, arguments).map_err(refuse)?;
        }
        let users_group_size = match (shape.group, shape.items) {
            (None, _) => None,
            (Some(_), 0) => Some(info.reqd_group_items().unwrap_or(1)),
            (Some(group), _) => {
                let most = general
                    .map_or_else(|| device.max_work_group_size(), |it| it.tiling.max_group_size);
                Some(group_size(extents, group, most).map_err(refuse)?)
            }
        };
        // `copies` is declared before `uses`, which borrows it.
        let copies;
        let (mut uses, mut pending) = (Uses::new(), PendingTransfers::default());
        match views {
            None => self.add_uses(program, arguments, 0, (&mut uses, &mut pending))?,
            Some(views) => {
                self.add_uses_of_views(program, arguments, views, (&mut uses, &mut pending))?
            }
        }
        copies = AtomicCopies::new(self, info, arguments)?;
        copies.add_uses(&mut uses);
        let (mut list, values) = (ArrayVec::new(), &mut Values::default());
        let words = &mut Words { list: &mut list, of_params: 0, values, lacked_a_slot: false };
        words.values.set(Argument::LocalBytes, plan.own_local_bytes(users_group_size.unwrap_or(0)));
        let of_words = forms.map_or(plan.variant, |it| it.plan.variant);
        match views {
            None => words.add(info, of_words, arguments, &shape),
            Some(views) => words.add_with_views(info, of_words, arguments, (&shape, &views.walk)),
        }
        .map_err(refuse)?;
        expect_local_memory(words.values.local_bytes() as u64, device.local_mem_size())
            .map_err(refuse)?;
        let (form, built) = match (general, forms) {
            (None, Some(forms)) => self.choose_form(program, forms, words, &shape)?,
            (general, _) => {
                (None, general.expect("a launch without forms has built the general one"))
            }
        };
        let (pass, (groups, group_size)) = match users_group_size {
            Some(size) => (Pass::Groups, (shape.items / size, size)),
            None => (Pass::Items(shape.items), built.tiling.cover(shape.items)),
        };
        let local_bytes = match users_group_size {
            Some(_) => words.values.local_bytes(),
            None => plan.own_local_bytes(group_size),
        };
        words.values.set(Argument::LocalBytes, built.plan.local_bytes_with_staged(local_bytes));

        let exact_rows = built.plan.has_exact_grid.then(|| shape.rows_of_groups() as u32);
        let launch = Checked { program, form, built, pass, groups, exact_rows, group_size };
        let launched = match program.reducers {
            0 => self.submit(info.name(), &uses, pending, |it| {
                if submitted.is_unobserved(&launch, uses.len()) {
                    it.omit_fence()?;
                }
                copies.around(it, |it| self.enqueue(it, &launch, words))
            }),
            _ => self.launch_reduction(launch, words, (&uses, &copies), pending),
        };
        match launched {
            // Fault pages are allocated under the queue's lock, where dropped objects cannot be freed.
            // So they are freed here, and the launch starts again.
            Err(error) if words.lacked_a_slot && has_made_room(device, &error) => {
                copies.restore_arguments();
                self.check_and_launch(submitted, arguments)
            }
            // A launch that is captured may have had to make do with a worse form.
            Ok(event) if !event.is_in_a_graph() => {
                self.remember((submitted, arguments), (&launch, words), forms.is_some());
                Ok(event)
            }
            launched => launched,
        }
    }

    /// The specialised form for a launch with these words, or the general one if none is built that has room for it.
    fn choose_form<'a>(
        &'a self,
        program: &'static Program,
        forms: &'a Forms,
        words: &mut Words<'_>,
        shape: &Shape<'_>,
    ) -> Result<(FormId, &'a Built)> {
        let fits = |built: &Built| {
            shape
                .group
                .map_or(Ok(0), |it| group_size(shape.extents, it, built.tiling.max_group_size))
        };
        let (context, device, local_bytes) =
            (self.context(), self.device(), words.values.local_bytes());
        let has_room = |built: &Built| {
            let bytes = local_bytes.max(program.plan.own_local_bytes(built.tiling.group_size));
            built.plan.staged_bytes == 0
                || built.plan.local_bytes_with_staged(bytes) as u64 <= device.local_mem_size()
        };
        let request = Request { context, device, program, words: words.finish(&forms.plan) };
        let form = forms.choose(request, &|| self.may_specialize(program));
        if let Some(built) =
            form.and_then(|it| forms.get(it)).filter(|it| fits(it).is_ok() && has_room(it))
        {
            return Ok((form, built));
        }
        let general = self.built(program)?;
        fits(general).map(|_| (None, general)).map_err(|why| self.cannot_launch(&program.info, why))
    }

    #[inline(never)]
    fn add_uses_of_views<'a>(
        &self,
        program: &Program,
        arguments: &[Erased<'a>],
        Views { hulls, .. }: &'a Views<'_>,
        (uses, pending): (&mut Uses<'a>, &mut PendingTransfers<'a>),
    ) -> Result<()> {
        hulls.iter().try_for_each(|hull| hull.use_on(self, arguments, (uses, pending)))?;
        self.add_uses(program, arguments, hulls.iter().map(|it| it.members).sum(), (uses, pending))
    }

    /// `skipped` has a bit for each argument whose use is listed already.
    #[inline(always)]
    fn add_uses<'a>(
        &self,
        program: &Program,
        arguments: &[Erased<'a>],
        skipped: u64,
        (uses, pending): (&mut Uses<'a>, &mut PendingTransfers<'a>),
    ) -> Result<()> {
        for (index, (param, argument)) in program.info.params().iter().zip(arguments).enumerate() {
            let is_pure_output = program.plan.pure_outputs >> index & 1 == 1;
            let (memory, intent) = match (argument, param.kind()) {
                _ if skipped >> index & 1 == 1 => continue,
                (Erased::Value(_) | Erased::Local { .. }, _) => continue,
                (Erased::Objects(memory, _, context), _) => {
                    self.context()
                        .expect(context, format_args!("the objects for `{}`", param.name()))?;
                    (memory, Intent::Read)
                }
                (
                    Erased::Memory(it) | Erased::View(it, ..),
                    ParamKind::Element | ParamKind::Slice | ParamKind::NdSlice,
                ) => (it, Intent::Read),
                (Erased::Memory(it), _) if is_pure_output => (it, Intent::Replace),
                (Erased::Memory(it) | Erased::View(it, ..) | Erased::Overwritten(it), _) => {
                    (it, Intent::Update)
                }
            };
            let find = |region: &'a Region| region.address_on(self.ordered(), intent, pending);
            if let Some(used) = memory.use_on(self, intent, find)? {
                uses.push(used);
            }
        }
        Ok(())
    }

    /// Gives the launch a fault slot if it needs one, and hands it to the driver or the recorder.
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
            return recorder.push(GraphStep::Launch(RecordedLaunch::new(launch, words)));
        }
        let (deferred, is_host) = (submission.deferred, built.tiling.runs_on_host);
        let mut slot = None;
        if is_host || built.plan.takes_fault_slot() {
            let needs_log = !is_host && !built.plan.prints.is_empty();
            let found = submission.fault_slot(program, needs_log);
            slot = Some(found.inspect_err(|_| words.lacked_a_slot = launch.pass != Pass::Combine)?);
        }
        // SAFETY: `bind` matched the types, the lengths are checked, `submit` orders
        // and retains the buffers, and the context retains the kernel.
        unsafe { deferred.enqueue(launch.command(words, slot)) }
    }

    /// Each group leaves a partial result, and a second launch combines them in a fixed order.
    #[inline(never)]
    fn launch_reduction(
        &self,
        launch: Checked<'_>,
        words: &mut Words<'_>,
        (uses, copies): (&[Use<'_>], &AtomicCopies<'_>),
        pending: PendingTransfers<'_>,
    ) -> Result<Event> {
        let len = launch.groups.saturating_mul(launch.program.reducers).max(1);
        let _postponed = PostponedCallbacks::begin();
        let mut own = lock(self.partial_results());
        let (partials, region) = match (self.ordered().mode()?, &mut *own) {
            (Mode::Captured, _) => (self.scratch_for_the_capture(len.saturating_mul(8))?, None),
            (_, own) => {
                let region = match own {
                    Some(enough) if enough.len >= len => &*enough,
                    other => {
                        let new = other.insert(self.zeroed_region(len, 8, Placement::Device)?);
                        self.note_scratch(new).map(|()| &*new)?
                    }
                };
                (region.home_address().memory, Some(Use::Buffer(region, Access::Write)))
            }
        };
        let uses = Uses::from_iter(uses.iter().copied().chain(region));
        words.values.set(Argument::PartialResults, partials);
        words.values.set(Argument::Groups, launch.groups);
        self.submit(launch.program.info.name(), &uses, pending, |submission| {
            copies.around(submission, |it| self.enqueue(it, &launch, words))?;
            let second = Checked { pass: Pass::Combine, groups: 1, exact_rows: None, ..launch };
            // After an error nothing may be in flight, since nothing would keep its buffers.
            self.enqueue(submission, &second, words)
                .inspect_err(|_| drop(submission.deferred.finish()))
        })
    }

    #[cold]
    pub(crate) fn cannot_launch(&self, info: &KernelInfo, (code, why): Objection) -> Error {
        Error::cannot_launch(self.backend(), info.short_name(), code, why)
    }
}

/// Refuses an object whose type is outside the sets that the kernel makes indirect calls to. The kernel
/// has no code for such a type, and would mistake it for another.
fn expect_objects_in_sets(program: &Program, arguments: &[Erased<'_>]) -> Result<(), Objection> {
    let sets = program.linked().map_or(&[][..], |it| &it.elaborated.sets);
    for (param, argument) in program.info.params().iter().zip(arguments) {
        if let Erased::Objects(_, types, _) = argument
            && let Some(stranger) = types.iter().find(|ty| !ty.is_in(sets))
        {
            let why = format!(
                "`{}` holds a `{}`, whose impl is in {}. Let the kernel assume indirect calls to \
                 that set, or leave the object out.",
                param.name(),
                without_modules(stranger.this.name),
                set_name(stranger.set)
            );
            return Err((Errc::KernelArgument, why));
        }
    }
    Ok(())
}

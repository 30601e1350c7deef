//! A launch that is like the thread's last one of its kernel, and so needs none of that one's checks again.
//!
//! Programs launch a kernel many times over one range, with arguments of the same lengths. Only the values and the
//! addresses differ then, and the checks depend on neither. So a thread remembers each kernel's last launch, and a
//! like one only replaces those words. Whatever is unusual or wrong is left to the checks.
//!
//! This serves the plain variant on drivers that take pointers. The other drivers' own launches take far longer
//! than the checks do.

use std::cell::RefCell;
use std::ptr;

use arrayvec::ArrayVec;
use sycl_abi::arguments::{Arguments, MAX_PARAMS, MAX_WORDS, ValueWords, Word};
use sycl_abi::plan::Variant;
use sycl_kernel::entry::Entry;

use super::{Checked, Submitted, Values, Words};
use crate::backend::Result;
use crate::command::{Erased, MemoryArgument, Queue};
use crate::order::{Access, Event, Mode, TrackedUse};
use crate::program::{Built, Request};

/// A thread remembers the launches of this many kernels, of which two may compete for a place.
const PLACES: usize = 64;

type Remembered = RefCell<[Option<Box<Earlier>>; PLACES]>;

thread_local! {
    static REMEMBERED: Remembered = const { RefCell::new([const { None }; PLACES]) };
}

/// A launch that passed every check.
struct Earlier {
    key: Key,
    /// Its `built` is in the key's table, so it may be used only with a queue that has that table.
    checked: Checked<'static>,
    /// Whether its form was chosen by its words.
    has_forms: bool,
    parameters: Vec<Parameter>,
    list: ArrayVec<Word, MAX_WORDS>,
    of_params: usize,
    values: Values,
}

/// What a like launch has in common with it, apart from its arguments.
#[derive(Clone, Copy)]
struct Key {
    /// The number of the table that has the kernels of the queue's device and context.
    table: u64,
    entry: *const Entry,
    /// The numbers of extents of the range and of its groups.
    dimensions: [usize; 2],
    extents: [[usize; 3]; 2],
}

/// What the earlier launch had for one parameter.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    /// The index of its first word.
    word: usize,
    /// The number of its elements, unless it is a value.
    pub len: usize,
    pub access: Access,
}

/// The words and the uses of a like launch, as its arguments replace the earlier one's.
pub(crate) struct Replacement<'a, 'b> {
    queue: &'b Queue,
    words: &'b mut [Word],
    uses: &'b mut ArrayVec<TrackedUse<'a>, MAX_PARAMS>,
}

impl<'a> Replacement<'a, '_> {
    /// The `bytes` are as many as the parameter's type has.
    #[inline(always)]
    pub fn set_value(&mut self, parameter: &Parameter, bytes: &[u8]) {
        match Word::of_a_number(bytes) {
            Some(number) => self.words[parameter.word] = number,
            None => self.words[parameter.word..]
                .iter_mut()
                .zip(Word::split(bytes))
                .for_each(|it| *it.0 = it.1),
        }
    }

    /// Returns the memory's pointer, unless its length differs or it is not in place.
    #[inline(always)]
    pub fn set_memory(
        &mut self,
        parameter: &Parameter,
        memory: &MemoryArgument<'a>,
    ) -> Option<usize> {
        let (address, region) =
            memory.as_it_is_on(self.queue).filter(|_| memory.len == parameter.len)?;
        self.words[parameter.word].bits = address.pointer() as u64;
        if let Some(region) = region {
            self.uses.push(region.tracked(parameter.access));
        }
        Some(address.pointer())
    }
}

impl Key {
    fn new(queue: &Queue, launch: &Submitted<'_>) -> Self {
        let lists = [launch.extents, launch.group.unwrap_or_default()];
        Self {
            table: queue.table_number(),
            entry: launch.entry,
            dimensions: lists.map(<[_]>::len),
            extents: lists.map(|it| std::array::from_fn(|axis| it.get(axis).copied().unwrap_or(0))),
        }
    }

    #[inline(always)]
    fn is_of(&self, queue: &Queue, launch: &Submitted<'_>) -> bool {
        let is_same = |list: usize, extents: &[usize]| {
            self.dimensions[list] == extents.len()
                && self.extents[list].iter().zip(extents).all(|(a, b)| a == b)
        };
        ptr::eq(self.entry, launch.entry)
            && self.table == queue.table_number()
            && is_same(0, launch.extents)
            && is_same(1, launch.group.unwrap_or_default())
    }
}

/// Entries are far apart, so a multiplication spreads them over the places.
#[inline]
fn place_of(entry: &Entry) -> usize {
    let address = ptr::from_ref(entry).addr() as u64;
    (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2())) as usize
}

impl Queue {
    /// Submits the launch, with an event, if it is like a remembered one.
    #[inline(always)]
    pub(super) fn launch_again(
        &self,
        launch: &Submitted<'_>,
        arguments: &[Erased<'_>],
    ) -> Option<Result<Event>> {
        let launched = self.launch_again_with(
            &Submitted { gives_event: true, ..*launch },
            #[inline(always)]
            |parameters, new| {
                for (argument, parameter) in arguments.iter().zip(parameters) {
                    match *argument {
                        Erased::Memory(ref memory) => _ = new.set_memory(parameter, memory)?,
                        Erased::Value(bytes) => new.set_value(parameter, bytes),
                        Erased::Local { len, .. } if len == parameter.len => {}
                        _ => return None,
                    }
                }
                Some(())
            },
        );
        launched?.transpose()
    }

    /// As `launch_again`. `replace` gives each parameter its argument, or returns `None` if one is not alike.
    /// There may be no event, unless the launch gives one.
    #[inline(always)]
    pub(crate) fn launch_again_with<'a>(
        &self,
        launch: &Submitted<'_>,
        replace: impl FnOnce(&[Parameter], &mut Replacement<'a, '_>) -> Option<()>,
    ) -> Option<Result<Option<Event>>> {
        // A closure around all of this would not be inlined.
        // SAFETY: a thread's locals outlive each call in which it can reach them.
        let all = unsafe { &*REMEMBERED.try_with(ptr::from_ref).ok()? };
        // The launch may run a callback that launches, and that one then finds nothing.
        let mut all = all.try_borrow_mut().ok()?;
        let earlier =
            all[place_of(launch.entry)].as_mut().filter(|it| it.key.is_of(self, launch))?;
        let Earlier {
            ref checked,
            has_forms,
            ref parameters,
            ref mut list,
            of_params,
            ref mut values,
            ..
        } = **earlier;
        let uses = &mut ArrayVec::new();
        replace(parameters, &mut Replacement { queue: self, words: list, uses })?;
        let words = &mut Words { list, of_params, values, lacked_a_slot: false };
        let queue = self.ordered();
        if has_forms && !self.would_choose(checked, words) || queue.mode().ok()? != Mode::Running {
            return None;
        }
        let launched = if launch.is_unobserved(checked, uses.len()) && !queue.is_traced() {
            queue
                .submit_unobserved(
                    #[inline(always)]
                    |it| self.enqueue(it, checked, words),
                )
                .map(|()| None)
        } else {
            let (name, uses) = (checked.program.info.name(), uses.iter().copied());
            queue
                .submit(
                    name,
                    uses,
                    #[inline(always)]
                    |it| self.enqueue(it, checked, words),
                )
                .map(Some)
        };
        (!words.lacked_a_slot).then_some(launched)
    }

    /// Whether a launch with these `words` gets the same specialised form.
    #[inline(never)]
    fn would_choose(&self, checked: &Checked<'_>, words: &mut Words<'_>) -> bool {
        let Checked { program, form, .. } = *checked;
        let (context, device, words) = (self.context(), self.device(), words.finish(&program.plan));
        let forms = self.specialized(program, usize::MAX);
        forms.and_then(|it| it.remembered(&Request { context, device, program, words }))
            == Some(form)
    }

    /// Remembers a launch that has been submitted, if a like one can be repeated.
    pub(super) fn remember(
        &self,
        (launch, arguments): (&Submitted<'_>, &[Erased<'_>]),
        (checked, words): (&Checked<'_>, &Words<'_>),
        has_forms: bool,
    ) {
        let Checked { program, built, .. } = *checked;
        let is_plain = |it: &Erased<'_>| {
            matches!(it, Erased::Memory(_) | Erased::Value(_) | Erased::Local { .. })
        };
        let may_repeat = built.plan.variant == Variant::PLAIN
            && self.context().has_pointers()
            && program.reducers == 0
            && !program.takes_atomics
            && (checked.form.is_some() || !has_forms)
            && arguments.iter().all(is_plain);
        if !may_repeat {
            return;
        }
        // SAFETY: the table never moves or drops a kernel, and `Key::is_of` checks that a queue still has the table.
        let built = unsafe { &*ptr::from_ref::<Built>(built) };
        let (key, checked) = (Key::new(self, launch), Checked { built, ..*checked });
        let _ = REMEMBERED.try_with(|all| {
            let Ok(mut all) = all.try_borrow_mut() else { return };
            let earlier = all[place_of(launch.entry)].get_or_insert_with(|| {
                let (parameters, list, of_params, values) = Default::default();
                Box::new(Earlier { key, checked, has_forms, parameters, list, of_params, values })
            });
            (earlier.key, earlier.checked, earlier.has_forms) = (key, checked, has_forms);
            (earlier.of_params, earlier.values) = (words.of_params, *words.values);
            earlier.list.clear();
            earlier.list.extend(words.list.iter().copied());
            earlier.parameters.clear();
            let mut word = 0;
            for (param, argument) in program.info.params().iter().zip(arguments) {
                let (len, of_value) = match *argument {
                    Erased::Value(bytes) => (0, ValueWords::of(bytes.len()).count),
                    Erased::Local { len, .. } => (len, 0),
                    _ => (argument.memory().map_or(0, |it| it.len), 0),
                };
                let access = if param.kind().writes() { Access::Write } else { Access::Read };
                earlier.parameters.push(Parameter { word, len, access });
                word += of_value + Arguments::of_param(param.kind(), Variant::PLAIN).words();
            }
        });
    }
}

//! From `parallel_for` to a checked [`Launch`].

use arrayvec::ArrayVec;
use sycl_kernel::entry::{Entry, MAX_PARAMS, MAX_WORDS};

use crate::argument::{Erased, ErasedList, Source};
use crate::hal::{Command, KernelImpl, Launch, Program, Word};
use crate::order::Access;
use crate::queue::Use;
use crate::{BoundKernel, Errc, Error, Event, KernelInfo, ParamKind, Queue, Range, Result};

impl Queue {
    /// Runs a kernel once for each work-item in `range`: a `usize`, or an array of up to three.
    ///
    /// The first launch in a context compiles the kernel. Wrong arguments and a failed compile are
    /// returned here. A fault comes later, from the event, the queue, or a read of an output.
    #[inline]
    pub fn parallel_for<const D: usize>(
        &self,
        range: impl Into<Range<D>>,
        kernel: impl BoundKernel,
    ) -> Result<Event> {
        let mut arguments = ErasedList::new();
        kernel.erase(&mut arguments);
        self.launch_entry(kernel.entry(), &range.into().extents(), &arguments)
    }

    fn launch_entry(
        &self,
        entry: &'static Entry,
        extents: &[usize],
        arguments: &[Erased<'_>],
    ) -> Result<Event> {
        let info = entry.info();
        let items = self.count_items(info, extents)?;
        let mut words = ArrayVec::<Word, MAX_WORDS>::new();
        let mut uses = ArrayVec::<Use<'_>, MAX_PARAMS>::new();
        for (param, argument) in info.params().iter().zip(arguments) {
            let memory = match &argument.0 {
                Source::Value(word) => {
                    words.push(*word);
                    continue;
                }
                Source::Memory(memory) => memory,
            };
            let (name, len, kernel) = (param.name(), memory.len, info.name());
            let writes = param.kind() == ParamKind::ElementMut;
            let access = if writes { Access::Write } else { Access::Read };
            uses.extend(memory.use_on(
                self,
                access,
                format_args!("`{name}` of kernel `{kernel}`"),
            )?);
            words.push(Word::usize(memory.handle));
            if param.kind() == ParamKind::Slice {
                words.push(Word::usize(len));
            } else if len != items {
                let why = format!(
                    "`{name}` has {len} elements, but the range has {items} work-items and each \
                     owns one. Make them equal, or take a `&[T]` to read anywhere."
                );
                return Err(self.cannot_launch(info, Errc::KernelArgument, why));
            }
        }
        match info.dimensions() {
            Some(_) => words.extend(extents.iter().copied().map(Word::usize)),
            None => words.push(Word::usize(items)),
        }

        let program = entry.program().map_err(|refusal| {
            self.cannot_launch(
                info,
                Errc::Build,
                format!("at {}, {}.", refusal.source, refusal.message),
            )
        })?;
        let kernel = self.device_state().kernel(program, || self.build(program))?;
        let may_fault = !program.ir.faults.is_empty() || kernel.always_needs_fault_slot();
        self.submit(&uses, |submission| {
            if items == 0 {
                return Ok(());
            }
            let native = submission.native;
            let fault_slot =
                may_fault.then(|| submission.fault_slot(self.context(), program)).transpose()?;
            if let Some((page, slot)) = fault_slot {
                words.push(Word::usize(page.handle()));
                words.push(Word { bits: slot as u64, size: size_of::<u32>() });
            }
            let launch = Launch { kernel: &*kernel, items, words: &words, fault_slot };
            // SAFETY: `bind` matched the types, the lengths and contexts are checked above,
            // `submit` orders and retains the buffers, and the context retains the kernel.
            unsafe { native.enqueue(Command::Launch(launch)) }
        })
    }

    fn count_items(&self, info: &KernelInfo, extents: &[usize]) -> Result<usize> {
        if let Some(wanted) = info.dimensions().filter(|&wanted| wanted != extents.len()) {
            let why = format!(
                "it takes an `Item<{wanted}>`, but the range is {extents:?}. \
                 Give the range as many dimensions as the item."
            );
            return Err(self.cannot_launch(info, Errc::NdRange, why));
        }
        if extents.contains(&0) {
            return Ok(0);
        }
        let items = extents.iter().try_fold(1_usize, |items, &extent| items.checked_mul(extent));
        // The limit leaves backends room to round up to whole work-groups.
        items.filter(|&items| isize::try_from(items).is_ok()).ok_or_else(|| {
            let why =
                format!("the range {extents:?} has 2^63 work-items or more. Use a smaller one.");
            self.cannot_launch(info, Errc::NdRange, why)
        })
    }

    fn build(&self, program: &'static Program) -> Result<Box<dyn KernelImpl>> {
        let device = self.device();
        if let Some(aspect) = program.required_aspects.iter().find(|&&aspect| !device.has(aspect)) {
            let why = format!(
                "it needs the aspect `{aspect}`, which `{}` lacks. Choose a device that has it.",
                device.name()
            );
            return Err(self.cannot_launch(&program.info, Errc::KernelNotSupported, why));
        }
        self.context().native().build(device, program)
    }

    #[cold]
    fn cannot_launch(&self, info: &KernelInfo, code: Errc, why: String) -> Error {
        Error::cannot_launch(self.backend(), info.short_name(), code, why)
    }
}

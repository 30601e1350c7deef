//! A launch's arguments, checked and laid out as `sycl_compiler::elaborate` lists them.

use arrayvec::ArrayVec;
use sycl_compiler::ir::WIDEST_ACCESS;
use sycl_compiler::{KernelInfo, ParamInfo, ParamKind};
use sycl_kernel::entry::MAX_WORDS;

use super::{Objection, Shape};
use crate::backend::{Address, Errc, Result, Word};
use crate::command::argument::{Erased, Source};
use crate::fault::FaultSlot;

pub(super) struct Words<'a> {
    /// It is borrowed, since moving it would copy all of its room.
    pub list: &'a mut ArrayVec<Word, MAX_WORDS>,
    /// The bytes of local memory that are taken, a multiple of eight.
    pub local_bytes: usize,
    /// Whether the command failed for want of a fault slot, before any of it was enqueued.
    pub lacked_a_slot: bool,
}

#[cold]
fn unsuited(param: &ParamInfo, why: std::fmt::Arguments<'_>) -> Objection {
    (Errc::KernelArgument, format!("`{}` {why}", param.name()))
}

impl Words<'_> {
    #[inline]
    pub fn push(&mut self, numbers: impl IntoIterator<Item = usize>) {
        numbers.into_iter().for_each(|number| self.list.push(Word::usize(number)));
    }

    /// Adds the last words, which tell where to report.
    #[inline]
    pub fn add_slot(&mut self, slot: &FaultSlot<'_>) {
        self.push(slot.log.into_iter().chain([slot.codes]));
        self.list.push(Word { bits: slot.index as u64, size: size_of::<u32>() });
    }

    /// Without the pitched form, memory at an offset has a pointer for its handle.
    #[inline]
    fn add_address(&mut self, address: Address, is_pitched: bool) {
        match is_pitched {
            true => self.push([address.memory, address.offset]),
            false => self.push([address.pointer()]),
        }
    }

    /// Adds the words of the parameters and of the range.
    #[inline]
    pub fn add(
        &mut self,
        info: &KernelInfo,
        arguments: &[Erased<'_>],
        shape: &Shape<'_>,
        [is_pitched, has_view]: [bool; 2],
    ) -> Result<(), Objection> {
        // A kernel that takes no item sees one long row, unless a view gives it rows.
        let flat = [1, shape.items];
        let extents = match info.dimensions() {
            None if !has_view => &flat[usize::from(!is_pitched)..],
            _ => shape.extents,
        };
        let pitch = is_pitched.then(|| extents[extents.len() - 1]);
        for (param, argument) in info.params().iter().zip(arguments) {
            self.add_argument(param, &argument.0, shape, pitch)?;
        }
        self.push(extents.iter().copied());
        if let Some(group) = shape.group {
            self.push(group.iter().copied().chain([self.local_bytes]));
        }
        Ok(())
    }

    /// `pitch` is a whole buffer's, if the kernel wants one.
    #[inline]
    fn add_argument(
        &mut self,
        param: &ParamInfo,
        source: &Source<'_>,
        shape: &Shape<'_>,
        pitch: Option<usize>,
    ) -> Result<(), Objection> {
        let Shape { items, extents, .. } = *shape;
        let memory = match *source {
            Source::Value(bytes) if let Some(word) = Word::of_a_number(bytes) => {
                self.list.push(word);
                return Ok(());
            }
            Source::Value(bytes) => {
                Word::split(bytes).for_each(|word| self.list.push(word));
                return Ok(());
            }
            Source::Local { len, align } => {
                let align = align.max(WIDEST_ACCESS);
                let start = self.local_bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX);
                let end = start.saturating_add(len.saturating_mul(param.element_size()));
                self.local_bytes = end.checked_next_multiple_of(8).unwrap_or(usize::MAX);
                self.push([start, len]);
                return Ok(());
            }
            Source::View(ref memory, window) if window.extents == extents => {
                self.add_address(
                    memory.address.get().skip(window.start * param.element_size()),
                    true,
                );
                self.push([window.pitch]);
                return Ok(());
            }
            Source::View(_, window) => {
                let why = format_args!(
                    "is a view of {:?}, but the range is {extents:?}. Make them equal.",
                    window.extents
                );
                return Err(unsuited(param, why));
            }
            Source::Memory(ref memory)
            | Source::Overwritten(ref memory)
            | Source::Objects(ref memory, ..) => memory,
        };
        let len = memory.len;
        self.add_address(memory.address.get(), pitch.is_some());
        match param.kind() {
            ParamKind::Element | ParamKind::ElementMut if len == items => self.push(pitch),
            ParamKind::Element | ParamKind::ElementMut => {
                let why = format_args!(
                    "has {len} elements, but the range has {items} work-items and each owns one. \
                     Make them equal, or take a `&[T]` or a `Scatter<T>` to reach any element."
                );
                return Err(unsuited(param, why));
            }
            ParamKind::Row if len.is_multiple_of(items) => {
                self.push([len.checked_div(items).unwrap_or(0)])
            }
            ParamKind::Row => {
                let why = format_args!(
                    "has {len} elements, which do not split evenly into rows for {items} work-items. \
                     Change one of the two, or take a `Scatter<T>` to write anywhere."
                );
                return Err(unsuited(param, why));
            }
            ParamKind::Reducer if len == 1 => {
                self.push([matches!(source, Source::Overwritten(_)).into()])
            }
            ParamKind::Reducer => {
                return Err(unsuited(
                    param,
                    format_args!("has {len} elements. A reducer's buffer must have one."),
                ));
            }
            _ => self.push([len]),
        }
        Ok(())
    }
}

//! Checks a launch's arguments against its range, and fills in the words that `sycl_abi::arguments` lays out.

use arrayvec::ArrayVec;
use sycl_abi::arguments::{Argument, Arguments, AxisWords, MAX_WORDS, Word};
use sycl_abi::plan::{LaunchPlan, Variant, WIDEST_ACCESS};
use sycl_abi::{KernelInfo, ParamInfo, ParamKind};

use super::views::Walk;
use super::{Objection, Shape};
use crate::backend::{Address, Errc, Result};
use crate::command::argument::Erased;

/// A number for each [`Argument`]. Only those in the plan's sets reach the kernel.
#[derive(Clone, Copy, Default)]
pub(super) struct Values([usize; Argument::ALL.len()]);

impl Values {
    #[inline]
    pub fn set(&mut self, argument: Argument, value: usize) {
        self.0[argument as usize] = value;
    }

    #[inline]
    pub fn local_bytes(&self) -> usize {
        self.0[Argument::LocalBytes as usize]
    }

    /// Sets the `axes` to the `extents`. With fewer than three extents, only the last axes are set.
    #[inline]
    fn set_extents(&mut self, axes: [Argument; 3], extents: &[usize]) {
        axes.into_iter().rev().zip(extents.iter().rev()).for_each(|(axis, &it)| self.set(axis, it));
    }

    /// Sets the memory and the offset of a buffer argument. The plain variant takes no offset, so it gets
    /// a pointer with the offset added in place of the handle.
    #[inline]
    fn set_address(&mut self, address: Address, variant: Variant) {
        self.set(
            Argument::Memory,
            if variant.has_offsets() { address.memory } else { address.pointer() },
        );
        self.set(Argument::Offset, address.offset);
    }
}

pub(super) struct Words<'a> {
    /// The words so far. The list is borrowed, since moving an `ArrayVec` copies its whole capacity.
    pub list: &'a mut ArrayVec<Word, MAX_WORDS>,
    /// How many words at the start of the list are the parameters'. The rest are written anew for each
    /// submission.
    pub of_params: usize,
    pub values: &'a mut Values,
    /// Whether the command failed for want of a fault slot, before any of it was enqueued.
    pub lacked_a_slot: bool,
}

#[cold]
pub(super) fn unsuited(param: &ParamInfo, why: std::fmt::Arguments<'_>) -> Objection {
    (Errc::KernelArgument, format!("`{}` {why}", param.name()))
}

impl Words<'_> {
    #[inline(always)]
    fn push(&mut self, arguments: Arguments) {
        for argument in arguments {
            self.list.push(Word {
                bits: self.values.0[argument as usize] as u64,
                size: argument.bytes(),
            });
        }
    }

    /// All the words, with the launch's own as they are set now.
    #[inline(always)]
    pub fn finish(&mut self, plan: &LaunchPlan) -> &[Word] {
        self.list.truncate(self.of_params);
        self.push(plan.arguments);
        self.list
    }

    /// Adds the words of the parameters, and notes the range and the local memory. No argument is a view.
    #[inline]
    pub fn add(
        &mut self,
        info: &KernelInfo,
        variant: Variant,
        arguments: &[Erased<'_>],
        shape: &Shape<'_>,
    ) -> Result<(), Objection> {
        // A kernel that takes no item sees one long row.
        let extents = if info.dimensions().is_none() { &[1, shape.items] } else { shape.extents };
        self.values.set_extents(Argument::EXTENTS, extents);
        self.values.set_extents(Argument::GROUP_EXTENTS, shape.group.unwrap_or_default());
        for (param, argument) in info.params().iter().zip(arguments) {
            self.values.set(Argument::Pitch, extents[extents.len() - 1]);
            self.add_argument(param, argument, shape, variant)?;
            self.push(Arguments::of_param(param.kind(), variant));
        }
        self.of_params = self.list.len();
        Ok(())
    }

    /// As `add`, for a launch with views.
    #[inline(never)]
    pub fn add_with_views(
        &mut self,
        info: &KernelInfo,
        variant: Variant,
        arguments: &[Erased<'_>],
        (shape, walk): (&Shape<'_>, &Walk<'_>),
    ) -> Result<(), Objection> {
        let ([volumes, planes, rows, columns], axes) = (walk.extents, info.axes(variant));
        self.values.set(Argument::Volumes, volumes);
        self.values.set_extents(
            Argument::EXTENTS,
            &match axes {
                1 => [1, 1, shape.items],
                2 => [1, volumes * planes * rows, columns],
                _ => [planes, rows, columns],
            },
        );
        self.values.set_extents(Argument::GROUP_EXTENTS, shape.group.unwrap_or_default());
        for own @ (param, argument) in info.params().iter().zip(arguments) {
            let (set, after) =
                (Arguments::of_param(param.kind(), variant), AxisWords::of(info, param, variant));
            // An array's address has an offset in every variant.
            let of_address = if param.kind().is_nd() { Variant::PITCHED } else { variant };
            self.add_argument(param, argument, shape, of_address)?;
            let (extents, strides) = match argument.layout() {
                _ if param.kind().is_own() => {
                    let mut strides = walk.strides(own);
                    self.values.set(Argument::Pitch, walk.pitch(strides).unwrap_or(0) as usize);
                    strides.rotate_right(axes);
                    (walk.extents, strides)
                }
                Some(layout) => (layout.extents, layout.simple_strides()),
                None => Default::default(),
            };
            self.push(set);
            let strides = strides[..after.strides].iter().map(|&it| it as usize);
            let numbers = extents[..after.extents].iter().copied().chain(strides);
            self.list.extend(numbers.map(|it| Word { bits: it as u64, size: size_of::<u64>() }));
        }
        self.of_params = self.list.len();
        Ok(())
    }

    /// Checks one argument. A by-value argument's words go straight into `list`. Any other argument only
    /// sets `values`, from which the caller then pushes its words.
    #[inline]
    fn add_argument(
        &mut self,
        param: &ParamInfo,
        argument: &Erased<'_>,
        shape: &Shape<'_>,
        variant: Variant,
    ) -> Result<(), Objection> {
        let (&Shape { items, .. }, values) = (shape, &mut *self.values);
        let memory = match *argument {
            Erased::Value(bytes) => {
                match Word::of_a_number(bytes) {
                    Some(word) => self.list.push(word),
                    None => self.list.extend(Word::split(bytes)),
                }
                return Ok(());
            }
            Erased::Local { len, align } => {
                let round_up =
                    |bytes: usize, to| bytes.checked_next_multiple_of(to).unwrap_or(usize::MAX);
                let start = round_up(values.local_bytes(), align.max(WIDEST_ACCESS));
                let end = start.saturating_add(len.saturating_mul(param.element_size()));
                values.set(Argument::LocalBytes, round_up(end, size_of::<u64>()));
                values.set(Argument::LocalStart, start);
                values.set(Argument::Len, len);
                return Ok(());
            }
            Erased::View(ref memory, first, layout) => {
                values
                    .set_address(memory.address.get().skip(first * param.element_size()), variant);
                values.set(Argument::Len, layout.extents[layout.dimensions - 1]);
                return Ok(());
            }
            Erased::Memory(ref memory)
            | Erased::Overwritten(ref memory)
            | Erased::Objects(ref memory, ..) => memory,
        };
        let len = memory.len;
        values.set_address(memory.address.get(), variant);
        match param.kind() {
            ParamKind::Element | ParamKind::ElementMut if len == items => {}
            ParamKind::Element | ParamKind::ElementMut => {
                let why = format_args!(
                    "has {len} elements, but the range has {items} work-items and each owns one. \
                     Make them equal, or take a `&[T]` or a `Scatter<T>` to reach any element."
                );
                return Err(unsuited(param, why));
            }
            ParamKind::Row if len.is_multiple_of(items) => {
                values.set(Argument::Len, len.checked_div(items).unwrap_or(0))
            }
            ParamKind::Row => {
                let why = format_args!(
                    "has {len} elements, which do not split evenly into rows for {items} work-items. \
                     Change one of the two, or take a `Scatter<T>` to write anywhere."
                );
                return Err(unsuited(param, why));
            }
            ParamKind::Reducer if len == 1 => {
                values.set(Argument::Overwrites, matches!(argument, Erased::Overwritten(_)).into())
            }
            ParamKind::Reducer => {
                let why = format_args!("has {len} elements. A reducer's buffer must have one.");
                return Err(unsuited(param, why));
            }
            _ => values.set(Argument::Len, len),
        }
        Ok(())
    }
}

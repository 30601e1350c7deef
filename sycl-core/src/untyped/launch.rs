//! A launch whose arguments are checked as it is made, and not by rustc.

use std::fmt::Arguments;

use super::Part;
use crate::argument::{Erased, ErasedList, Memory, Source};
use crate::hal::{Address, Handle};
use crate::launch::free_group_size;
use crate::storage::Intent;
use crate::{Errc, Error, Event, Kernel, KernelId, ParamInfo, ParamKind, Queue, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Launchable {
    Rust(KernelId),
    Native(Kernel),
}

pub enum Given<'a> {
    Value(&'a [u8]),
    Buffer(Part<'a>),
    Pointer(Handle),
    /// The driver's handle for memory that has room for the elements.
    Native(Handle),
    Local,
}

pub struct Argument<'a> {
    pub given: Given<'a>,
    /// Their product does not overflow, and is the size of a value or of a buffer's part.
    pub len: usize,
    pub element_size: usize,
    pub is_read_only: bool,
    /// Whether a reducer replaces its element.
    pub overwrites: bool,
}

impl Argument<'_> {
    #[inline]
    fn bytes(&self) -> usize {
        self.len * self.element_size
    }

    /// What it has of an address space or of a memory object, as its handle and a range.
    #[inline]
    fn span(&self, has_pointers: bool) -> Option<(Handle, Handle, Handle)> {
        let at = |start: Handle| Some((0, start, start.saturating_add(self.bytes())));
        match self.given {
            Given::Pointer(start) => at(start),
            Given::Native(start) if has_pointers => at(start),
            Given::Native(memory) => Some((memory, 0, self.bytes())),
            Given::Buffer(ref part) => match part.0.home_address() {
                home if part.0.context().backend().has_pointers() => at(home.pointer()),
                home => Some((home.memory, home.offset, home.offset + self.bytes())),
            },
            Given::Value(_) | Given::Local => None,
        }
    }
}

/// The first two arguments that overlap while one of them is written.
#[inline]
fn clash(
    arguments: &[Argument<'_>],
    has_pointers: bool,
    writes: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    (0..arguments.len()).filter(|&written| writes(written)).find_map(|written| {
        let (space, start, end) = arguments[written].span(has_pointers)?;
        let overlaps = |it: &Argument<'_>| {
            it.span(has_pointers).is_some_and(|it| it.0 == space && it.1.max(start) < it.2.min(end))
        };
        let other = (0..arguments.len()).find(|&it| it != written && overlaps(&arguments[it]))?;
        Some((written, other))
    })
}

impl Queue {
    /// As [`Queue::parallel_for`] or [`Queue::launch`]. The extents are of one to three dimensions.
    ///
    /// # Safety
    /// No call that conflicts on the buffers runs beside this one. Other memory is as `borrow` asks,
    /// and a native kernel as [`Queue::launch`] does.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn launch_untyped(
        &self,
        kernel: &Launchable,
        (extents, group): (&[usize], Option<&[usize]>),
        arguments: &[Argument<'_>],
    ) -> Result<Event> {
        let entry = match kernel {
            Launchable::Rust(id) => id.entry(),
            // SAFETY: the caller's promise.
            Launchable::Native(it) => {
                return unsafe { self.launch_native(it, extents, group, arguments) };
            }
        };
        let (name, params) = (|| entry.info().short_name(), entry.info().params());
        let refuse = |why: Arguments<'_>| {
            Error::cannot_launch(self.backend(), name(), Errc::KernelArgument, why)
        };
        if params.len() != arguments.len() {
            let names = Vec::from_iter(params.iter().map(ParamInfo::name)).join(", ");
            let (wanted, given) = (params.len(), arguments.len());
            return Err(refuse(format_args!(
                "it has {wanted} parameters ({names}), but is given {given}. Give each, in order."
            )));
        }
        let mut erased = ErasedList::new();
        for (param, argument) in params.iter().zip(arguments) {
            let refuse = |why: Arguments<'_>| refuse(format_args!("`{}` {why}", param.name()));
            erased.push(Erased(self.source_for(param, argument, refuse)?));
        }
        let writes = |index: usize| params[index].kind().writes();
        if let Some((written, other)) = clash(arguments, self.backend().has_pointers(), writes) {
            let [written, other] = [written, other].map(|index| params[index].name());
            return Err(refuse(format_args!(
                "it writes `{written}`, which overlaps `{other}`. Give each memory of its own."
            )));
        }
        self.launch_entry(entry, extents, group, &erased)
    }

    #[inline]
    fn source_for<'a>(
        &self,
        param: &ParamInfo,
        argument: &'a Argument<'_>,
        refuse: impl Fn(Arguments<'_>) -> Error,
    ) -> Result<Source<'a>> {
        let Argument { len, element_size, is_read_only, overwrites, .. } = *argument;
        let (kind, size, align) = (param.kind(), param.element_size(), param.element_align());
        let wanted = match (kind, &argument.given) {
            (ParamKind::Value, Given::Value(_)) | (ParamKind::Local, Given::Local) => None,
            (ParamKind::Value, _) => Some("a value"),
            (ParamKind::Local, _) => Some("local memory"),
            (ParamKind::Objects, _) => Some("objects, which only Rust can make"),
            (_, Given::Value(_) | Given::Local) => Some("a buffer or a pointer"),
            _ if is_read_only && kind.writes() => Some("memory that it may write"),
            _ => None,
        };
        let given = if kind == ParamKind::Value { argument.bytes() } else { element_size };
        if let Some(wanted) = wanted {
            return Err(refuse(format_args!("takes {wanted}. Check the order of the arguments.")));
        } else if given != size {
            return Err(refuse(format_args!(
                "has a type of {size} bytes, and is given one of {given}. Check the type."
            )));
        } else if overwrites && kind != ParamKind::Reducer {
            return Err(refuse(format_args!(
                "is no reducer, so it cannot be overwritten. Leave that out."
            )));
        }
        let (memory, position) = match argument.given {
            Given::Value(bytes) => return Ok(Source::Value(bytes)),
            Given::Local => return Ok(Source::Local { len, align }),
            Given::Buffer(ref part) => (Memory::of_region(&part.0, len), part.0.alignment_bits()),
            Given::Pointer(0) | Given::Native(0) if argument.bytes() > 0 => {
                return Err(refuse(format_args!(
                    "is null, with {len} elements. Check its allocation."
                )));
            }
            Given::Native(memory) if !self.backend().has_pointers() => {
                (Memory::borrowed(self.backend(), Address { memory, offset: 0 }, len), 0)
            }
            Given::Pointer(pointer) | Given::Native(pointer) => {
                let address = self.context().address_of(pointer, argument.bytes())?;
                (Memory::borrowed(self.backend(), address, len), pointer)
            }
        };
        if position & (align - 1) != 0 && len > 0 {
            return Err(refuse(format_args!(
                "must start at a multiple of {align} bytes. Check its offset."
            )));
        }
        Ok(if overwrites { Source::Overwritten(memory) } else { Source::Memory(memory) })
    }

    /// # Safety
    /// As for [`Queue::launch_untyped`].
    unsafe fn launch_native(
        &self,
        kernel: &Kernel,
        extents: &[usize],
        group: Option<&[usize]>,
        arguments: &[Argument<'_>],
    ) -> Result<Event> {
        // Such a kernel may work in place, on memory that nothing tracks.
        let writes = |index: usize| {
            matches!(
                arguments[index],
                Argument { given: Given::Buffer(_), is_read_only: false, .. }
            )
        };
        if let Some((written, other)) = clash(arguments, self.backend().has_pointers(), writes) {
            let why = format!(
                "it may write argument {written}, which overlaps argument {other}. Give each memory \
                 of its own."
            );
            return Err(Error::cannot_launch(
                self.backend(),
                kernel.name(),
                Errc::KernelArgument,
                why,
            ));
        }
        let mut bound = kernel.bind();
        for argument in arguments {
            let borrowed =
                |memory| Memory::borrowed(self.backend(), Address { memory, offset: 0 }, 0);
            let intent = if argument.is_read_only { Intent::Read } else { Intent::Update };
            bound = match argument.given {
                Given::Value(bytes) => bound.bytes(bytes),
                Given::Local => bound.local(argument.bytes()),
                Given::Buffer(ref part) => bound.erased(Memory::of_region(&part.0, 0), intent),
                Given::Pointer(pointer @ 1..) if !self.backend().has_pointers() => {
                    self.context().address_of(pointer, 1).map(|_| bound.pointer(pointer))?
                }
                Given::Native(memory) | Given::Pointer(memory) => {
                    bound.erased(borrowed(memory), intent)
                }
            };
        }
        let mut chosen = [1; 3];
        let chosen = &mut chosen[..extents.len()];
        match group.ok_or_else(|| kernel.native().group_limits(self.device())) {
            Ok(group) => chosen.copy_from_slice(group),
            Err((_, Some(required))) => {
                chosen.iter_mut().rev().zip(required).for_each(|(it, extent)| *it = extent)
            }
            // The largest groups that tile the range, along its contiguous dimension.
            Err((most, None)) => {
                let last = extents.len() - 1;
                let tiles = |size: &usize| extents[last].is_multiple_of(*size);
                chosen[last] = (1..=free_group_size(most)).rfind(tiles).unwrap_or(1);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.dispatch(extents, chosen, &bound) }
    }
}

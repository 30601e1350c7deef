//! A launch whose arguments are checked as it is made, and not by rustc.

use std::borrow::Cow;
use std::cell::OnceCell;

use arrayvec::ArrayVec;
use sycl_abi::arguments::MAX_PARAMS;
use sycl_abi::layout::Layout;
use sycl_abi::{ParamInfo, ParamKind};
use sycl_kernel::KernelId;

use super::element::TypeCode;
use super::parts::Part;
use super::view::{Origin, is_flat};
use crate::backend::{Address, Errc, Error, Handle, Result};
use crate::command::{Erased, ErasedList, Kernel, MemoryArgument, Queue, Submitted, overlapping};
use crate::memory::{Intent, Region};
use crate::order::Event;
use crate::program::{KernelDescription, free_group_size};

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
    /// A strided array. The argument's `len` is ignored.
    View(Origin<'a>, &'a Layout),
    Local,
}

pub struct Argument<'a> {
    pub given: Given<'a>,
    /// The number of elements. The product with `element_size` does not overflow, and is the size in
    /// bytes of a value or of a buffer's part.
    pub len: usize,
    pub element_size: usize,
    /// A launch of a Rust kernel checks this and the size against the parameter.
    pub element_type: TypeCode,
    pub is_read_only: bool,
    /// Whether a reducer replaces its element.
    pub overwrites: bool,
}

impl Argument<'_> {
    #[inline]
    fn bytes(&self) -> usize {
        self.len * self.element_size
    }

    #[inline(always)]
    fn footprint(&self, has_pointers: bool, is_written: bool) -> Footprint {
        let (object, start, bytes) = match self.given {
            Given::Pointer(start) => (0, start, self.bytes()),
            Given::Native(start) if has_pointers => (0, start, self.bytes()),
            Given::Native(memory) => (memory, 0, self.bytes()),
            Given::Buffer(ref part) => match part.0.home_address() {
                home if part.0.context().has_pointers() => (0, home.pointer(), self.bytes()),
                home => (home.memory, home.offset, self.bytes()),
            },
            Given::Value(_) | Given::View(..) | Given::Local => (0, 0, 0),
        };
        Footprint { object, start, end: start.saturating_add(bytes), is_written }
    }

    /// Why the argument cannot be given for `param`, whose elements are of the type `wanted`.
    #[inline(always)]
    fn flaw(&self, param: &ParamInfo, wanted: TypeCode) -> Option<Flaw> {
        let (kind, size) = (param.kind(), param.element_size());
        let given = match (&self.given, kind) {
            (Given::Value(_), ParamKind::Value) => self.bytes(),
            (Given::Local, ParamKind::Local) => self.element_size,
            (Given::Value(_) | Given::Local, _)
            | (_, ParamKind::Value | ParamKind::Local | ParamKind::Objects) => {
                return Some(Flaw::Kind);
            }
            _ if self.is_read_only && kind.writes() => return Some(Flaw::ReadOnly),
            (Given::View(..), _) => self.element_size,
            (_, ParamKind::NdSlice | ParamKind::NdScatter) => return Some(Flaw::Kind),
            _ => self.element_size,
        };
        if given != size {
            return Some(Flaw::Size(given));
        }
        let value = if let Given::Value(bytes) = self.given { Some(bytes) } else { None };
        if !self.element_type.suits(wanted, value) {
            return Some(Flaw::Type(self.element_type));
        }
        (self.overwrites && kind != ParamKind::Reducer).then_some(Flaw::Overwrites)
    }
}

/// The bytes that an argument covers. They are offsets into the memory `object`, or addresses if
/// that is zero.
#[derive(Clone, Copy)]
struct Footprint {
    object: Handle,
    start: usize,
    end: usize,
    is_written: bool,
}

/// The positions of the first two arguments that overlap while one is written. The written argument's
/// position comes first.
#[inline]
fn clash(footprints: &[Footprint]) -> Option<(usize, usize)> {
    footprints.iter().enumerate().filter(|it| it.1.is_written).find_map(|(written, own)| {
        let overlaps = |(index, it): (usize, &Footprint)| {
            it.start.max(own.start) < it.end.min(own.end)
                && it.object == own.object
                && index != written
        };
        Some((written, footprints.iter().enumerate().position(overlaps)?))
    })
}

/// Why an argument does not suit its parameter.
#[derive(Clone, Copy)]
enum Flaw {
    Kind,
    ReadOnly,
    Size(usize),
    Type(TypeCode),
    Overwrites,
    Null(usize),
    Unaligned,
}

impl Flaw {
    #[cold]
    fn explain(self, kernel: KernelId, index: usize) -> String {
        let param = &kernel.info().params()[index];
        let takes = |wanted| format!("takes {wanted}. Check the order of the arguments.");
        let why = match self {
            Self::Kind => takes(match param.kind() {
                ParamKind::Value => "a value",
                ParamKind::Local => "local memory",
                ParamKind::Objects => "objects, which only Rust can make",
                ParamKind::NdSlice | ParamKind::NdScatter => "a view, with extents and strides",
                _ => "a buffer or a pointer",
            }),
            Self::ReadOnly => takes("memory that it may write"),
            Self::Size(given) => format!(
                "has a type of {} bytes, and is given one of {given}. Check the type.",
                param.element_size()
            ),
            Self::Type(given) => {
                let description = KernelDescription::with_types(kernel);
                let wanted = description.params()[index].element().map(ToString::to_string);
                let (wanted, given) = (wanted.unwrap_or_default(), given.describe());
                format!(
                    "takes `{wanted}`, and is given {given}. Convert the argument, or choose the \
                     kernel for its type."
                )
            }
            Self::Overwrites => {
                "is no reducer, so it cannot be overwritten. Leave that out.".into()
            }
            Self::Null(len) => format!("is null, with {len} elements. Check its allocation."),
            Self::Unaligned => format!(
                "must start at a multiple of {} bytes. Check its offset.",
                param.element_align()
            ),
        };
        format!("`{}` {why}", param.name())
    }
}

/// Keeps the regions that were cut for a launch, and costs nothing while there are none.
#[derive(Default)]
struct RegionArena(OnceCell<Box<(Region, RegionArena)>>);

impl RegionArena {
    #[cold]
    fn add(&self, region: Region) -> &Region {
        match self.0.get() {
            Some(first) => first.1.add(region),
            None => &self.0.get_or_init(|| Box::new((region, Self::default()))).0,
        }
    }
}

impl Queue {
    /// As [`Queue::parallel_for`] or [`Queue::launch`]. The extents are of one to three dimensions.
    ///
    /// # Safety
    /// No call that conflicts on the buffers runs beside this one. Other memory meets the conditions of a
    /// backend's `borrow`, and a native kernel meets those of [`Queue::launch`].
    #[doc(hidden)]
    #[inline]
    pub unsafe fn launch_untyped<'a>(
        &self,
        kernel: &Launchable,
        range: (&[usize], Option<&[usize]>),
        arguments: impl ExactSizeIterator<Item = Result<Argument<'a>>> + Clone,
    ) -> Result<Event> {
        // SAFETY: the caller's promise.
        let launched = unsafe { self.launch_untyped_with(kernel, range, arguments, true) };
        launched.map(|event| event.expect("the launch gives an event"))
    }

    /// As [`Queue::launch_untyped`], but it returns an event only if `gives_event` is set. A launch with no event
    /// and no buffer records no native event on a queue that foreign code shares. A later wait for that launch
    /// then records one, so it also waits for the foreign work since, and the native queue must still be alive.
    ///
    /// # Safety
    /// As for [`Queue::launch_untyped`].
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn launch_untyped_with<'a>(
        &self,
        kernel: &Launchable,
        (extents, group): (&[usize], Option<&[usize]>),
        arguments: impl ExactSizeIterator<Item = Result<Argument<'a>>> + Clone,
        gives_event: bool,
    ) -> Result<Option<Event>> {
        if let Launchable::Rust(id) = *kernel
            && let launch = (Submitted { entry: id.entry(), extents, group, gives_event })
            && launch.entry.info().params().len() == arguments.len()
            && let Some(launched) =
                self.launch_untyped_again(&launch, TypeCode::of_parameters(id), arguments.clone())
        {
            return launched;
        }
        // SAFETY: the caller's promise.
        unsafe { self.check_and_launch_untyped(kernel, (extents, group), arguments, gives_event) }
            .map(|event| gives_event.then_some(event))
    }

    /// # Safety
    /// As for [`Queue::launch_untyped`].
    #[inline(never)]
    unsafe fn check_and_launch_untyped<'a>(
        &self,
        kernel: &Launchable,
        (extents, group): (&[usize], Option<&[usize]>),
        arguments: impl ExactSizeIterator<Item = Result<Argument<'a>>>,
        gives_event: bool,
    ) -> Result<Event> {
        let (id, entry) = match kernel {
            Launchable::Rust(id) => (*id, id.entry()),
            Launchable::Native(it) => {
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                // SAFETY: the caller's promise.
                return unsafe { self.launch_native(it, extents, group, &arguments) };
            }
        };
        let params = entry.info().params();
        let refuse = |why| self.cannot_launch(entry.info(), (Errc::KernelArgument, why));
        if params.len() != arguments.len() {
            let names = Vec::from_iter(params.iter().map(ParamInfo::name)).join(", ");
            let (wanted, given) = (params.len(), arguments.len());
            return Err(refuse(format!(
                "it has {wanted} parameters ({names}), but is given {given}. Give each, in order."
            )));
        }
        let arena = RegionArena::default();
        let (mut erased, mut footprints) = (ErasedList::new(), ArrayVec::<_, MAX_PARAMS>::new());
        let typed = params.iter().zip(TypeCode::of_parameters(id));
        for (index, ((param, wanted), argument)) in typed.zip(arguments).enumerate() {
            let (argument, refuse) = (argument?, |flaw: Flaw| refuse(flaw.explain(id, index)));
            argument.flaw(param, wanted).map_or(Ok(()), |flaw| Err(refuse(flaw)))?;
            if let Given::View(origin, layout) = argument.given {
                let (view, footprint) =
                    self.erase_view((id, index), (origin, layout), argument, &arena)?;
                footprints.push(footprint);
                erased.push(view);
                continue;
            }
            footprints
                .push(argument.footprint(self.context().has_pointers(), param.kind().writes()));
            erased.push(self.erase(param, argument, &arena, refuse)?);
        }
        if let Some((written, other)) = clash(&footprints) {
            return Err(refuse(overlapping(&params[written], &params[other], "overlaps").1));
        }
        let launch = Submitted { entry, extents, group, gives_event };
        if gives_event {
            self.launch_entry(&launch, &erased)
        } else {
            self.check_and_launch(&launch, &erased)
        }
    }

    /// Erases the view that is given for a kernel's parameter. If it stays a view its footprint is empty, since
    /// the launch then compares its elements with all other arguments.
    #[inline(never)]
    fn erase_view<'a>(
        &self,
        (kernel, index): (KernelId, usize),
        (origin, layout): (Origin<'a>, &'a Layout),
        view: Argument<'a>,
        arena: &'a RegionArena,
    ) -> Result<(Erased<'a>, Footprint)> {
        let (param, has_pointers) = (&kernel.info().params()[index], self.context().has_pointers());
        let refuse = |why| self.cannot_launch(kernel.info(), (Errc::KernelArgument, why));
        let unsuited = |why| refuse(format!("`{}` {why}", param.name()));
        let (run, skipped, first) = origin.run(layout, view).map_err(unsuited)?;
        let is_flat = is_flat(param, layout).map_err(unsuited)?;
        let whole = run.footprint(has_pointers, param.kind().writes());
        let erased = self.erase(param, run, arena, |flaw| refuse(flaw.explain(kernel, index)))?;
        erased.memory().inspect(|it| it.address.set(it.address.get().skip(skipped)));
        let start = whole.start.saturating_add(skipped);
        Ok(match erased {
            Erased::Memory(memory) if !is_flat => {
                (Erased::View(memory, first, layout), Footprint { start, end: start, ..whole })
            }
            flat => (flat, Footprint { start, end: whole.end.saturating_add(skipped), ..whole }),
        })
    }

    #[inline(always)]
    fn erase<'a>(
        &self,
        param: &ParamInfo,
        argument: Argument<'a>,
        arena: &'a RegionArena,
        refuse: impl Fn(Flaw) -> Error,
    ) -> Result<Erased<'a>> {
        let (len, overwrites, bytes) = (argument.len, argument.overwrites, argument.bytes());
        let (align, backend) = (param.element_align(), self.backend());
        let (memory, position) = match argument.given {
            Given::Value(bytes) => return Ok(Erased::Value(bytes)),
            Given::Local => return Ok(Erased::Local { len, align }),
            Given::View(..) => unreachable!("a view is erased as the run of memory that holds it"),
            Given::Buffer(Part(region)) => {
                let region = match region {
                    Cow::Borrowed(whole) => whole,
                    Cow::Owned(cut) => arena.add(cut),
                };
                (MemoryArgument::of_region(region, len), region.alignment_bits())
            }
            Given::Pointer(0) | Given::Native(0) if bytes > 0 => {
                return Err(refuse(Flaw::Null(len)));
            }
            Given::Native(memory) if !self.context().has_pointers() => {
                (MemoryArgument::borrowed(backend, Address { memory, offset: 0 }, len), 0)
            }
            Given::Pointer(pointer) | Given::Native(pointer) => (
                MemoryArgument::borrowed(backend, self.context().address_of(pointer, bytes)?, len),
                pointer,
            ),
        };
        if position & (align - 1) != 0 && len > 0 {
            return Err(refuse(Flaw::Unaligned));
        }
        Ok(if overwrites { Erased::Overwritten(memory) } else { Erased::Memory(memory) })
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
        // Only buffers count as written here. A native kernel may be given one pointer twice, to
        // work in place.
        let footprint = |it: &Argument<'_>| {
            let writes =
                matches!(it, Argument { given: Given::Buffer(_), is_read_only: false, .. });
            it.footprint(self.context().has_pointers(), writes)
        };
        if let Some((written, other)) = clash(&Vec::from_iter(arguments.iter().map(footprint))) {
            let why = format!(
                "it may write argument {written}, which overlaps argument {other}. Give each memory \
                 of its own."
            );
            return Err(kernel.cannot_launch((Errc::KernelArgument, why)));
        }
        let mut bound = kernel.bind();
        for argument in arguments {
            let borrowed =
                |memory| MemoryArgument::borrowed(self.backend(), Address { memory, offset: 0 }, 0);
            let intent = if argument.is_read_only { Intent::Read } else { Intent::Update };
            bound = match argument.given {
                Given::Value(bytes) => bound.bytes(bytes),
                Given::Local => bound.local_bytes(argument.bytes()),
                Given::View(..) => {
                    let why = "only a Rust kernel takes a view. Give its memory, extents and strides \
                               as arguments of their own.";
                    return Err(kernel.cannot_launch((Errc::KernelArgument, why.into())));
                }
                Given::Buffer(ref part) => {
                    bound.erased(MemoryArgument::of_region(&part.0, 0), intent)
                }
                Given::Pointer(pointer @ 1..) if !self.context().has_pointers() => self
                    .context()
                    .expect_reachable(self.device(), pointer)
                    .map(|()| bound.pointer(pointer))?,
                Given::Native(memory) | Given::Pointer(memory) => {
                    bound.erased(borrowed(memory), intent)
                }
            };
        }
        let mut chosen = [1; 3];
        let chosen = &mut chosen[..extents.len()];
        if let Some(group) = group {
            chosen.copy_from_slice(group);
        } else {
            let limits = kernel.0.native.group_limits(self.device().hal())?;
            if let Some(required) = limits.required {
                chosen.iter_mut().rev().zip(required).for_each(|(it, extent)| *it = extent);
            } else {
                // The largest groups that tile the range, along its contiguous dimension.
                let last = extents.len() - 1;
                let tiles = |size: &usize| extents[last].is_multiple_of(*size);
                chosen[last] = (1..=free_group_size(limits.max_size)).rfind(tiles).unwrap_or(1);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.dispatch(extents, chosen, &bound) }
    }
}

//! The layout of a kernel's arguments. The compiler declares an entry point from it, a launch fills it in,
//! and the native CPU's loop reads it back.
//!
//! A launch gives every backend the same list of words. Those of each parameter come first, in the order of
//! the function's signature. Then come those of the launch as a whole, and last those that say where to report.
//! A parameter that is passed by value has [`ValueWords`]. Everything else is a set of [`Argument`]s, which
//! for a view may be followed by [`AxisWords`].
//! On OpenCL and Level Zero, a kernel with local memory has one more argument after the words: a pointer to it.
//!
//! Stored images were compiled for this layout. So a change to it needs a new convention in the bundle format,
//! and the old one must still launch.

use crate::layout::MAX_DIMENSIONS;
use crate::plan::Variant;
use crate::{KernelInfo, ParamInfo, ParamKind};

/// The most parameters that `bind` takes.
pub const MAX_PARAMS: usize = 48;

/// The most words that the parameters fill in the plain variant. With a launch's own words they fit OpenCL's
/// least limit of 1,024 bytes. A driver may refuse the pitched variant of a kernel with dozens of buffers.
pub const MAX_PARAM_WORDS: usize = 112;

/// The most words that the parameters fill in any variant. The pitched one has up to two more for each parameter,
/// and a launch of the strided one is refused if it needs more than that.
pub const MAX_VARIANT_WORDS: usize = MAX_PARAM_WORDS + 2 * MAX_PARAMS;

/// The most words in a launch.
pub const MAX_WORDS: usize = MAX_VARIANT_WORDS + 16;

crate::named_enum! {
    /// One word that a kernel receives. The members of a set are passed in the order of this list.
    /// Each has 64 bits, except for [`Argument::FaultSlot`]. Generated code calls it by the name that is given
    /// here, unless it takes its parameter's name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Argument {
        /// A parameter's memory: a pointer, or on OpenCL a memory object.
        Memory = "memory",
        /// The bytes of that memory to skip, since an OpenCL memory object cannot be pointed into.
        Offset = "skipped",
        /// A `Local`'s first byte in the group's local memory.
        LocalStart = "start",
        /// The elements from one row of own elements to the next.
        Pitch = "pitch",
        /// The elements in a slice, a row or a `Local`.
        Len = "len",
        /// Whether a reducer replaces its element.
        Overwrites = "overwrite",

        /// The extents of the range. One of fewer than four dimensions lacks the first. Only a kernel with no item
        /// has `Volumes`, in the strided variant.
        Volumes = "extent",
        Planes = "extent",
        Rows = "extent",
        Columns = "extent",
        /// The extents of a work-group, likewise.
        GroupPlanes = "group_extent",
        GroupRows = "group_extent",
        GroupColumns = "group_extent",
        /// All the local memory of a group.
        LocalBytes = "local_bytes",
        /// Memory with a `u64` for each reducer and group. Each holds the bits of the reducer's value, which is
        /// an `f32` for a 16-bit float.
        PartialResults = "partial_results",
        /// The number of groups that leave a partial result.
        Groups = "groups",
        /// Whether this is a reduction's second launch, which combines the partial results.
        IsCombining = "is_second",

        /// The memory that `println!` appends to.
        Log = "log",
        /// Memory with a `u32` for each launch in flight, where a work-item stores the code of its fault.
        FaultCodes = "fault_codes",
        /// This launch's index in those codes, as a `u32`.
        FaultSlot = "fault_slot",
    }
}

impl Argument {
    pub const EXTENTS: [Self; 3] = [Self::Planes, Self::Rows, Self::Columns];
    pub const GROUP_EXTENTS: [Self; 3] = [Self::GroupPlanes, Self::GroupRows, Self::GroupColumns];

    /// Whether the argument is set only as a launch is enqueued, so that no code may be chosen by its value.
    pub const fn may_change(self) -> bool {
        self as usize >= Self::LocalBytes as usize
    }

    #[inline]
    pub const fn bytes(self) -> usize {
        if matches!(self, Self::FaultSlot) { 4 } else { 8 }
    }
}

/// A set of arguments, which iterates in the order in which they are passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arguments(u32);

impl Arguments {
    /// Those of a parameter. One that is passed by value has none.
    #[inline]
    pub const fn of_param(kind: ParamKind, variant: Variant) -> Self {
        use Argument::*;
        let memory = Self(0).with(Memory).with_if(variant.has_offsets(), Offset);
        match kind {
            ParamKind::Value => Self(0),
            ParamKind::Local => Self(0).with(LocalStart).with(Len),
            ParamKind::Element | ParamKind::ElementMut => {
                memory.with_if(matches!(variant, Variant::PITCHED), Pitch)
            }
            // With a negative stride, some elements come before the first.
            ParamKind::NdSlice | ParamKind::NdScatter => memory.with(Offset),
            ParamKind::Reducer => memory.with(Overwrites),
            ParamKind::Slice
            | ParamKind::Row
            | ParamKind::Scatter
            | ParamKind::Atomics
            | ParamKind::Objects => memory.with(Len),
        }
    }

    /// Those that follow the parameters. A kernel that takes no item sees a count, in the pitched variant
    /// rows and columns, and in the strided one four axes.
    pub const fn of_launch(info: &KernelInfo, variant: Variant) -> Self {
        use Argument::*;
        let dimensions = info.axes(variant);
        let (has_groups, reduces) = (info.has_groups(), info.count(ParamKind::Reducer) > 0);
        Self(0)
            .with_if(dimensions > 3, Volumes)
            .with_if(dimensions > 2, Planes)
            .with_if(dimensions > 1, Rows)
            .with(Columns)
            .with_if(has_groups && dimensions > 2, GroupPlanes)
            .with_if(has_groups && dimensions > 1, GroupRows)
            .with_if(has_groups, GroupColumns)
            .with_if(has_groups, LocalBytes)
            .with_if(reduces, PartialResults)
            .with_if(reduces, Groups)
            .with_if(reduces, IsCombining)
    }

    /// Adds those that say where to report. A kernel that prints tags its records with its fault slot.
    pub const fn with_reports(self, can_fault: bool, prints: bool) -> Self {
        self.with_if(prints, Argument::Log)
            .with_if(can_fault || prints, Argument::FaultCodes)
            .with_if(can_fault || prints, Argument::FaultSlot)
    }

    #[inline]
    const fn with(self, argument: Argument) -> Self {
        self.with_if(true, argument)
    }

    #[inline]
    const fn with_if(self, is_passed: bool, argument: Argument) -> Self {
        Self(self.0 | (is_passed as u32) << argument as u32)
    }

    #[inline]
    pub const fn contains(self, argument: Argument) -> bool {
        self.0 >> argument as u32 & 1 == 1
    }

    #[inline]
    pub const fn words(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The number of the set's words that go before this one.
    #[inline]
    pub const fn position(self, argument: Argument) -> usize {
        Self(self.0 & ((1 << argument as u32) - 1)).words()
    }
}

impl Iterator for Arguments {
    type Item = Argument;

    #[inline]
    fn next(&mut self) -> Option<Argument> {
        let first = *Argument::ALL.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

/// The words that follow a parameter's [`Arguments`]: first its extents, and then its strides, in elements and
/// with a sign. Both start with the outermost axis.
#[derive(Clone, Copy)]
pub struct AxisWords {
    pub extents: usize,
    /// If there is one fewer than there are extents, the last axis has the stride 1.
    pub strides: usize,
}

impl AxisWords {
    /// Own elements and own rows take their extents from the range.
    pub const fn of(info: &KernelInfo, param: &ParamInfo, variant: Variant) -> Self {
        match param.kind().is_own() && variant.is_strided() {
            true => Self { extents: 0, strides: info.axes(variant) },
            false => Self::of_array(param.dimensions(), variant),
        }
    }

    /// Those of an `NdSlice` or an `NdScatter`.
    #[inline]
    pub const fn of_array(dimensions: usize, variant: Variant) -> Self {
        let strides = dimensions.saturating_sub(!variant.is_strided() as usize);
        Self { extents: dimensions, strides }
    }

    #[inline]
    pub const fn count(self) -> usize {
        self.extents + self.strides
    }
}

impl KernelInfo {
    /// The number of extents that the variant gets for its range.
    #[doc(hidden)]
    pub const fn axes(&self, variant: Variant) -> usize {
        match self.dimensions() {
            Some(dimensions) => dimensions,
            None => [1, 2, MAX_DIMENSIONS][variant.index()],
        }
    }

    /// The number of words that the parameters fill.
    #[doc(hidden)]
    pub const fn param_words(&self, variant: Variant) -> usize {
        let (mut words, mut rest) = (0, self.params());
        while let [param, others @ ..] = rest {
            words += match param.kind() {
                ParamKind::Value => ValueWords::of(param.element_size()).count,
                kind => {
                    Arguments::of_param(kind, variant).words()
                        + AxisWords::of(self, param, variant).count()
                }
            };
            rest = others;
        }
        words
    }
}

/// How a parameter is passed by value: as itself if it has 1, 2 or 4 bytes, and else in `u64`s.
#[derive(Clone, Copy)]
pub struct ValueWords {
    pub count: usize,
    pub bytes_each: usize,
}

impl ValueWords {
    #[inline]
    pub const fn of(bytes: usize) -> Self {
        Self {
            count: bytes.div_ceil(8),
            bytes_each: if matches!(bytes, 1 | 2 | 4) { bytes } else { 8 },
        }
    }
}

/// One argument as a driver receives it: the low `size` bytes of `bits`.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub bits: u64,
    pub size: usize,
}

impl Word {
    /// The one word of the commonest values, which is quicker to get than by [`Word::split`].
    #[inline]
    pub fn of_a_number(bytes: &[u8]) -> Option<Self> {
        let wide = bytes.as_array().map(|bytes| u64::from_le_bytes(*bytes));
        let bits = wide.or_else(|| Some(u32::from_le_bytes(*bytes.as_array()?).into()))?;
        Some(Self { bits, size: bytes.len() })
    }

    /// The words of a value with these bytes.
    #[inline]
    pub fn split(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let size = ValueWords::of(bytes.len()).bytes_each;
        bytes.chunks(8).map(move |chunk| {
            let bits = chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            Self { bits, size }
        })
    }
}

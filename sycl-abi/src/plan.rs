//! What the compiler gives to the runtime: code for a driver, and a plan for its launches.

use std::borrow::Cow;
use std::fmt;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::KernelInfo;
use crate::arguments::Arguments;
use crate::print::PrintSite;
use crate::target::Dialect;

/// The most bytes that a GPU loads or stores with one instruction. Each `Local` starts at a multiple of this.
pub const WIDEST_ACCESS: usize = 16;

/// The bytes that the compiler reserves at the start of local memory. There a group learns that one of its
/// work-items faulted, and checks that all have reached a barrier.
pub const FAULT_FLAG_BYTES: usize = WIDEST_ACCESS;

/// What a launch knows of its arguments that changes a kernel's code. Each variant is compiled when it is
/// first needed, and could serve the launches of any lesser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant(u8);

impl Variant {
    /// Own elements lie as those of a slice do, and each `NdSlice` and `NdScatter` has contiguous rows.
    pub const PLAIN: Self = Self(0);
    /// Own elements may have gaps between their rows, and memory may start at an offset. On OpenCL a launch with a
    /// slice at an offset needs this variant.
    pub const PITCHED: Self = Self(1);
    /// Each axis of a view may have any stride.
    pub const STRIDED: Self = Self(2);
    pub const ALL: [Self; 3] = [Self::PLAIN, Self::PITCHED, Self::STRIDED];

    /// Its position in [`Variant::ALL`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn name(self) -> &'static str {
        ["plain", "pitched", "strided"][self.index()]
    }

    /// Whether all memory comes with an offset.
    #[inline]
    pub const fn has_offsets(self) -> bool {
        self.0 >= Self::PITCHED.0
    }

    #[inline]
    pub const fn is_strided(self) -> bool {
        self.0 == Self::STRIDED.0
    }

    /// The variant whose words the native CPU gets for a launch of this one.
    #[inline]
    pub const fn on_the_host(self) -> Self {
        if self.is_strided() { self } else { Self::PITCHED }
    }
}

/// A line of the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub file: &'static str,
    pub line: u32,
}

impl Source {
    pub fn of_kernel(info: &KernelInfo) -> Self {
        Self { file: info.file(), line: info.line() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Something that rustc accepts but that a device cannot run faithfully.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    pub source: Source,
}

impl Refusal {
    pub fn new(message: impl Into<String>, source: Source) -> Self {
        Self { message: message.into(), source }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {}, {}.", self.source, self.message)
    }
}

/// Where a kernel would panic on the host, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultSite {
    pub message: Cow<'static, str>,
    pub source: Source,
}

/// All that a launch needs to know about one variant of a kernel, besides its [`KernelInfo`]. The compiler
/// makes it from the IR, and a bundle file stores it.
#[derive(Clone, Copy, Debug)]
pub struct LaunchPlan {
    pub variant: Variant,
    /// The arguments that follow the parameters' own.
    pub arguments: Arguments,
    /// Whether the driver's compiler may fuse a multiplication with an addition.
    pub fast_math: bool,
    /// Whether the kernel has a barrier, and so local memory.
    pub has_barrier: bool,
    /// Whether each work-item needs eight bytes of local memory, for group algorithms and reducers.
    pub has_scratch: bool,
    /// Whether the kernel requires a size of sub-group, or its results may depend on that size.
    pub uses_sub_groups: bool,
    /// How many of the range's work-items each thread runs at once. If more than one, any number of groups
    /// covers the range.
    pub coarsening_factor: usize,
    /// Whether the kernel has a grid-stride loop, so that any number of groups covers the range.
    pub has_grid_stride_loop: bool,
    /// Whether the grid must have exactly one column for each of the range's columns of groups, and no spare group.
    pub has_exact_grid: bool,
    /// Whether each of the driver's groups has one work-item, which loops over those of the launch's group.
    pub loops_over_groups: bool,
    /// The size that the groups of a range without groups must have, if the code is for just one.
    pub range_group_size: Option<usize>,
    /// Whether a work-group that runs again does the same, and changes nothing. Only C for the host says so.
    pub is_repeatable: bool,
    /// Whether the code has bodies that the user wrote in its language, which may include the toolkit's headers.
    pub has_foreign_code: bool,
    /// A bit for each parameter that a launch writes in full and never reads.
    pub pure_outputs: usize,
    /// The bytes of one work-item's private arrays.
    pub array_bytes: usize,
    /// The bytes at the end of local memory in which a specialised form keeps arrays that were passed by value.
    pub staged_bytes: usize,
    /// The stack that one work-item takes if its code is not optimised. It is zero for a stored kernel.
    pub frame_bytes: usize,
    /// The places where the kernel can fault. A device reports a fault as its index here plus one.
    pub faults: &'static [FaultSite],
    pub prints: &'static [PrintSite],
}

impl LaunchPlan {
    /// Adapts the plan to the code in `dialect`. Only code for CUDA and HIP keeps its coarsening factor and
    /// its grid-stride loop. The host has one function for all variants, and takes no arguments for faults or
    /// prints.
    pub fn for_dialect(self, info: &KernelInfo, dialect: Dialect) -> Self {
        let one_item_each = Self { coarsening_factor: 1, has_grid_stride_loop: false, ..self };
        match dialect {
            Dialect::Cuda | Dialect::Hip => self,
            Dialect::OpenClC | Dialect::Spirv => one_item_each,
            Dialect::Host | Dialect::HostC => {
                let variant = self.variant.on_the_host();
                Self { variant, arguments: Arguments::of_launch(info, variant), ..one_item_each }
            }
        }
    }

    #[inline]
    pub fn takes_fault_slot(&self) -> bool {
        self.arguments.contains(crate::arguments::Argument::FaultSlot)
    }

    /// All the local memory of a group, given the bytes that it needs apart from the staged arrays.
    #[inline]
    pub fn local_bytes_with_staged(&self, bytes: usize) -> usize {
        match self.staged_bytes {
            0 => bytes,
            staged => bytes.max(FAULT_FLAG_BYTES).next_multiple_of(WIDEST_ACCESS) + staged,
        }
    }

    /// The bytes of local memory that the compiler uses itself, before the kernel's `Local` arguments.
    #[inline]
    pub fn own_local_bytes(&self, group_size: usize) -> usize {
        let scratch = if self.has_scratch { size_of::<u64>() * group_size } else { 0 };
        if self.has_barrier { FAULT_FLAG_BYTES + scratch } else { 0 }
    }
}

/// The start of each line of CUDA or HIP C++ that names a line of Rust. The rest is a number and, if the file
/// changes, a path in quotes.
pub const LINE_DIRECTIVE: &str = "#line ";

/// The code without its `#line` directives.
pub fn without_lines(code: &str) -> String {
    code.split_inclusive('\n').filter(|line| !line.starts_with(LINE_DIRECTIVE)).collect()
}

/// A `#[device]` function that has a body in a driver's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignSite {
    pub name: &'static str,
    pub source: Source,
}

/// One variant of a kernel, compiled for one target.
pub struct Compiled {
    /// C with no final zero, or SPIR-V. Its one entry point is named [`KernelInfo::symbol`].
    pub code: Vec<u8>,
    pub plan: LaunchPlan,
    /// The functions whose foreign bodies are in the code.
    pub foreign: Vec<ForeignSite>,
}

impl Compiled {
    /// A line to follow a compiler's log, which names the functions whose foreign bodies it was given, if any.
    pub fn foreign_note(&self) -> String {
        let each = self.foreign.iter().map(|it| format!("`{}` ({})", it.name, it.source));
        match Vec::from_iter(each).join(", ") {
            none if none.is_empty() => none,
            list => {
                format!("\nCheck the foreign bodies and the preambles of these functions: {list}.")
            }
        }
    }

    /// An image may run in place of this code only if it was compiled from code with the same fingerprint.
    /// It leaves out line directives, so that an image does not go stale when its kernel moves in its file.
    pub fn fingerprint(&self) -> u128 {
        let text = str::from_utf8(&self.code).map(without_lines);
        xxh3_128_with_seed(
            text.as_ref().map_or(&self.code, |it| it.as_bytes()),
            self.plan.fast_math.into(),
        )
    }
}

use xxhash_rust::xxh3::xxh3_64;

use crate::Aspect;
use crate::arguments::{Arguments, AxisWords, ValueWords};
use crate::names::{identifier, without_modules};
use crate::plan::Variant;

/// What is known about a kernel at compile time. `#[kernel]` provides it as `my_kernel::INFO`.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    name: &'static str,
    instance: Instance,
    file: &'static str,
    line: u32,
    column: u32,
    dimensions: Option<usize>,
    has_groups: bool,
    params: &'static [ParamInfo],
    properties: Properties,
}

#[derive(Clone, Copy, Debug)]
enum Instance {
    /// Gives the name when it is asked for, since `type_name` cannot be called in a constant.
    Of(fn() -> &'static str),
    Read(&'static str),
}

/// The options of `#[kernel]` that restrict its launches.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    pub device_has: Option<&'static [Aspect]>,
    pub work_group_size: Option<&'static [usize]>,
    pub sub_group_size: Option<usize>,
}

impl KernelInfo {
    #[doc(hidden)]
    pub const fn new(
        (name, instance): (&'static str, fn() -> &'static str),
        (file, line, column): (&'static str, u32, u32),
        (dimensions, has_groups): (Option<usize>, bool),
        params: &'static [ParamInfo],
        properties: Properties,
    ) -> Self {
        let instance = Instance::Of(instance);
        Self { name, instance, file, line, column, dimensions, has_groups, params, properties }
    }

    /// Sets the path with its generic arguments, for a kernel that was read from a bundle file.
    #[doc(hidden)]
    pub fn with_instance(self, instance: &'static str) -> Self {
        Self { instance: Instance::Read(instance), ..self }
    }

    /// The function's path, such as `my_crate::filters::blur`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The path with its generic arguments, such as `my_crate::softmax<f32>`.
    pub fn instance(&self) -> &'static str {
        match self.instance {
            Instance::Of(name) => name(),
            Instance::Read(name) => name,
        }
    }

    /// The entry point's name in a device's code, such as `sycl_softmax_f32_8d1c09f3a27be654`.
    ///
    /// It depends on [`instance`](Self::instance) alone, so it stays the same between builds with
    /// one rustc.
    pub fn symbol(&self) -> String {
        let words = identifier(&format!("{} {}", self.short_name(), self.arguments()));
        let words = Vec::from_iter(words.split('_').filter(|word| !word.is_empty()));
        let hash = format!("{:016x}", xxh3_64(self.instance().as_bytes()));
        [&["sycl"], &words[..], &[&*hash]].concat().join("_")
    }

    /// The generic arguments, without the modules of their types.
    #[doc(hidden)]
    pub fn arguments(&self) -> String {
        let arguments = self.instance().rsplit_once(&format!("::{}<", self.short_name()));
        let arguments = arguments.and_then(|parts| parts.1.strip_suffix('>'));
        without_modules(arguments.unwrap_or_default())
    }

    /// The file that defines the kernel.
    pub const fn file(&self) -> &'static str {
        self.file
    }

    /// The line of the function's name, from 1.
    pub const fn line(&self) -> u32 {
        self.line
    }

    /// The column of the function's name, from 1.
    pub const fn column(&self) -> u32 {
        self.column
    }

    /// The `D` of the kernel's `Item<D>` or `NdItem<D>`. A kernel without one runs over a range of any shape.
    pub const fn dimensions(&self) -> Option<usize> {
        self.dimensions
    }

    /// Whether the kernel takes an `NdItem`, and so needs an `NdRange`.
    pub const fn has_groups(&self) -> bool {
        self.has_groups
    }

    /// The parameters that `bind` takes, in order. An item is not among them.
    pub const fn params(&self) -> &'static [ParamInfo] {
        self.params
    }

    /// The aspects in the kernel's `device_has`. What its code needs may add to them.
    pub const fn device_has(&self) -> &'static [Aspect] {
        match self.properties.device_has {
            Some(aspects) => aspects,
            None => &[],
        }
    }

    /// Whether it has a `device_has`, which must then list all that its code needs.
    #[doc(hidden)]
    pub const fn declares_aspects(&self) -> bool {
        self.properties.device_has.is_some()
    }

    /// The only extents that its work-groups may have, if it has `reqd_work_group_size`.
    pub const fn reqd_work_group_size(&self) -> Option<&'static [usize]> {
        self.properties.work_group_size
    }

    /// The number of work-items in a work-group, if the kernel has `reqd_work_group_size`.
    #[doc(hidden)]
    pub fn reqd_group_items(&self) -> Option<usize> {
        Some(self.reqd_work_group_size()?.iter().fold(1_usize, |all, &it| all.saturating_mul(it)))
    }

    /// The size of its sub-groups, if it has `reqd_sub_group_size`.
    pub const fn reqd_sub_group_size(&self) -> Option<usize> {
        self.properties.sub_group_size
    }

    /// How many parameters are of this kind.
    #[doc(hidden)]
    pub const fn count(&self, kind: ParamKind) -> usize {
        let (mut count, mut rest) = (0, self.params);
        while let [first, others @ ..] = rest {
            count += (first.kind as u8 == kind as u8) as usize;
            rest = others;
        }
        count
    }

    /// The function's name without its module, for messages.
    #[doc(hidden)]
    pub fn short_name(&self) -> &'static str {
        self.name.rsplit_once("::").map_or(self.name, |(_, name)| name)
    }
}

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct ParamInfo {
    name: &'static str,
    kind: ParamKind,
    element_size: usize,
    element_align: usize,
    dimensions: usize,
    offset: usize,
}

impl ParamInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, kind: ParamKind, element: std::alloc::Layout) -> Self {
        let (element_size, element_align) = (element.size(), element.align());
        Self { name, kind, element_size, element_align, dimensions: 0, offset: 0 }
    }

    #[doc(hidden)]
    pub const fn with_dimensions(self, dimensions: usize) -> Self {
        Self { dimensions, ..self }
    }

    /// Gives a kernel's parameters their offsets.
    #[doc(hidden)]
    pub const fn lay_out<const N: usize>(mut params: [Self; N]) -> [Self; N] {
        let (mut index, mut end) = (0, 0_usize);
        while index < N {
            let size = params[index].size();
            let word = ValueWords::of(size).bytes_each;
            params[index].offset = if size == 0 { end } else { end.next_multiple_of(word) };
            end = params[index].offset + size.next_multiple_of(word);
            index += 1;
        }
        params
    }

    /// The name in the function's signature.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How the kernel receives it.
    pub const fn kind(&self) -> ParamKind {
        self.kind
    }

    /// The `D` of an `NdSlice<T, D>` or an `NdScatter<T, D>`. It is zero for any other kind.
    pub const fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The bytes that the parameter takes among the entry point's arguments. A value takes its own size, a
    /// reference to the work-item's own element takes 8, an array of `D` dimensions takes `8 + 16 * D`, and any
    /// other kind takes 16. A later release may lay them out otherwise.
    pub const fn size(&self) -> usize {
        match self.kind {
            ParamKind::Value => self.element_size,
            kind => {
                let axes = AxisWords::of_array(self.dimensions, Variant::PLAIN).count();
                size_of::<u64>() * (Arguments::of_param(kind, Variant::PLAIN).words() + axes)
            }
        }
    }

    /// The parameter's offset in bytes among the entry point's arguments, in a launch without a view. A value
    /// of 1, 2 or 4 bytes is aligned to its size, and all else is aligned and padded to 8.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// The bytes in the value, or in one element of the buffer.
    pub const fn element_size(&self) -> usize {
        self.element_size
    }

    #[doc(hidden)]
    pub const fn element_align(&self) -> usize {
        self.element_align
    }
}

// Bundle files and compiled C++ programs contain these names, so they never change.
crate::named_enum! {
    /// How a kernel receives a parameter.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ParamKind {
        /// `T`: a copy.
        Value = "value",
        /// `&T`: the work-item's own element, to read.
        Element = "element",
        /// `&mut T`: the work-item's own element, to read and write.
        ElementMut = "element_mut",
        /// `&[T]`: a whole buffer, to read.
        Slice = "slice",
        /// `&mut [T]`: the work-item's own row, to read and write.
        Row = "row",
        /// `Scatter<T>`: a whole buffer, to read and write.
        Scatter = "scatter",
        /// `&[Atomic<T>]`: a whole buffer, for atomic operations.
        Atomics = "atomics",
        /// `Local<T>`: memory that a work-group shares.
        Local = "local",
        /// `&mut Reducer<T, Op>`: one element, into which values are combined.
        Reducer = "reducer",
        /// `&[&dyn Trait]`: objects of mixed types, to read.
        Objects = "objects",
        /// `NdSlice<T, D>`: a strided array, to read.
        NdSlice = "nd_slice",
        /// `NdScatter<T, D>`: a strided array, to read and write.
        NdScatter = "nd_scatter",
    }
}

impl ParamKind {
    /// Whether the kernel may write the buffer.
    #[doc(hidden)]
    pub const fn writes(self) -> bool {
        matches!(
            self,
            Self::ElementMut
                | Self::Row
                | Self::Scatter
                | Self::Atomics
                | Self::Reducer
                | Self::NdScatter
        )
    }

    /// Whether each work-item gets a part of the memory, by its position in the range.
    #[doc(hidden)]
    pub const fn is_own(self) -> bool {
        matches!(self, Self::Element | Self::ElementMut | Self::Row)
    }

    /// Whether the kernel indexes the memory on each of its axes.
    #[doc(hidden)]
    pub const fn is_nd(self) -> bool {
        matches!(self, Self::NdSlice | Self::NdScatter)
    }

    #[doc(hidden)]
    pub const fn takes_views(self) -> bool {
        self.is_own() || self.is_nd()
    }
}

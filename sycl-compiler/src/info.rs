/// What is known about a kernel at compile time. `#[kernel]` provides it as `my_kernel::INFO`.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    name: &'static str,
    file: &'static str,
    line: u32,
    column: u32,
    dimensions: Option<usize>,
    has_groups: bool,
    params: &'static [ParamInfo],
}

impl KernelInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        (file, line, column): (&'static str, u32, u32),
        (dimensions, has_groups): (Option<usize>, bool),
        params: &'static [ParamInfo],
    ) -> Self {
        Self { name, file, line, column, dimensions, has_groups, params }
    }

    /// The function's path, such as `my_crate::filters::blur`.
    pub const fn name(&self) -> &'static str {
        self.name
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
    size: usize,
}

impl ParamInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, kind: ParamKind, size: usize) -> Self {
        Self { name, kind, size }
    }

    /// The name in the function's signature.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// How the kernel receives it.
    pub const fn kind(&self) -> ParamKind {
        self.kind
    }

    /// The bytes in the value, or in one element of the buffer.
    pub const fn size(&self) -> usize {
        self.size
    }
}

/// How a kernel receives a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParamKind {
    /// `T`: a copy.
    Value,
    /// `&T`: the work-item's own element, to read.
    Element,
    /// `&mut T`: the work-item's own element, to read and write.
    ElementMut,
    /// `&[T]`: a whole buffer, to read.
    Slice,
    /// `&mut [T]`: the work-item's own row, to read and write.
    Row,
    /// `Scatter<T>`: a whole buffer, to read and write.
    Scatter,
    /// `&[Atomic<T>]`: a whole buffer, for atomic operations.
    Atomics,
    /// `Local<T>`: memory that a work-group shares.
    Local,
    /// `&mut Reducer<T, Op>`: one element, into which values are combined.
    Reducer,
}

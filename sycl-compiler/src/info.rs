/// What is known about a kernel at compile time. `#[kernel]` provides it as `my_kernel::INFO`.
#[derive(Clone, Copy, Debug)]
pub struct KernelInfo {
    name: &'static str,
    file: &'static str,
    line: u32,
    column: u32,
    dimensions: Option<usize>,
    params: &'static [ParamInfo],
}

impl KernelInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        (file, line, column): (&'static str, u32, u32),
        dimensions: Option<usize>,
        params: &'static [ParamInfo],
    ) -> Self {
        Self { name, file, line, column, dimensions, params }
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

    /// The `D` of the kernel's `Item<D>`. A kernel without one runs over a range of any shape.
    pub const fn dimensions(&self) -> Option<usize> {
        self.dimensions
    }

    /// The parameters that `bind` takes, in order. An `Item` is not among them.
    pub const fn params(&self) -> &'static [ParamInfo] {
        self.params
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
}

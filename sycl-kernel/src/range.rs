/// How many work-items a launch has in each of one to three dimensions. The last is contiguous.
///
/// A `usize` or an array converts to it, so `parallel_for(n, ..)` and
/// `parallel_for([rows, cols], ..)` need not name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range<const D: usize>([usize; D]);

impl<const D: usize> Range<D> {
    /// A range with these extents.
    pub const fn new(extents: [usize; D]) -> Self {
        const { assert!(matches!(D, 1..=3), "a range has one, two or three dimensions") };
        Self(extents)
    }

    /// The number of work-items in each dimension.
    pub const fn extents(&self) -> [usize; D] {
        self.0
    }
}

impl From<usize> for Range<1> {
    fn from(len: usize) -> Self {
        Self::new([len])
    }
}

impl<const D: usize> From<[usize; D]> for Range<D> {
    fn from(extents: [usize; D]) -> Self {
        Self::new(extents)
    }
}

/// A range that is split into work-groups of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange<const D: usize> {
    global: Range<D>,
    local: Range<D>,
}

impl<const D: usize> NdRange<D> {
    /// `global` work-items in all, and `local` in each group. A launch checks that `local` divides `global`.
    pub fn new(global: impl Into<Range<D>>, local: impl Into<Range<D>>) -> Self {
        Self { global: global.into(), local: local.into() }
    }

    /// The work-items in all.
    pub const fn global(&self) -> [usize; D] {
        self.global.0
    }

    /// The work-items in each group.
    pub const fn local(&self) -> [usize; D] {
        self.local.0
    }
}

//! Where the elements of a strided array are.

use std::fmt;

/// The most axes of a view.
pub const MAX_DIMENSIONS: usize = 4;

/// The extents of an array, and for each axis the elements from one index to the next. Only the first
/// `dimensions` of each count. It may hold any numbers, and [`Layout::span`] checks them.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub dimensions: usize,
    pub extents: [usize; MAX_DIMENSIONS],
    pub strides: [isize; MAX_DIMENSIONS],
}

/// The shortest run of elements that holds an array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// How many come before the array's first element, as some do if a stride is negative.
    pub before: usize,
    pub len: usize,
}

impl Span {
    /// Where the run is in `room` elements, if the array's first element is at `first` and all of it fits.
    pub fn within(self, first: usize, room: usize) -> Option<std::ops::Range<usize>> {
        let start = if self.len == 0 { 0 } else { first.checked_sub(self.before)? };
        Some(start..start.checked_add(self.len).filter(|&end| end <= room)?)
    }
}

impl Layout {
    /// There is one stride for each extent.
    pub fn new(extents: &[usize], strides: &[isize]) -> Self {
        Self {
            dimensions: extents.len(),
            extents: std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(1)),
            strides: std::array::from_fn(|axis| strides.get(axis).copied().unwrap_or(0)),
        }
    }

    /// An array with no gaps, whose last axis is contiguous.
    pub fn row_major(extents: &[usize]) -> Self {
        let (mut layout, mut stride) = (Self::new(extents, &[]), 1_isize);
        for axis in (0..layout.extents().len()).rev() {
            layout.strides[axis] = stride;
            stride = stride.saturating_mul(extents[axis].try_into().unwrap_or(isize::MAX));
        }
        layout
    }

    pub fn extents(&self) -> &[usize] {
        &self.extents[..self.dimensions.min(MAX_DIMENSIONS)]
    }

    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.dimensions.min(MAX_DIMENSIONS)]
    }

    /// The extent and the stride of each axis that has more than one index. The other strides mean nothing.
    pub fn long_axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.extents().iter().copied().zip(self.strides().iter().copied()).filter(|it| it.0 > 1)
    }

    /// The number of elements, or `usize::MAX` if there are more.
    pub fn len(&self) -> usize {
        self.extents().iter().fold(1, |len, &extent| len.saturating_mul(extent))
    }

    pub fn is_empty(&self) -> bool {
        self.extents().contains(&0)
    }

    /// Whether neighbours along the last axis are neighbours in memory.
    pub fn has_contiguous_rows(&self) -> bool {
        let last = self.extents().last().zip(self.strides().last());
        self.is_empty() || last.is_none_or(|(&extent, &stride)| extent == 1 || stride == 1)
    }

    /// The strides, in which each that means nothing is 0, or on the last axis 1.
    pub fn simple_strides(&self) -> [isize; MAX_DIMENSIONS] {
        std::array::from_fn(|axis| match self.extents[axis] > 1 && !self.is_empty() {
            true => self.strides[axis],
            false => (axis + 1 == self.dimensions).into(),
        })
    }

    /// Whether the elements lie as those of a slice do.
    pub fn is_row_major(&self) -> bool {
        self.is_empty() || self.long_axes().eq(Self::row_major(self.extents()).long_axes())
    }

    /// The span of an array whose elements have `size` bytes. The error says why no memory has such an array.
    pub fn span(&self, size: usize) -> Result<Span, String> {
        if !(1..=MAX_DIMENSIONS).contains(&self.dimensions) {
            return Err(format!("has {} dimensions. Use 1 to {MAX_DIMENSIONS}.", self.dimensions));
        } else if self.is_empty() {
            return Ok(Span::default());
        }
        let mut span = Span { before: 0, len: 1 };
        for (extent, stride) in self.long_axes() {
            let reach = (extent - 1).saturating_mul(stride.unsigned_abs());
            span.before = span.before.saturating_add(if stride < 0 { reach } else { 0 });
            span.len = span.len.saturating_add(reach);
        }
        match isize::try_from(span.len.saturating_mul(size.max(1)).max(self.len())) {
            Ok(_) => Ok(span),
            Err(_) => Err(format!("has {self:?}, which is too large for any memory. Check both.")),
        }
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "extents {:?} and strides {:?}", self.extents(), self.strides())
    }
}

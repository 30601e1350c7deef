use crate::Range;

/// Where a work-item is in its launch. A kernel may take one, and `bind` takes nothing for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item<const D: usize> {
    pub(crate) linear_id: usize,
    pub(crate) id: [usize; D],
    pub(crate) range: [usize; D],
}

impl<const D: usize> Item<D> {
    /// The item at `id`, for calling a kernel as the plain function that it also is.
    ///
    /// Returns `None` if `id` is outside the range, or its position does not fit a `usize`.
    pub fn new(id: [usize; D], range: impl Into<Range<D>>) -> Option<Self> {
        let range = range.into().extents();
        let linear_id = id.iter().zip(&range).try_fold(0_usize, |outer, (&index, &extent)| {
            outer.checked_mul(extent)?.checked_add(index).filter(|_| index < extent)
        })?;
        Some(Self { linear_id, id, range })
    }

    /// The position in row-major order, which is also the index of the item's own elements.
    #[inline]
    pub fn linear_id(&self) -> usize {
        self.linear_id
    }

    /// The position in each dimension.
    #[inline]
    pub fn id(&self) -> [usize; D] {
        self.id
    }

    /// The launch's extent in each dimension.
    #[inline]
    pub fn range(&self) -> [usize; D] {
        self.range
    }
}

#[cfg(test)]
mod tests {
    use super::Item;

    #[test]
    fn the_last_dimension_is_contiguous() {
        assert_eq!(Item::new([1, 2, 3], [4, 5, 6]).unwrap().linear_id(), 45);
    }

    #[test]
    fn an_id_outside_the_range_gives_no_item() {
        assert!(Item::new([3], 3).is_none());
        assert!(Item::new([0, 5], [4, 5]).is_none());
        assert!(Item::new([2, 0], [3, usize::MAX]).is_none());
    }
}

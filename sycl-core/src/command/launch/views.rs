//! The part of a launch that only views need: checks on their extents, and the least variant that can find their
//! elements.

use std::array;
use std::cmp::Reverse;

use arrayvec::ArrayVec;
use sycl_abi::arguments::MAX_VARIANT_WORDS;
use sycl_abi::layout::{Layout, MAX_DIMENSIONS};
use sycl_abi::plan::Variant;
use sycl_abi::{KernelInfo, ParamInfo, ParamKind};

use super::aliasing::{Hull, expect_no_overlap, hulls};
use super::arguments::unsuited;
use super::{Objection, Shape};
use crate::backend::Errc;
use crate::command::Erased;

/// A number for each axis of a range. One of fewer than four dimensions is padded at the front.
pub(super) type Axes<T> = [T; MAX_DIMENSIONS];

const LAST: usize = MAX_DIMENSIONS - 1;

/// A launch's views, which have passed every check.
pub(super) struct Views<'a> {
    pub variant: Variant,
    pub walk: Walk<'a>,
    pub hulls: Vec<Hull>,
}

/// The order in which the kernel's range goes through the work-items' own elements.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    /// The extents that own elements have in their views.
    source: &'a [usize],
    /// The range that the kernel sees.
    pub extents: Axes<usize>,
    /// For each of its axes with more than one index, the axis of the source that has its stride.
    picks: Axes<Option<usize>>,
}

/// A parameter whose memory is divided among the work-items, with its argument.
type Own<'a, 'b> = (&'a ParamInfo, &'a Erased<'b>);

impl<'a> Views<'a> {
    #[inline(never)]
    pub fn new(
        info: &KernelInfo,
        arguments: &'a [Erased<'_>],
        shape: &Shape<'a>,
        has_pointers: bool,
    ) -> Result<Self, Objection> {
        let all = || info.params().iter().zip(arguments);
        let own = || all().filter(|it| it.0.kind().is_own());
        let source = check_extents(info, arguments, shape)?;
        expect_no_overlap(info, arguments, has_pointers)?;

        let is_strided = |(param, argument): Own<'_, '_>| {
            param.kind().is_nd() && argument.layout().is_some_and(|it| !it.has_contiguous_rows())
        };
        let least = if all().any(is_strided) {
            Variant::STRIDED
        } else if !has_pointers && all().any(|it| !it.0.kind().is_nd() && it.1.has_an_offset()) {
            Variant::PITCHED
        } else {
            Variant::PLAIN
        };
        let with_variant =
            |walk: Walk<'a>| (own().map(|it| walk.variant(it)).fold(least, Ord::max), walk);
        let (mut variant, mut walk) = with_variant(match info.dimensions() {
            _ if shape.items == 0 => Walk::new(source, &[(0, 0)]),
            Some(_) => Walk::in_order(source),
            None => Walk::shortest(source, own),
        });
        // One axis with gaps is also a column, for which the pitched variant will do. A bundle may have no other.
        if let (None, [1, 1, 1, rows], [.., pick]) = (info.dimensions(), walk.extents, walk.picks) {
            let column = Walk { extents: [1, 1, rows, 1], picks: [None, None, pick, None], source };
            (variant, walk) =
                std::cmp::min_by_key((variant, walk), with_variant(column), |it| it.0);
        }
        if variant.is_strided() && info.param_words(variant) > MAX_VARIANT_WORDS {
            let why = "it has too many parameters to pass a stride for each. Give contiguous views, \
                       or split the kernel.";
            return Err((Errc::KernelArgument, why.into()));
        }
        Ok(Self { variant, walk, hulls: hulls(info, arguments) })
    }
}

/// Checks each view against its parameter and the range, and returns the extents of the own elements.
fn check_extents<'a>(
    info: &KernelInfo,
    arguments: &'a [Erased<'_>],
    shape: &Shape<'a>,
) -> Result<&'a [usize], Objection> {
    let mut first: Option<(&ParamInfo, &[usize])> = None;
    for (param, argument) in info.params().iter().zip(arguments) {
        let Some(layout) = argument.layout() else { continue };
        let (all, range) = (layout.extents(), shape.extents);
        let refuse = |why| Err(unsuited(param, format_args!("is a view of {all:?}, {why}")));
        let (extents, advice) = match param.kind() {
            kind if kind.is_nd() && all.len() == param.dimensions() => continue,
            kind if kind.is_nd() => {
                let wanted = param.dimensions();
                return refuse(format!("but the kernel takes {wanted} dimensions. Give as many."));
            }
            ParamKind::Row if !layout.has_contiguous_rows() => {
                return refuse(format!(
                    "with strides {:?}, but a `&mut [T]` is contiguous. Make the last stride 1, or \
                     take an `NdScatter`.",
                    layout.strides()
                ));
            }
            ParamKind::Row => (&all[..all.len() - 1], "Add one axis to the range's, for the row."),
            _ => (all, "Make them equal."),
        };
        let is_counted =
            || info.dimensions().is_none() && range == [Layout::new(extents, &[]).len()];
        if extents != range && !is_counted() {
            return refuse(format!("but the range is {range:?}. {advice}"));
        }
        let (earlier, wanted) = *first.get_or_insert((param, extents));
        if extents != wanted {
            let earlier = earlier.name();
            return refuse(format!("but `{earlier}` has {wanted:?}. Make their extents equal."));
        }
    }
    Ok(first.map_or(shape.extents, |it| it.1))
}

/// The elements that each work-item owns, and their strides along the axes of the `source`.
fn placement(source: &[usize], (param, argument): Own<'_, '_>) -> (usize, Axes<isize>) {
    let is_row = param.kind() == ParamKind::Row;
    match argument.layout() {
        Some(layout) if layout.is_empty() => (0, [0; _]),
        Some(layout) => (if is_row { layout.extents[source.len()] } else { 1 }, layout.strides),
        None => {
            let (dense, len) =
                (Layout::row_major(source), argument.memory().map_or(0, |it| it.len));
            let width = if is_row { len.checked_div(dense.len()).unwrap_or(0) } else { 1 };
            (width, dense.strides.map(|it| it.wrapping_mul(width as isize)))
        }
    }
}

impl<'a> Walk<'a> {
    /// Each of the `axes` is an extent, and the axis of the source that has its stride.
    fn new(source: &'a [usize], axes: &[(usize, usize)]) -> Self {
        let axis = |at: usize| Some(axes[(at + axes.len()).checked_sub(MAX_DIMENSIONS)?]);
        Self {
            source,
            extents: array::from_fn(|at| axis(at).map_or(1, |it| it.0)),
            picks: array::from_fn(|at| axis(at).filter(|it| it.0 > 1).map(|it| it.1)),
        }
    }

    /// The walk of a kernel with an item, which sees the range that it was given.
    fn in_order(source: &'a [usize]) -> Self {
        Self::new(
            source,
            &ArrayVec::<_, MAX_DIMENSIONS>::from_iter(source.iter().copied().zip(0..)),
        )
    }

    /// The walk of a kernel with no item, which cannot tell in what order its work-items come. It follows the memory
    /// of the first output, and joins the axes that no argument has a gap between.
    fn shortest<'b, 'c: 'b, I: Iterator<Item = Own<'b, 'c>>>(
        source: &'a [usize],
        own: impl Fn() -> I,
    ) -> Self {
        let long = source.iter().copied().zip(0..).filter(|it| it.0 > 1);
        let mut axes = ArrayVec::<_, MAX_DIMENSIONS>::from_iter(long);
        if let Some(leader) = own().find(|it| it.0.kind().writes()).or_else(|| own().next()) {
            // The stride 0 wraps, so that a broadcast axis is outermost.
            let strides = placement(source, leader).1.map(|it| it.unsigned_abs().wrapping_sub(1));
            axes.sort_by_key(|it| Reverse(strides[it.1]));
        }
        for at in (1..axes.len()).rev() {
            let ((_, outer), (extent, inner)) = (axes[at - 1], axes[at]);
            let has_no_gap = |it| {
                let strides = placement(source, it).1;
                strides[inner].checked_mul(extent as isize) == Some(strides[outer])
            };
            if own().all(has_no_gap) {
                axes[at - 1] = (axes[at - 1].0 * extent, inner);
                axes.remove(at);
            }
        }
        Self::new(source, &axes)
    }

    /// The argument's stride along each axis of the kernel's range.
    pub fn strides(&self, own: Own<'_, '_>) -> Axes<isize> {
        self.placed(own).1
    }

    /// As `placement`, along the kernel's range. A last axis with one index counts as contiguous.
    fn placed(&self, own: Own<'_, '_>) -> (usize, Axes<isize>) {
        let (width, strides) = placement(self.source, own);
        let unused = |axis| if axis == LAST { width as isize } else { 0 };
        (width, array::from_fn(|axis| self.picks[axis].map_or(unused(axis), |it| strides[it])))
    }

    /// The distance from one row to the next, if that is the same for all rows.
    pub fn pitch(&self, strides: Axes<isize>) -> Option<isize> {
        let outer = Layout::new(&self.extents[..LAST], &strides[..LAST]);
        let mut axes = outer.long_axes().rev();
        let Some((mut rows, pitch)) = axes.next() else { return Some(self.extents[LAST] as isize) };
        for (extent, stride) in axes {
            pitch.checked_mul(rows as isize).filter(|&it| it == stride)?;
            rows *= extent;
        }
        Some(pitch)
    }

    /// The least variant that finds this argument's elements.
    fn variant(&self, own: Own<'_, '_>) -> Variant {
        let (width, strides) = self.placed(own);
        let is_one_row = self.extents[..LAST] == [1; LAST];
        match self.pitch(strides).filter(|_| strides[LAST] == width as isize) {
            Some(pitch)
                if is_one_row || pitch as usize == self.extents[LAST].wrapping_mul(width) =>
            {
                Variant::PLAIN
            }
            Some(_) if own.0.kind() != ParamKind::Row => Variant::PITCHED,
            _ => Variant::STRIDED,
        }
    }
}

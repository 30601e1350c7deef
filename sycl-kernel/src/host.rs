//! The loop that runs a kernel's own function on the host. Unstable.
//!
//! The native CPU calls a kernel's [`HostFn`] with the launch's words and a share of the [`Work`]. The loop is
//! compiled in the user's crate for each kernel, so that the function inlines into it and vectorises.

mod piece;
mod runs;
mod words;

use std::cell::Cell;
use std::ops::Range;
use std::{array, slice};

use sycl_abi::ParamKind;
use sycl_abi::arguments::{Argument, Word};
use sycl_abi::layout::MAX_DIMENSIONS;
use sycl_abi::plan::Variant;
pub use words::{ArgumentWords, WordReader};
use words::{Unpacked, WordLayout};

use crate::entry::Kernel;
pub use crate::group::GroupCall;
use crate::nd::Strided;
use crate::number::{from_word, to_word};
use crate::param::ParamList;
use crate::reducer::sealed::Operation;
use crate::running::{Carry, Running};
use crate::{Item, NdItem, Number};

/// A number for each axis of a range. One of fewer than four dimensions is padded at the front.
pub type Axes<T> = [T; MAX_DIMENSIONS];

/// How the elements of a launch's views lie. A loop that can run one of these can run the lesser ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    /// A work-item's linear id is the index of its own elements.
    Dense,
    /// Each row is contiguous.
    Pitched,
    Strided,
}

impl Spacing {
    /// That of own elements with these strides, of which each work-item has `width`.
    #[inline(always)]
    pub(crate) fn of(strides: Axes<isize>, range: Axes<usize>, width: usize) -> Self {
        let mut dense = width;
        for axis in (0..MAX_DIMENSIONS).rev() {
            if strides[axis] as usize != dense && (range[axis] > 1 || axis == LAST) {
                return if axis == LAST { Self::Strided } else { Self::Pitched };
            }
            dense = dense.wrapping_mul(range[axis]);
        }
        Self::Dense
    }

    #[inline(always)]
    pub(crate) fn of_array<T, const D: usize>(array: &Strided<T, D>) -> Self {
        if array.strides[D - 1] == 1 { Self::Dense } else { Self::Strided }
    }
}

const LAST: usize = MAX_DIMENSIONS - 1;

/// What the native CPU gives one work-item, so that it can cooperate with the rest of its work-group.
pub struct GroupContext<'a> {
    /// The barrier: it returns when every work-item of the group has called it.
    pub wait: &'a dyn Fn(GroupCall),
    /// The group's local memory.
    pub local: *mut u8,
    /// What the group's algorithms pass along: two carries for each work-item.
    pub shared: &'a [[Carry; 2]],
    /// Which of the two carries in `shared` this work-item's next algorithm uses.
    pub turn: Cell<bool>,
    /// For each reducer, what the group's earlier work-items have combined.
    pub reduced: &'a [Carry],
}

/// Where a work-item is in its launch. A range of fewer than three dimensions is padded at the front.
pub struct Coordinates<'a> {
    linear_id: usize,
    /// The index of the work-item's own elements. Where they are dense, they may count as one long row.
    element: Axes<usize>,
    /// Whether the last axis of own elements and of arrays has the stride 1. In each loop it is a constant, so
    /// that the compiler knows those strides.
    has_contiguous_rows: bool,
    id: [usize; 3],
    range: [usize; 3],
    /// In a launch with work-groups, the work-item's context and the extents of its group.
    context: Option<(&'a GroupContext<'a>, [usize; 3])>,
}

#[inline(always)]
fn item<const D: usize>(id: [usize; 3], range: [usize; 3]) -> Item<D> {
    let innermost = |padded: [usize; 3]| array::from_fn(|axis| padded[3 - D + axis]);
    let linear_id = (id[0] * range[1] + id[1]) * range[2] + id[2];
    Item { linear_id, id: innermost(id), range: innermost(range) }
}

impl<'a> Coordinates<'a> {
    /// The distance from the first work-item's own row to this one's.
    #[inline(always)]
    pub(crate) fn offset(&self, [a, b, c, d]: Axes<isize>) -> isize {
        let [volume, plane, row, column] = self.element;
        volume as isize * a + plane as isize * b + row as isize * c + column as isize * d
    }

    /// Likewise for its own element.
    #[inline(always)]
    pub(crate) fn element(&self, [a, b, c, d]: Axes<isize>) -> isize {
        self.offset([a, b, c, if self.has_contiguous_rows { 1 } else { d }])
    }

    #[inline(always)]
    pub(crate) fn array<T, const D: usize>(&self, mut array: Strided<T, D>) -> Strided<T, D> {
        if self.has_contiguous_rows {
            array.strides[D - 1] = 1;
        }
        array
    }

    #[inline(always)]
    pub(crate) fn item<const D: usize>(&self) -> Item<D> {
        Item { linear_id: self.linear_id, ..item(self.id, self.range) }
    }

    #[inline(always)]
    pub(crate) fn context(&self) -> &'a GroupContext<'a> {
        self.context.expect("a kernel with local memory has an `NdItem`").0
    }

    #[inline(always)]
    pub(crate) fn nd_item<const D: usize>(&self) -> NdItem<'a, D> {
        let (context, size) = self.context.expect("a kernel with an `NdItem` runs in groups");
        let per_group = |all: [usize; 3]| array::from_fn(|axis| all[axis] / size[axis]);
        let local = item(array::from_fn(|axis| self.id[axis] % size[axis]), size);
        NdItem {
            global: self.item(),
            local,
            group: item(per_group(self.id), per_group(self.range)),
            context,
        }
    }
}

/// The partial results of a launch's reducers. Each reducer has `count` words, one for each work-group, or
/// for each piece of a launch without groups. A piece is the run of work-items that one call of a `HostFn`
/// gets.
pub struct Partials<'a> {
    /// The first word of the reducer that [`Partials::next`] will serve.
    first: *mut u64,
    count: usize,
    role: Role<'a>,
}

/// What one call of a [`HostFn`] does with the partial results.
enum Role<'a> {
    /// The call ran the piece with this index, and writes that piece's partial result.
    Piece(usize),
    /// The call ran one work-item, and adds to its group's partial result, through a carry for each reducer.
    GroupItem { group: usize, is_first: bool, carries: slice::Iter<'a, Carry> },
    /// The call is the reduction's second launch, and combines all the partial results.
    Combine,
}

impl Partials<'_> {
    /// Handles the partial results of the kernel's next reducer parameter. In the first launch this stores
    /// `running` in the call's partial result, and returns false. In the second launch it adds all the
    /// partial results to `running`, and returns true.
    ///
    /// # Safety
    /// The partial results are live, and no other thread uses the words that this role reads or writes.
    #[inline(always)]
    pub(crate) unsafe fn next<T: Number, Op: Operation>(
        &mut self,
        running: &mut Running<T, Op>,
    ) -> bool {
        let first = self.first;
        self.first = first.wrapping_add(self.count);
        let (own, value) = match &mut self.role {
            Role::Piece(piece) => (*piece, running.value()),
            Role::GroupItem { group, is_first, carries } => {
                let carry = carries.next().expect("a group has a carry for each reducer");
                (*group, Running::<T, Op>::pass_along(carry, running.value(), *is_first).inclusive)
            }
            Role::Combine => {
                // SAFETY: the caller's promise.
                let parts = unsafe { slice::from_raw_parts(first, self.count) };
                parts.iter().for_each(|&part| running.combine(from_word(part)));
                return true;
            }
        };
        // SAFETY: the caller's promise.
        unsafe { *first.add(own) = to_word(value) };
        false
    }
}

/// What one call of a [`HostFn`] runs.
pub enum Work<'a> {
    /// The work-items with these linear ids, as one piece of a launch without groups.
    Items { piece: usize, items: Range<usize> },
    /// One work-item of a work-group. The work-items of a group must start in order and end in order, because each
    /// adds to the carries that the one before left.
    GroupItem { group: usize, in_group: usize, context: &'a GroupContext<'a> },
    /// The second launch of a kernel with reducers.
    Combine,
}

/// Runs some of one kernel's work on the host. The Safety section of `run` says what its caller must promise.
pub type HostFn = unsafe fn(&[Word], Variant, Work<'_>);

/// # Safety
/// `words` are those of a checked launch of this variant of `K` on host memory, and no other call does the same
/// work. A group's local memory is as large as the launch says, and aligned for any element.
pub(crate) unsafe fn run<K: Kernel>(words: &[Word], variant: Variant, work: Work<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        match work {
            Work::Items { piece, items } => {
                if const { !K::INFO.has_groups() } {
                    piece::run::<K>(words, variant, piece, items);
                }
            }
            Work::GroupItem { group, in_group, context } => {
                if const { K::INFO.has_groups() } {
                    run_group_item::<K>(words, variant, group, in_group, context);
                }
            }
            Work::Combine => {
                if const { K::INFO.count(ParamKind::Reducer) > 0 } {
                    let Unpacked { mut state, launch, .. } = unpack::<K>(words, variant);
                    reduce::<K>(&mut state, &launch, Role::Combine);
                }
            }
        }
    }
}

#[inline(always)]
fn unpack<K: Kernel>(words: &[Word], variant: Variant) -> Unpacked<'_, K::Params> {
    const { &WordLayout::of::<K>() }.unpack(words, variant)
}

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn reduce<K: Kernel>(
    state: &mut <K::Params as ParamList>::State,
    launch: &ArgumentWords<'_>,
    role: Role<'_>,
) {
    if const { K::INFO.count(ParamKind::Reducer) > 0 } {
        let (first, count) =
            (launch.pointer(Argument::PartialResults), launch.get(Argument::Groups));
        let partials = &mut Partials { first, count, role };
        // SAFETY: the caller's promise.
        unsafe { K::Params::reduce(state, partials) }
    }
}

/// # Safety
/// As for [`run`].
unsafe fn run_group_item<K: Kernel>(
    words: &[Word],
    variant: Variant,
    group: usize,
    in_group: usize,
    context: &GroupContext<'_>,
) {
    let Unpacked { mut state, launch, range: [_, range @ ..] } = unpack::<K>(words, variant);
    let size = launch.extents(Argument::GROUP_EXTENTS);
    let split = |linear: usize, [_, rows, columns]: [usize; 3]| {
        [linear / columns / rows, linear / columns % rows, linear % columns]
    };
    let (group_id, local_id) =
        (split(group, array::from_fn(|axis| range[axis] / size[axis])), split(in_group, size));
    let id: [usize; 3] = array::from_fn(|axis| group_id[axis] * size[axis] + local_id[axis]);
    let row = id[0] * range[1] + id[1];
    let position = Coordinates {
        linear_id: row * range[2] + id[2],
        element: [0, id[0], id[1], id[2]],
        has_contiguous_rows: false,
        id,
        range,
        context: Some((context, size)),
    };
    // SAFETY: the caller's promise.
    unsafe {
        K::call(K::Params::at(&mut state, &position));
        let role =
            Role::GroupItem { group, is_first: in_group == 0, carries: context.reduced.iter() };
        reduce::<K>(&mut state, &launch, role);
    }
}

//! The loop that runs a kernel's own function on the host. Unstable.
//!
//! The native CPU calls a kernel's [`HostFn`] with the launch's words and a share of the [`Work`]. The loop is
//! compiled in the user's crate for each kernel, so that the function inlines into it and vectorises.

mod piece;

use std::cell::Cell;
use std::ops::Range;
use std::{array, ptr, slice};

use bytemuck::Pod;
use sycl_abi::ParamKind;
use sycl_abi::arguments::{Argument, Arguments, ValueWords, Word};
use sycl_abi::plan::Variant;

use crate::entry::Kernel;
pub use crate::group::GroupCall;
use crate::number::{from_word, to_word};
use crate::param::ParamList;
use crate::reducer::sealed::Operation;
use crate::running::{Carry, Running};
use crate::{Item, NdItem, Number};

/// The words of a launch that are still to be read. A word is 64 bits of the launch's arguments. On the host
/// they are always laid out for the kernel's pitched variant.
pub struct WordReader<'a>(&'a [Word]);

impl<'a> WordReader<'a> {
    #[inline]
    fn next(&mut self, count: usize) -> &'a [Word] {
        self.0.split_off(..count).expect("a launch has words for every parameter")
    }

    #[inline]
    pub(crate) fn take(&mut self, arguments: Arguments) -> ArgumentWords<'a> {
        ArgumentWords { arguments, words: self.next(arguments.words()) }
    }

    #[inline(always)]
    pub(crate) fn value<T: Pod>(&mut self) -> T {
        let (mut value, words) = (T::zeroed(), self.next(ValueWords::of(size_of::<T>()).count));
        for (chunk, word) in bytemuck::bytes_of_mut(&mut value).chunks_mut(8).zip(words) {
            chunk.copy_from_slice(&word.bits.to_le_bytes()[..chunk.len()]);
        }
        value
    }
}

/// The words of one parameter, or of the launch as a whole, which can be looked up by [`Argument`].
pub struct ArgumentWords<'a> {
    arguments: Arguments,
    words: &'a [Word],
}

impl ArgumentWords<'_> {
    #[inline]
    pub(crate) fn get(&self, argument: Argument) -> usize {
        self.words[self.arguments.position(argument)].bits as usize
    }

    /// The argument as a pointer. An empty buffer has the address 0, which becomes a dangling pointer, because even
    /// an empty slice must not be null.
    #[inline(always)]
    fn pointer<T>(&self, argument: Argument) -> *mut T {
        match self.get(argument) {
            0 => ptr::dangling_mut(),
            address => ptr::with_exposed_provenance_mut(address),
        }
    }

    /// A parameter's first element.
    #[inline(always)]
    pub(crate) fn first<T>(&self) -> *mut T {
        self.pointer::<T>(Argument::Memory).wrapping_byte_add(self.get(Argument::Offset))
    }

    /// Reads the extents of three axes from the given arguments. An axis that the launch lacks has the extent
    /// 1.
    #[inline]
    fn extents(&self, [a, b, c]: [Argument; 3]) -> [usize; 3] {
        let extent = |axis| if self.arguments.contains(axis) { self.get(axis) } else { 1 };
        [extent(a), extent(b), extent(c)]
    }
}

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
    pub(crate) linear_id: usize,
    /// The row and the column of the work-item's own elements. Where no rows have gaps between them, they may
    /// count as one long row.
    element: [usize; 2],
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
    /// The index of the work-item's own element, in memory whose rows are `pitch` elements apart.
    #[inline(always)]
    pub(crate) fn element(&self, pitch: usize) -> usize {
        self.element[0] * pitch + self.element[1]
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
pub type HostFn = unsafe fn(&[Word], Work<'_>);

/// # Safety
/// `words` are those of a checked launch of `K` on host memory, and no other call does the same work. A group's
/// local memory is as large as the launch says, and aligned for any element.
pub(crate) unsafe fn run<K: Kernel>(words: &[Word], work: Work<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        match work {
            Work::Items { piece, items } => {
                if const { !K::INFO.has_groups() } {
                    piece::run::<K>(words, piece, items);
                }
            }
            Work::GroupItem { group, in_group, context } => {
                if const { K::INFO.has_groups() } {
                    run_group_item::<K>(words, group, in_group, context);
                }
            }
            Work::Combine => {
                let (mut state, launch) = unpack::<K>(words);
                reduce::<K>(&mut state, &launch, Role::Combine);
            }
        }
    }
}

/// Reads a launch's words: the state of each parameter, and then the arguments of the launch as a whole.
#[inline(always)]
fn unpack<K: Kernel>(words: &[Word]) -> (<K::Params as ParamList>::State, ArgumentWords<'_>) {
    let mut words = WordReader(words);
    let state = K::Params::unpack(&mut words);
    (state, words.take(const { Arguments::of_launch(&K::INFO, Variant::PITCHED) }))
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
    group: usize,
    in_group: usize,
    context: &GroupContext<'_>,
) {
    let (mut state, launch) = unpack::<K>(words);
    let (range, size) =
        (launch.extents(Argument::EXTENTS), launch.extents(Argument::GROUP_EXTENTS));
    let split = |linear: usize, [_, rows, columns]: [usize; 3]| {
        [linear / columns / rows, linear / columns % rows, linear % columns]
    };
    let (group_id, local_id) =
        (split(group, array::from_fn(|axis| range[axis] / size[axis])), split(in_group, size));
    let id: [usize; 3] = array::from_fn(|axis| group_id[axis] * size[axis] + local_id[axis]);
    let row = id[0] * range[1] + id[1];
    let position = Coordinates {
        linear_id: row * range[2] + id[2],
        element: [row, id[2]],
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

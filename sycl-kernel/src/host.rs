//! The loop that runs a kernel's own function on the host. Unstable.

use std::cell::Cell;
use std::ops::Range;
use std::{array, ptr, slice};

use bytemuck::Pod;
use sycl_abi::ParamKind;
use sycl_abi::arguments::{Argument, Arguments, ValueWords, Word};
use sycl_abi::plan::Variant;
use sycl_compiler::ir::SUM_BLOCK;

use crate::entry::Kernel;
pub use crate::group::GroupCall;
use crate::lanes::LANES;
use crate::number::{from_word, to_word};
use crate::param::ParamList;
use crate::reducer::sealed::Operation;
use crate::running::{Carry, Running};
use crate::{Item, NdItem, Number};

/// The words of a launch that are still to be read. The host always gets the pitched variant.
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

/// The words of one set of arguments.
pub struct ArgumentWords<'a> {
    arguments: Arguments,
    words: &'a [Word],
}

impl ArgumentWords<'_> {
    #[inline]
    pub(crate) fn get(&self, argument: Argument) -> usize {
        self.words[self.arguments.position(argument)].bits as usize
    }

    /// An empty buffer has no memory, and a reference cannot be null.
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

    /// An axis that the launch lacks has the extent 1.
    #[inline]
    fn extents(&self, [a, b, c]: [Argument; 3]) -> [usize; 3] {
        let extent = |axis| if self.arguments.contains(axis) { self.get(axis) } else { 1 };
        [extent(a), extent(b), extent(c)]
    }
}

/// A work-item, as a member of its group.
pub struct GroupContext<'a> {
    /// Returns when the whole group has called it.
    pub wait: &'a dyn Fn(GroupCall),
    /// The group's local memory.
    pub local: *mut u8,
    /// What the group's algorithms pass along: two carries for each work-item.
    pub shared: &'a [[Carry; 2]],
    pub turn: Cell<bool>,
    /// For each reducer, what the group's earlier work-items have combined.
    pub reduced: &'a [Carry],
}

/// A work-item's place. Fewer than three dimensions are padded at the front.
pub struct Coordinates<'a> {
    pub(crate) linear_id: usize,
    /// The row-major position in all dimensions but the last.
    pub(crate) row: usize,
    pub(crate) id: [usize; 3],
    range: [usize; 3],
    /// With the extents of the group.
    context: Option<(&'a GroupContext<'a>, [usize; 3])>,
}

#[inline(always)]
fn item<const D: usize>(id: [usize; 3], range: [usize; 3]) -> Item<D> {
    let innermost = |padded: [usize; 3]| array::from_fn(|axis| padded[3 - D + axis]);
    let linear_id = (id[0] * range[1] + id[1]) * range[2] + id[2];
    Item { linear_id, id: innermost(id), range: innermost(range) }
}

impl<'a> Coordinates<'a> {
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

/// For each reducer, a word for each group or piece of the launch.
pub struct Partials<'a> {
    /// The next reducer's.
    first: *mut u64,
    count: usize,
    role: Role<'a>,
}

/// What a call does with the partial results.
enum Role<'a> {
    /// It writes the one with this index.
    Piece(usize),
    /// It adds to that of its group, through a carry for each reducer.
    GroupItem { group: usize, is_first: bool, carries: slice::Iter<'a, Carry> },
    /// It is the second launch, and combines all.
    Combine,
}

impl Partials<'_> {
    /// Adds the next reducer's values to its part. In the second launch, adds all parts to `running`
    /// instead, and returns true.
    ///
    /// # Safety
    /// The words are live, and nothing else uses those that this does.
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
                (*group, Running::<T, Op>::pass_along(carry, running.value(), *is_first)[1])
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
    /// One work-item. Those of a group start in order, and end in order.
    GroupItem { group: usize, in_group: usize, context: &'a GroupContext<'a> },
    /// The second launch of a kernel with reducers.
    Combine,
}

/// The host code of one kernel, under the contract of `run`.
pub type HostFn = unsafe fn(&[Word], Work<'_>);

type RowsFn = unsafe fn(&[Word], usize, Range<usize>);

/// # Safety
/// `words` are those of a checked launch of `K` on host memory, and no other call does the same
/// work. A member's local memory is as large as the launch says, and aligned for any element.
pub(crate) unsafe fn run<K: Kernel>(words: &[Word], work: Work<'_>) {
    // SAFETY: the caller's promise, and the processor has the features of the loop that is chosen.
    unsafe {
        match work {
            Work::Items { piece, items } => {
                if const { !K::INFO.has_groups() } {
                    widest::<K>()(words, piece, items);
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

/// The loop with the widest vectors that the processor has.
fn widest<K: Kernel>() -> RowsFn {
    #[cfg(target_arch = "x86_64")]
    if let Some(vectorised) = x86::widest::<K>() {
        return vectorised;
    }
    run_rows::<K>
}

/// The parameters, and the arguments of the launch as a whole.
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
        row,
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

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn run_rows<K: Kernel>(words: &[Word], piece: usize, items: Range<usize>) {
    let (mut state, launch) = unpack::<K>(words);
    let range = launch.extents(Argument::EXTENTS);
    let longest = if const { K::INFO.count(ParamKind::Reducer) > 0 } { LANES } else { usize::MAX };
    let (mut lanes, mut rounds) = (K::Params::clear(), 0_usize);
    let used = items.len().min(range[2]).min(longest);
    // Dividing once a row leaves a plain counted loop inside, which the compiler can vectorise.
    let mut first = items.start;
    while first < items.end {
        let (row, mut column) = (first / range[2], first % range[2]);
        let (plane, row_in_plane) = (row / range[1], row % range[1]);
        let end = items.end.min(first + range[2] - column);
        while first < end {
            let len = (end - first).min(longest);
            for step in 0..len {
                let id = [plane, row_in_plane, column + step];
                let position =
                    Coordinates { linear_id: first + step, row, id, range, context: None };
                // SAFETY: the caller's promise, and each position comes up once.
                K::call(unsafe { K::Params::at(&mut state, &position) });
                K::Params::deposit(&mut state, &mut lanes, step);
            }
            (first, column, rounds) = (first + len, column + len, rounds.wrapping_add(1));
            if rounds.is_multiple_of(SUM_BLOCK) {
                K::Params::settle(&mut lanes, used);
            }
        }
    }
    K::Params::gather(&mut state, &mut lanes, used);
    // SAFETY: the caller's promise.
    unsafe { reduce::<K>(&mut state, &launch, Role::Piece(piece)) }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Kernel, Range, RowsFn, Word, run_rows};

    macro_rules! levels {
        ($($level:ident [$($feature:tt)+])*) => {
            pub(super) fn widest<K: Kernel>() -> Option<RowsFn> {
                $(if $(is_x86_feature_detected!($feature))&&+ {
                    return Some($level::<K>);
                })*
                None
            }

            $(
                /// # Safety
                /// As for [`super::run`], on a processor with these features.
                $(#[target_feature(enable = $feature)])+
                unsafe fn $level<K: Kernel>(words: &[Word], piece: usize, items: Range<usize>) {
                    // SAFETY: the caller's promise.
                    unsafe { run_rows::<K>(words, piece, items) }
                }
            )*
        };
    }

    // With `fma` only `mul_add` changes: rustc never fuses on its own.
    levels! {
        avx512 ["avx512f" "avx512bw" "avx512dq" "avx512vl" "fma" "f16c" "bmi2"]
        avx2 ["avx2" "fma" "f16c" "bmi2"]
    }
}

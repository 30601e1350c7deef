//! Work-groups and sub-groups, as the native CPU runs them. The library has them for other devices.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use crate::host::GroupContext;
use crate::number::{from_word, to_word};
use crate::running::{Carry, Prefix, Running};
use crate::{Element, Item, Maximum, Minimum, Number, Operation};

/// Where a work-item is in a launch over an [`NdRange`](crate::NdRange), and in its work-group.
#[derive(Clone, Copy)]
pub struct NdItem<'a, const D: usize> {
    pub(crate) global: Item<D>,
    pub(crate) local: Item<D>,
    pub(crate) group: Item<D>,
    pub(crate) context: &'a GroupContext<'a>,
}

macro_rules! views {
    ($($view:ident $where:literal: $id:ident $range:ident $linear_id:ident;)*) => {$(
        #[doc = concat!("The position ", $where, ", in each dimension.")]
        #[inline]
        pub fn $id(&self) -> [usize; D] {
            self.$view.id
        }

        #[doc = concat!("The extents that [`Self::", stringify!($id), "`] stays below.")]
        #[inline]
        pub fn $range(&self) -> [usize; D] {
            self.$view.range
        }

        #[doc = concat!("The position ", $where, ", in row-major order.")]
        #[inline]
        pub fn $linear_id(&self) -> usize {
            self.$view.linear_id
        }
    )*};
}

impl<'a, const D: usize> NdItem<'a, D> {
    views! {
        global "of the work-item in the launch": global_id global_range global_linear_id;
        local "of the work-item in its group": local_id local_range local_linear_id;
        group "of the group in the launch": group_id group_range group_linear_id;
    }

    /// As [`Group::barrier`].
    #[inline]
    #[track_caller]
    pub fn barrier(&self) {
        self.group().barrier();
    }

    /// The work-group.
    #[inline]
    pub fn group(&self) -> Group<'a> {
        Group {
            context: self.context,
            local_id: self.local.linear_id,
            size: self.local.range.iter().product(),
        }
    }

    /// The sub-group.
    #[inline]
    pub fn sub_group(&self) -> SubGroup<'a> {
        SubGroup { id: self.local.linear_id, launch: PhantomData }
    }
}

/// The call at which a work-item waits for its group. Two calls are the same if they have one location in the source
/// and the same types, which is also the elaborator's rule for other devices.
///
/// The location is rustc's, which differs from the elaborator's in two cases. All calls that one `macro_rules!`
/// expansion wrote have the location of that macro's call, and a call in a user's `#[track_caller]` function has the
/// location of that function's caller.
#[derive(Clone, Copy, PartialEq)]
pub struct GroupCall {
    /// Where the user's code makes the call.
    pub location: &'static Location<'static>,
    /// Stands for the type arguments of a group algorithm.
    types: TypeId,
}

/// The work-items that share local memory and barriers.
///
/// Every work-item of the group must reach each call here but `size` and `local_linear_id`, and reach the
/// same one, with the same types. If only some do, that is a fault.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    context: &'a GroupContext<'a>,
    local_id: usize,
    size: usize,
}

impl Group<'_> {
    /// The number of work-items in the group.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// This work-item's row-major position in the group.
    #[inline]
    pub fn local_linear_id(&self) -> usize {
        self.local_id
    }

    /// Waits for the whole group. Then each of its work-items sees what the others wrote before.
    #[inline]
    #[track_caller]
    pub fn barrier(&self) {
        self.wait::<()>();
    }

    #[inline]
    #[track_caller]
    fn wait<Types: 'static>(&self) {
        (self.context.wait)(GroupCall {
            location: Location::caller(),
            types: TypeId::of::<Types>(),
        });
    }

    /// The index of the carry that the next group algorithm uses. A carry is a cell through which work-items
    /// pass values, and each work-item has two. Algorithms alternate between them, because the first
    /// work-item starts the next algorithm before the last has read the result of the current one.
    fn next_turn(&self) -> usize {
        self.context.turn.replace(!self.context.turn.get()).into()
    }

    /// The common part of the two scans.
    #[track_caller]
    fn scan<T: Number, Op: Operation<T>>(&self, value: T) -> Prefix<T::__Wide> {
        // Work-items run in order between barriers, so each can add to what the earlier ones left.
        let carry = &self.context.shared[0][self.next_turn()];
        let prefix = Running::<_, Op>::pass_along(carry, value.__widen(), self.local_id == 0);
        self.wait::<(T, Op)>();
        prefix
    }

    /// The `value` of the work-item whose [`Self::local_linear_id`] is `from`. Each work-item may pass a
    /// different `from`. A `from` outside the group is a fault.
    #[track_caller]
    pub fn broadcast<T: Element>(&self, mut value: T, from: usize) -> T {
        assert!(from < self.size, "the work-item to broadcast from is outside the group");
        // The value passes through the carries in pieces. An empty value is one empty piece.
        let bytes = bytemuck::bytes_of_mut(&mut value);
        for start in (0..bytes.len().max(1)).step_by(size_of::<Carry>()) {
            let len = size_of::<Carry>().min(bytes.len() - start);
            let (piece, mut words) = (&mut bytes[start..start + len], [0_u64; 2]);
            let (shared, turn) = (self.context.shared, self.next_turn());
            bytemuck::bytes_of_mut(&mut words)[..len].copy_from_slice(piece);
            shared[self.local_id][turn].set(words);
            self.wait::<T>();
            piece.copy_from_slice(&bytemuck::bytes_of(&shared[from][turn].get())[..len]);
        }
        value
    }

    /// All the work-items' values, combined.
    #[track_caller]
    pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        let (shared, turn) = (self.context.shared, self.next_turn());
        let get = |item: usize| from_word::<T::__Wide>(shared[item][turn].get()[0]);
        let set = |item: usize, value: T::__Wide| shared[item][turn].set([to_word(value), 0]);
        set(self.local_id, value.__widen());
        self.wait::<(T, Op)>();
        // The first work-item goes on before the others do. It combines in the order of the library's `tree_reduce`.
        let mut active = if self.local_id == 0 { self.size } else { 1 };
        while active > 1 {
            let half = active.div_ceil(2);
            (half..active).for_each(|far| set(far - half, Op::__apply(get(far - half), get(far))));
            active = half;
        }
        T::__narrow(get(0))
    }

    /// The values up to and including this work-item's, combined.
    #[track_caller]
    pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        T::__narrow(self.scan::<T, Op>(value).inclusive)
    }

    /// The values before this work-item's, combined. The first gets the identity.
    #[track_caller]
    pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        T::__narrow(self.scan::<T, Op>(value).exclusive)
    }

    /// Whether the condition holds for any work-item.
    #[track_caller]
    pub fn any(&self, condition: bool) -> bool {
        self.reduce(u32::from(condition), Maximum) == 1
    }

    /// Whether the condition holds for every work-item.
    #[track_caller]
    pub fn all(&self, condition: bool) -> bool {
        self.reduce(u32::from(condition), Minimum) == 1
    }
}

/// Work-items of one group that run in step, as a CUDA warp does.
///
/// The device decides their number, and the last sub-group of a group may be smaller. On the native CPU, and
/// where a driver has no sub-groups, each work-item is a sub-group of its own. Every work-item of the
/// sub-group must reach each call here but `size`, `local_id` and `id`, and reach the same one, with the same
/// types. If only some do, that is a fault.
#[derive(Clone, Copy, Debug)]
pub struct SubGroup<'a> {
    id: usize,
    launch: PhantomData<&'a GroupContext<'a>>,
}

#[allow(clippy::unused_self, reason = "here a sub-group has one work-item")]
#[expect(unused_variables, reason = "on the host a sub-group has one work-item")]
impl SubGroup<'_> {
    /// The number of work-items in this sub-group.
    pub fn size(&self) -> usize {
        1
    }

    /// This work-item's position in the sub-group.
    pub fn local_id(&self) -> usize {
        0
    }

    /// The sub-group's position in the work-group.
    pub fn id(&self) -> usize {
        self.id
    }

    /// Waits for the whole sub-group. Then each of its work-items sees what the others wrote before, in local and in
    /// global memory.
    pub fn barrier(&self) {}

    /// The `value` of the work-item whose [`Self::local_id`] is `from`. Each work-item may pass a different
    /// `from`. A `from` outside the sub-group is a fault.
    #[track_caller]
    pub fn shuffle<T: Element>(&self, value: T, from: usize) -> T {
        assert!(from == 0, "the work-item to shuffle from is outside the sub-group");
        value
    }

    /// The same as [`Self::shuffle`].
    #[track_caller]
    pub fn broadcast<T: Element>(&self, value: T, from: usize) -> T {
        self.shuffle(value, from)
    }

    /// The `value` of the work-item at `local_id() ^ mask`, or its own if there is none.
    pub fn shuffle_xor<T: Element>(&self, value: T, mask: usize) -> T {
        value
    }

    /// The `value` of the work-item at `local_id() - distance`, or its own if there is none.
    pub fn shuffle_up<T: Element>(&self, value: T, distance: usize) -> T {
        value
    }

    /// The `value` of the work-item at `local_id() + distance`, or its own if there is none.
    pub fn shuffle_down<T: Element>(&self, value: T, distance: usize) -> T {
        value
    }

    /// All the work-items' values, combined.
    pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        value
    }

    /// The values up to and including this work-item's, combined.
    pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        value
    }

    /// The values before this work-item's, combined. The first gets the identity.
    pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, _: Op) -> T {
        Op::identity()
    }

    /// Whether the condition holds for any work-item.
    pub fn any(&self, condition: bool) -> bool {
        condition
    }

    /// Whether the condition holds for every work-item.
    pub fn all(&self, condition: bool) -> bool {
        condition
    }

    /// The conditions of all work-items, each as the bit at its [`Self::local_id`]. The other bits are zero.
    pub fn ballot(&self, condition: bool) -> u64 {
        condition.into()
    }
}

impl<const D: usize> fmt::Debug for NdItem<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("NdItem");
        shown.field("global", &self.global).field("local", &self.local).finish_non_exhaustive()
    }
}

impl fmt::Debug for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Group");
        shown.field("local_id", &self.local_id).field("size", &self.size).finish_non_exhaustive()
    }
}

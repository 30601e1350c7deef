//! Items, work-groups and sub-groups. `collective.rs` has the reductions and scans behind their methods.

use crate::{Element, Group, Item, NdItem, Number, Operation, SubGroup};

#[sycl_macros::library]
mod group {
    #[kind(Item, inherent)]
    impl<const D: usize> Item<D> {
        pub fn linear_id(&self) -> usize {
            self.linear_id
        }

        pub fn id(&self) -> [usize; D] {
            self.id
        }

        pub fn range(&self) -> [usize; D] {
            self.range
        }
    }

    #[kind(NdItem, inherent)]
    impl<'a, const D: usize> NdItem<'a, D> {
        pub fn global_id(&self) -> [usize; D] {
            self.global.id
        }

        pub fn global_range(&self) -> [usize; D] {
            self.global.range
        }

        pub fn global_linear_id(&self) -> usize {
            self.global.linear_id
        }

        pub fn local_id(&self) -> [usize; D] {
            self.local.id
        }

        pub fn local_range(&self) -> [usize; D] {
            self.local.range
        }

        pub fn local_linear_id(&self) -> usize {
            self.local.linear_id
        }

        pub fn group_id(&self) -> [usize; D] {
            self.group.id
        }

        pub fn group_range(&self) -> [usize; D] {
            self.group.range
        }

        pub fn group_linear_id(&self) -> usize {
            self.group.linear_id
        }

        pub fn barrier(&self) {
            barrier();
        }

        pub fn group(&self) -> Group<'a> {
            Group {}
        }

        pub fn sub_group(&self) -> SubGroup<'a> {
            SubGroup {}
        }
    }

    #[kind(Group, inherent)]
    impl<'a> Group<'a> {
        pub fn size(&self) -> usize {
            position::group_size() as usize
        }

        pub fn local_linear_id(&self) -> usize {
            position::in_group() as usize
        }

        pub fn barrier(&self) {
            barrier();
        }

        pub fn broadcast<T: Element>(&self, value: T, from: usize) -> T {
            assert!(from < self.size(), "the work-item to broadcast from is outside the group");
            let taken = map_words(value, |word| {
                let half = next_scratch_half();
                store_shared(half + position::in_group(), word);
                barrier();
                load_shared(half + from as u32)
            });
            // The algorithms that do without sub-groups use both halves at once.
            if !feature::sub_group_algorithms() {
                barrier();
            }
            taken
        }

        pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            rounded(group_reduce(widened(value), operation), value)
        }

        pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            rounded(group_scan(widened(value), operation, true), value)
        }

        pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            rounded(group_scan(widened(value), operation, false), value)
        }

        pub fn any(&self, condition: bool) -> bool {
            group_any(condition)
        }

        pub fn all(&self, condition: bool) -> bool {
            !group_any(!condition)
        }
    }

    #[kind(SubGroup, inherent)]
    impl<'a> SubGroup<'a> {
        pub fn size(&self) -> usize {
            if feature::sub_groups() { position::sub_group_size() as usize } else { 1_usize }
        }

        pub fn local_id(&self) -> usize {
            if feature::sub_groups() { position::in_sub_group() as usize } else { 0_usize }
        }

        pub fn id(&self) -> usize {
            if feature::sub_groups() {
                position::sub_group() as usize
            } else {
                position::in_group() as usize
            }
        }

        pub fn barrier(&self) {
            if feature::sub_groups() {
                exchange::barrier();
            }
        }

        pub fn shuffle<T: Element>(&self, value: T, from: usize) -> T {
            assert!(from < self.size(), "the work-item to shuffle from is outside the sub-group");
            shuffled(value, |word| shuffle_u32(word, from as u32))
        }

        pub fn broadcast<T: Element>(&self, value: T, from: usize) -> T {
            self.shuffle(value, from)
        }

        pub fn shuffle_xor<T: Element>(&self, value: T, mask: usize) -> T {
            // Every mask from twice the size on leads outside the sub-group.
            shuffled(value, |word| exchange::shuffle_xor(word, mask.min(2 * self.size()) as u32))
        }

        pub fn shuffle_up<T: Element>(&self, value: T, distance: usize) -> T {
            shuffled(value, |word| exchange::shuffle_up(word, distance.min(self.size()) as u32))
        }

        pub fn shuffle_down<T: Element>(&self, value: T, distance: usize) -> T {
            shuffled(value, |word| exchange::shuffle_down(word, distance.min(self.size()) as u32))
        }

        pub fn reduce<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let wide = widened(value);
            if !feature::sub_groups() {
                value
            } else if has_native_reduction(wide, operation) {
                rounded(reduce_natively(wide, operation), value)
            } else {
                let (id, size) = (position::in_sub_group(), position::sub_group_size());
                let total = reduce_into_first(wide, operation, id, size);
                rounded(map_words(total, |word| shuffle_u32(word, 0_u32)), value)
            }
        }

        pub fn inclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            if feature::sub_groups() {
                rounded(sub_group_scan(widened(value), operation, position::in_sub_group()), value)
            } else {
                value
            }
        }

        pub fn exclusive_scan<T: Number, Op: Operation<T>>(&self, value: T, operation: Op) -> T {
            let before = self.shuffle_up(self.inclusive_scan(value, operation), 1_usize);
            choose(self.local_id() == 0, operation.identity(value), before)
        }

        pub fn any(&self, condition: bool) -> bool {
            if feature::sub_groups() { any_in_sub_group(condition) } else { condition }
        }

        pub fn all(&self, condition: bool) -> bool {
            !self.any(!condition)
        }

        pub fn ballot(&self, condition: bool) -> u64 {
            if feature::ballot() {
                exchange::ballot(condition)
            } else {
                self.reduce((condition as u64) << self.local_id(), BitOr)
            }
        }
    }

    /// The `value` that comes from passing each of its words through `shuffle`. On a device without sub-groups,
    /// each work-item is a sub-group of its own.
    fn shuffled(value: _, shuffle: _) {
        if feature::sub_groups() { map_words(value, shuffle) } else { value }
    }
}
